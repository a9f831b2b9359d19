//! Every format gives what the plainest CSV would.

use serde_json::json;
use shapefile::PolygonRing::{Inner, Outer};

use super::fixtures::{WGS_84, point_shapefile, ring, shapefile, workbook, zipped};
use crate::harness::dry_run;

fn zones(content: impl AsRef<[u8]>, args: &[&str]) -> Result<String, String> {
    dry_run(&["import", "zones"], content, args)
}

fn restaurants(content: impl AsRef<[u8]>, args: &[&str]) -> Result<String, String> {
    dry_run(&["import", "restaurants"], content, args)
}

fn kml(placemark: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
        <kml xmlns="http://www.opengis.net/kml/2.2"><Document><name><![CDATA[Map & more]]></name>
        <Style id="s"><LineStyle><width/></LineStyle></Style>
        <Folder><name>Layer</name><Placemark id="0A1B">{placemark}</Placemark></Folder></Document></kml>"#
    )
}

fn zone_kml() -> String {
    let ring = |vertices| {
        format!("<LinearRing><tessellate>1</tessellate><coordinates>\n{vertices}\n</coordinates></LinearRing>")
    };
    kml(&format!(
        "<name><![CDATA[Süd]]></name><MultiGeometry><Point><coordinates>2,2</coordinates></Point>
        <Polygon><outerBoundaryIs>{}</outerBoundaryIs><unknown/><innerBoundaryIs>{}</innerBoundaryIs></Polygon>
        <Polygon><outerBoundaryIs>{}</outerBoundaryIs></Polygon></MultiGeometry>",
        ring("1,1,0 9,1,0 9,9,0 1,1,0"),
        ring("5,2,0 8,5,0 8,2,0 5,2,0"),
        ring("20,1,0 40,1,0 40,20,0"),
    ))
}

fn zone_shapefile(prj: &str) -> Vec<u8> {
    // The first part's hole comes after the second part.
    let rings = vec![
        Outer(ring(&[(1, 1), (9, 9), (9, 1), (1, 1)])),
        Outer(ring(&[(20, 1), (40, 20), (40, 1), (20, 1)])),
        Inner(ring(&[(5, 2), (8, 2), (8, 5), (5, 2)])),
    ];
    shapefile("Süd", rings, prj)
}

#[test]
fn a_zone_is_the_same_in_every_format() {
    let (first, second) = ("((1 1,9 1,9 9,1 1),(5 2,8 5,8 2,5 2))", "((20 1,40 1,40 20,20 1))");
    let expected =
        json!({"id": "Süd", "name": "Süd", "active": true, "geometry": format!("MULTIPOLYGON({first},{second})")});
    let feature = |rings| json!({"type": "Feature", "properties": {"DistrictName": "Süd"}, "geometry": {"type": "Polygon", "coordinates": rings}});
    let sequence = format!(
        "\x1e{}\n\x1e{}\n",
        feature(json!([[[1, 1], [9, 1], [9, 9], [1, 1]], [[5, 2], [8, 5], [8, 2], [5, 2]]])),
        feature(json!([[[20, 1], [40, 1], [40, 20], [20, 1]]])),
    );
    for (format, content) in [
        (
            "rows with one name",
            format!("WKT,name\n\"POLYGON{first}\",Süd\n\"POLYGON{second}\",Süd\n\"POLYGON{first}\",Süd\n").into_bytes(),
        ),
        ("sequence", sequence.into()),
        ("KML", zone_kml().into()),
        ("KMZ", zipped(&[("doc.kml", zone_kml().as_bytes()), ("images/icon.png", b"\x89PNG")])),
        ("shapefile", zone_shapefile(WGS_84)),
    ] {
        assert_eq!(zones(content, &[]), Ok(format!("{expected}\n")), "{format}");
    }
    let unevenly_spaced = format!("name;wkt\nFee 3;POLYGON{first}\nFee\u{a0}3;POLYGON{second}");
    assert!(zones(unevenly_spaced, &[]).unwrap().contains("MULTIPOLYGON"));
    let latitude_first = "name;wkt\nA;POLYGON((37 127,37 128,38 128,37 127))";
    assert!(zones(latitude_first, &[]).unwrap_err().contains("--swap-axes"));
    assert!(zones(latitude_first, &["--swap-axes"]).unwrap().contains("POLYGON((127 37,128 37,128 38,127 37))"));
}

