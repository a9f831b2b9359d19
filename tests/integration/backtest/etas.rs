//! `backtest --etas`

use serde_json::{Value, json};

use super::tables::Desk;
use crate::harness::{Stack, in_town};

const HEADER: &str = "order_id,rider_id,restaurant_id,pickup_lat,pickup_lon,dropoff_lat,dropoff_lon,\
    arrived_at_pickup,picked_up_at,arrived_at_dropoff";

/// One every 5 minutes. Its ride takes 4 minutes and a second for each 4 m, and one of the two kitchens is slow.
fn delivery(number: i32, held_up_s: i32) -> String {
    let metres = 400 + number * 37 % 20 * 160;
    let (from, to) = (in_town(0.0, 0.0), in_town(f64::from(metres), 0.0));
    let (kitchen, wait_s) = if number % 2 == 0 { ("quick", 100) } else { ("slow", 500) };
    let picked_up_s = 1_800_000_000 + 300 * number;
    let times = [-wait_s, 0, 240 + metres / 4 + held_up_s].map(|after_s| (picked_up_s + after_s).to_string());
    let places = [from.lat(), from.lon(), to.lat(), to.lon()].map(|degrees| degrees.to_string());
    format!("o{number},r{},{kitchen},{},{}\n", number % 7, places.join(","), times.join(","))
}

fn desk(rows: impl Iterator<Item = String>) -> Desk {
    Desk::with_file(&format!("{HEADER}\n{}", rows.collect::<String>()))
}

fn accuracy(rows: impl Iterator<Item = String>) -> Value {
    let printed = desk(rows).run(&["--etas", "--json"]);
    assert!(printed.succeeded, "{}", printed.errors);
    printed.lines().remove(0)
}

#[test]
fn a_fixed_part_and_each_kitchens_wait_are_learnt_whatever_the_order_of_the_rows() {
    let found = accuracy((0..300).map(|number| delivery(number, 0)));
    assert_eq!(found["legs"], 200);
    assert!(
        found["ride_error_s"].as_f64().unwrap() < 10.0 && found["wait_error_s"].as_f64().unwrap() < 20.0,
        "{found}"
    );
    assert_eq!(accuracy((0..300).rev().map(|number| delivery(number, 0))), found);
}

#[test]
fn a_ride_is_judged_only_by_those_that_had_finished_before_it() {
    // From the 101st on, each is held up until after the last has begun.
    let found = accuracy((0..104).map(|number| delivery(number, if number < 100 { 0 } else { 1000 })));
    assert_eq!(json!([found["legs"], found["kept"]]), json!([4, 0.0]));
    assert!((found["ride_error_s"].as_f64().unwrap() - 1000.0).abs() < 10.0, "{found}");
}

#[test]
fn bad_rows_and_too_short_a_table_are_named() {
    let backwards = "x,r1,quick,41,-8,41.01,-8,,1800000500,1800000400\n".to_owned();
    let printed = desk([backwards].into_iter().chain((0..101).map(|number| delivery(number, 0)))).run(&["--etas"]);
    assert!(printed.errors.contains("line 2: arrived_at_dropoff is before picked_up_at"), "{}", printed.errors);
    assert!(!printed.succeeded && printed.output.contains("mean error of a ride"), "{}", printed.output);

    let errors = desk((0..100).map(|number| delivery(number, 0))).run(&["--etas"]).errors;
    assert!(errors.contains("has 100 deliveries"), "{errors}");
}

#[tokio::test]
async fn a_fleets_own_export_is_read_without_its_unfinished_orders() {
    let (_stack, api) = Stack::with_service().await;
    api.patch("riders/007", json!({})).await.ok();
    let order =
        json!({"pickup": in_town(0.0, 0.0), "dropoff": in_town(900.0, 0.0), "rider_id": "007", "auto_accept": true});
    for (id, actions) in [("done", &["arrive", "pickup", "arrive", "complete"][..]), ("lost", &["cancel"])] {
        api.put(&format!("dispatches/{id}"), order.clone()).await.is(201);
        for action in actions {
            api.post(&format!("dispatches/{id}/{action}"), json!({})).await.ok();
        }
    }
    let csv = api.get("dispatches?format=csv").await.ok();
    let printed = Desk::with_file(csv.as_str().unwrap()).run(&["--etas", "--dry-run"]);
    assert!(printed.succeeded && printed.errors.contains("are left out: 1"), "{}", printed.errors);
    let [read] = &printed.lines()[..] else { panic!("{}", printed.output) };
    assert!(read["rider_id"] == "007" && read["arrived_at_pickup"].is_string(), "{read}");
}
