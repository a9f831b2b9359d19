//! Small files in the formats that are not text.

use std::{
    fmt::Write as _,
    io::{Cursor, Write as _},
};

use shapefile::{
    Point, Polygon, PolygonRing, ShapeWriter,
    dbase::{self, FieldValue, TableWriterBuilder, encoding::EncodingRs},
};
use zip::{ZipWriter, write::SimpleFileOptions};

pub const WGS_84: &str = r#"GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]]]"#;

pub fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each sheet is given as lines of comma-separated cells. A number after `@` is formatted as a date. A last line
/// such as `merge A1:A2 B1:C1` merges cells.
pub fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let (mut list, mut relations, mut files) = (String::new(), String::new(), Vec::new());
    for (number, (name, lines)) in (1..).zip(sheets) {
        write!(list, r#"<sheet name="{name}" sheetId="{number}" r:id="r{number}"/>"#).unwrap();
        write!(
            relations,
            r#"<Relationship Id="r{number}" Type="{RELATIONS}/worksheet" Target="worksheets/{number}.xml"/>"#
        )
        .unwrap();
        files.push((format!("xl/worksheets/{number}.xml"), worksheet(lines)));
    }
    let main = format!(r#"<Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>"#);
    let styles = r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>"#;
    files.extend([
        ("_rels/.rels".into(), format!("<Relationships>{main}</Relationships>")),
        ("xl/workbook.xml".into(), format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{list}</sheets></workbook>"#)),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{relations}</Relationships>")),
        ("xl/styles.xml".into(), styles.into()),
    ]);
    zipped(&files.iter().map(|(name, xml)| (name.as_str(), xml.as_bytes())).collect::<Vec<_>>())
}

fn worksheet(sheet: &str) -> String {
    let (lines, merges) = sheet.split_once("\nmerge ").unwrap_or((sheet, ""));
    let mut xml = String::from("<worksheet><sheetData>");
    for (row, line) in (1..).zip(lines.lines()) {
        write!(xml, r#"<row r="{row}">"#).unwrap();
        for (column, cell) in ('A'..).zip(line.split(',')) {
            let content = match cell.strip_prefix('@') {
                Some(days) => format!(r#"s="1"><v>{days}</v>"#),
                None if cell.parse::<f64>().is_ok() => format!("><v>{cell}</v>"),
                None => format!(r#"t="inlineStr"><is><t>{cell}</t></is>"#),
            };
            write!(xml, r#"<c r="{column}{row}" {content}</c>"#).unwrap();
        }
        xml.push_str("</row>");
    }
    xml.push_str("</sheetData><mergeCells>");
    for range in merges.split_whitespace() {
        write!(xml, r#"<mergeCell ref="{range}"/>"#).unwrap();
    }
    xml + "</mergeCells></worksheet>"
}

pub fn ring(vertices: &[(i32, i32)]) -> Vec<Point> {
    vertices.iter().map(|&(x, y)| Point::new(x.into(), y.into())).collect()
}

/// A zipped shapefile of one shape, whose name is in Windows-1252.
pub fn shapefile(name: &str, rings: Vec<PolygonRing<Point>>, prj: &str) -> Vec<u8> {
    let (mut shp, mut dbf) = (Cursor::new(Vec::new()), Cursor::new(Vec::new()));
    ShapeWriter::new(&mut shp).write_shapes(&[Polygon::with_rings(rings)]).unwrap();
    let mut record = dbase::Record::default();
    record.insert("NAME".into(), FieldValue::Character(Some(name.into())));
    TableWriterBuilder::with_encoding(EncodingRs::from(encoding_rs::WINDOWS_1252))
        .add_character_field("NAME".try_into().unwrap(), 20)
        .build_with_dest(&mut dbf)
        .write_records(&[record])
        .unwrap();
    zipped(&[
        ("map/zones.shp", shp.get_ref()),
        ("map/zones.DBF", dbf.get_ref()),
        ("map/zones.prj", prj.as_bytes()),
        ("map/zones.cpg", b"1252"),
        ("__MACOSX/map/._zones.shp", b"\0"),
    ])
}

/// A zipped shapefile of one point. Each column is its name, its dBase type and the text of its one cell.
pub fn point_shapefile(columns: &[(&str, u8, &str)]) -> Vec<u8> {
    let mut shp = Cursor::new(Vec::new());
    ShapeWriter::new(&mut shp).write_shapes(&[Point::new(11.0, 48.0)]).unwrap();
    let record = columns.iter().fold(String::from(" "), |record, (.., cell)| record + cell);
    let mut dbf = vec![3, 127, 1, 1, 1, 0, 0, 0];
    dbf.extend((32 * (columns.len() as u16 + 1) + 1).to_le_bytes());
    dbf.extend((record.len() as u16).to_le_bytes());
    dbf.resize(32, 0);
    for (name, kind, cell) in columns {
        let mut descriptor = [0; 32];
        descriptor[..name.len()].copy_from_slice(name.as_bytes());
        (descriptor[11], descriptor[16]) = (*kind, cell.len() as u8);
        dbf.extend(descriptor);
    }
    dbf.extend(format!("\r{record}\x1a").bytes());
    zipped(&[("shops.shp", shp.get_ref()), ("shops.dbf", &dbf)])
}
