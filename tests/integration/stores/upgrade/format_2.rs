//! What 0.2.0 stored. Each rider and its orders have a latitude of their own.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{
    assert_has,
    fixture::{Database, Fixture, to_hex},
    listed, report, stops, timeline,
};
use crate::{
    harness::{Api, SECRET, Service, Stack, run_sql, until},
    webhooks::receiver::{Receiver, WEBHOOK_SECRET},
};

/// The fleet `past` must outlast this test.
const FOR_EVER: &str = "36500d";

const TRIPS: [(&str, f64, &str); 4] = [
    ("ann", 1.0, "pickup uncollected, dropoff uncollected, dropoff carried"),
    ("bob", 2.0, "pickup pair-far, pickup pair-near, dropoff pair-near, dropoff pair-far"),
    ("cat", 3.0, "pickup held, pickup added, dropoff added, dropoff held"),
    ("eve", 5.0, "dropoff finishing"),
];

/// Makes it as if 0.2.0 had been sending to this test's receiver, whose port differs each time.
async fn readdress_backlog(stack: &Stack, url: &str) {
    let id = to_hex(&Sha256::digest(url)[..8]);
    let statements = format!(
        "UPDATE webhook_destinations SET id = '{id}';
         UPDATE webhook_cursors SET destination = '{id}';
         UPDATE webhook_retries SET destination = '{id}'"
    );
    run_sql(&stack.database, &statements).await.unwrap();
}

async fn serve(stack: &Stack, receiver: &Receiver) -> Service {
    let started = Service::try_start(|command| {
        command.arg("serve").args(stack.redis.args()).args(["--webhook", &format!("default={}", receiver.url)]);
        command.args(["--keep-dispatches", FOR_EVER, "--keep-reports", FOR_EVER]);
        command.env("NEARHAND_DATABASE", &stack.database).env("NEARHAND_WEBHOOK_SECRET", WEBHOOK_SECRET);
        command.env("NO_PROXY", "*")
    });
    started.await.unwrap()
}

async fn finds_orders(api: &Api) {
    let open = api.get("dispatches?state=open").await.ok();
    assert_eq!(
        listed(&open["dispatches"], &["order_id", "state", "rider_id"]),
        "lapsed searching, carried picked_up ann, uncollected assigned ann, pair-far offered bob, \
         pair-near offered bob, held assigned cat, added offered cat, handover searching, finishing picked_up eve, \
         waiting searching, unsent picked_up gus"
    );
    assert_has(api, "dispatches/carried", json!({"details": {"door": "3층, ring twice"}})).await;
    for query in ["q=RING+twice", "q=3층&rider_id=ann"] {
        assert_eq!(api.get(&format!("dispatches?{query}")).await.each("dispatches", "order_id"), ["carried"]);
    }
    assert_eq!(api.get("dispatches?restaurant_id=noodles").await.each("dispatches", "order_id"), ["unsent"]);
    assert_has(api, "dispatches/finishing", json!({"solo": true})).await;
    assert_has(api, "dispatches/unsent", json!({"restaurant_id": "noodles", "restaurant_name": "국수 Café"})).await;
    assert_has(api, "dispatches/handover", json!({"handover": {"from_rider_id": "dan", "lat": 4.0, "lon": 10.001}}))
        .await;
    let lapsed = api.get("dispatches/lapsed").await.ok();
    assert_eq!(listed(&lapsed["passed"], &["rider_id", "reason"]), "fay lapsed");

    let offer_of = async |order: &str| api.get(&format!("dispatches/{order}")).await.ok()["offer_id"].take();
    let (pair, added) = (offer_of("pair-far").await, offer_of("added").await);
    assert!(pair.is_string() && added.is_string() && pair != added, "{pair} {added}");
    assert_eq!(offer_of("pair-near").await, pair);

    let original = json!({"pickup": {"lat": 5, "lon": 10}, "dropoff": {"lat": 5, "lon": 10.01}});
    api.put("dispatches/waiting", original).await.is(200);
}

