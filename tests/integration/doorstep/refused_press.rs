//! A press that waited for a signal, and was refused.

use serde_json::{Value, json};

use super::{act, pay, start, steps, take_to_the_door, to_review};

fn delivered() -> Value {
    json!({"action": "complete", "pressed_at": "2027-01-01T12:00:00Z", "cash_collected": 900, "reason": "With the porter"})
}

#[tokio::test]
async fn on_a_closed_order_it_waits_for_review_and_is_not_paid() {
    let (stack, api, ann) = start().await;
    take_to_the_door(&api, json!({"cash_due": 900})).await;
    api.post("dispatches/1/cancel", json!({})).await.ok();
    api.as_rider("bob").post("dispatches/1/refused_press", delivered()).await.is(403);
    act(&ann, "1/refused_press", delivered()).await.is(204);

    let [step] = steps(&api, "1", "press_refused").await.try_into().unwrap();
    assert_eq!(
        [&step["actor"]["name"], &step["reason"], &step["press"]["action"]],
        ["ann", "With the porter", "complete"]
    );
    assert_eq!((&step["press"]["cash_collected"], &pay(&api, "ann").await[2]), (&json!(900), &json!(0)));
    assert_eq!(api.get("dispatches/1").await.ok()["review"], json!(["press_refused"]));
    act(&api, "1/review", json!({})).await.ok();
    ann.post("dispatches/1/refused_press", delivered()).await.is(204);
    assert!(to_review(&api).await.is_empty());

    api.delete("riders/ann?erase=true").await.is(204);
    assert_eq!(stack.count("order_events WHERE actor_name = 'ann' OR given_reason IS NOT NULL").await, 0);
}

#[tokio::test]
async fn on_an_open_order_it_needs_attention_until_it_is_reviewed_whoever_has_the_order() {
    let (_stack, api, ann) = start().await;
    take_to_the_door(&api, json!({})).await;
    api.post("dispatches/1/assign", json!({"rider_id": "bob"})).await.ok();
    ann.post("dispatches/1/refused_press", delivered()).await.is(204);
    assert_eq!(api.get("dispatches/1").await.ok()["attention"], json!(["press_refused"]));
    assert_eq!(act(&api, "1/review", json!({})).await.ok()["attention"], json!([]));

    let earlier = json!({"action": "fail", "pressed_at": "2027-01-01T11:00:00Z"});
    ann.post("dispatches/1/refused_press", earlier).await.is(204);
    let closed = api.post("dispatches/1/cancel", json!({})).await.ok();
    assert_eq!([&closed["attention"], &closed["review"]], [&json!([]), &json!(["press_refused"])]);
}
