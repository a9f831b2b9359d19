//! Addresses, street names and water, from an extract.

use serde_json::{Value, json};

use crate::harness::{Api, Extract, ExtractFile, Reply, Stack, in_town};

/// Mühlgasse has a door on a node and another on a building. 세종대로 leaves it to the north, beside a pond.
fn village() -> ExtractFile {
    let mut extract = Extract::default();
    let mut node = |id, east_m, north_m, tags: &[(&str, &str)]| {
        let position = in_town(east_m, north_m);
        extract.node(id, position.lat(), position.lon(), tags);
    };
    let corners =
        |west, south, side| [(0.0, 0.0), (side, 0.0), (side, side), (0.0, side)].map(|(x, y)| (west + x, south + y));
    let junctions = [(0.0, 0.0), (500.0, 0.0), (500.0, 500.0)];
    let untagged = junctions.into_iter().chain(corners(300.0, 10.0, 20.0)).chain(corners(100.0, 200.0, 200.0));
    for (id, (east_m, north_m)) in (1..).zip(untagged) {
        node(id, east_m, north_m, &[]);
    }
    node(20, 100.0, 10.0, &[("addr:street", "Mühlgasse"), ("addr:housenumber", "2")]);
    node(21, 510.0, 300.0, &[("addr:street", "세종대로"), ("addr:housenumber", "110")]);
    node(22, 450.0, -15.0, &[("shop", "bakery"), ("name", "Krume")]);
    extract.way(1, &[1, 2], &[("highway", "residential"), ("name", "Mühlgasse")]);
    extract.way(2, &[2, 3], &[("highway", "residential"), ("name", "세종대로")]);
    extract.way(3, &[4, 5, 6, 7, 4], &[("building", "yes"), ("addr:street", "Mühlgasse"), ("addr:housenumber", "14")]);
    extract.way(4, &[8, 9, 10, 11, 8], &[("natural", "water")]);
    extract.save()
}

async fn search(api: &Api, text: &str) -> Reply {
    api.get(&format!("/v1/places?{}", serde_urlencoded::to_string([("q", text)]).unwrap())).await
}

#[track_caller]
fn assert_first(reply: Reply, kind: &str, label: &str, (east_m, north_m): (f64, f64)) {
    let first = reply.ok()["places"][0].take();
    assert_eq!([&first["kind"], &first["label"]], [kind, label]);
    let [lat, lon] = ["lat", "lon"].map(|field| first[field].as_f64().unwrap());
    let position = nearhand::spatial::Position::new(lat, lon).unwrap();
    assert!(position.distance_m(in_town(east_m, north_m)) < 1.0, "{first}");
}

#[tokio::test]
async fn doors_streets_and_shops_are_found_by_text_and_by_position_and_never_logged() {
    let (stack, village) = (Stack::new().await, village());
    let api = stack.serve_with(&["--roads", village.arg()]).await;
    assert_first(search(&api, "Mühlgasse 2").await, "address", "Mühlgasse 2", (100.0, 10.0));
    assert_first(search(&api, "14 MULHGASSE").await, "address", "Mühlgasse 14", (310.0, 20.0));
    assert_first(search(&api, "세종대로110").await, "address", "세종대로 110", (510.0, 300.0));
    assert_first(search(&api, "krum").await, "place", "Krume, Mühlgasse", (450.0, -15.0));
    assert_eq!(search(&api, "Mühlgasse 77").await.each("places", "kind"), ["street"]);
    assert_eq!(search(&api, "Nowhere 2").await.ok(), json!({"places": []}));

    let click = in_town(305.0, 12.0);
    let there = api.get(&format!("/v1/places?lat={}&lon={}&limit=1", click.lat(), click.lon())).await;
    assert_first(there, "address", "Mühlgasse 14", (310.0, 20.0));

    assert!(search(&api, &"Krume ".repeat(40)).await.refuses("q").contains("at most 200"));
    search(&api, " ").await.refuses("q");
    api.get("/v1/places?q=Krume&limit=0").await.refuses("limit");
    assert!(!api.log().to_lowercase().contains("krum"), "{}", api.log());
}

#[tokio::test]
async fn the_map_has_its_box_its_streets_names_and_its_water() {
    let (stack, village) = (Stack::new().await, village());
    let api = stack.serve_with(&["--roads", village.arg()]).await;
    let bbox: [f64; 4] = serde_json::from_value(api.get("/v1/map").await.ok()["bbox"].take()).unwrap();
    let expected = [-8.0, 41.0, in_town(510.0, 0.0).lon(), in_town(0.0, 500.0).lat()];
    assert!(bbox.iter().zip(expected).all(|(edge, expected)| (edge - expected).abs() < 1e-5), "{bbox:?}");

    let path = "/v1/streets?bbox=-8.01,40.99,-7.99,41.01";
    let mut names = api.get(path).await.each("streets", "name");
    names.sort();
    assert_eq!(names, ["Mühlgasse", "세종대로"]);
    let pond = api.get(path).await.ok()["water"][0]["geometry"].take();
    assert_eq!((&pond["type"], pond["coordinates"][0].as_array().unwrap().len()), (&json!("Polygon"), 5));
}

#[tokio::test]
async fn without_an_extract_a_search_says_how_to_get_one() {
    let (_stack, api) = Stack::with_service().await;
    assert!(search(&api, "Mühlgasse 2").await.refuses("q").contains("--roads"));
    assert_eq!(api.get("/v1/map").await.ok()["bbox"], Value::Null);
}