async fn finds_riders_and_trips(api: &Api) {
    let hal = json!({"suspended": true, "capacity": 2, "vehicle": "bike", "tags": ["insulated"]});
    assert_has(api, "riders/hal", hal).await;
    api.get("riders/erased").await.is(404);
    for (rider, _, trip) in TRIPS {
        assert_eq!(stops(api, rider).await, trip);
    }

    // A ping is answered from Redis's copy, which Gus's pickup had yet to reach.
    let ping = async |rider, lat| api.as_rider(rider).ping(rider, lat, 10.0).await.ok();
    until("Gus has picked up", async || ping("gus", 7.0).await["dispatch"]["state"] == "picked_up").await;
    for ((rider, lat, trip), shown) in TRIPS.into_iter().zip(["uncollected", "pair-far", "added", "finishing"]) {
        let answer = ping(rider, lat).await;
        assert_eq!(listed(&answer["stops"], &["action", "order_id"]), trip);
        assert_eq!(answer["dispatch"]["order_id"], shown);
        assert_eq!(api.riders(&format!("nearest?lat={lat}&lon=10&radius_m=500&status=busy")).await, [rider]);
    }
    until("an order waits for Eve", async || api.get("dispatches/waiting").await.ok()["waiting"]["rider_id"] == "eve")
        .await;
}

async fn finds_timelines(api: &Api) {
    for (order, steps) in [
        ("dispatches/carried", "searching, assigned ann, picked_up ann"),
        ("dispatches/pair-near", "searching, offered bob"),
        ("dispatches/lapsed", "searching, offered fay, searching fay lapsed"),
        ("dispatches/handover", "searching, assigned dan, picked_up dan, searching dan Flat tyre"),
        ("/v1/fleets/past/dispatches/far", "searching, assigned pat, picked_up pat, completed pat"),
        ("/v1/fleets/past/dispatches/declined", "searching, offered pat, searching pat Too far, cancelled"),
    ] {
        assert_eq!(timeline(api, order).await, steps);
    }
    let first_step = api.get("dispatches/carried/timeline").await.ok()["steps"][0].take();
    assert_eq!(first_step["actor"], json!({"role": "admin", "name": "kim"}));
}

async fn longitudes(api: &Api, of: &str) -> Vec<f64> {
    let trail = api.get(&format!("{of}/trail")).await.ok();
    trail["fixes"].as_array().unwrap().iter().map(|fix| fix["lon"].as_f64().unwrap()).collect()
}

async fn finds_trails_and_the_report(api: &Api) {
    assert_eq!(longitudes(api, "/v1/fleets/past/riders/pat").await, [10.0005, 10.001, 10.0015, 10.002]);
    assert_eq!(longitudes(api, "/v1/fleets/past/dispatches/near").await, [10.0005, 10.001]);
    assert_eq!(longitudes(api, "dispatches/handover").await, [10.0005, 10.001]);
    assert_eq!(longitudes(api, "dispatches/finishing").await, [10.0015, 10.001]);
    assert_has(api, "/v1/fleets/past/dispatches/far", json!({"ridden_m": 167})).await;

    // Pat's two orders shared their first 56 m and 8 s.
    assert_eq!(report(api, "past").await, json!([["pat", 2, 1, 0, 167, 16]]));
    let expected = json!([["dan", 0, 0, 0, 55, 8], ["fay", 0, 0, 1, 0, 0], ["hal", 1, 0, 0, 55, 8]]);
    assert_eq!(report(api, "default").await, expected);
}

/// A link's token, as 0.2.0 signed it.
fn link_token(payload: &[u8]) -> String {
    let key = Hmac::<Sha256>::new_from_slice(SECRET.as_bytes()).unwrap();
    let signature = key.chain_update("nearhand link\n").chain_update(payload).finalize().into_bytes();
    [payload, &signature[..16]].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part)).join(".")
}

