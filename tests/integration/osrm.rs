//! Travel times from a real OSRM server.

use rustix::process::{Signal, kill_process};
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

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
async fn a_rider_off_the_roads_does_not_fail_a_server_with_a_default_radius() {
    let (_stack, _osrm, api) = town_on_osrm(&["--default-radius", "50"]).await;
    api.place_with_vehicle("afield", "car", in_town(100.0, -900.0)).await;
    let answer = api.nearest_by_road(in_town(100.0, 0.0), "").await;
    assert_eq!(rides(&answer), [("along", 8), ("afield", 9), ("across", 39)]);
    assert_eq!(api.route(in_town(100.0, -200.0), in_town(300.0, 0.0), "car").await.get("reason"), None);
}

/// As OSRM does after 512 requests, it says that it keeps a connection, and drops it when the next request comes.
async fn answer_once(mut connection: TcpStream) {
    let body = json!({
        "waypoints": [{"distance": 0}, {"distance": 0}],
        "routes": [{"duration": 60, "distance": 500, "geometry": {"coordinates": []}}],
    })
    .to_string();
    let (reader, mut writer) = connection.split();
    let mut lines = BufReader::new(reader).lines();
    while lines.next_line().await.unwrap().is_some_and(|line| !line.is_empty()) {}
    let answer = format!("HTTP/1.1 200 OK\r\nConnection: keep-alive\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    writer.write_all(answer.as_bytes()).await.unwrap();
    lines.next_line().await.ok();
}

#[tokio::test]
async fn a_plain_server_needs_no_root_certificates_and_may_close_a_kept_connection() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let server = format!("car=http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((connection, _)) = listener.accept().await {
            tokio::spawn(answer_once(connection));
        }
    });
    let no_roots = tempfile::tempdir().unwrap();
    let api = Service::try_start(|command| {
        command.args(["serve", "--osrm", &server]);
        command.env_remove("SSL_CERT_FILE").env("SSL_CERT_DIR", no_roots.path())
    });
    let api = api.await.unwrap();
    for _ in 0..6 {
        let route = api.route(in_town(0.0, 0.0), in_town(500.0, 0.0), "car").await;
        assert_eq!((route.get("reason"), &route["duration_s"]), (None, &json!(60.0)));
    }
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
