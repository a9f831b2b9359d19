//! More than the service can take. With `--nocapture`, each prints what it cost.

use std::{f64::consts::TAU, pin::pin};

use bytes::Bytes;
use futures_util::future::join_all;
use reqwest::Method;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::harness::{Api, Call, Service, Stack, Traffic, eventually, pause_ms, resident_mb};

/// Starts pings whose bodies never end, until one is refused.
async fn saturate(api: &Api) -> Vec<TcpStream> {
    let mut streams = Vec::new();
    for _ in 0..150 {
        let mut stream = TcpStream::connect(api.address()).await.unwrap();
        let head =
            format!("POST /v1/fleets/default/riders/ann/location HTTP/1.1\r\nAuthorization: Bearer {}\r\n", api.token);
        stream.write_all(format!("{head}Content-Length: 60000\r\n\r\n{{").as_bytes()).await.unwrap();
        streams.push(stream);
    }
    let mut answer = [0; 12];
    streams[149].read_exact(&mut answer).await.unwrap();
    assert_eq!(&answer, b"HTTP/1.1 503");
    streams
}

#[tokio::test]
async fn requests_past_the_limit_are_shed_and_health_checks_are_not() {
    let stack = Stack::new().await;
    let api = stack.serve_with(&["--max-in-flight", "8"]).await;
    let held = saturate(&api).await;
    let shed = api.ping("bob", 1.0, 1.0).await;
    assert_eq!((shed.header("retry-after"), &shed.body["code"]), ("1", &"overloaded".into()));
    api.get("/health/ready").await.ok();
    api.get("/v1/restaurants").await.ok();
    drop(held);
    eventually("it serves again", async || (api.ping("bob", 1.0, 1.0).await.status == 200).then_some(())).await;
}

#[tokio::test]
async fn one_rider_flooding_leaves_room_for_the_others() {
    let stack = Stack::new().await;
    let api = stack.serve_with(&["--max-in-flight", "100"]).await;
    let _flood = saturate(&api.as_rider("ann")).await;
    api.as_rider("bob").ping("bob", 1.0, 1.0).await.ok();
}

#[tokio::test]
async fn idle_and_dribbling_connections_hold_little_and_block_nobody() {
    let limit = getrlimit(Resource::Nofile);
    let files = limit.maximum.unwrap_or(u64::MAX).min(20_000);
    setrlimit(Resource::Nofile, Rlimit { current: Some(files), ..limit }).unwrap();
    let (_stack, api) = Stack::with_service().await;
    let traffic = Traffic::start(&api, "default").await;
    let (before, mut connections) = (resident_mb(api.pid()), Vec::new());
    for number in 0..files / 2 {
        let mut stream = TcpStream::connect(api.address()).await.unwrap();
        if number % 2 == 0 {
            stream.write_all(b"GET /health/live HTTP/1.1\r\nX-Slow: ").await.unwrap();
        }
        connections.push(stream);
    }
    assert!(api.run(&["health"]).await.0);
    traffic.recovers("10,000 connections").await;
    let grown = resident_mb(api.pid()) - before;
    println!("{} connections hold {grown:.0} MB", connections.len());
    assert!(grown < 400.0 && traffic.statuses(Call::Ping) == [200].into());
}

#[tokio::test]
async fn an_open_connection_keeps_nothing_of_a_large_answer() {
    let (_stack, api) = Stack::with_service().await;
    let ring: Vec<_> = (0..=20_000).map(|step| f64::from(step % 20_000) * TAU / 20_000.0).map(f64::sin_cos).collect();
    api.put("/v1/zones/round", json!({"name": "Round", "geometry": {"type": "Polygon", "coordinates": [ring]}}))
        .await
        .ok();
    let (mut clients, mut sent_mb, before) = (Vec::new(), 0.0, resident_mb(api.pid()));
    for _ in 0..200 {
        let client = Api::new(format!("http://{}", api.address()), api.token.clone());
        let answer = client.request(Method::GET, "/v1/zones/round").send().await.unwrap();
        sent_mb += answer.bytes().await.unwrap().len() as f64 / 1e6;
        clients.push(client);
    }
    let grown = resident_mb(api.pid()) - before;
    assert!(sent_mb > 80.0 && grown < sent_mb / 2.0, "{grown:.0} MB are held after sending {sent_mb:.0} MB");
}

