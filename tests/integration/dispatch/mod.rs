//! An order's life, from both ends.

mod attention;
mod estimates;
mod log;
mod queue;
mod remedies;
mod trips;

use jiff::{SignedDuration, Timestamp};
use nearhand::auth::Role;
use serde_json::{Value, json};

use crate::harness::{Api, Stack, eventually, token, until};

fn here() -> Value {
    json!({"pickup": {"lat": 1, "lon": 1}})
}

/// Ann is nearest to the pickup, then Bob, then Cy.
async fn line_up(api: &Api, count: usize) {
    api.configure(json!({"stale_after_s": 600, "offer_ttl_s": 600})).await;
    api.place(
        ["ann", "bob", "cy"].into_iter().zip([1.001, 1.002, 1.003]).take(count).map(|(id, lat)| (id.into(), lat, 1.0)),
    )
    .await;
}

#[tokio::test]
async fn an_order_is_offered_accepted_picked_up_and_completed_and_each_step_can_be_repeated() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 2).await;
    let ann = api.as_rider("ann");
    assert_eq!(api.put("dispatches/1", here()).await.is(201)["state"], "searching");
    assert_eq!(api.dispatch_in("1", "offered").await["rider_id"], "ann");
    api.put("dispatches/1", json!({"pickup": {"lat": 1, "lng": 1}, "radius_m": 10_000})).await.ok();
    assert_eq!(api.put("dispatches/1", json!({"pickup": {"lat": 2, "lon": 1}})).await.is(409)["code"], "order_exists");

    let offer =
        eventually("her ping shows it", async || ann.ping("ann", 1.001, 1.0).await.ok().get("dispatch").cloned()).await;
    assert_eq!(json!([offer["order_id"], offer["distance_m"], offer["pickup"]["lat"]]), json!(["1", 111.0, 1.0]));
    assert_eq!(api.riders("nearest?lat=1&lon=1").await, ["bob"]);
    ann.post("dispatches/1/pickup", json!({})).await.is(409);
    api.delete("riders/ann").await.is(409);

    for (action, state, version) in
        [("accept", "assigned", 3), ("pickup", "picked_up", 4), ("complete", "completed", 5)]
    {
        assert_eq!(api.get("riders/ann").await.ok()["status"], "busy");
        for _ in 0..2 {
            let dispatch = ann.post(&format!("dispatches/1/{action}"), json!({})).await.ok();
            assert_eq!(json!([dispatch["state"], dispatch["version"]]), json!([state, version]));
        }
    }
    assert_eq!(api.riders("nearest?lat=1&lon=1").await, ["ann", "bob"]);
    assert_eq!(api.post("dispatches/1/cancel", json!({})).await.is(409)["detail"], "the order is completed");
}

#[tokio::test]
async fn a_declined_offer_moves_on_and_its_rider_learns_nothing_more() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 3).await;
    let (ann, cy) = (api.as_rider("ann"), api.as_rider("cy"));
    api.put("dispatches/1", here()).await.is(201);
    api.dispatch_in("1", "offered").await;
    let declined = ann.post("dispatches/1/decline", json!({})).await.ok();
    assert_eq!(api.dispatch_in("1", "offered").await["rider_id"], "bob");
    assert_eq!(ann.post("dispatches/1/decline", json!({})).await.ok(), declined);
    assert!(
        !declined.to_string().contains("bob")
            && !api.as_rider("bob").get("dispatches/1").await.ok().to_string().contains("ann")
    );

    for rider in [&ann, &cy] {
        rider.post("dispatches/1/accept", json!({})).await.is(409);
        rider.post("dispatches/1/accept", json!({"rider_id": "bob"})).await.is(403);
        rider.post("dispatches/1/complete", json!({})).await.is(403);
        rider.post("dispatches/1/cancel", json!({})).await.is(403);
        rider.get("dispatches/1").await.is(403);
        rider.get("dispatches").await.is(403);
    }
    api.post("dispatches/1/accept", json!({})).await.refuses("rider_id");
    api.post("dispatches/2/cancel", json!({})).await.is(404);
}

#[tokio::test]
async fn silence_moves_an_offer_on_and_the_search_expires_saying_why() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 3).await;
    api.place([("dee".into(), 1.0, 1.0), ("far".into(), 2.0, 1.0)]).await;
    api.patch("riders", json!({"riders": [{"id": "ann", "vehicle": "car"}, {"id": "bob", "status": "unavailable"}]}))
        .await
        .ok();
    api.put("dispatches/other", json!({"pickup": {"lat": 1, "lon": 1}, "auto_accept": true})).await.is(201);
    assert_eq!(api.dispatch_in("other", "assigned").await["rider_id"], "dee");

    api.configure(json!({"stale_after_s": 600, "offer_ttl_s": 1, "search_timeout_s": 8})).await;
    api.put("dispatches/1", json!({"pickup": {"lat": 1, "lon": 1}, "vehicle": "car"})).await.is(201);
    let mut expired = api.dispatch_in("1", "expired").await;
    assert_eq!(json!([expired["passed"][0]["rider_id"], expired["passed"][0]["reason"]]), json!(["ann", "lapsed"]));
    expired["shortage"]["at"].take();
    assert_eq!(
        expired["shortage"],
        json!({"at": null, "near": 4, "declined": 1, "busy": 1, "unavailable": 1, "filtered": 1})
    );
    api.as_rider("ann").post("dispatches/1/accept", json!({})).await.is(409);
    assert_eq!(api.get("riders/ann").await.ok()["status"], "available");
}

