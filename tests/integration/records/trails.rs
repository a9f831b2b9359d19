use rustix::process::Signal;
use serde_json::{Value, json};

use super::{act, age, assign, configure, north, ping, seconds_ago, trail, upload_ride};
use crate::harness::{Api, Proxy, RedisServers, Service, Stack, until};

const BUFFER: &str = "nearhand:v1:{default}:trail";

async fn until_buffer_is_empty(stack: &Stack) {
    until("the buffer is empty", async || stack.redis.call::<u64>(&format!("XLEN {BUFFER}")) == 0).await;
}

#[tokio::test]
async fn by_default_only_the_time_with_an_order_is_recorded() {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600, "offer_ttl_s": 600})).await;
    ping(&api, "ann", 10.0).await;
    assert_eq!(stack.redis.keys(BUFFER), [""; 0]);
    api.put("dispatches/1", json!({"pickup": north(0.0), "rider_id": "ann"})).await.is(201);
    ping(&api, "ann", 20.0).await;
    api.as_rider("ann").post("dispatches/1/accept", json!({})).await.ok();
    ping(&api, "ann", 30.0).await;
    ping(&api, "ann", 40.0).await;
    act(&api, "1", &["pickup", "complete"]).await;
    ping(&api, "ann", 50.0).await;
    upload_ride(&api, "ann", seconds_ago(5000), 10).await;

    assert_eq!(trail(&api, "riders/ann").await, [30, 40]);
    assert_eq!(trail(&api, "dispatches/1").await, [30, 40]);
    until_buffer_is_empty(&stack).await;
    stack.redis.empty();
    until("Redis is rebuilt", async || api.get("nearest?lat=1&lon=1").await.status == 200).await;
    assert_eq!(trail(&api.as_rider("ann"), "riders/ann").await, [30, 40]);
    api.get("riders/nobody/trail").await.is(404);
    api.get("dispatches/2/trail").await.is(404);
}

#[tokio::test]
async fn off_records_nothing_and_always_leaves_out_what_was_refused() {
    let (_stack, api) = Stack::with_service().await;
    configure(&api, "off").await;
    ping(&api, "ann", 10.0).await;
    assign(&api, "1", "ann").await;
    ping(&api, "ann", 20.0).await;
    act(&api, "1", &["cancel"]).await;
    assert_eq!(api.get("dispatches/1").await.ok()["ridden_m"], Value::Null);

    api.configure(json!({"trails": "always", "service_area": [0.5, 0.5, 1.5, 1.5]})).await;
    ping(&api, "ann", 30.0).await;
    api.post("riders/ann/location", json!({"lat": 1.1, "lon": 1, "accuracy_m": 5000})).await.ok();
    api.ping("ann", 1.6, 1.0).await.is(422);
    let late = json!({"lat": north(5.0).lat(), "lon": 1, "recorded_at": seconds_ago(9000)});
    for _ in 0..2 {
        assert_eq!(api.post("riders/ann/location", late.clone()).await.ok()["outcome"], "too_old");
    }
    assert_eq!(trail(&api, "riders/ann").await, [5, 30]);
}

#[tokio::test]
async fn a_backlog_that_comes_after_the_delivery_joins_its_trail_and_its_distance() {
    let (stack, api) = Stack::with_service().await;
    configure(&api, "orders").await;
    ping(&api, "ann", 0.0).await;
    for order in ["1", "2"] {
        assign(&api, order, "ann").await;
        age(&stack, &api, order, 405).await;
        act(&api, order, &["pickup", "complete"]).await;
        age(&stack, &api, order, if order == "1" { 3000 } else { 2000 }).await;
        api.get("report").await.ok();
    }
    // She rode on for 50 minutes, and held each order for 40 or 41 of these fixes.
    upload_ride(&api, "ann", seconds_ago(3600), 300).await;
    let (first, second) = (trail(&api, "dispatches/1").await, trail(&api, "dispatches/2").await);
    assert!(first.len() >= 40 && first.len() < 46 && first[0] >= 950, "{first:?}");
    let ridden_m = [&first, &second].map(|trail| trail[trail.len() - 1] - trail[0]);
    assert_eq!(trail(&api, "riders/ann").await, [first, second].concat());

    assert_eq!(api.get("riders/ann/trail").await.ok()["distance_m"], ridden_m[0] + ridden_m[1]);
    assert_eq!(api.get("dispatches/1/trail").await.ok()["distance_m"], ridden_m[0]);
    assert_eq!(api.get("report").await.ok()["riders"][0]["ridden_m"], ridden_m[0] + ridden_m[1]);
    assert_eq!(api.get("dispatches/1").await.ok()["ridden_m"], ridden_m[0]);
    assert_eq!(api.get("dispatches").await.ok()["dispatches"][1]["ridden_m"], ridden_m[1]);
}

