//! Nearest and viewport: their parameters and answers.

use serde_json::json;

use crate::harness::{Api, Stack, until};

/// Riders `a` to `e`, each 111 m north of the one before.
async fn line_up(api: &Api) {
    api.place(('a'..='e').zip(1..).map(|(id, step)| (id.to_string(), 50.0 + f64::from(step) * 0.001, 8.0))).await;
}

#[tokio::test]
async fn filters_apply_before_the_limit() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api).await;
    let riders = json!([
        {"id": "a", "status": "unavailable", "vehicle": "car"},
        {"id": "c", "vehicle": "bike", "tags": ["cold"]},
        {"id": "e", "vehicle": "car", "tags": ["cold", "large"]},
    ]);
    api.patch("riders", json!({"riders": riders})).await.ok();
    for (filter, expected) in [
        ("", vec!["b", "c"]),
        ("&status=any", vec!["a", "b"]),
        ("&status=unavailable", vec!["a"]),
        ("&status=busy", vec![]),
        ("&vehicle=car", vec!["e"]),
        ("&tags=cold", vec!["c", "e"]),
        ("&tags=large,cold", vec!["e"]),
        ("&tags=car", vec![]),
        ("&exclude=b,d", vec!["c", "e"]),
        ("&radius_m=300", vec!["b"]),
    ] {
        assert_eq!(api.riders(&format!("nearest?lat=50&lon=8&limit=2{filter}")).await, expected, "{filter}");
    }
    assert_eq!(api.riders("nearest?lat=50.002&lon=8&radius_m=0").await, ["b"]);
}

#[tokio::test]
async fn also_merges_fleets_and_keeps_namesakes_apart() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api).await;
    api.put("/v1/fleets/north", json!({})).await.ok();
    api.post("/v1/fleets/north/riders/a/location", json!({"lat": 50.0015, "lon": 8})).await.ok();
    let merged = "nearest?lat=50&lon=8&limit=3&also=north,default,north";
    assert_eq!(api.riders(merged).await, ["a", "a", "b"]);
    assert_eq!(api.get(merged).await.each("riders", "fleet"), ["default", "north", "default"]);
    api.get("nearest?lat=50&lon=8&also=nowhere").await.is(404);
    api.get("/v1/fleets/nowhere/nearest?lat=50&lon=8").await.is(404);
}

#[tokio::test]
async fn a_viewport_says_when_it_is_truncated_and_can_be_geojson() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api).await;
    let viewport = "viewport?bbox=7.9,50.002,8.1,50.0042";
    assert_eq!(api.riders(viewport).await, ["c", "d", "b"]);
    assert_eq!(api.get(&format!("{viewport}&limit=3")).await.ok()["truncated"], false);
    let collection = api.get(&format!("{viewport}&limit=2&format=geojson")).await;
    assert_eq!(collection.header("content-type"), "application/geo+json");
    let collection = collection.ok();
    assert_eq!((&collection["type"], &collection["truncated"]), (&json!("FeatureCollection"), &json!(true)));
    assert_eq!(collection["features"][0]["geometry"], json!({"type": "Point", "coordinates": [8.0, 50.003]}));
    assert_eq!(collection["features"][1]["properties"]["id"], "d");
}

#[tokio::test]
async fn a_mistyped_or_excessive_parameter_is_an_error() {
    let (_stack, api) = Stack::with_service().await;
    for (path, field) in [
        ("nearest?lat=1&lon=1&vehicel=car", "vehicel"),
        ("nearest?lat=1", "lon"),
        ("nearest?lat=NaN&lon=1", "lat"),
        ("nearest?lat=one&lon=1", "lat"),
        ("nearest?lat=1&lon=1&limit=101", "limit"),
        ("nearest?lat=1&lon=1&limit=0", "limit"),
        ("nearest?lat=1&lon=1&radius_m=200001", "radius_m"),
        ("nearest?lat=1&lon=1&radius_m=NaN", "radius_m"),
        ("nearest?lat=1&lon=1&status=free", "status"),
        ("nearest?lat=1&lon=1&tags=a&tags=b", "tags"),
        ("viewport?bbox=1,2,3", "bbox"),
        ("viewport?bbox=1,4,3,2", "bbox"),
        ("viewport?bbox=1,2,3,NaN", "bbox"),
        ("viewport?bbox=1,2,3,4&limit=10001", "limit"),
        ("riders/ann?verbose=1", "verbose"),
    ] {
        api.get(path).await.refuses(field);
    }
}

