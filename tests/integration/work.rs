//! What a rider reads of itself: its work, its news, and its row of the report.

use serde_json::{Value, json};

use crate::harness::{Api, Service, Stack};

async fn start() -> (Stack, Service, Api) {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600, "offer_ttl_s": 600, "max_orders": 5})).await;
    for rider in ["ann", "bob"] {
        api.ping(rider, 1.0, 1.0).await.ok();
        api.patch(&format!("riders/{rider}"), json!({"status": "unavailable"})).await.ok();
    }
    let ann = api.as_rider("ann");
    (stack, api, ann)
}

async fn give(api: &Api, order: &str, rider: &str) {
    let body = json!({"pickup": {"lat": 1, "lon": 1}, "dropoff": {"lat": 1.01, "lon": 1}, "details": {"flat": 2},
        "proof_required": [], "rider_id": rider, "auto_accept": true});
    api.put(&format!("dispatches/{order}"), body).await.is(201);
}

fn news_in(work: &Value) -> Vec<String> {
    let news = work["news"].as_array().unwrap().iter();
    news.map(|news| format!("{} {}", news["kind"].as_str().unwrap(), news["order_id"].as_str().unwrap())).collect()
}

#[tokio::test]
async fn a_rider_learns_what_others_did_to_its_orders_and_nothing_of_its_own_doing() {
    let (_stack, api, ann) = start().await;
    for order in ["1", "2", "3", "4"] {
        give(&api, order, "ann").await;
    }
    let before = ann.get("riders/ann/work").await.ok();
    assert_eq!((&before["on_duty"], &before["news"]), (&json!(false), &json!([])));
    assert_eq!((before["stops"].as_array().unwrap().len(), &before["orders"][3]["details"]["flat"]), (8, &json!(2)));

    api.post("dispatches/1/cancel", json!({})).await.ok();
    api.post("dispatches/2/assign", json!({"rider_id": "bob"})).await.ok();
    api.post("dispatches/2/cancel", json!({})).await.ok();
    api.post("dispatches/3/complete", json!({})).await.ok();
    ann.post("dispatches/4/complete", json!({})).await.ok();
    api.configure(json!({"stale_after_s": 600, "offer_ttl_s": 1})).await;
    api.put("dispatches/5", json!({"pickup": {"lat": 1, "lon": 1}, "rider_id": "ann"})).await.is(201);
    api.dispatch_in("5", "searching").await;

    let since =
        async |work: &Value| ann.get(&format!("riders/ann/work?after={}", work["cursor"].as_str().unwrap())).await;
    let after = since(&before).await.ok();
    assert_eq!(news_in(&after), ["cancelled 1", "reassigned 2", "completed 3", "offered 5", "missed 5"]);
    assert_eq!(after["orders"], json!([]));
    assert_eq!(since(&after).await.ok()["news"], json!([]));
    ann.get("riders/ann/work?after=soon").await.refuses("after");
    assert_eq!(api.as_rider("new").get("riders/new/work").await.ok()["on_duty"], false);
}

#[tokio::test]
async fn the_two_riders_of_a_handover_learn_of_each_other_once_it_is_agreed() {
    let (_stack, api, ann) = start().await;
    let bob = api.as_rider("bob");
    give(&api, "1", "ann").await;
    ann.post("dispatches/1/pickup", json!({})).await.ok();
    api.post("dispatches/1/assign", json!({"rider_id": "bob", "ask": true})).await.ok();
    let waiting = ann.get("riders/ann/work").await.ok();
    assert_eq!(waiting["handing_over"], json!([{"order_id": "1", "rider_id": null, "rider_name": null, "eta": null}]));
    assert!(!bob.get("riders/bob/work").await.ok().to_string().contains("\"ann\""));

    bob.post("dispatches/1/accept", json!({})).await.ok();
    let handover = ann.get("riders/ann/work").await.ok()["handing_over"][0].take();
    assert!(handover["rider_id"] == "bob" && handover["eta"].is_string(), "{handover}");
    assert_eq!(bob.get("riders/bob/work").await.ok()["taking_over"][0]["rider_id"], "ann");
    bob.post("dispatches/1/pickup", json!({})).await.ok();
    assert_eq!(ann.get("riders/ann/work").await.ok()["handing_over"], json!([]));
}

#[tokio::test]
async fn a_rider_reads_its_own_row_of_the_report_and_no_other() {
    let (_stack, api, ann) = start().await;
    for (order, rider) in [("1", "bob"), ("2", "ann")] {
        assert_eq!(ann.get("report").await.ok()["riders"], json!([]));
        give(&api, order, rider).await;
        api.post(&format!("dispatches/{order}/complete"), json!({"cash_collected": 700})).await.ok();
    }
    let own = ann.get("report").await.ok();
    assert_eq!(own["riders"], json!([api.get("report").await.ok()["riders"][0]]));
    assert_eq!(own["riders"][0]["cash_collected"], 700);
    assert!(!ann.get("report?format=csv").await.ok().to_string().contains("bob"));
    assert_eq!(ann.get("report?until=2020-01-01T00:00:00Z").await.ok()["riders"], json!([]));
}