#[tokio::test]
async fn reading_an_order_passes_over_a_large_buffer_and_reading_its_trail_does_not() {
    const LEASE: &str = "nearhand:v1:{default}:trails";
    let (stack, api) = Stack::with_service().await;
    configure(&api, "always").await;
    api.patch("riders/ann", json!({})).await.ok();
    assign(&api, "1", "ann").await;
    age(&stack, &api, "1", 1000).await;
    let take_lease = async || stack.redis.call::<Option<String>>(&format!("SET {LEASE} test NX")).is_some();
    until("nothing empties the buffer", take_lease).await;
    let ridden_m = async || api.get("dispatches/1").await.ok()["ridden_m"].take();
    upload_ride(&api, "ann", seconds_ago(900), 21).await;
    assert_eq!(ridden_m().await, 1000);

    api.place((0..6000).map(|number| (format!("rider-{number}"), 2.0, 2.0))).await;
    assert_eq!(ridden_m().await, Value::Null);
    assert_eq!(api.get("dispatches/1/trail").await.ok()["distance_m"], 1000);
    stack.redis.call::<()>(&format!("DEL {LEASE}"));
    until("SQL has the fixes", async || ridden_m().await == 1000).await;
}

#[tokio::test]
async fn a_tracker_with_a_wrong_clock_beside_the_page_adds_nothing_to_the_pay() {
    let (stack, api) = Stack::with_service().await;
    configure(&api, "orders").await;
    api.patch("riders/ann", json!({})).await.ok();
    assign(&api, "1", "ann").await;
    age(&stack, &api, "1", 1500).await;
    // With a fix each 20 s, she waits, rides 1 km north and back, and waits again.
    let (phone, start_s) = (api.as_rider("ann"), seconds_ago(1000).as_second());
    for step in 0..=45_i64 {
        let lat = north(100.0 * (10 - (step - 25).abs()).max(0) as f64).lat();
        let at_s = start_s + 20 * step;
        let fix = json!({"lat": lat, "lon": 1, "recorded_at": at_s * 1000, "sent_at": jiff::Timestamp::now()});
        phone.post("riders/ann/location", fix).await.ok();
        phone.get(&format!("/v1/track/osmand?lat={lat}&lon=1&timestamp={}", at_s - 250)).await.ok();
    }
    act(&api, "1", &["pickup", "complete"]).await;
    assert_eq!(api.get("report").await.ok()["riders"][0]["ridden_m"], 2000);
}

#[tokio::test]
async fn a_coarse_fix_of_a_parked_phone_earns_nothing_by_whichever_way_it_comes() {
    let (stack, api) = Stack::with_service().await;
    for mode in ["orders", "always"] {
        configure(&api, mode).await;
        ping(&api, mode, 0.0).await;
        assign(&api, mode, mode).await;
        age(&stack, &api, mode, 1000).await;
        let flipping = |step: i64| {
            let (metres, accuracy_m) = if step / 5 % 2 == 0 { (0.0, 8) } else { (300.0, 350) };
            let at = seconds_ago(900 - 20 * step);
            json!({"rider_id": mode, "lat": north(metres).lat(), "lon": 1, "accuracy_m": accuracy_m, "recorded_at": at})
        };
        api.post("locations", json!({"locations": (0..35).map(flipping).collect::<Vec<_>>()})).await.ok();
        let prompt = json!({"lat": north(300.0).lat(), "lon": 1, "accuracy_m": 350});
        api.post(&format!("riders/{mode}/location"), prompt).await.ok();
        act(&api, mode, &["pickup", "complete"]).await;
        until_buffer_is_empty(&stack).await;
        let kept = trail(&api, &format!("dispatches/{mode}")).await;
        assert_eq!(kept.iter().filter(|&&metres| metres == 300).count(), 16);
        assert_eq!(api.get(&format!("dispatches/{mode}")).await.ok()["ridden_m"], 0);
    }
}

async fn times_by_page(api: &Api, query: &str) -> Vec<String> {
    let (mut times, mut query) = (Vec::new(), format!("?{query}"));
    while !query.is_empty() {
        let page = api.get(&format!("riders/ann/trail{query}")).await;
        query = page.header("link").trim_start_matches('<').split('>').next().unwrap().into();
        assert_eq!(page.body["next_cursor"].is_string(), !query.is_empty());
        assert_eq!(page.body["distance_m"], 9999 * 50);
        times.extend(page.each("fixes", "at"));
    }
    times
}

#[tokio::test]
async fn a_long_trail_is_paged_and_counts_each_fix_once_however_often_it_is_sent() {
    let stack = Stack::new().await;
    let (api, other) = tokio::join!(stack.serve(), stack.serve());
    configure(&api, "always").await;
    until("both have the setting", async || other.get("/v1/fleets/default").await.ok()["trails"] == "always").await;
    let start = seconds_ago(100_000);
    upload_ride(&api, "ann", start, 10_000).await;
    let whole = times_by_page(&api, "").await;
    assert_eq!((whole.len(), &whole[0]), (10_000, &start.to_string()));
    upload_ride(&other, "ann", start, 10_000).await;
    assert_eq!(times_by_page(&other, "limit=3000").await, whole);
    until_buffer_is_empty(&stack).await;
    assert_eq!(times_by_page(&api, "limit=4999").await, whole);

    let part = api.get(&format!("riders/ann/trail?since={}&until={}", whole[10], whole[13])).await;
    assert_eq!(part.body["distance_m"], 100);
    assert_eq!(part.each("fixes", "at"), whole[10..13]);
    api.get(&format!("riders/ann/trail?since={}&until={}", whole[1], whole[0])).await.refuses("until");
    api.get("riders/ann/trail?format=kml").await.refuses("format");
}

