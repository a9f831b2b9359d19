//! A customer's link shows no rider near another customer's door.

use nearhand::spatial::Position;
use serde_json::{Value, json};

use crate::harness::{Api, Service, Stack, eventually, pause_ms, until};

/// So many metres north and east of the kitchen.
fn place(north_m: f64, east_m: f64) -> Position {
    Position::new(1.0, 1.0).unwrap().travel(0.0, north_m).travel(90.0, east_m)
}

async fn fleet_of_ann() -> (Stack, Service) {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 600, "offer_ttl_s": 600, "max_orders": 3})).await;
    ride(&api, "ann", place(0.0, 0.0)).await;
    (stack, api)
}

async fn ride(api: &Api, rider: &str, to: Position) {
    api.ping(rider, to.lat(), to.lon()).await.ok();
}

async fn act(api: &Api, order: &str, action: &str) {
    api.post(&format!("dispatches/{order}/{action}"), json!({})).await.ok();
}

struct Customer {
    link: Api,
    staff: Api,
}

impl Customer {
    /// Places an order, which Ann is given.
    async fn orders(api: &Api, order: &str, dropoff: Option<Position>) -> Self {
        let body = json!({"pickup": place(0.0, 0.0), "dropoff": dropoff, "rider_id": "ann", "auto_accept": true});
        api.put(&format!("dispatches/{order}"), body).await.is(201);
        let link = api.post(&format!("dispatches/{order}/link"), json!({})).await.ok();
        Self { link: api.with_token(link["token"].as_str().unwrap()), staff: api.clone() }
    }

    async fn progress(&self) -> Value {
        self.link.get("/v1/follow").await.ok()
    }

    async fn sees(&self, rider: &str, at: Position) -> bool {
        ride(&self.staff, rider, at).await;
        self.progress().await["rider_position"].is_object()
    }

    /// Asserts that the rider is shown out on the road, and nowhere around a door, though the ETA stays.
    async fn is_kept_from(&self, rider: &str, door: Position) {
        until("the rider is shown on the road", async || self.sees(rider, place(-1500.0, -1500.0)).await).await;
        for near in [door, door.travel(0.0, 140.0), door.travel(120.0, 140.0), door.travel(240.0, 140.0)] {
            assert!(!self.sees(rider, near).await, "{near:?}");
        }
        assert!(self.progress().await["dropoff_eta"].is_string());
    }
}

#[tokio::test]
async fn on_a_shared_trip_neither_customer_sees_the_others_door_whatever_the_turn_of_the_stops() {
    let (_stack, api) = fleet_of_ann().await;
    let (near_door, far_door) = (place(2000.0, 0.0), place(4000.0, 0.0));
    let near = Customer::orders(&api, "near", Some(near_door)).await;
    let far = Customer::orders(&api, "far", Some(far_door)).await;
    act(&api, "near", "pickup").await;
    act(&api, "far", "pickup").await;
    near.is_kept_from("ann", far_door).await;
    assert!(near.sees("ann", near_door).await);

    act(&api, "near", "complete").await;
    far.is_kept_from("ann", near_door).await;
    assert!(far.sees("ann", far_door).await);
}

#[tokio::test]
async fn an_order_taken_on_a_doorstep_does_not_show_it_however_the_one_before_ended() {
    let (stack, api) = fleet_of_ann().await;
    let endings = [
        ("complete", json!({})),
        ("cancel", json!({})),
        ("release", json!({"rider_id": "ann"})),
        ("reassign", json!({"rider_id": "ann"})),
    ];
    for ((ending, body), east_m) in endings.into_iter().zip([0.0, 2000.0, 4000.0, 6000.0]) {
        let (door, next) = (place(2000.0, east_m), format!("after-{ending}"));
        Customer::orders(&api, ending, Some(door)).await;
        ride(&api, "ann", door).await;
        api.post(&format!("dispatches/{ending}/{ending}"), body).await.ok();
        // She waits there for an hour.
        stack.execute("UPDATE order_events SET at_ms = at_ms - 3600000, id = id - 3600000000").await;
        Customer::orders(&api, &next, Some(place(-4000.0, 0.0))).await.is_kept_from("ann", door).await;
        act(&api, &next, "cancel").await;
    }
}

#[tokio::test]
async fn a_door_that_its_order_does_not_name_or_no_longer_names_is_hidden_too() {
    let (_stack, api) = fleet_of_ann().await;
    let (unnamed_door, old_door) = (place(2000.0, 0.0), place(2000.0, 2000.0));
    Customer::orders(&api, "unnamed", None).await;
    ride(&api, "ann", unnamed_door).await;
    act(&api, "unnamed", "complete").await;
    Customer::orders(&api, "moved", Some(old_door)).await;
    api.patch("dispatches/moved", json!({"dropoff": place(9000.0, 0.0)})).await.ok();
    act(&api, "moved", "cancel").await;

    let next = Customer::orders(&api, "next", Some(place(-4000.0, 0.0))).await;
    next.is_kept_from("ann", unnamed_door).await;
    next.is_kept_from("ann", old_door).await;
}