#[tokio::test]
async fn a_rider_stays_busy_offline_and_returns_to_the_status_that_it_last_chose() {
    let (stack, api) = Stack::with_service().await;
    line_up(&api, 1).await;
    api.put("dispatches/1", json!({"pickup": {"lat": 1, "lon": 1}, "auto_accept": true})).await.is(201);
    api.dispatch_in("1", "assigned").await;
    assert_eq!(api.patch("riders/ann", json!({"status": "unavailable"})).await.ok()["status"], "busy");
    api.configure(json!({"stale_after_s": 1})).await;
    until("she is swept", async || stack.redis.keys("*riders:seen").is_empty()).await;
    api.configure(json!({"stale_after_s": 600})).await;
    assert_eq!(api.ping("ann", 1.0, 1.0).await.ok()["dispatch"]["order_id"], "1");
    assert_eq!(api.riders("nearest?lat=1&lon=1&status=busy").await, ["ann"]);

    api.ping("bob", 1.002, 1.0).await.ok();
    api.post("dispatches/1/reassign", json!({"rider_id": "bob"})).await.is(409);
    api.post("dispatches/1/reassign", json!({"rider_id": "ann"})).await.ok();
    assert_eq!(api.dispatch_in("1", "assigned").await["rider_id"], "bob");
    assert_eq!(api.post("dispatches/1/reassign", json!({"rider_id": "ann"})).await.ok()["rider_id"], "bob");
    assert_eq!(api.riders("nearest?lat=1&lon=1&status=unavailable").await, ["ann"]);
    api.post("dispatches/1/cancel", json!({})).await.ok();
    assert_eq!(api.riders("nearest?lat=1&lon=1").await, ["bob"]);
}

#[tokio::test]
async fn sql_refuses_a_rider_whom_redis_wrongly_shows_as_available() {
    let (stack, api) = Stack::with_service().await;
    line_up(&api, 2).await;
    stack.execute("INSERT INTO riders (fleet, id, status) VALUES ('default', 'ann', 'unavailable')").await;
    assert_eq!(api.riders("nearest?lat=1&lon=1").await, ["ann", "bob"]);
    api.put("dispatches/1", here()).await.is(201);
    assert_eq!(api.dispatch_in("1", "offered").await["rider_id"], "bob");
    assert_eq!(api.riders("nearest?lat=1&lon=1&status=unavailable").await, ["ann"]);
}

#[tokio::test]
async fn a_restaurant_is_checked_in_sql_and_a_repeat_outlives_its_closing() {
    let (stack, api) = Stack::with_service().await;
    let order = json!({"restaurant_id": 7});
    api.put("dispatches/1", order.clone()).await.refuses("restaurant_id");
    api.put("/v1/restaurants/7", json!({"name": "Seven", "lat": 3, "lon": 4})).await.ok();
    api.get("/v1/restaurants/7").await.ok();
    assert_eq!(api.put("dispatches/1", order.clone()).await.is(201)["pickup"], json!({"lat": 3.0, "lon": 4.0}));
    let dispatcher = api.with_token(token(Role::Dispatcher, None, None));
    for open in [false, true] {
        assert_eq!(dispatcher.patch("/v1/restaurants/7", json!({"open": open})).await.ok()["open"], open);
        assert_eq!(api.get("/v1/restaurants/7").await.ok()["open"], open);
    }
    dispatcher.patch("/v1/restaurants/8", json!({"open": true})).await.is(404);
    stack.execute("UPDATE restaurants SET open = false, lat = 5").await;
    assert_eq!(api.put("dispatches/2", order.clone()).await.is(409)["code"], "restaurant_closed");
    api.put("dispatches/1", order).await.ok();
    api.put("dispatches/3", json!({})).await.refuses("pickup");
    assert!(api.put("dispatches/3", json!({"pickup": [2.35, 48.85]})).await.refuses("pickup").contains("lat and lon"));
}

