//! Many orders at once: their lists, and which the matcher looks at first.

use futures_util::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::{here, line_up};
use crate::harness::{Api, Stack, pause_ms, until};

async fn listed(api: &Api, query: &str) -> Vec<String> {
    api.get(&format!("dispatches?{query}")).await.each("dispatches", "order_id")
}

#[tokio::test]
async fn lists_filter_by_rider_and_time_and_run_either_way() {
    let (_stack, api) = Stack::with_service().await;
    line_up(&api, 2).await;
    let mut created = Vec::new();
    for (order, rider) in [("a", "ann"), ("b", "bob"), ("c", "ann"), ("d", "ann")] {
        let body = json!({"pickup": {"lat": 1, "lon": 1}, "rider_id": rider, "auto_accept": true});
        created.push(
            api.put(&format!("dispatches/{order}"), body).await.is(201)["created_at"].as_str().unwrap().to_owned(),
        );
        if order != "d" {
            api.post(&format!("dispatches/{order}/complete"), json!({})).await.ok();
        }
        pause_ms(2).await;
    }
    assert_eq!(listed(&api, "rider_id=ann").await, ["a", "c", "d"]);
    assert_eq!(listed(&api, "rider_id=ann&state=open").await, ["d"]);
    assert_eq!(listed(&api, &format!("since={}&until={}", created[1], created[3])).await, ["b", "c"]);
    assert!(listed(&api, "attention=true").await.is_empty());

    let first = api.get("dispatches?order=newest&limit=3").await.ok();
    assert_eq!(first["dispatches"][0]["order_id"], "d");
    assert_eq!(listed(&api, &format!("order=newest&cursor={}", first["next_cursor"].as_str().unwrap())).await, ["a"]);
    api.get("dispatches?since=yesterday").await.refuses("since");
}

#[tokio::test]
async fn a_backlog_of_many_pages_is_all_searched_for() {
    let (stack, api) = Stack::with_service().await;
    line_up(&api, 1).await;
    let place = async |number: u32| {
        let order = json!({"pickup": {"lat": 10.0 + f64::from(number) * 0.02, "lon": 1}, "radius_m": 500});
        api.put(&format!("dispatches/{number}"), order).await.is(201);
    };
    stream::iter(0..700).for_each_concurrent(50, place).await;
    until("all are in the backlog", async || stack.count("dispatches WHERE match_ms = 0").await == 700).await;
    api.put("dispatches/fresh", here()).await.is(201);
    api.dispatch_in("fresh", "offered").await;
    for number in [699, 0, 350] {
        api.ping(&format!("for{number}"), 10.0 + f64::from(number) * 0.02, 1.0).await.ok();
        api.dispatch_in(&number.to_string(), "offered").await;
    }
}

#[tokio::test]
async fn one_batch_can_take_a_rider_from_one_order_and_offer_it_another() {
    let (stack, api) = Stack::with_service().await;
    line_up(&api, 1).await;
    api.put("dispatches/b", here()).await.is(201);
    api.dispatch_in("b", "offered").await;
    api.put("dispatches/a", json!({"pickup": {"lat": 50, "lon": 1}})).await.is(201);
    // Sent together and in this order, they often share a transaction, in which `a` is written first.
    for (from, to) in [("b", "a"), ("a", "b")].into_iter().cycle().take(20) {
        let (from, to) = (format!("dispatches/{from}/reassign"), format!("dispatches/{to}/assign"));
        let (left, joined) =
            tokio::join!(api.post(&from, json!({"rider_id": "ann"})), api.post(&to, json!({"rider_id": "ann"})));
        left.ok();
        if joined.status == 409 {
            api.post(&to, json!({"rider_id": "ann"})).await.ok();
        } else {
            joined.ok();
        }
    }
    assert_eq!(stack.count("dispatches WHERE holder = 'ann' AND order_id = 'b'").await, 1);
}

#[tokio::test]
async fn new_settings_move_an_order_for_later_and_do_not_wake_it_for_good() {
    let (stack, api) = Stack::with_service().await;
    let next_week = Timestamp::now() + SignedDuration::from_hours(7 * 24);
    api.put("dispatches/1", json!({"pickup": {"lat": 1, "lon": 1}, "ready_at": next_week})).await.is(201);
    // As if the instance had died between committing the settings and doing anything about them.
    stack.execute(r#"UPDATE counters SET value = 2 WHERE name = 'fleets'; UPDATE fleets SET version = 2, settings = '{"speed_mps": 0.1}'"#).await;
    // 10 km at that pace takes over 27 hours.
    let (from, to) = (next_week - SignedDuration::from_hours(28), next_week - SignedDuration::from_hours(27));
    let moved = format!("dispatches WHERE match_ms BETWEEN {} AND {}", from.as_millisecond(), to.as_millisecond());
    until("it is rescheduled", async || stack.count(&moved).await == 1).await;
}