#[tokio::test]
async fn a_rider_who_takes_an_order_over_on_a_doorstep_is_not_shown_there() {
    let (_stack, api) = fleet_of_ann().await;
    let door = place(2000.0, 0.0);
    Customer::orders(&api, "first", Some(door)).await;
    let second = Customer::orders(&api, "second", Some(place(4000.0, 0.0))).await;
    act(&api, "second", "pickup").await;
    ride(&api, "ann", door).await;
    act(&api, "first", "complete").await;
    ride(&api, "bob", place(0.0, 0.0)).await;
    api.post("dispatches/second/assign", json!({"rider_id": "bob"})).await.ok();
    second.is_kept_from("bob", door).await;
}

#[tokio::test]
async fn the_rider_appears_at_the_same_place_after_two_doors_that_are_near_each_other() {
    let (_stack, api) = fleet_of_ann().await;
    let mut appearances = Vec::new();
    // Both are in one square of the grid.
    for (order, door) in [("a", place(2030.0, 0.0)), ("b", place(2330.0, 0.0))] {
        Customer::orders(&api, order, Some(door)).await;
        ride(&api, "ann", door).await;
        act(&api, order, "complete").await;
        let next = Customer::orders(&api, &format!("after-{order}"), Some(place(-4000.0, 0.0))).await;
        let mut north_m = 2330;
        while !next.sees("ann", place(f64::from(north_m), 0.0)).await {
            north_m += 10;
        }
        appearances.push(north_m);
        act(&api, &format!("after-{order}"), "cancel").await;
    }
    assert!(appearances[0] == appearances[1] && appearances[0] > 2330 + 150, "{appearances:?}");
}

#[tokio::test]
async fn a_customer_with_two_orders_sees_the_rider_arrive() {
    let (_stack, api) = fleet_of_ann().await;
    let door = place(2000.0, 0.0);
    let customer = Customer::orders(&api, "food", Some(door)).await;
    Customer::orders(&api, "drinks", Some(door)).await;
    act(&api, "drinks", "complete").await;
    until("the rider is shown", async || customer.sees("ann", door).await).await;
}

#[tokio::test]
async fn erasing_an_order_ends_its_link_at_once_and_does_not_uncover_its_door() {
    let (stack, api) = fleet_of_ann().await;
    let door = place(2000.0, 0.0);
    let erased = Customer::orders(&api, "erased", Some(door)).await;
    let elsewhere = stack.serve().await;
    let cached_link = elsewhere.with_token(&erased.link.token);
    cached_link.get("/v1/follow").await.ok();
    ride(&api, "ann", door).await;
    act(&api, "erased", "complete").await;
    api.delete("dispatches/erased").await.is(204);
    // The most that a link may be behind.
    pause_ms(250).await;
    cached_link.get("/v1/follow").await.is(401);

    let next = Customer::orders(&api, "next", Some(place(-4000.0, 0.0))).await;
    assert!(!next.sees("ann", door).await);
    ride(&api, "ann", place(0.0, 0.0)).await;
    act(&api, "next", "pickup").await;
    eventually("she is shown again", async || next.progress().await.get("rider_position").cloned()).await;
}

#[tokio::test]
async fn neither_a_retry_nor_a_reopening_shows_the_rider_at_an_erased_door() {
    let (_stack, api) = fleet_of_ann().await;
    let erased_door = place(2000.0, 0.0);
    Customer::orders(&api, "a", Some(erased_door)).await;
    let second = Customer::orders(&api, "b", Some(place(4000.0, 0.0))).await;
    for (order, action) in [("a", "pickup"), ("b", "pickup"), ("a", "complete")] {
        pause_ms(5).await;
        act(&api, order, action).await;
    }
    api.delete("dispatches/a").await.is(204);
    let undone = [
        ("fail", json!({"cause": "other"}), "retry", json!({})),
        ("complete", json!({}), "reopen", json!({"rider_id": "ann"})),
    ];
    for (action, body, undoing, undoing_body) in undone {
        api.post(&format!("dispatches/b/{action}"), body).await.ok();
        until("the link has that", async || second.progress().await["state"] != "picked_up").await;
        api.post(&format!("dispatches/b/{undoing}"), undoing_body).await.ok();
        until("the link has its undoing", async || second.progress().await["state"] == "picked_up").await;
        assert!(!second.sees("ann", erased_door).await, "after {undoing}");
    }
}
