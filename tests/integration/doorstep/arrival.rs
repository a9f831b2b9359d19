use serde_json::json;

use super::{DOOR_M, act, customer, give_ann, north, ride, start, steps};
use crate::harness::{pause_ms, until};

#[tokio::test]
async fn a_rider_who_stops_has_arrived_by_whichever_route_its_fixes_come_and_with_trails_off() {
    let (_stack, api, ann) = start().await;
    api.configure(json!({"trails": "off"})).await;
    give_ann(&api, "1", json!({})).await;
    let link = customer(&api, "1").await;
    until("she is at the kitchen", async || ride(&api, "ann", 20.0).await["dispatch"]["arrived_at_pickup"].is_string())
        .await;
    act(&ann, "1/pickup", json!({})).await.ok();

    until("the customer is told that she is at the door", async || {
        ann.get(&format!("/v1/track/osmand?lat={}&lon=1&accuracy=10", north(DOOR_M - 30.0).lat())).await.ok();
        link.get("/v1/follow").await.ok()["arrived_at_dropoff"].is_string()
    })
    .await;
    let arrivals = steps(&api, "1", "arrived").await;
    assert_eq!(arrivals.iter().map(|step| &step["stop"]).collect::<Vec<_>>(), ["pickup", "dropoff"]);
}

#[tokio::test]
async fn riding_past_is_not_arriving_and_nor_is_a_coarse_fix() {
    let (_stack, api, _) = start().await;
    for rider in ["ann", "cy", "dee"] {
        ride(&api, rider, -500.0).await;
        give_ann(&api, rider, json!({"rider_id": rider})).await;
    }
    // Dee stands still with good fixes, so her arrival shows that the others' fixes have had time to count.
    let mut ann_m = -70.0;
    until("dee has arrived", async || {
        ann_m = if ann_m > 60.0 { -70.0 } else { ann_m + 1.5 };
        let fix = |rider, metres, accuracy_m| json!({"rider_id": rider, "lat": north(metres).lat(), "lon": 1, "accuracy_m": accuracy_m});
        api.post("locations", json!({"locations": [fix("ann", ann_m, 5), fix("cy", 0.0, 200), fix("dee", 0.0, 5)]})).await.ok();
        pause_ms(100).await;
        !steps(&api, "dee", "arrived").await.is_empty()
    })
    .await;
    assert_eq!([steps(&api, "ann", "arrived").await.len(), steps(&api, "cy", "arrived").await.len()], [0, 0]);
}

#[tokio::test]
async fn a_late_repeat_of_a_press_is_not_an_arrival_at_the_next_stop_and_a_moved_door_is_reached_again() {
    let (_stack, api, ann) = start().await;
    ride(&api, "ann", 500.0).await;
    give_ann(&api, "1", json!({})).await;
    act(&ann, "1/arrive", json!({"stop": "dropoff"})).await.is(409);
    assert!(act(&ann, "1/arrive", json!({"stop": "pickup"})).await.ok()["arrived_at_pickup"].is_string());
    act(&ann, "1/pickup", json!({})).await.ok();
    assert!(act(&ann, "1/arrive", json!({"stop": "pickup"})).await.ok()["arrived_at_dropoff"].is_null());
    let at_the_door = json!({"at": jiff::Timestamp::now()});
    assert!(act(&ann, "1/arrive", at_the_door.clone()).await.ok()["arrived_at_dropoff"].is_string());
    assert!(api.patch("dispatches/1", json!({"dropoff": north(3000.0)})).await.ok()["arrived_at_dropoff"].is_null());
    assert_eq!(act(&ann, "1/arrive", at_the_door).await.is(409)["code"], "order_changed");
    assert_eq!(steps(&api, "1", "arrived").await.len(), 2);
}
