use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{
    act, age, configure,
    history::{PastOrder, add_history},
    north, ping, seconds_ago,
    stores::places_holding,
    upload_ride,
};
use crate::harness::{Api, Stack, pause_ms, until};

async fn rows(api: &Api, by: &str, query: &str) -> Vec<Value> {
    api.get(&format!("report?by={by}&{query}")).await.ok()[format!("{by}s")].as_array().unwrap().clone()
}

fn pick(rows: &[Value], fields: &[&str]) -> Value {
    rows.iter().map(|row| fields.iter().map(|field| row[field].clone()).collect::<Value>()).collect()
}

fn total(rows: &[Value], field: &str) -> i64 {
    rows.iter().map(|row| row[field].as_i64().unwrap()).sum()
}

#[tokio::test]
async fn a_restaurants_figures_follow_its_orders_through_handover_reopening_and_erasure() {
    let (_stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600, "currency": "EUR"})).await;
    api.put("/v1/restaurants/wok", json!({"name": "=Wok", "lat": 1, "lon": 1})).await.ok();
    api.place(["ann", "bob"].map(|rider| (rider.into(), 5.0, 5.0))).await;
    let place = async |order: &str, deliver_by: Timestamp| {
        let body = json!({"restaurant_id": "wok", "dropoff": north(1000.0), "rider_id": "ann", "auto_accept": true,
            "deliver_by": deliver_by, "cash_due": 500});
        api.put(&format!("dispatches/{order}"), body).await.is(201);
    };
    place("1", seconds_ago(-3600)).await;
    act(&api, "1", &["arrive"]).await;
    pause_ms(1000).await;
    act(&api, "1", &["pickup"]).await;
    api.post("dispatches/1/assign", json!({"rider_id": "bob"})).await.ok();
    for action in ["arrive", "pickup"] {
        api.as_rider("bob").post(&format!("dispatches/1/{action}"), json!({})).await.ok();
    }
    api.post("dispatches/1/complete", json!({"cash_collected": 500})).await.ok();
    let deadline = seconds_ago(-3);
    place("2", deadline).await;
    until("it is late", async || Timestamp::now() > deadline + SignedDuration::from_millis(100)).await;
    act(&api, "2", &["pickup"]).await;
    api.post("dispatches/2/complete", json!({"cash_collected": 300})).await.ok();
    api.put("dispatches/3", json!({"pickup": north(0.0)})).await.is(201);
    act(&api, "3", &["cancel"]).await;

    let fields =
        ["restaurant_id", "name", "completed", "cancelled", "on_time", "late", "cash_collected", "delivery_m", "waits"];
    let restaurants = async || pick(&rows(&api, "restaurant", "").await, &fields);
    let unnamed = json!([null, null, 0, 1, 0, 0, 0, 0, 0]);
    assert_eq!(restaurants().await, json!([unnamed, ["wok", "=Wok", 2, 0, 1, 1, 800, 2000, 1]]));
    assert!(total(&rows(&api, "restaurant", "").await, "wait_s") >= 1);
    let riders = async |api: &Api| pick(&rows(api, "rider", "").await, &["rider_id", "on_time", "late"]);
    assert_eq!(riders(&api).await, json!([["ann", 0, 1], ["bob", 1, 0]]));
    assert_eq!(riders(&api.as_rider("bob")).await, json!([["bob", 1, 0]]));
    api.as_rider("bob").get("report?by=restaurant").await.is(403);
    let cursor = api.get("report?by=restaurant&limit=1").await.ok()["next_cursor"].take();
    let rest = rows(&api, "restaurant", &format!("cursor={}", cursor.as_str().unwrap())).await;
    assert_eq!(pick(&rest, &["restaurant_id"]), json!([["wok"]]));

    api.post("dispatches/2/reopen", json!({"rider_id": "ann"})).await.ok();
    api.delete("dispatches/1").await.is(204);
    assert_eq!(restaurants().await, json!([unnamed, ["wok", "=Wok", 1, 0, 1, 0, 500, 1000, 1]]));
    assert_eq!(riders(&api).await, json!([["ann", 0, 0], ["bob", 1, 0]]));
    api.post("dispatches/2/complete", json!({"cash_collected": 500})).await.ok();
    let hours = rows(&api, "hour", "").await;
    assert_eq!(["placed", "completed", "cash_collected", "within_15_min"].map(|it| total(&hours, it)), [3, 2, 1000, 2]);

    for by in ["rider", "restaurant", "hour"] {
        let file = api.get(&format!("report?by={by}&format=csv")).await.ok();
        let mut columns: Vec<_> = file.as_str().unwrap().lines().next().unwrap().split(',').collect();
        columns.sort_unstable();
        let mut fields: Vec<_> = rows(&api, by, "").await[0].as_object().unwrap().keys().cloned().collect();
        fields.sort();
        assert_eq!(columns, fields);
        assert_eq!(file.as_str().unwrap().contains("wok,'=Wok,2,"), by == "restaurant");
    }
}