/// A link holds the time at which its order was placed, and that has been moved.
async fn customer_of_the_recorded_link(api: &Api, fixture: &Fixture) -> Api {
    let recorded = fixture.read("link");
    let payload = BASE64_URL_SAFE_NO_PAD.decode(recorded.split_once('.').unwrap().0).unwrap();
    assert_eq!(link_token(&payload), recorded.trim());
    let order = api.get("dispatches/uncollected").await.ok();
    let created: Timestamp = order["created_at"].as_str().unwrap().parse().unwrap();
    api.with_token(link_token(format!("default,uncollected,{}", created.as_millisecond()).as_bytes()))
}

async fn act(api: &Api, rider: &str, order: &str, action: &str) -> Value {
    api.as_rider(rider).post(&format!("dispatches/{order}/{action}"), json!({})).await.ok()
}

/// Makes each stop of a rider's trip in turn.
async fn ride(api: &Api, rider: &str, trip: &str) {
    assert_eq!(stops(api, rider).await, trip);
    for stop in trip.split(", ") {
        let (action, order) = stop.split_once(' ').unwrap();
        act(api, rider, order, if action == "pickup" { "pickup" } else { "complete" }).await;
    }
}

async fn finishes_the_open_orders(api: &Api) {
    // Answering one order of an offer answers all.
    act(api, "bob", "pair-near", "accept").await;
    assert_has(api, "dispatches/pair-far", json!({"state": "assigned"})).await;
    act(api, "cat", "added", "accept").await;
    for (rider, _, trip) in TRIPS {
        ride(api, rider, trip).await;
    }
    act(api, "gus", "unsent", "complete").await;

    // Fay and Dan are nearer to the orders that they lost.
    let riders = [("fay", 6.0), ("ida", 6.001), ("dan", 4.0), ("joe", 4.01)];
    api.place(riders.map(|(rider, lat)| (rider.into(), lat, 10.0))).await;
    for (order, rider) in [("waiting", "eve"), ("lapsed", "ida")] {
        assert_eq!(api.dispatch_in(order, "offered").await["rider_id"], rider);
        act(api, rider, order, "accept").await;
        ride(api, rider, &format!("pickup {order}, dropoff {order}")).await;
    }
    assert_eq!(api.dispatch_in("handover", "assigned").await["rider_id"], "joe");
    assert_eq!(api.get("riders/joe").await.ok()["stops"][0]["lon"], 10.001);
    ride(api, "joe", "pickup handover, dropoff handover").await;

    assert_eq!(api.get("dispatches?state=completed").await.each("dispatches", "order_id").len(), 12);
    assert_eq!(api.get("dispatches?state=open").await.each("dispatches", "order_id"), [""; 0]);
    for rider in ["ann", "bob", "cat", "eve", "gus", "ida", "joe"] {
        assert_has(api, &format!("riders/{rider}"), json!({"status": "available"})).await;
    }
}

/// Every event since the destination was added arrives, each order's in turn, and none from before.
async fn delivers_the_backlog(api: &Api, receiver: &Receiver) {
    let log = api.get("log?limit=1000").await.ok();
    let events = log["events"].as_array().unwrap();
    let mut due: Vec<_> = events.iter().filter(|event| event["order_id"] != "delivered").cloned().collect();
    let received = || {
        let mut events: Vec<_> =
            receiver.record.lock().accepted.iter().map(|sent| sent.json()["data"].take()).collect();
        events.sort_by_key(|event| event["order_id"].to_string());
        events.dedup_by_key(|event| event["id"].clone());
        events
    };
    until("the backlog has arrived", async || received().len() >= due.len()).await;
    due.sort_by_key(|event| event["order_id"].to_string());
    let spelt = |events: Vec<Value>| listed(&events.into(), &["order_id", "id"]);
    assert_eq!(spelt(received()), spelt(due));
}