#[test]
fn a_restaurant_is_the_same_in_every_format() {
    let expected = restaurants("name,lat,lon,tags\nCafé,48,11,late\n", &[]).unwrap();
    let placemark = r#"<name>Café</name><ExtendedData><Data name="Tags"><value><![CDATA[late]]></value></Data></ExtendedData>
        <Point><coordinates>11,48,0</coordinates></Point>"#;
    let multi_point = json!([{
        "type": "Feature", "properties": {"name": "Café", "tags": "late", "lat": 1, "lon": 1},
        "geometry": {"type": "MultiPoint", "coordinates": [[11, 48]]},
    }]);
    let sheet = "Shops\n\nName,Latitude,Longitude,Tags\nCafé,48,11,late";
    for (format, content) in [
        ("WKT", "WKT,name,tags\n\"POINT (11 48)\",Café,late\n".into()),
        ("semicolons", "WKT;name;tags\nPOINT (11 48);Café;late\n".into()),
        ("EWKB", "name,tags,geom\nCafé,late,0101000020E610000000000000000026400000000000004840\n".into()),
        ("MultiPoint", multi_point.to_string().into()),
        ("KML", kml(placemark).into()),
        ("workbook", workbook(&[("Notes", "Read me"), ("Shops", sheet)])),
    ] {
        assert_eq!(restaurants(content, &[]).as_ref(), Ok(&expected), "{format}");
    }
    assert_eq!(restaurants("name,lat,lon,tags\nCafé,11,48,late\n", &["--swap-axes"]).as_ref(), Ok(&expected));

    let two_sheets = workbook(&[("Old", &sheet.replace("48", "47")), ("New", sheet)]);
    assert!(restaurants(&two_sheets, &[]).unwrap_err().contains("--layer NAME, among `Old`, `New`"));
    assert_eq!(restaurants(&two_sheets, &["--sheet", "new"]), Ok(expected));
}

