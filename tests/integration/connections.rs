//! A connection outlives an early refusal, and no token can hold them all.

use reqwest::Method;
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};

use crate::harness::{Stack, pause_ms, until};

/// Reads one answer, and returns its head in lower case.
async fn read_answer(stream: &mut BufReader<TcpStream>) -> String {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        assert_ne!(stream.read_line(&mut head).await.unwrap(), 0, "the connection was closed without notice");
    }
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    stream.read_exact(&mut vec![0; length.parse().unwrap()]).await.unwrap();
    head
}

#[tokio::test]
async fn an_answer_before_the_body_keeps_the_connection_or_says_that_it_closes() {
    let (_stack, api) = Stack::with_service().await;
    let ping = "POST /v1/fleets/default/riders/ann/location";
    let mut kept = 0;
    for (request, token, status) in [
        (ping, "bad", 401),
        ("POST /v1/fleets/unknown/locations", &api.token, 404),
        ("POST /nowhere", &api.token, 404),
        ("GET /health/live", &api.token, 200),
    ] {
        for (bytes, delay_ms) in [(20, 0), (60_000, 20), (20, 300), (70_000, 0)] {
            let mut stream = BufReader::new(TcpStream::connect(api.address()).await.unwrap());
            let head =
                format!("{request} HTTP/1.1\r\nAuthorization: Bearer {token}\r\nContent-Length: {bytes}\r\n\r\n");
            stream.write_all(head.as_bytes()).await.unwrap();
            pause_ms(delay_ms).await;
            stream.write_all(&vec![b' '; bytes]).await.unwrap();
            let answer = read_answer(&mut stream).await;
            assert!(answer.starts_with(&format!("http/1.1 {status}")), "{answer}");
            if !answer.contains("connection: close") {
                stream.write_all(b"GET /health/live HTTP/1.1\r\n\r\n").await.unwrap();
                assert!(read_answer(&mut stream).await.starts_with("http/1.1 200"));
                kept += 1;
            }
        }
    }
    assert!(kept > 0, "small bodies cost their connections");

    let post = async |body: String| api.request(Method::POST, "riders/ann/location").body(body).send().await.unwrap();
    let too_large = post(" ".repeat(70_000)).await;
    assert_eq!((too_large.status().as_u16(), too_large.headers()["connection"].as_bytes()), (413, &b"close"[..]));
    let read_and_refused = post(json!({"lat": 91, "lon": 1}).to_string()).await;
    assert_eq!((read_and_refused.status().as_u16(), read_and_refused.headers().get("connection")), (422, None));
}

#[tokio::test]
async fn a_riders_streams_are_bounded_and_keep_out_none_of_its_pings() {
    let (_stack, api) = Stack::with_service().await;
    let ann = api.as_rider("ann");
    let mut streams = Vec::new();
    for _ in 0..16 {
        streams.push(ann.events("events", "").await);
    }
    let refusal = api.as_rider("ann").get("events").await.is(503);
    assert!(refusal["detail"].as_str().unwrap().contains("16 streams"), "{refusal}");
    ann.ping("ann", 1.0, 1.0).await.ok();
    api.as_rider("bob").events("events", "").await;

    streams.pop();
    until("a closed stream's place is free", async || {
        ann.request(Method::GET, "events").send().await.unwrap().status() == 200
    })
    .await;
}