#[tokio::test]
async fn geojson_and_gpx_are_read_by_those_formats_libraries_and_keep_an_id_as_text() {
    let (_stack, api) = Stack::with_service().await;
    configure(&api, "always").await;
    upload_ride(&api, "=<b>&]]>", seconds_ago(1000), 3).await;
    let path = "riders/=%3Cb%3E&%5D%5D%3E/trail";

    let reply = api.get(&format!("{path}?format=geojson")).await;
    assert_eq!(reply.header("content-type"), "application/geo+json");
    serde_json::from_value::<geojson::Feature>(reply.body.clone()).unwrap();
    assert_eq!(reply.body["geometry"]["coordinates"][2], json!([1.0, north(100.0).lat()]));
    assert_eq!(reply.body["properties"]["distance_m"], 100);

    let text = api.get(&format!("{path}?format=gpx")).await.ok();
    let track = gpx::read(text.as_str().unwrap().as_bytes()).unwrap().tracks.remove(0);
    assert_eq!(track.name.unwrap(), "=<b>&]]>");
    let points = &track.segments[0].points;
    assert_eq!((points.len(), points[2].point().y(), points[2].time.is_some()), (3, north(100.0).lat(), true));
}

#[tokio::test]
async fn another_instance_moves_what_one_that_was_killed_had_buffered() {
    let stack = Stack::new().await;
    let (killed, survivor) = tokio::join!(stack.serve(), stack.serve());
    configure(&killed, "always").await;
    ping(&killed, "ann", 10.0).await;
    killed.signal(Signal::KILL);
    assert_eq!(trail(&survivor, "riders/ann").await, [10]);
    until_buffer_is_empty(&stack).await;
    assert_eq!(trail(&survivor, "riders/ann").await, [10]);
}

#[tokio::test]
async fn an_orderly_stop_with_the_private_redis_keeps_every_fix_that_was_acknowledged() {
    let data = tempfile::tempdir().unwrap();
    let args = ["--data-dir", data.path().to_str().unwrap()];
    let mut stopping = Service::start(&args).await;
    configure(&stopping, "always").await;
    stopping.signal(Signal::TERM);
    let mut acknowledged = Vec::new();
    for metres in 0..50_000 {
        if stopping.ping("ann", north(metres as f64).lat(), 1.0).await.status != 200 {
            break;
        }
        acknowledged.push(metres);
    }
    assert!(stopping.exit_status().await.success() && !acknowledged.is_empty());

    let kept = trail(&*Service::start(&args).await, "riders/ann").await;
    assert!(kept.starts_with(&acknowledged), "{} of {} were kept", kept.len(), acknowledged.len());
}

#[tokio::test]
async fn without_sql_pings_go_on_and_the_buffer_stops_at_its_limit() {
    let stack = Stack::of(RedisServers::single().await, true).await;
    let proxy = Proxy::to(&stack.database).await;
    let api = Service::start(&["--redis", &stack.redis.nodes[0].url(), "--database", &proxy.url]).await;
    configure(&api, "always").await;
    ping(&api, "ann", 10.0).await;
    until_buffer_is_empty(&stack).await;
    proxy.cut();
    ping(&api, "ann", 20.0).await;
    stack.redis.call::<i64>(&format!("HINCRBY {BUFFER}:bytes removed -{}", 32 << 20));
    ping(&api, "ann", 30.0).await;
    assert!(api.metric("nearhand_trail_dropped_bytes_total").await > 0.0);

    proxy.restore();
    until_buffer_is_empty(&stack).await;
    ping(&api, "ann", 40.0).await;
    until("SQL answers", async || api.get("riders/ann/trail").await.status == 200).await;
    assert_eq!(trail(&api, "riders/ann").await, [10, 20, 40]);
}

#[tokio::test]
async fn trails_go_with_their_orders_or_sooner_if_told() {
    for (flag, waits_for_order) in [("--keep-dispatches", true), ("--keep-trails", false)] {
        let stack = Stack::new().await;
        let api = stack.serve_with(&[flag, "1s"]).await;
        configure(&api, "always").await;
        ping(&api, "ann", 10.0).await;
        assign(&api, "1", "ann").await;
        ping(&api, "ann", 20.0).await;
        ping(&api, "bob", 30.0).await;
        until("Bob's has gone", async || trail(&api, "riders/bob").await.is_empty()).await;
        if waits_for_order {
            assert_eq!(trail(&api, "dispatches/1").await, [20]);
            act(&api, "1", &["cancel"]).await;
        }
        until("Ann's has gone", async || trail(&api, "riders/ann").await.is_empty()).await;
        assert_eq!(stack.count("trail_hours").await + stack.count("trail_batches").await, 0);
    }
}
