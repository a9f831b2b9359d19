//! Which fixes count, and what is refused.

use jiff::{SignedDuration, Timestamp};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Api, Reply, Stack};

fn at(seconds_from_now: i64) -> Timestamp {
    Timestamp::now() + SignedDuration::from_secs(seconds_from_now)
}

async fn outcome(api: &Api, fix: Value) -> Value {
    api.post("riders/ann/location", fix).await.ok()["outcome"].take()
}

async fn lat_of(api: &Api, rider: &str) -> Value {
    api.get(&format!("riders/{rider}")).await.ok()["lat"].take()
}

#[tokio::test]
async fn a_fix_is_read_back_as_it_was_posted() {
    let (_stack, api) = Stack::with_service().await;
    let fix =
        json!({"latitude": 53.444_510_1, "lng": -2.925_173, "accuracy_m": 4.2, "speed_mps": 0, "heading_deg": 359.9});
    assert_eq!(api.post("riders/ann/location", fix).await.ok(), json!({"outcome": "applied"}));

    let mut found = api.get("nearest?lat=53.444&lon=-2.925173").await.ok()["riders"][0].take();
    assert!(found["age_ms"].take().is_u64());
    let expected = json!({
        "id": "ann", "fleet": "default", "lat": 53.444_510_1, "lon": -2.925_173, "age_ms": null, "accuracy_m": 4.2,
        "speed_mps": 0.0, "heading_deg": 359.9, "distance_m": 56.74, "status": "available", "vehicle": null, "tags": [],
    });
    assert_eq!(found, expected);
}

#[tokio::test]
async fn the_newest_fix_wins_and_a_tie_goes_to_the_later_arrival() {
    let (_stack, api) = Stack::with_service().await;
    let recent = at(-5);
    assert_eq!(outcome(&api, json!({"lat": 1, "lon": 1, "recorded_at": recent})).await, "applied");
    assert_eq!(outcome(&api, json!({"lat": 2, "lon": 1, "recorded_at": at(-20)})).await, "superseded");
    assert_eq!(lat_of(&api, "ann").await, 1.0);
    assert_eq!(outcome(&api, json!({"lat": 3, "lon": 1, "recorded_at": recent})).await, "applied");
    assert_eq!(lat_of(&api, "ann").await, 3.0);
    assert!(api.get("riders/ann").await.ok()["age_ms"].as_u64() >= Some(5000));
}

#[tokio::test]
async fn an_old_fix_does_not_make_a_rider_live_unless_sent_at_shows_a_slow_clock() {
    let (_stack, api) = Stack::with_service().await;
    assert_eq!(outcome(&api, json!({"lat": 1, "lon": 1, "recorded_at": at(-61)})).await, "too_old");
    assert!(api.riders("nearest?lat=1&lon=1").await.is_empty());
    assert_eq!(
        outcome(&api, json!({"lat": 1, "lon": 1, "recorded_at": at(-3602), "sent_at": at(-3600)})).await,
        "applied"
    );
    assert_eq!(api.riders("nearest?lat=1&lon=1").await, ["ann"]);
}

#[tokio::test]
async fn a_fast_clock_never_freezes_a_rider() {
    let (_stack, api) = Stack::with_service().await;
    assert_eq!(outcome(&api, json!({"lat": 1, "lon": 1, "recorded_at": at(3600)})).await, "applied");
    assert_eq!(outcome(&api, json!({"lat": 2, "lon": 1})).await, "applied");

    let fix = |lat: u8, seconds| json!({"rider_id": "ann", "lat": lat, "lon": 1, "recorded_at": at(seconds)});
    let batch = json!({"locations": [fix(3, 3610), fix(5, 3630), fix(4, 3620)]});
    assert_eq!(api.post("locations", batch).await.each("results", "outcome"), ["applied", "applied", "superseded"]);
    assert_eq!(lat_of(&api, "ann").await, 5.0);
}