#[tokio::test]
async fn redis_is_asked_by_geosearch_in_ascending_order() {
    let (stack, api) = Stack::with_service().await;
    line_up(&api).await;
    stack.redis.call_masters::<()>("CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 10000");
    api.riders("nearest?lat=50&lon=8").await;
    api.riders("viewport?bbox=7.99,50,8.01,50.01").await;
    let log = stack.redis.call_masters::<Vec<crate::harness::SlowCommand>>("SLOWLOG GET -1").concat();
    let commands = log.iter().map(|entry| String::from_utf8_lossy(&entry.3.join(&b' ')).into_owned());
    let searches: Vec<_> = commands.filter(|command| command.starts_with("GEOSEARCH")).collect();
    assert!(["BYRADIUS", "BYBOX"].iter().all(|shape| searches.iter().any(|search| search.contains(shape))));
    assert!(searches.iter().all(|search| search.contains(" ASC ") && !search.contains("ANY")), "{searches:?}");
}

#[tokio::test]
async fn a_viewport_of_hundreds_is_read_without_geosearch_even_when_one_range_is_crowded() {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600})).await;
    let on_a_grid = |n: i32| (n.to_string(), 50.0 + f64::from(n % 40) * 0.01, 8.0 + f64::from(n / 40) * 0.01);
    api.place((0..1600).map(on_a_grid)).await;
    api.patch("riders/41", json!({"status": "unavailable"})).await.ok();
    until("all are counted", async || api.metric("nearhand_riders_online").await == 1600.0).await;
    let twenty_by_twenty = "viewport?bbox=8.005,50.005,8.205,50.205&limit=1400";

    assert_eq!(api.riders(twenty_by_twenty).await.len(), 400);
    assert_eq!(api.riders(&format!("{twenty_by_twenty}&status=available")).await.len(), 399);
    let statistics = stack.redis.call_masters::<String>("INFO commandstats").concat();
    assert!(!statistics.contains("cmdstat_geosearch"), "{statistics}");
    assert_eq!(api.metric("nearhand_tiled_searches_total").await, 0.0);

    api.place((0..1600).map(|n| (format!("depot{n}"), 50.2, 8.2))).await;
    let answer = api.get(twenty_by_twenty).await.ok();
    assert_eq!((answer["riders"].as_array().unwrap().len(), &answer["truncated"]), (1400, &json!(true)));
    assert_eq!(api.riders("viewport?bbox=8.005,50.005,8.205,50.205&limit=10000").await.len(), 2000);
}

#[tokio::test]
async fn density_counts_each_rider_once_in_the_cell_that_holds_it() {
    let (_stack, api) = Stack::with_service().await;
    let places: Vec<_> = (0..300)
        .map(|n| (n.to_string(), 10.0 + f64::from(n % 17) * 0.013, 179.9 - f64::from(n % 2) * 359.83))
        .collect();
    api.place(places.clone()).await;
    api.patch("riders/0", json!({"status": "unavailable"})).await.ok();
    let cells = api.get("density?bbox=179.5,9.9,-179.5,10.5").await.ok()["cells"].take();
    let sum = |field| cells.as_array().unwrap().iter().map(|cell| cell[field].as_u64().unwrap()).sum::<u64>();
    assert_eq!((sum("count"), sum("available"), sum("busy")), (300, 299, 0));
    for cell in cells.as_array().unwrap() {
        let [west, south, east, north]: [f64; 4] = serde_json::from_value(cell["bbox"].clone()).unwrap();
        let inside = places.iter().filter(|(_, lat, lon)| (west..east).contains(lon) && (south..north).contains(lat));
        assert_eq!(cell["count"], inside.count());
    }
}

#[tokio::test]
async fn a_rare_tag_is_found_without_reading_every_rider_as_it_comes_and_goes() {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600})).await;
    let crowd = || (0..5000).map(|number| (number.to_string(), 1.0 + f64::from(number) * 1e-5, 1.0));
    api.place(crowd()).await;
    let tagged = json!([{"id": 4000, "tags": ["rare", "*"]}, {"id": 4500, "tags": ["rare"], "status": "unavailable"}, {"id": 4900, "vehicle": "rare"}, {"id": "offline", "tags": ["rare"]}]);
    api.patch("riders", json!({"riders": tagged})).await.ok();
    let rare = async |rest: &str| api.riders(&format!("nearest?lat=1&lon=1&radius_m=200000&{rest}")).await;
    assert_eq!(
        [rare("tags=rare").await, rare("tags=rare,*").await, rare("vehicle=rare").await],
        [["4000"], ["4000"], ["4900"]]
    );
    assert_eq!(rare("tags=rare&status=any").await, ["4000", "4500"]);

    api.patch("riders", json!({"riders": [{"id": 4000, "tags": []}, {"id": 4999, "tags": ["rare"]}]})).await.ok();
    assert_eq!((rare("tags=rare").await, rare("tags=*").await), (vec!["4999".to_owned()], vec![]));
    stack.redis.empty();
    api.place(crowd()).await;
    crate::harness::until("it is rebuilt", async || {
        api.get("summary").await.ok()["riders"]["available"] == 4999
            && api.get("nearest?lat=1&lon=1").await.status == 200
    })
    .await;
    assert_eq!(rare("tags=rare").await, ["4999"]);
    assert_eq!(api.metric("nearhand_tiled_searches_total").await, 0.0);
}
