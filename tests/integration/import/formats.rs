//! Every format gives what the plainest CSV would.

use serde_json::json;
use shapefile::PolygonRing::{Inner, Outer};

use super::fixtures::{WGS_84, ring, shapefile, workbook, zipped};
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