#[tokio::test]
async fn a_day_has_the_hours_of_its_zone_whether_or_not_its_sums_are_stored() {
    let stack = Stack::new().await;
    let api = stack.serve_with(&["--keep-dispatches", "36500d", "--keep-reports", "36500d"]).await;
    // One closes each 10 minutes, for three days around the end of summer time in Europe.
    let order = |number: i64| {
        let closed_at = "2025-10-25T00:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_mins(10 * number);
        let created_at = closed_at - SignedDuration::from_mins(20);
        PastOrder {
            id: number.to_string(),
            created_at,
            closed_at,
            state: "completed",
            restaurant: "wok",
            details: json!({}),
        }
    };
    add_history(&stack, &api, &(0..432).map(order).collect::<Vec<_>>()).await;
    for is_stored in [false, true] {
        if is_stored {
            until("the days are added up", async || stack.count("report_days WHERE riders IS NOT NULL").await == 3)
                .await;
        }
        for (zone, count, third) in [
            ("Europe/Lisbon", 25, "2025-10-26T01:00:00+00:00"),
            ("Asia/Calcutta", 24, "2025-10-26T02:00:00+05:30"),
            ("Asia/Kathmandu", 24, "2025-10-26T02:00:00+05:45"),
            ("UTC", 24, "2025-10-26T02:00:00+00:00"),
        ] {
            let hours = rows(&api, "hour", &format!("day=2025-10-26&tz={zone}")).await;
            let figures = pick(&hours, &["placed", "completed", "delivery_s", "within_15_min", "riders_online"]);
            assert_eq!(figures, json!(vec![json!([6, 6, 7200, 0, null]); count]), "{zone}");
            assert_eq!(hours[2]["hour"], third);
        }
        let period = "since=2025-10-25T23:50:00Z&until=2025-10-27T00:10:00Z";
        assert_eq!(total(&rows(&api, "restaurant", period).await, "completed"), 146);
    }
    assert_eq!(rows(&api, "hour", "day=2025-03-30&tz=Europe/Lisbon").await.len(), 23);
    api.get("report?by=hour&tz=Mars/Olympus").await.refuses("tz");
    api.get("report?by=hour&since=2001-01-01T00:00:00Z").await.refuses("since");
    api.get("report?day=2025-10-26&since=2001-01-01T00:00:00Z").await.refuses("day");

    let _stricter = stack.serve_with(&["--keep-reports", "1s"]).await;
    let kept = async || rows(&api, "hour", "day=2025-10-26").await;
    until("the figures have gone", async || total(&kept().await, "completed") + total(&kept().await, "placed") == 0)
        .await;
}

#[tokio::test]
async fn a_stored_day_takes_late_fixes_and_forgets_an_erased_rider() {
    let (stack, api) = Stack::with_service().await;
    configure(&api, "orders").await;
    ping(&api, "quill", 0.0).await;
    super::assign(&api, "1", "quill").await;
    age(&stack, &api, "1", 300).await;
    act(&api, "1", &["pickup", "complete"]).await;
    let two_days = 2 * 86_400;
    age(&stack, &api, "1", two_days).await;
    stack.execute("UPDATE stints SET unmeasured = 1").await;
    let ridden = async || pick(&rows(&api, "rider", "").await, &["rider_id", "completed", "ridden_m"]);
    let is_stored = async || places_holding(&stack, "quill").await.contains("report_days");
    until("the day is stored", is_stored).await;
    assert_eq!(ridden().await, json!([["quill", 1, 0]]));

    upload_ride(&api, "quill", seconds_ago(two_days + 250), 5).await;
    assert_eq!(ridden().await, json!([["quill", 1, 200]]));
    until("it is stored again", is_stored).await;
    api.delete("riders/quill?erase=true").await.is(204);
    assert_eq!((ridden().await, is_stored().await), (json!([]), false));
}

#[tokio::test]
async fn an_hour_has_the_riders_who_were_online_and_the_orders_that_waited() {
    let (_stack, api) = Stack::with_service().await;
    configure(&api, "off").await;
    api.place(["ann", "bob", "cy"].map(|rider| (rider.into(), 5.0, 5.0))).await;
    api.patch("riders/cy", json!({"status": "unavailable"})).await.ok();
    super::assign(&api, "held", "ann").await;
    api.put("dispatches/waiting", json!({"pickup": north(0.0)})).await.is(201);
    api.put("dispatches/later", json!({"pickup": north(0.0), "ready_at": seconds_ago(-900)})).await.is(201);
    until("they have been sampled", async || {
        let hour = rows(&api, "hour", "").await.pop().unwrap();
        let peaks = json!([hour["most_riders_online"], hour["most_orders_waiting"]]);
        peaks == json!([2, 1]) && hour["riders_busy"].as_f64().is_some_and(|mean| mean > 0.0 && mean <= 1.0)
    })
    .await;
}
