//! Fixes as each platform gives them, on the native routes, and what becomes of awkward ones.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::harness::{Api, Stack, square};

async fn post(api: &Api, fix: Value) -> Value {
    api.post("riders/ann/location", fix).await.ok()["outcome"].take()
}

async fn ann(api: &Api) -> Value {
    api.get("riders/ann").await.ok()
}

#[tokio::test]
async fn each_platforms_fix_is_taken_as_it_is() {
    let (_stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600})).await;
    let start = Timestamp::now() - SignedDuration::from_secs(100);
    let (s, ms) = (start.as_second(), start.as_millisecond());
    let browser = json!({"timestamp": ms, "coords": {
        "latitude": 1.1, "longitude": 2, "accuracy": 5, "altitude": null, "altitudeAccuracy": null, "heading": null, "speed": null,
    }});
    let android = json!({
        "latitude": 1.2, "longitude": 2, "accuracy": 6, "speed": 3, "bearing": 90, "time": ms + 2000, "altitude": 40.5,
        "provider": "fused", "isMock": true, "extras": {"satellites": 9},
    });
    let ios = json!({
        "coordinate": {"latitude": 1.3, "longitude": 2}, "horizontalAccuracy": 7, "verticalAccuracy": -1, "speed": -1,
        "course": 45, "timestamp": s as f64 + 4.5, "floor": null, "sourceInformation": {"isSimulatedBySoftware": false},
    });
    let bad_readings = json!({"lat": 1.4, "lon": 2, "recorded_at": s + 6, "accuracy_m": "n/a", "speed_mps": -1, "heading_deg": 361, "mock": true});
    for (fix, expected) in [
        (browser, json!([1.1, 5.0, null, null, false])),
        (android, json!([1.2, 6.0, 3.0, 90.0, true])),
        (ios, json!([1.3, 7.0, null, 45.0, false])),
        (bad_readings, json!([1.4, null, null, null, true])),
    ] {
        assert_eq!(post(&api, fix).await, "applied");
        let ann = ann(&api).await;
        let shown = json!([ann["lat"], ann["accuracy_m"], ann["speed_mps"], ann["heading_deg"], ann["mock"] == true]);
        assert_eq!(shown, expected);
        assert!((90_000..200_000).contains(&ann["age_ms"].as_u64().unwrap()), "{ann}");
    }
}

#[tokio::test]
async fn a_web_maps_view_past_180_degrees_finds_riders_on_both_sides() {
    let (_stack, api) = Stack::with_service().await;
    api.place([("east", 179.0), ("west", -178.0), ("far", 10.0)].map(|(id, lon)| (id.into(), -17.0, lon))).await;
    api.put("/v1/zones/z", json!({"name": "Z", "geometry": square(-179.0, -18.0, 1.0)})).await.ok();
    assert_eq!(api.riders("viewport?bbox=178,-20,182.5,-15").await, ["east", "west"]);
    assert_eq!(api.riders("viewport?bbox=-250,-80,260,80").await.len(), 3);
    assert_eq!(api.get("density?bbox=178,-20,183,-15").await.ok()["cells"].as_array().unwrap().len(), 2);
    assert_eq!(api.get("/v1/zones?bbox=178,-20,183,-15").await.each("zones", "id"), ["z"]);
}

#[tokio::test]
async fn a_refusal_gives_its_values_and_says_when_a_good_fix_has_overtaken_it() {
    let (_stack, api) = Stack::with_service().await;
    assert_eq!(post(&api, json!({"lat": 1, "lon": 1})).await, "applied");
    assert_eq!(post(&api, json!({"lat": 2, "lon": 1, "accuracy_m": 900})).await, "too_coarse");
    let refusal = ann(&api).await["last_refusal"].take();
    assert_eq!(refusal["reason"], "accuracy 900 m, over this fleet's 500 m (max_accuracy_m)");
    assert_eq!(refusal["overtaken"], false);

    // Taken before the refusal arrived, and newer than the stored fix all the same.
    let just_before = refusal["at"].as_str().unwrap().parse::<Timestamp>().unwrap() - SignedDuration::from_millis(1);
    assert_eq!(post(&api, json!({"lat": 3, "lon": 1, "recorded_at": just_before})).await, "applied");
    let refusal = ann(&api).await["last_refusal"].take();
    assert!(refusal["overtaken"] == true && refusal["reason"].as_str().unwrap().contains("a later fix"), "{refusal}");
}

#[tokio::test]
async fn a_busy_rider_may_leave_the_service_area_and_no_other() {
    let (_stack, api) = Stack::with_service().await;
    api.configure(json!({"service_area": [13, 52, 14, 53], "stale_after_s": 600})).await;
    api.ping("ann", 52.99, 13.5).await.ok();
    api.put("dispatches/1", json!({"pickup": {"lat": 52.99, "lon": 13.5}, "auto_accept": true})).await.is(201);
    api.dispatch_in("1", "assigned").await;

    let receipt = api.ping("ann", 53.01, 13.5).await.ok();
    assert_eq!((&receipt["outcome"], &receipt["dispatch"]["order_id"]), (&json!("applied"), &json!("1")));
    let batch = ["bob", "ann"].map(|id| json!({"rider_id": id, "lat": 53.02, "lon": 13.5}));
    assert_eq!(
        api.post("locations", json!({"locations": batch})).await.each("results", "outcome"),
        ["rejected", "applied"]
    );
    assert_eq!(api.riders("viewport?bbox=13,53.015,14,54").await, ["ann"]);
    assert!(api.ping("ann", 13.5, 52.99).await.refuses("lat").contains("swapped"));

    api.post("dispatches/1/cancel", json!({})).await.ok();
    assert_eq!(api.ping("ann", 53.03, 13.5).await.is(422)["code"], "outside_service_area");
    assert_eq!(ann(&api).await["lat"], 53.02);
}

#[tokio::test]
async fn one_request_causes_few_crossings_for_a_rider_and_leaves_it_where_it_ended() {
    let (_stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600})).await;
    api.put("/v1/zones/z", json!({"name": "Z", "geometry": square(1.0, 1.0, 1.0)})).await.ok();
    let mut events = api.events("events?types=zone,rider", "").await;
    // Two fixes outside and two inside, over and over. They differ, since a repeated fix confirms no crossing.
    let lats = [3.0, 3.1, 1.4, 1.5];
    let zigzag = |rider: &str, count: usize| -> Vec<_> {
        (0..count).map(|step| json!({"rider_id": rider, "lat": lats[step % 4], "lon": 1.5})).collect()
    };
    api.as_rider("ann")
        .post("/v1/track/background-geolocation", json!({"location": zigzag("ann", 120_000)}))
        .await
        .ok();
    let outcomes = api.post("locations", json!({"locations": zigzag("bob", 10_000)})).await.each("results", "outcome");
    assert_eq!(outcomes, [vec!["superseded"; 10_000 - 128], vec!["applied"; 128]].concat());
    api.ping("last", 50.0, 50.0).await.ok();

    for rider in ["ann", "bob"] {
        let own = events.take(64).await;
        assert_eq!((&own[0], &own[63]), (&format!("rider.online {rider}"), &format!("zone.entered {rider} z")));
    }
    assert_eq!(events.take(1).await, ["rider.online last"]);
    assert_eq!(ann(&api).await["lat"], 1.5);
}
