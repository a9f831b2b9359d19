use serde_json::json;

use super::stores::places_holding;
use crate::harness::{Api, Stack, until};

async fn listed(api: &Api, query: &str) -> Vec<String> {
    api.get(&format!("riders?{query}")).await.each("riders", "id")
}

#[tokio::test]
async fn the_roster_has_every_rider_once_whichever_store_knows_it() {
    let (_stack, api) = Stack::with_service().await;
    api.configure(json!({"stale_after_s": 1})).await;
    api.ping("gone-quiet", 1.0, 1.0).await.ok();
    until("it is offline", async || api.get("riders").await.ok()["riders"][0]["online"] == false).await;
    api.configure(json!({"stale_after_s": 600})).await;
    api.place((0..1500).map(|number| (format!("pinged-{number:04}"), 1.0, 1.0))).await;
    let named =
        json!([{"id": "a", "name": "João Reis", "phone": "+351 912 345 678"}, {"id": "pinged-0007", "name": "Bo"}]);
    api.patch("riders", json!({"riders": named})).await.ok();
    api.delete("riders/pinged-0001").await.is(204);

    assert_eq!(listed(&api, "limit=4&q=").await, ["a", "gone-quiet", "pinged-0000", "pinged-0002"]);
    let first = api.get("riders?limit=1000").await.ok();
    let rest = listed(&api, &format!("limit=1000&cursor={}", first["next_cursor"].as_str().unwrap())).await;
    assert_eq!((rest.len(), rest[0].as_str()), (501, "pinged-0999"));
    for (typed, id) in [("JOAO", "a"), ("912-345", "a"), ("bo", "pinged-0007"), ("D-1499", "pinged-1499")] {
        assert_eq!(listed(&api, &format!("q={typed}")).await, [id]);
    }
    let bo = &api.get("riders?q=bo").await.ok()["riders"][0];
    assert_eq!(json!([bo["name"], bo["online"], bo["status"], bo["lat"]]), json!(["Bo", true, "available", 1.0]));
}

#[tokio::test]
async fn a_name_and_a_phone_are_set_by_staff_and_go_with_their_rider() {
    let (stack, api) = Stack::with_service().await;
    let patch = async |change| {
        let rider = api.patch("riders/ann", change).await.ok();
        json!([rider["name"], rider["phone"]])
    };
    assert_eq!(patch(json!({"name": " Ann Quill ", "phone": "555 0100"})).await, json!(["Ann Quill", "555 0100"]));
    assert_eq!(patch(json!({"status": "unavailable"})).await, json!(["Ann Quill", "555 0100"]));
    assert_eq!(patch(json!({"phone": null})).await, json!(["Ann Quill", null]));
    api.patch("riders/ann", json!({"name": "a\0b"})).await.refuses("name");
    api.patch("riders/ann", json!({"phone": "1".repeat(41)})).await.refuses("phone");
    api.as_rider("ann").patch("riders/ann", json!({"name": "Boss"})).await.is(403);

    assert!(places_holding(&stack, "Quill").await.contains("rider_contacts"));
    api.delete("riders/ann").await.is(204);
    assert_eq!(places_holding(&stack, "Quill").await, [].into());
    assert_eq!(patch(json!({})).await, json!([null, null]));
}

#[tokio::test]
async fn a_restaurants_orders_are_listed_alone() {
    let (_stack, api) = Stack::with_service().await;
    api.ping("ann", 5.0, 5.0).await.ok();
    for (order, restaurant, rider) in [("1", "wok", None), ("2", "deli", None), ("3", "wok", Some("ann"))] {
        api.put(&format!("/v1/restaurants/{restaurant}"), json!({"name": restaurant, "lat": 1, "lon": 1})).await.ok();
        api.put(&format!("dispatches/{order}"), json!({"restaurant_id": restaurant, "rider_id": rider})).await.is(201);
    }
    assert_eq!(api.get("dispatches?restaurant_id=wok").await.each("dispatches", "order_id"), ["1", "3"]);
    assert_eq!(api.get("dispatches?restaurant_id=wok&rider_id=ann").await.each("dispatches", "order_id"), ["3"]);
}