async fn format_2_opens_whole(database: Database) {
    let fixture = Fixture { format: 2, database };
    let (stack, receiver) = (fixture.restore().await, Receiver::start().await);
    readdress_backlog(&stack, &receiver.url).await;
    let api = serve(&stack, &receiver).await;

    finds_orders(&api).await;
    finds_timelines(&api).await;
    finds_trails_and_the_report(&api).await;
    finds_riders_and_trips(&api).await;
    let customer = customer_of_the_recorded_link(&api, &fixture).await;
    assert_has(&customer, "/v1/follow", json!({"state": "assigned", "dropoff": {"lat": 1.0, "lon": 10.01}})).await;

    finishes_the_open_orders(&api).await;
    until("the customer sees it", async || customer.get("/v1/follow").await.ok()["state"] == "completed").await;
    delivers_the_backlog(&api, &receiver).await;
}

#[tokio::test]
async fn format_2_opens_whole_on_sqlite() {
    format_2_opens_whole(Database::Sqlite).await;
}

#[tokio::test]
async fn format_2_opens_whole_on_postgres() {
    format_2_opens_whole(Database::Postgres).await;
}

#[tokio::test]
async fn the_stream_that_0_2_0_wrote_is_still_read_and_erased_from() {
    let stack = Fixture { format: 2, database: Database::Sqlite }.restore().await;
    let api = serve(&stack, &Receiver::start().await).await;
    let heard_before_new_order = async |new_order: &str| {
        api.put(&format!("dispatches/{new_order}"), json!({"pickup": {"lat": 50, "lon": 50}})).await.is(201);
        let (mut events, mut orders) = (api.events("events?types=dispatch", "0-0").await, Vec::new());
        while !orders.contains(&json!(new_order)) {
            orders.push(events.next().await.unwrap()["order_id"].take());
        }
        orders
    };
    let before = heard_before_new_order("first").await;
    assert!(before.contains(&json!("delivered")), "{before:?}");

    api.delete("dispatches/delivered").await.is(204);
    let after = heard_before_new_order("second").await;
    assert!(!after.contains(&json!("delivered")), "{after:?}");
    assert!(before.iter().all(|order| order == "delivered" || after.contains(order)), "{after:?}");
}

#[tokio::test]
async fn the_last_fix_of_a_rider_whom_0_2_0_erased_leaves_a_closed_orders_handover() {
    // Two closed orders become ones that were handed over: `far` by an erased rider, and `near` by one who is still there.
    let handed_over = r#"
        UPDATE dispatches SET body = replace(body, '"handover":null', '"handover":{"position":{"lat":1.0,"lon":9.876}}')
        WHERE order_id IN ('far', 'near');
        UPDATE order_events SET pass_reason = 'reassigned', data = replace(data, '}', ',"handover":{"lat":1.0,"lon":9.876}}')
        WHERE order_id IN ('far', 'near') AND type = 'dispatch.picked_up';
        UPDATE order_events SET rider_id = NULL WHERE order_id = 'far' AND type = 'dispatch.picked_up'"#;
    for database in [Database::Sqlite, Database::Postgres] {
        let stack = Fixture { format: 2, database }.restore().await;
        run_sql(&stack.database, handed_over).await.unwrap();
        let api = serve(&stack, &Receiver::start().await).await;
        for (order, copies) in [("far", 0), ("near", 1)] {
            for (table, column) in [("dispatches", "body"), ("order_events", "data")] {
                let with_the_fix = format!("{table} WHERE order_id = '{order}' AND {column} LIKE '%9.876%'");
                assert_eq!(stack.count(&with_the_fix).await, copies, "{with_the_fix}");
            }
            assert_has(&api, &format!("/v1/fleets/past/dispatches/{order}"), json!({"state": "completed"})).await;
        }
    }
}