#[tokio::test]
async fn a_script_that_is_sent_again_does_not_overtake_a_newer_fix() {
    let stack = Stack::of(crate::harness::RedisServers::single().await, false).await;
    let (api, redis) = (stack.serve().await, &stack.redis.nodes[0]);
    api.ping("ann", 9.0, 1.0).await.ok();
    redis.call::<()>("CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 10000");
    let recorded_at = at(1);
    crate::harness::pause_ms(1000).await;
    outcome(&api, json!({"lat": 1, "lon": 1, "recorded_at": recorded_at})).await;
    outcome(&api, json!({"lat": 2, "lon": 1, "recorded_at": recorded_at})).await;

    let log: Vec<crate::harness::SlowCommand> = redis.call("SLOWLOG GET -1");
    let is_first_fix = |args: &Vec<Vec<u8>>| args[0] == b"EVALSHA" && args.contains(&b"ann".to_vec());
    let call = log.into_iter().rev().map(|entry| entry.3).find(is_first_fix).unwrap();
    redis::Cmd::new().arg(call).exec(&mut redis::Client::open(redis.url()).unwrap()).unwrap();
    assert_eq!(lat_of(&api, "ann").await, 2.0);
}

#[tokio::test]
async fn each_refusal_names_its_field() {
    let (_stack, api) = Stack::with_service().await;
    for (fix, field) in [
        (json!({"lat": 91, "lon": 1}), "lat"),
        (json!({"lat": 86, "lon": 1}), "lat"),
        (json!({"lat": 1, "lon": -181}), "lon"),
        (json!({"lat": 0, "lon": 0}), "lat"),
        (json!({"lat": "1", "lon": 1}), "lat"),
        (json!({"lat": 1}), "lon"),
        (json!({"lta": 1, "lon": 1}), "lat"),
        (json!({"lat": 1, "latitude": 2, "lon": 1}), "lat"),
        (json!({"lat": 1, "lon": 1, "recorded_at": "yesterday"}), "recorded_at"),
        (json!({"lat": 1, "lon": 1, "recored_at": 3}), "recored_at"),
        (json!({"lat": 1, "lon": 1, "rider_id": "bob"}), "rider_id"),
        (json!([1, 2]), "body"),
    ] {
        api.post("riders/ann/location", fix).await.refuses(field);
    }
    api.ping("a,b", 1.0, 1.0).await.refuses("id");
    api.post("riders/ann/location?lat=2", json!({"lat": 1, "lon": 1})).await.refuses("lat");
    let raw = |body: String| Reply::to(api.request(Method::POST, "riders/ann/location").body(body));
    assert_eq!(raw("{lat".into()).await.is(400)["code"], "unparsable");
    assert_eq!(raw("[".repeat(60_000)).await.status, 400);
    assert!(raw(" ".repeat(65_537)).await.is(413)["detail"].as_str().unwrap().contains("64 KiB"));
    assert!(api.riders("viewport?bbox=-180,-90,180,90").await.is_empty());
}

#[tokio::test]
async fn a_fix_outside_the_service_area_is_refused_and_a_swap_is_pointed_out() {
    let (_stack, api) = Stack::with_service().await;
    api.configure(json!({"service_area": [13, 52, 14, 53]})).await;
    assert!(api.ping("ann", 13.4, 52.5).await.refuses("lat").contains("swapped"));
    assert!(!api.ping("ann", 40.0, 13.4).await.refuses("lat").contains("swapped"));
    api.ping("ann", 52.5, 13.4).await.ok();
}

