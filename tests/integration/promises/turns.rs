//! Which order goes first when there is one rider.

use serde_json::{Value, json};

use super::{backdate, in_seconds, once, place, ride, start};

/// Each order is its id, the seconds that it has waited, and its fields.
async fn first_served(settings: &Value, orders: &[(&str, i64, Value)]) -> String {
    let (stack, api) = start(settings.clone()).await;
    for (id, waited_s, fields) in orders {
        backdate(&stack, &place(&api, id, fields.clone()).await, *waited_s).await;
        once(&api, id, "/shortage/near", json!(0)).await;
    }
    api.patch("riders/ann", json!({"capacity": 1})).await.ok();
    api.matching_round().await;
    let mut offers = api.events("events?types=dispatch.offered", "").await;
    ride(&api, "ann", 0.0).await;
    offers.next().await.unwrap()["order_id"].as_str().unwrap().into()
}

#[tokio::test]
async fn high_priority_goes_first_but_not_before_an_order_that_has_waited_long() {
    let high = json!({"priority": "high"});
    for settings in [json!({}), json!({"matching": "nearest"}), json!({"max_orders": 3})] {
        let beside = |waited_s| [("older", waited_s, json!({})), ("high", 0, high.clone())];
        assert_eq!(first_served(&settings, &beside(300)).await, "high", "{settings}");
        assert_eq!(first_served(&settings, &beside(1200)).await, "older", "{settings}");
    }
}

#[tokio::test]
async fn an_order_that_is_about_to_be_late_goes_before_older_ones_that_have_time() {
    for settings in [json!({}), json!({"max_orders": 3})] {
        let by = |seconds| json!({"deliver_by": in_seconds(seconds)});
        let orders = [("loose", 600, by(7200)), ("plain", 300, json!({})), ("tight", 0, by(900))];
        assert_eq!(first_served(&settings, &orders).await, "tight", "{settings}");
    }
}