#[tokio::test]
async fn optimal_holds_an_order_for_later_and_waits_for_a_rider_finishing_nearby() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 1).await;
    api.patch("/v1/fleets/default", json!({"handover_s": 0})).await.ok();
    let ready_in = |minutes| json!({"pickup": {"lat": 1, "lon": 1}, "ready_at": Timestamp::now() + SignedDuration::from_mins(minutes)});
    api.put("dispatches/tomorrow", ready_in(1440)).await.is(201);
    api.put("dispatches/soon", ready_in(20)).await.is(201);
    let first = json!({"pickup": {"lat": 1.001, "lon": 1}, "dropoff": {"lat": 1, "lon": 1}, "auto_accept": true});
    api.put("dispatches/first", first).await.is(201);
    assert_eq!(api.dispatch_in("first", "assigned").await["rider_id"], "ann");

    api.ping("far", 1.05, 1.0).await.ok();
    api.put("dispatches/second", here()).await.is(201);
    api.matching_round().await;
    assert_eq!(
        api.get("dispatches?state=searching").await.each("dispatches", "order_id"),
        ["tomorrow", "soon", "second"]
    );
    api.post("dispatches/first/complete", json!({})).await.ok();
    assert_eq!(api.dispatch_in("second", "offered").await["rider_id"], "ann");
}

#[tokio::test]
async fn with_the_nearest_policy_scarce_riders_go_to_the_oldest_orders() {
    let (_stack, api) = Stack::with_service().await;
    api.configure(json!({"matching": "nearest", "offer_ttl_s": 600})).await;
    for (id, lat) in [("a", 1.05), ("b", 1.04), ("c", 1.0)] {
        api.put(&format!("dispatches/{id}"), json!({"pickup": {"lat": lat, "lon": 1}})).await.is(201);
    }
    api.place([("ann".into(), 1.0, 1.0), ("bob".into(), 1.001, 1.0)]).await;
    assert_eq!(
        [&api.dispatch_in("a", "offered").await["rider_id"], &api.dispatch_in("b", "offered").await["rider_id"]],
        ["bob", "ann"]
    );

    let page = api.get("dispatches?state=open&limit=2").await.ok();
    let rest = api.get(&format!("dispatches?state=open&cursor={}", page["next_cursor"].as_str().unwrap())).await;
    assert_eq!(rest.each("dispatches", "state"), ["searching"]);
    api.get("dispatches?state=done").await.refuses("state");
    assert_eq!(
        api.get("summary").await.ok()["dispatches"],
        json!({"searching": 1, "offered": 2, "assigned": 0, "picked_up": 0, "returning": 0})
    );
}

#[tokio::test]
async fn finished_dispatches_are_forgotten_after_the_stated_time_and_open_ones_never() {
    let stack = Stack::new().await;
    let api = stack.serve_with(&["--keep-dispatches", "1s"]).await;
    for id in ["open", "done"] {
        api.put(&format!("dispatches/{id}"), here()).await.is(201);
    }
    api.post("dispatches/done/cancel", json!({})).await.ok();
    until("it is forgotten", async || api.get("dispatches").await.each("dispatches", "order_id") == ["open"]).await;
}

#[tokio::test]
async fn a_change_of_policy_wakes_an_order_that_is_for_later() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 1).await;
    api.put("dispatches/1", json!({"pickup": {"lat": 1, "lon": 1}, "ready_at": "9999-01-01T00:00:00Z"})).await.is(201);
    api.configure(json!({"matching": "nearest"})).await;
    api.dispatch_in("1", "offered").await;
    // A NUL in the id.
    api.get("dispatches?cursor=WzAsIlx1MDAwMCJd").await.refuses("cursor");
}

#[tokio::test]
async fn orders_that_no_rider_suits_hold_up_no_others_and_are_still_searched_for() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 1).await;
    // Too many for the index of rare vehicles, and all offline.
    api.patch("riders", json!({"riders": (0..2000).map(|number| json!({"id": format!("elf{number}"), "vehicle": "sleigh"})).collect::<Vec<_>>()})).await.ok();
    api.place((0..20_000).map(|number| (number.to_string(), 1.01 + f64::from(number) * 2e-6, 1.0))).await;
    let picky = |number| api.put(number, json!({"pickup": {"lat": 1, "lon": 1}, "vehicle": "sleigh"}));
    let paths: Vec<_> = (0..150).map(|number| format!("dispatches/{number}")).collect();
    futures_util::future::join_all(paths.iter().map(|path| picky(path))).await;
    api.put("dispatches/plain", here()).await.is(201);
    assert_eq!(api.dispatch_in("plain", "offered").await["rider_id"], "ann");
    // Each of their searches reads every rider. Had the plain order waited for them, they would all be done.
    let slow_searches = api.metric("nearhand_tiled_searches_total").await;
    assert!(slow_searches < 75.0, "{slow_searches}");
    api.patch("riders/7", json!({"vehicle": "sleigh"})).await.ok();
    until("the sleigh is sent", async || api.get("riders/7").await.ok()["status"] == "busy").await;
}
