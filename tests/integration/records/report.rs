use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{act, age, assign, configure, north, ping, seconds_ago, trail, upload_ride};
use crate::harness::{Api, Stack, pause_ms, until};

/// Each rider's figures but `busy_s`.
async fn figures(api: &Api, query: &str) -> Value {
    let report = api.get(&format!("report?{query}")).await.ok();
    let row =
        |work: &Value| json!([work["rider_id"], work["completed"], work["declined"], work["lapsed"], work["ridden_m"]]);
    report["riders"].as_array().unwrap().iter().map(row).collect()
}

#[tokio::test]
async fn each_rider_of_an_order_that_is_handed_over_has_its_own_part() {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600, "offer_ttl_s": 1})).await;
    // Out of the order's reach, so that only staff give it to them.
    api.place(["ann", "bob", "cy", "dee"].map(|rider| (rider.into(), 5.0, 5.0))).await;
    api.put("dispatches/1", json!({"pickup": north(0.0), "radius_m": 1, "rider_id": "dee"})).await.is(201);
    api.dispatch_in("1", "searching").await;
    configure(&api, "orders").await;
    api.post("dispatches/1/assign", json!({"rider_id": "cy", "ask": true})).await.ok();
    api.as_rider("cy").post("dispatches/1/decline", json!({})).await.ok();
    pause_ms(5).await;
    let offers_over = Timestamp::now();
    pause_ms(5).await;

    api.post("dispatches/1/assign", json!({"rider_id": "ann"})).await.ok();
    age(&stack, &api, "1", 300).await;
    act(&api, "1", &["pickup"]).await;
    api.post("dispatches/1/assign", json!({"rider_id": "bob"})).await.ok();
    age(&stack, &api, "1", 200).await;
    upload_ride(&api, "ann", seconds_ago(400), 11).await;
    upload_ride(&api, "bob", seconds_ago(150), 5).await;
    until("the open order shows both", async || api.get("dispatches/1").await.ok()["ridden_m"] == 700).await;
    api.as_rider("bob").post("dispatches/1/pickup", json!({})).await.ok();
    act(&api, "1", &["complete"]).await;

    let all = json!([["ann", 0, 0, 0, 500], ["bob", 1, 0, 0, 200], ["cy", 0, 1, 0, 0], ["dee", 0, 0, 1, 0]]);
    assert_eq!(figures(&api, "").await, all);
    assert_eq!(figures(&api, &format!("since={offers_over}")).await, json!([all[1]]));
    assert_eq!(figures(&api, &format!("until={offers_over}")).await, json!([all[0], all[2], all[3]]));
    let page = api.get("report?limit=2").await.ok();
    assert!((200..240).contains(&page["riders"][1]["busy_s"].as_i64().unwrap()), "{page}");
    assert_eq!(
        figures(&api, &format!("cursor={}", page["next_cursor"].as_str().unwrap())).await,
        json!([all[2], all[3]])
    );
    assert_eq!(api.get("dispatches/1").await.ok()["ridden_m"], 700);
    assert_eq!(trail(&api, "dispatches/1").await.len(), 16);
}

#[tokio::test]
async fn late_fixes_on_a_shared_trip_are_paid_once_even_if_one_of_its_orders_has_been_erased() {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600, "max_orders": 2})).await;
    for (rider, is_erased) in [("ann", false), ("bob", true)] {
        let (long, short) = (format!("{rider}-long"), format!("{rider}-short"));
        ping(&api, rider, 0.0).await;
        for order in [&long, &short] {
            let body = json!({"pickup": north(0.0), "dropoff": north(2000.0), "rider_id": rider, "auto_accept": true});
            api.put(&format!("dispatches/{order}"), body).await.is(201);
            age(&stack, &api, order, if *order == long { 500 } else { 200 }).await;
        }
        act(&api, &short, &["pickup", "complete"]).await;
        age(&stack, &api, &short, 150).await;
        act(&api, &long, &["pickup", "complete"]).await;

        let start = seconds_ago(420);
        let ends = [0, 400].map(|second| {
            let at = start + SignedDuration::from_secs(second);
            json!({"rider_id": rider, "lat": north(5.0 * second as f64).lat(), "lon": 1, "recorded_at": at})
        });
        api.post("locations", json!({"locations": ends})).await.ok();
        let paid = async || figures(&api, "").await.as_array().unwrap().last().unwrap().clone();
        assert_eq!(paid().await, json!([rider, 2, 0, 0, 2000]));
        if is_erased {
            api.delete(&format!("dispatches/{short}")).await.is(204);
        }
        upload_ride(&api, rider, start, 41).await;
        assert_eq!(paid().await, json!([rider, 2, 0, 0, 2000]));
    }
}

#[tokio::test]
async fn the_figures_outlast_orders_and_trails_until_their_own_time_is_up() {
    let stack = Stack::new().await;
    let api = stack.serve_with(&["--keep-dispatches", "1s"]).await;
    configure(&api, "orders").await;
    ping(&api, "ann", 0.0).await;
    assign(&api, "1", "ann").await;
    age(&stack, &api, "1", 200).await;
    upload_ride(&api, "ann", seconds_ago(150), 5).await;
    act(&api, "1", &["pickup", "complete"]).await;
    until("the order has gone", async || api.get("dispatches/1").await.status == 404).await;
    until("its trail has gone", async || trail(&api, "riders/ann").await.is_empty()).await;
    assert_eq!(figures(&api, "").await, json!([["ann", 1, 0, 0, 200]]));

    let _stricter = stack.serve_with(&["--keep-reports", "1s"]).await;
    until("the figures have gone", async || figures(&api, "").await == json!([])).await;
}

#[tokio::test]
async fn the_csv_keeps_ids_as_text() {
    let (_stack, api) = Stack::with_service().await;
    let riders = ["\"a\"", "'b", "+44", "007", "1e5", "4716", "=HYPERLINK(\"x\")", "@c", "d;-1"];
    api.place(riders.map(|rider| (rider.into(), 1.0, 1.0))).await;
    for (order, rider) in riders.iter().enumerate() {
        assign(&api, &order.to_string(), rider).await;
        act(&api, &order.to_string(), &["pickup", "complete"]).await;
    }
    let reply = api.get("report?format=csv").await;
    assert_eq!(reply.header("content-type"), "text/csv; charset=utf-8");
    let mut csv = csv::Reader::from_reader(reply.body.as_str().unwrap().as_bytes());
    assert_eq!(
        csv.headers().unwrap(),
        vec![
            "rider_id",
            "completed",
            "declined",
            "lapsed",
            "ridden_m",
            "busy_s",
            "failed",
            "cash_collected",
            "on_time",
            "late",
            "name"
        ]
    );
    let rows: Vec<_> = csv.records().map(Result::unwrap).collect();
    assert!(rows.iter().all(|row| &row[1] == "1"));
    assert_eq!(
        rows.iter().map(|row| &row[0]).collect::<Vec<_>>(),
        ["'\"a\"", "''b", "'+44", "'007", "'1e5", "4716", "'=HYPERLINK(\"x\")", "'@c", "d;'-1"]
    );
}
