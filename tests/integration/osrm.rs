//! Travel times from a real OSRM server.

use rustix::process::{Signal, kill_process};
use serde_json::json;

use crate::{
    harness::{Osrm, Service, Stack, in_town, river_town, until},
    roads::rides,
};

async fn town_on_osrm(options: &[&str]) -> (Stack, Osrm, Service) {
    let town = river_town();
    let (stack, osrm) = tokio::join!(Stack::new(), Osrm::start(&town.path, "car", options));
    let api = stack.serve_with(&["--osrm", &format!("car={}", osrm.url)]).await;
    api.configure(json!({"stale_after_s": 600})).await;
    api.place_with_vehicle("across", "car", in_town(100.0, 100.0)).await;
    api.place_with_vehicle("along", "car", in_town(900.0, 0.0)).await;
    (stack, osrm, api)
}

#[tokio::test]
async fn osrm_orders_riders_and_its_snapping_is_checked() {
    let (_stack, _osrm, api) = town_on_osrm(&[]).await;
    api.place_with_vehicle("afield", "car", in_town(100.0, -900.0)).await;
    let answer = api.nearest_by_road(in_town(100.0, 0.0), "").await;
    assert_eq!(rides(&answer), [("along", 8), ("afield", 9), ("across", 39)]);
    assert_eq!([&answer["ordered_by"], &answer["riders"][1]["timed_by"]], ["road", "line"]);
    assert_eq!(api.nearest_by_road(in_town(100.0, -800.0), "").await["reason"], "off_map");

    let route = api.route(in_town(100.0, 100.0), in_town(100.0, 0.0), "car").await;
    assert!((3880.0..3920.0).contains(&route["distance_m"].as_f64().unwrap()), "{route}");
    assert_eq!(api.route(in_town(0.0, 90_000.0), in_town(0.0, 91_000.0), "car").await["reason"], "off_map");
    assert_eq!(api.route(in_town(0.0, 0.0), in_town(9.0, 0.0), "foot").await["reason"], "no_roads");
}

#[tokio::test]
async fn a_table_is_split_to_fit_the_servers_limit() {
    let (_stack, _osrm, api) = town_on_osrm(&["--max-table-size", "3"]).await;
    for step in 2..8 {
        api.place_with_vehicle(&format!("south-{step}"), "car", in_town(f64::from(step) * 100.0, 0.0)).await;
        api.place_with_vehicle(&format!("north-{step}"), "car", in_town(f64::from(step) * 100.0, 100.0)).await;
    }
    let answer = api.nearest_by_road(in_town(100.0, 0.0), "&limit=14").await;
    let hundreds: Vec<_> = rides(&answer).iter().map(|(_, hundreds)| *hundreds).collect();
    assert_eq!(hundreds, [1, 2, 3, 4, 5, 6, 8, 33, 34, 35, 36, 37, 38, 39]);
}

#[tokio::test]
async fn while_osrm_hangs_answers_say_so_and_orders_still_flow() {
    let (_stack, osrm, api) = town_on_osrm(&[]).await;
    let pickup = in_town(100.0, 0.0);
    kill_process(osrm.pid(), Signal::STOP).unwrap();
    let answers = futures_util::future::join_all((0..8).map(|_| api.nearest_by_road(pickup, ""))).await;
    for answer in answers.into_iter().chain([api.nearest_by_road(pickup, "").await]) {
        let said = [&answer["ordered_by"], &answer["reason"], &answer["riders"][0]["id"]];
        assert_eq!(said, ["line", "osrm_unavailable", "across"]);
    }
    assert!(api.metric("nearhand_osrm_requests_total{outcome=\"rejected\"}").await > 0.0);
    api.put("dispatches/1", json!({"pickup": pickup})).await.is(201);
    api.dispatch_in("1", "offered").await;
    assert!(api.log().contains("OSRM failed") && !api.log().contains("41.0000"));

    kill_process(osrm.pid(), Signal::CONT).unwrap();
    until("OSRM is used again", async || api.nearest_by_road(pickup, "").await["ordered_by"] == "road").await;
}