#[test]
fn a_file_that_cannot_be_read_gets_advice_that_works() {
    let whole = zone_kml();
    let unnamed = |ward, west: u32| json!({"type": "Feature", "properties": {"ward": ward}, "geometry": {"type": "Polygon", "coordinates": [[[west, 0], [9, 0], [9, 9], [west, 0]]]}});
    let wards = format!("{}\n{}", unnamed("North", 1), unnamed("South", 2));
    assert!(zones(&wards, &["--column", "name=ward"]).unwrap().contains(r#""id":"South""#));
    for (content, advice) in [
        (wards.into_bytes(), "no column for id or name among: geometry, ward"),
        (zone_shapefile(r#"PROJCS["WGS 84 / UTM zone 32N",GEOGCS["WGS 84"]]"#), "is in WGS 84 / UTM zone 32N: convert"),
        (whole[..whole.find("<Polygon>").unwrap()].into(), "cut short"),
        (format!("<kml>{}", "<Folder>".repeat(100_000)).into(), "nested"),
        (zone_shapefile(WGS_84)[..100].into(), "not a whole zip archive"),
        (zipped(&[("photo.jpg", b"")]), "nothing to read"),
        (b"SQLite format 3\0\x10\0".into(), "is not text: save it as CSV"),
        ("name;lat;lon;radius_m\nA;48;11;12.500".into(), "thousands or decimals"),
        ("name;wkt\nA;POLYGON((0 0,1 0,1 1,0 0))\nA;POLYGON((5 5,6".into(), "line 2: zone `A`: is left out"),
    ] {
        let complaint = zones(content, &[]).unwrap_err();
        assert!(complaint.contains(advice), "{advice:?} is not in {complaint:?}");
    }
}

#[test]
fn no_control_character_in_a_file_reaches_the_terminal() {
    let name = "a\x1b[2J\u{9b}\x07";
    for output in [
        restaurants(format!("{name},b\n1,2\n"), &[]).unwrap_err(),
        restaurants(format!("id,name,lat,lon\n1,{name},north,2\n"), &[]).unwrap_err(),
        restaurants(format!("id,name,lat,lon\n1,{name},1,2\n"), &[]).unwrap(),
        dry_run(&["replay"], format!("time,lat,lon,{name}\n{name},1,2\n"), &[]).unwrap_err(),
    ] {
        assert!(output.contains(r"a\u001b[2J\u009b\u0007"), "{output:?}");
        assert!(output.chars().all(|letter| letter == '\n' || !letter.is_control()), "{output:?}");
    }
}

#[test]
fn a_shapefiles_unreadable_cell_matters_only_in_a_column_that_is_used() {
    let expected = restaurants("id,name,lat,lon,rating\n123456789,Uno,48,11,4.5", &[]).unwrap();
    let used = [("id", b'F', " 123456789.000"), ("name", b'C', "Uno "), ("rating", b'N', " 4.500")];
    for unused in [
        ("until", b'D', "00000000"),
        ("until", b'D', "20271399"),
        ("area", b'N', "1.#INF"),
        ("notes", b'M', "         7"),
    ] {
        let file = point_shapefile(&[&[unused], &used[..]].concat());
        assert_eq!(restaurants(file, &[]).as_ref(), Ok(&expected), "{unused:?}");
    }
    let complaint = restaurants(point_shapefile(&[used[1], ("rating", b'N', "1.#INF")]), &[]).unwrap_err();
    assert!(complaint.contains("shape 1: restaurant `Uno`: rating is not a number"), "{complaint}");
}

#[test]
fn a_shapefile_is_read_only_in_degrees_on_a_datum_near_wgs_84() {
    let prj = |system: &str, datum: &str| {
        format!(
            r#"GEOGCS["{system}",DATUM["{datum}",SPHEROID["GRS 1980",6378137,298.257222101],TOWGS84[0,0,0]],
            PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]"#
        )
    };
    let expected = zones(zone_shapefile(WGS_84), &[]).unwrap();
    for near in [
        prj("ETRS89", "European_Terrestrial_Reference_System_1989"),
        prj("GCS_North_American_1983", "D_North_American_1983"),
        prj("GCS_GDA_1994", "D_GDA_1994"),
        prj("GCS_JGD_2011", "D_JGD_2011"),
        prj("unknown", "D_SIRGAS_2000"),
        r#"GEOGCRS["WGS 84",ENSEMBLE["World Geodetic System 1984 ensemble"],ANGLEUNIT["degree",0.01745]]"#.into(),
    ] {
        assert_eq!(zones(zone_shapefile(&near), &[]).as_ref(), Ok(&expected), "{near}");
    }
    for far in [
        prj("GGRS87", "Greek_Geodetic_Reference_System_1987"),
        prj("GCS_North_American_1927", "D_North_American_1927"),
        prj("GCS_Australian_1984", "D_Australian_1984"),
        prj("RGF93", "RGF93").replace("Greenwich", "Paris"),
        prj("RGF93", "RGF93").replace("degree", "grad"),
        format!(r#"PROJCS["ETRS89 / UTM zone 32N",{}]"#, prj("ETRS89", "ETRS89")),
    ] {
        assert!(zones(zone_shapefile(&far), &[]).unwrap_err().contains("convert it to WGS 84"), "{far}");
    }
}

#[test]
fn a_placemarks_coordinates_may_have_spaces_beside_their_commas() {
    let expected = zones(zone_kml(), &[]).unwrap();
    for comma in [", ", " ,", " ,\n\t"] {
        assert_eq!(zones(zone_kml().replace(',', comma), &[]).as_ref(), Ok(&expected), "{comma:?}");
    }
    let complaint = zones(zone_kml().replace("9,1,0 9,9,0", "9,1,0, 9,9,0"), &[]).unwrap_err();
    assert!(complaint.contains("a point has over three numbers"), "{complaint}");
}

#[test]
fn what_a_track_does_not_need_is_passed_over() {
    let fixes = |version: &str, extra: &str| {
        let point = |second| {
            format!(r#"<trkpt lat="1" lon="2">{extra}<time>2027-01-01T12:00:0{second}Z</time><speed>3</speed></trkpt>"#)
        };
        let track = format!("<trk>{extra}<name>van</name><trkseg>{extra}{}{}</trkseg></trk>", point(0), point(5));
        dry_run(&["replay"], format!("<gpx {version}>{extra}{track}{track}</gpx>"), &[])
    };
    let expected = fixes(r#"version="1.0""#, "").unwrap();
    assert_eq!(expected.matches(r#""rider_id":"van","speed_mps":3.0"#).count(), 4);
    for extra in [
        "<course>12</course>",
        "<sat>7.0</sat><ele/>",
        "<url>x</url>",
        "<app:x><time>now</time></app:x>",
        "<time/><name/>",
    ] {
        for version in [r#"version="1.1" creator='an "app"'"#, ""] {
            assert_eq!(fixes(version, extra).as_ref(), Ok(&expected), "{version} {extra}");
        }
    }
}