#[tokio::test]
async fn large_uploads_that_stall_keep_out_no_other_and_a_rider_may_have_one() {
    let (_stack, api) = Stack::with_service().await;
    let mut stalled = Vec::new();
    for rider in (0..12).chain([0]) {
        let (mut stream, token) =
            (TcpStream::connect(api.address()).await.unwrap(), api.as_rider(&rider.to_string()).token);
        let request = format!(
            "POST /v1/track/osmand?token={token} HTTP/1.1\r\nContent-Length: 999999\r\n\r\n{}",
            " ".repeat(70_000)
        );
        stream.write_all(request.as_bytes()).await.unwrap();
        stalled.push(stream);
        pause_ms(20).await;
    }
    api.place((0..3000).map(|number| (format!("rider{number}"), 1.0, 1.0))).await;
    assert_eq!(
        api.metric(r#"nearhand_http_requests_total{route="/v1/track/osmand",method="POST",status="503"}"#).await,
        1.0
    );
}

/// `item` as often as fits in 16 MiB, or in a batch if `most` says so, as an array under `key`.
fn full_body(key: &str, most: usize, item: impl Fn(usize) -> String) -> Bytes {
    let count = most.min(((16 << 20) - 100) / (item(most).len() + 1));
    format!(r#"{{"{key}":[{}]}}"#, (0..count).map(item).collect::<Vec<_>>().join(",")).into()
}

/// Sends one body from every client at once, and returns the most memory that the service held meanwhile.
async fn peak_mb(service: &Service, clients: &[Api], method: Method, path: &str, body: Bytes) -> f64 {
    let uploads = clients.iter().map(|client| client.request(method.clone(), path).body(body.clone()).send());
    let mut uploads = pin!(join_all(uploads));
    let mut peak = 0.0_f64;
    let answers = loop {
        tokio::select! {
            answers = &mut uploads => break answers,
            () = pause_ms(20) => peak = peak.max(resident_mb(service.pid())),
        }
    };
    // A refusal can cut its upload short, and the client then sees no status.
    let statuses: Vec<_> = answers.iter().flatten().map(|answer| answer.status().as_u16()).collect();
    println!("{method} {path}: {statuses:?}, {peak:.0} MB");
    assert!(statuses.contains(&200) && statuses.iter().all(|status| [200, 503].contains(status)), "{statuses:?}");
    peak
}

#[tokio::test]
async fn ten_full_backlogs_at_once_stay_within_the_memory_budget() {
    let (_stack, api) = Stack::with_service().await;
    let riders: Vec<_> = (0..10).map(|number| api.as_rider(&number.to_string())).collect();
    let backlog = full_body("location", usize::MAX, |_| r#"{"coords":{"latitude":1,"longitude":1}}"#.into());
    assert!(peak_mb(&api, &riders, Method::POST, "/v1/track/background-geolocation", backlog).await < 300.0);
}

#[tokio::test]
async fn ten_full_batches_for_the_database_stay_within_the_memory_budget() {
    let (_stack, api) = Stack::with_service().await;
    let staff = vec![api.with_token(&api.token); 10];
    let tags = json!((0..25).map(|tag| format!("{tag:060}")).collect::<Vec<_>>());
    let riders = full_body("riders", 10_000, |id| format!(r#"{{"id":{id},"tags":{tags}}}"#));
    assert!(peak_mb(&api, &staff, Method::PATCH, "riders", riders).await < 300.0);
}
