//! `nearhand import`

mod damaged;
pub mod fixtures;
mod formats;
mod layouts;

use serde_json::json;

use crate::harness::{Stack, dry_run, square, until};

const RESTAURANTS: &str = "\
id,name,latitude,longitude,rating,open,tags
1,Café Uno,19.43,-99.13,4.5,true,tacos|late
2,Dos,19.44,-99.14,?,false,
";

#[tokio::test]
async fn an_import_is_safe_to_repeat_and_lists_what_it_refused() {
    let (_stack, service) = Stack::with_service().await;
    let file = service
        .file("r.csv", format!("{RESTAURANTS}3,Tres,north,-99,,,\n2,Other,19,-99,,,\n4,Cuatro,19,-99,,maybe,\n"));
    for _ in 0..2 {
        let (succeeded, output) = service.run(&["import", "restaurants", &file]).await;
        assert!(!succeeded && output.contains("Imported 2 restaurants"), "{output}");
        for reason in [
            "line 4: restaurant `Tres`: lat is not a number",
            "line 5: has the id `2`, as line 3 has",
            "line 6: restaurant `Cuatro`: open",
        ] {
            assert!(output.contains(reason), "{output}");
        }
    }
    assert_eq!(service.get("/v1/restaurants").await.each("restaurants", "name"), ["Café Uno", "Dos"]);
    assert_eq!(service.get("/v1/restaurants/1").await.ok()["tags"], json!(["tacos", "late"]));
}

#[test]
fn restaurants_come_out_the_same_however_the_file_was_saved() {
    let read = |content: &[u8], args: &[&str]| dry_run(&["import", "restaurants"], content, args);
    let clean = read(RESTAURANTS.as_bytes(), &[]).unwrap();
    let feature = |id, lat, lon, properties| json!({"type": "Feature", "id": id, "geometry": {"type": "Point", "coordinates": [lon, lat]}, "properties": properties});
    let features = [
        feature(1, 19.43, -99.13, json!({"Name": "Café Uno", "rating": 4.5, "tags": ["tacos", "late"]})),
        feature(2, 19.44, -99.14, json!({"Name": "Dos", "open": false, "rating": null})),
    ];
    for variant in [
        format!("\u{feff}Our partners\r\n\r\n{}", RESTAURANTS.replace('\n', "\r\n")),
        RESTAURANTS.replace(',', ";").replace('.', ",").replace("true", "YES").replace("false", "No"),
        RESTAURANTS.replace(',', " \t ").replace("id", "Place ID").replace("rating", "Stars"),
        json!({"type": "FeatureCollection", "features": features}).to_string(),
        format!("{}\n{}\n", features[0], features[1]),
        RESTAURANTS.replace("\n1,", "\n1.0,"),
    ] {
        assert_eq!(read(variant.as_bytes(), &[]).as_ref(), Ok(&clean), "{variant}");
    }
    assert!(read(RESTAURANTS.replace("\n1,", "\n1.23457E+11,").as_bytes(), &[]).unwrap_err().contains("has rounded"));
    let legacy = encoding_rs::WINDOWS_1252.encode(RESTAURANTS).0;
    assert!(read(&legacy, &[]).unwrap_err().contains("--encoding"));
    assert_eq!(read(&legacy, &["--encoding", "latin1"]), Ok(clean));
}

#[tokio::test]
async fn zones_come_from_wkt_or_geojson_and_a_bad_one_is_named() {
    let (_stack, service) = Stack::with_service().await;
    let csv = "Name,WKT\n\"Docks, East\",\"POLYGON((0 0,2 0,2 2,0 2,0 0))\"\nKnot,\"POLYGON((0 0,2 2,2 0,0 2,0 0))\"\n";
    let (succeeded, output) = service.run(&["import", "zones", &service.file("z.csv", csv)]).await;
    assert!(!succeeded && output.contains("line 3: zone `Knot`: geometry crosses itself at lon 1.0"), "{output}");

    let bare = json!({"type": "Polygon", "coordinates": [[[0, 0], [0, 3], [3, 3], [3, 0], [0, 0]]]}).to_string();
    let file = service.file("강남.geojson", bare);
    assert!(service.run(&["import", "zones", &file, "--dry-run"]).await.0);
    assert_eq!(service.get("/v1/zones").await.each("zones", "name"), ["Docks, East"]);
    assert!(service.run(&["import", "zones", &file]).await.0);
    assert_eq!(service.get("/v1/zones?lat=1&lon=1").await.each("zones", "id"), ["Docks East", "강남"]);
}

#[tokio::test]
async fn a_zone_can_be_a_centre_and_a_radius() {
    let (_stack, service) = Stack::with_service().await;
    service.put("/v1/zones/api", json!({"name": "A", "centre": {"lat": 48, "lon": 11}, "radius_m": 2000})).await.ok();
    let file = service.file("z.csv", "name,lat,lon,Radius (km)\nfile,48,11,2\n");
    assert!(service.run(&["import", "zones", &file]).await.0);
    // 1,991 m and 2,013 m north of the centre.
    assert_eq!(service.get("/v1/zones?lat=48.0179&lon=11").await.each("zones", "id"), ["api", "file"]);
    assert!(service.get("/v1/zones?lat=48.0181&lon=11").await.each("zones", "id").is_empty());

    let both = json!({"name": "A", "geometry": square(0.0, 0.0, 1.0), "radius_m": 2000});
    for body in [both, json!({"name": "A"}), json!({"name": "A", "radius_m": 2000})] {
        assert!(
            service.put("/v1/zones/api", body).await.refuses("geometry").contains("either a geometry, or a centre")
        );
    }
}

#[tokio::test]
async fn a_hole_in_a_hole_is_refused_but_one_that_is_stored_still_loads() {
    let (stack, service) = Stack::with_service().await;
    let nested = "POLYGON((0 0,9 0,9 9,0 9,0 0),(1 1,8 1,8 8,1 8,1 1),(3 3,6 3,6 6,3 6,3 3))";
    let refusal = service.put("/v1/zones/new", json!({"name": "New", "geometry": nested})).await.refuses("geometry");
    assert!(refusal.contains("over another hole"), "{refusal}");

    stack.execute(&format!("INSERT INTO zones (id, name, geometry) VALUES ('old', 'Old', '{nested}')")).await;
    let zones_at = async |lat: f64| service.get(&format!("/v1/zones?lat={lat}&lon=4")).await.each("zones", "id");
    until("it is listed", async || zones_at(0.5).await == ["old"]).await;
    assert!(zones_at(2.0).await.is_empty() && zones_at(4.0).await.is_empty());
    service.get("/v1/zones/old?format=wkt").await.ok();
}