#[tokio::test]
async fn a_bad_item_in_a_batch_stops_no_other() {
    let (_stack, api) = Stack::with_service().await;
    let locations = json!([
        {"rider_id": 7, "lat": 1, "lon": 1},
        {"rider_id": "bad", "lat": 100, "lon": 1},
        "nonsense",
        {"lat": 1, "lon": 1},
        {"rider_id": "old", "lat": 1, "lon": 1, "recorded_at": at(-600)},
        {"rider_id": "민준", "lat": 1.001, "lon": 1},
    ]);
    let reply = api.post("locations", json!({"locations": locations})).await;
    assert!(reply.body["results"][1]["reason"].as_str().unwrap().starts_with("lat: must be between"));
    assert_eq!(reply.body["results"][3]["reason"], "rider_id: is missing");
    assert_eq!(reply.each("results", "outcome"), ["applied", "rejected", "rejected", "rejected", "too_old", "applied"]);
    assert_eq!(api.riders("nearest?lat=1&lon=1").await, ["7", "민준"]);
}

#[tokio::test]
async fn a_batch_may_have_ten_thousand_items_and_no_more() {
    let (_stack, api) = Stack::with_service().await;
    api.place((0..10_000).map(|number| (number.to_string(), 1.0 + f64::from(number) * 1e-5, 1.0))).await;
    assert_eq!(api.riders("viewport?bbox=0,0,2,2&limit=10000").await.len(), 10_000);
    assert!(api.post("locations", json!({"locations": vec![1; 10_001]})).await.refuses("locations").contains("10000"));
    let oversized = api.request(Method::POST, "locations").body(" ".repeat(17 << 20));
    assert!(Reply::to(oversized).await.is(413)["detail"].as_str().unwrap().contains("16 MiB"));
}

#[tokio::test]
async fn any_mix_of_fixes_and_heartbeats_leaves_each_rider_one_member_where_geoadd_would_put_it() {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600, "max_fix_age_s": 3600})).await;
    let scores_in = |set: &str| -> Vec<f64> {
        let members: Vec<(Vec<u8>, f64)> = stack.redis.call(&format!("ZRANGE {set} 0 -1 WITHSCORES"));
        members.into_iter().map(|(_, score)| score).collect()
    };
    let mut random = StdRng::seed_from_u64(1);
    for _ in 0..20 {
        let mut locations = Vec::new();
        for _ in 0..12 {
            let rider = random.random_range(0..4);
            let [lat, lon] = [85, 180].map(|limit| f64::from(random.random_range(-limit * 1000..limit * 1000)) / 1e3);
            // A fix this coarse counts as a heartbeat.
            let is_coarse = random.random_bool(0.4);
            let accuracy_m = if is_coarse { 5000 } else { 5 };
            locations.push(json!({"rider_id": rider, "lat": lat, "lon": lon, "accuracy_m": accuracy_m}));
            if !is_coarse {
                stack.redis.call::<()>(&format!("GEOADD expected {lon} {lat} {rider}"));
            }
        }
        api.post("locations", json!({"locations": locations})).await.ok();
        assert_eq!(scores_in("nearhand:v1:{default}:riders:available"), scores_in("expected"));
    }
}

#[tokio::test]
async fn a_rider_on_the_edge_of_the_map_is_found_after_a_heartbeat_and_a_change_of_status() {
    let (_stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600, "max_fix_age_s": 3600})).await;
    let edges =
        [("north", 85.051_128_78, 0.0), ("south", -85.051_128_78, 0.0), ("east", 1.0, 180.0), ("west", 2.0, -180.0)];
    for (rider, lat, lon) in edges {
        let found = async |status| api.riders(&format!("nearest?lat={lat}&lon={lon}&radius_m=5&status={status}")).await;
        api.ping(rider, lat, lon).await.ok();
        assert_eq!(found("available").await, [rider]);

        let coarse = json!({"lat": 5, "lon": 5, "accuracy_m": 5000});
        assert_eq!(api.post(&format!("riders/{rider}/location"), coarse).await.ok()["outcome"], "too_coarse");
        assert_eq!(found("available").await, [rider]);

        api.patch(&format!("riders/{rider}"), json!({"status": "unavailable"})).await.ok();
        assert_eq!(found("unavailable").await, [rider]);
        assert_eq!(found("any").await, [rider]);
    }
}
