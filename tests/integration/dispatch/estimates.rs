//! Every reader gives the same times, and no write waits for a route.

use jiff::Timestamp;
use rustix::process::{Signal, kill_process};
use serde_json::{Value, json};

use crate::harness::{Api, Osrm, Service, Stack, in_town, river_town, until};

/// From the south bank to the north, which is 100 m by line, and 3,900 m and 560 s by the bridge.
fn across_the_river() -> Value {
    json!({"pickup": in_town(100.0, 0.0), "dropoff": in_town(100.0, 100.0)})
}

fn seconds_until(time: &Value) -> f64 {
    time.as_str().unwrap().parse::<Timestamp>().unwrap().duration_since(Timestamp::now()).as_secs_f64()
}

async fn with_ann_in_a_car(stack: &Stack, options: &[&str]) -> Service {
    let api = stack.serve_with(options).await;
    api.configure(json!({"stale_after_s": 600, "offer_ttl_s": 600, "handover_s": 0})).await;
    api.place_with_vehicle("ann", "car", in_town(900.0, 0.0)).await;
    api
}

/// The seconds until the drop-off, by the answer to a ping from so far east.
async fn by_ping(api: &Api, east_m: f64) -> f64 {
    let position = in_town(east_m, 0.0);
    seconds_until(&api.ping("ann", position.lat(), position.lon()).await.ok()["stops"][1]["eta"])
}

/// The same by the order, its list and its rider.
async fn by_reads(api: &Api) -> [f64; 3] {
    [
        seconds_until(&api.get("dispatches/1").await.ok()["dropoff_eta"]),
        seconds_until(&api.get("dispatches").await.ok()["dispatches"][0]["dropoff_eta"]),
        seconds_until(&api.get("riders/ann").await.ok()["stops"][1]["eta"]),
    ]
}

fn is_within_a_tenth(seconds: f64, of: f64) -> bool {
    (seconds - of).abs() <= of / 10.0
}

#[tokio::test]
async fn an_offer_shows_the_whole_job_and_every_reader_agrees_as_the_rider_rides() {
    let town = river_town();
    let osrm = Osrm::start(&town.path, "car", &[]).await;
    for options in [["--roads", town.arg()], ["--osrm", &format!("car={}", osrm.url)]] {
        let stack = Stack::new().await;
        let api = with_ann_in_a_car(&stack, &options).await;
        api.put("dispatches/1", across_the_river()).await.is(201);
        api.dispatch_in("1", "offered").await;
        assert_eq!(stack.count("trips WHERE unrouted IS NULL AND itinerary LIKE '%by_road%'").await, 1);

        for east_m in [900.0, 870.0, 600.0, 1500.0, 150.0] {
            let pinged_s = by_ping(&api, east_m).await;
            assert!(pinged_s > 500.0, "{pinged_s}");
            for read_s in by_reads(&api).await {
                assert!(is_within_a_tenth(pinged_s, read_s), "{options:?} at {east_m}: {pinged_s} and {read_s}");
            }
        }
    }
}

#[tokio::test]
async fn writes_ask_osrm_for_nothing_and_their_times_are_mended_once_it_answers() {
    let (stack, town) = (Stack::new().await, river_town());
    let osrm = Osrm::start(&town.path, "car", &[]).await;
    let api = with_ann_in_a_car(&stack, &["--osrm", &format!("car={}", osrm.url)]).await;
    api.patch("riders/bob", json!({"vehicle": "car", "status": "unavailable"})).await.ok();
    kill_process(osrm.pid(), Signal::STOP).unwrap();

    // Bob is offline, so no job routes his trip either, and any request to OSRM would be a write's.
    let mut for_bob = across_the_river();
    for_bob["rider_id"] = json!("bob");
    api.put("dispatches/0", for_bob).await.is(201);
    api.patch("dispatches/0", json!({"dropoff": in_town(300.0, 100.0)})).await.ok();
    for action in ["accept", "pickup", "cancel"] {
        api.post(&format!("dispatches/0/{action}"), json!({"rider_id": "bob"})).await.ok();
    }
    assert!(api.metric("nearhand_osrm_requests_total").await < 1.0);
    api.delete("dispatches/0").await.is(204);

    let mut for_ann = across_the_river();
    for_ann["rider_id"] = json!("ann");
    assert!(seconds_until(&api.put("dispatches/1", for_ann).await.is(201)["dropoff_eta"]) < 300.0);
    assert!(
        seconds_until(&api.as_rider("ann").post("dispatches/1/accept", json!({})).await.ok()["dropoff_eta"]) < 300.0
    );

    kill_process(osrm.pid(), Signal::CONT).unwrap();
    until("her pings show the way by the bridge", async || by_ping(&api, 900.0).await > 500.0).await;
    assert_eq!(stack.count("trips, dispatches WHERE unrouted IS NULL AND free_ms - created_ms > 500000").await, 1);
}

#[tokio::test]
async fn a_trip_that_staff_put_together_is_planned_again_by_road() {
    let (stack, town) = (Stack::new().await, river_town());
    let api = with_ann_in_a_car(&stack, &["--roads", town.arg()]).await;
    api.patch("/v1/fleets/default", json!({"max_orders": 2})).await.ok();
    for (id, dropoff) in [("across", in_town(900.0, 100.0)), ("along", in_town(1500.0, 0.0))] {
        let order = json!({"pickup": in_town(900.0, 0.0), "dropoff": dropoff, "rider_id": "ann", "auto_accept": true});
        api.put(&format!("dispatches/{id}"), order).await.is(201);
    }
    until("the door that is on the way to the bridge comes first", async || {
        api.get("riders/ann").await.each("stops", "order_id")[2..] == ["along", "across"]
    })
    .await;
}

#[tokio::test]
async fn an_order_that_cannot_be_read_is_reported_and_holds_up_no_other() {
    let stack = Stack::new().await;
    let api = with_ann_in_a_car(&stack, &[]).await;
    let mut later = across_the_river();
    later["ready_at"] = json!("9999-01-01T00:00:00Z");
    api.put("dispatches/broken", later.clone()).await.is(201);
    stack.execute("UPDATE dispatches SET body = '{}'").await;

    api.put("dispatches/1", across_the_river()).await.is(201);
    api.dispatch_in("1", "offered").await;
    assert_eq!(api.get("dispatches").await.each("dispatches", "order_id"), ["1"]);
    for refused in [api.put("dispatches/broken", later).await, api.post("dispatches/broken/cancel", json!({})).await] {
        assert_eq!(refused.is(500)["code"], "malformed_data");
    }
    assert!(api.metric("nearhand_unreadable_rows_total").await > 0.0 && api.log().contains("broken"));
}
