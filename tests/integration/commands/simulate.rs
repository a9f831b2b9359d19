//! `nearhand simulate` and `nearhand demo`

use serde_json::{Value, json};

use crate::harness::{Service, Stack, eventually, until};

const SIMULATION: &str = "/v1/fleets/simulation";
const PLACE: (f64, f64) = (-33.9, 18.4);

/// A busy little city.
const CITY: [&str; 9] = ["simulate", "--riders", "40", "--lat", "-33.9", "--lon", "18.4", "--orders-per-minute", "300"];

async fn simulate_until(service: &Service, args: &[&str], what: &str, check: impl AsyncFnMut() -> bool) {
    tokio::select! {
        (_, output) = service.run(args) => panic!("{output}"),
        () = until(what, check) => {}
    }
}

async fn has_taken_an_order(service: &Service) -> bool {
    let taken = service.get(&format!("{SIMULATION}/dispatches?state=assigned,picked_up")).await;
    taken.body["dispatches"][0]["rider_id"].is_string()
}

fn real_order() -> Value {
    json!({"pickup": {"lat": PLACE.0, "lon": PLACE.1}})
}

#[tokio::test]
async fn simulated_riders_move_and_take_orders_in_a_fleet_of_their_own() {
    let (_stack, service) = Stack::with_service().await;
    service.put("dispatches/real", real_order()).await.is(201);
    let has_moved = async || service.metric("nearhand_fixes_total{outcome=\"applied\"}").await > 80.0;
    simulate_until(&service, &CITY, "riders work", async || has_moved().await && has_taken_an_order(&service).await)
        .await;
    assert_eq!(service.riders(&format!("{SIMULATION}/viewport?bbox=18,-34.5,19,-33.5")).await.len(), 40);

    assert!(service.riders("viewport?bbox=18,-34.5,19,-33.5").await.is_empty());
    assert_eq!(service.get("dispatches/real").await.ok()["version"], 1);
}

#[tokio::test]
async fn a_simulated_rider_is_seen_to_arrive_at_its_stop() {
    let (_stack, service) = Stack::with_service().await;
    let args = ["simulate", "--riders", "1", "--orders-per-minute", "0"];
    let (rider, order) = (format!("{SIMULATION}/riders/sim-0"), format!("{SIMULATION}/dispatches/1"));
    let has_arrived = async || {
        let (rider, placed) = (service.get(&rider).await.body, service.get(&order).await);
        if placed.status == 404 && rider["lat"].is_number() {
            let pickup = json!({"lat": rider["lat"], "lon": rider["lon"]});
            // It waits there, since the order is never ready.
            let body = json!({
                "pickup": pickup, "ready_at": "9999-01-01T00:00:00Z", "tags": rider["tags"], "rider_id": "sim-0", "auto_accept": true,
            });
            service.put(&order, body).await.is(201);
        }
        placed.body["arrived_at_pickup"].is_string()
    };
    simulate_until(&service, &args, "it has arrived", has_arrived).await;
}

#[tokio::test]
async fn a_few_riders_and_kitchens_give_a_dispatcher_something_to_do() {
    let (_stack, service) = Stack::with_service().await;
    service.put(SIMULATION, json!({"offer_ttl_s": 8, "stale_after_s": 8})).await.ok();
    let has_had_every_exception = async || {
        let log = service.get(&format!("{SIMULATION}/log?limit=1000")).await.ok();
        let events = log["events"].as_array().unwrap();
        let has_lost = |rider: &str, reason: &str| {
            events.iter().any(|event| event["previous_rider_id"] == rider && event["reason"] == reason)
        };
        let has_gone_silent = |event: &Value| event["rider_id"] == "sim-29" && event["attention"][0] == "rider_offline";
        let has_late_kitchen = |event: &Value| event["type"] == "dispatch.updated" && event["ready_at"].is_string();
        has_lost("sim-7", "lapsed")
            && has_lost("sim-18", "released")
            && events.iter().any(has_gone_silent)
            && events.iter().any(has_late_kitchen)
    };
    let args = ["simulate", "--riders", "30", "--orders-per-minute", "400"];
    simulate_until(&service, &args, "each exception has happened", has_had_every_exception).await;
}

#[tokio::test]
async fn in_a_real_fleet_no_order_is_offered_to_a_simulated_rider_and_none_is_made_up() {
    let (_stack, service) = Stack::with_service().await;
    service.put("dispatches/real", real_order()).await.is(201);
    let (succeeded, output) = service.run(&[&CITY[..], &["--duration", "4s", "--fleet", "default"]].concat()).await;
    assert!(succeeded && output.contains("they are unavailable"), "{output}");
    assert_eq!(service.riders("viewport?bbox=18,-34.5,19,-33.5").await.len(), 40);
    assert_eq!(service.get("dispatches").await.each("dispatches", "order_id"), ["real"]);
    assert_eq!(service.get("dispatches/real").await.ok()["version"], 1);
}

#[tokio::test]
async fn strays_in_the_simulations_fleet_are_neither_offered_its_orders_nor_taken_by_its_riders() {
    let (_stack, service) = Stack::with_service().await;
    service.put(SIMULATION, json!({})).await.ok();
    let stray = format!("{SIMULATION}/dispatches/stray");
    let mut order = real_order();
    // Only simulated riders have a vehicle.
    order["vehicle"] = json!("bike");
    service.put(&stray, order).await.is(201);
    service.post(&format!("{SIMULATION}/riders/ann/location"), json!({"lat": PLACE.0, "lon": PLACE.1})).await.ok();
    let is_declined = async || service.get(&stray).await.ok()["passed"][0]["reason"] == "declined";
    simulate_until(&service, &CITY, "riders work", async || is_declined().await && has_taken_an_order(&service).await)
        .await;

    let stray = service.get(&stray).await.ok();
    assert!(stray["passed"][0]["reason"] == "declined" && stray["state"] != "assigned", "{stray}");
    assert_eq!(service.get(&format!("{SIMULATION}/riders/ann")).await.ok()["status"], "available");
}

#[tokio::test]
async fn the_lines_that_the_demo_prints_work_when_pasted() {
    let demo = Service::try_start(|command| command.args(["demo", "--riders", "200"])).await.unwrap();
    let lines =
        eventually("it has printed them", async || Some(demo.log().split_once("another terminal:")?.1.to_owned()))
            .await;
    let pasted = tokio::process::Command::new("sh")
        .args(["-ec", &lines.replace("curl ", "curl -fsS --noproxy '*' ")])
        .output()
        .await
        .unwrap();
    let answers = String::from_utf8(pasted.stdout).unwrap();
    assert!(pasted.status.success() && answers.contains("\"distance_m\"") && answers.contains("applied"), "{answers}");

    let token = lines.split("NEARHAND_TOKEN=").nth(1).and_then(|rest| rest.lines().next()).unwrap();
    let api = demo.with_token(token);
    // The pasted rider never answers an offer.
    api.patch("riders/me", json!({"status": "unavailable"})).await.ok();
    if api.get("dispatches/first").await.ok()["rider_id"] == "me" {
        api.post("dispatches/first/decline", json!({"rider_id": "me"})).await.ok();
    }
    until("a simulated rider takes the order", async || {
        let order = api.get("dispatches/first").await.ok();
        !["searching", "offered"].iter().any(|state| order["state"] == *state)
            && order["rider_id"].as_str().is_some_and(|id| id.starts_with("sim-"))
    })
    .await;
}
