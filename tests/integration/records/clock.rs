//! Redis's clock has been fast, and is put right while a rider is at work.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering::SeqCst},
};

use jiff::{SignedDuration, Timestamp};
use rustix::process::Signal;
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

use super::{act, assign, configure, north, ping, trail};
use crate::harness::{Api, RedisServers, Service, Stack, until};

const STEP: SignedDuration = SignedDuration::from_mins(5);

/// Relays a connection to Redis, and adds so much to each time that a script replies with.
async fn relay(client: TcpStream, port: u16, fast_by_us: Arc<AtomicI64>) -> std::io::Result<()> {
    let redis = TcpStream::connect(("127.0.0.1", port)).await?;
    client.set_nodelay(true).and(redis.set_nodelay(true))?;
    let ((mut from_client, mut to_client), (from_redis, mut to_redis)) = (client.into_split(), redis.into_split());
    tokio::spawn(async move { tokio::io::copy(&mut from_client, &mut to_redis).await });
    let (mut from_redis, mut line) = (BufReader::new(from_redis), Vec::new());
    while from_redis.read_until(b'\n', &mut line).await? > 0 {
        let number = str::from_utf8(&line).ok().and_then(|line| line.strip_prefix(':')?.trim().parse::<i64>().ok());
        if let Some(time_us) = number.filter(|number| number.abs_diff(Timestamp::now().as_microsecond()) < 60_000_000) {
            line = format!(":{}\r\n", time_us + fast_by_us.load(SeqCst)).into_bytes();
        }
        to_client.write_all(&line).await?;
        line.clear();
    }
    Ok(())
}

/// Steps of 25 m, which are possible however soon they follow each other.
async fn ride(api: &Api, from_m: i32, to_m: i32) {
    for metres in (from_m..=to_m).step_by(25) {
        ping(api, "ann", metres.into()).await;
    }
}

#[tokio::test]
async fn a_step_back_loses_neither_distance_nor_time_even_across_a_restart() {
    for on_postgres in [false, true] {
        let stack = Stack::of(RedisServers::single().await, on_postgres).await;
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let redis_url = format!("redis://{}", listener.local_addr().unwrap());
        let (fast_by_us, port) = (Arc::new(AtomicI64::new(STEP.as_micros() as i64)), stack.redis.nodes[0].port);
        let shared = Arc::clone(&fast_by_us);
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, port, Arc::clone(&shared)));
            }
        });
        let args = ["--redis", &redis_url, "--database", &stack.database];
        let mut api = Service::start(&args).await;
        configure(&api, "orders").await;
        ping(&api, "ann", 0.0).await;

        let before_assigning = Timestamp::now();
        assign(&api, "1", "ann").await;
        let after_assigning = Timestamp::now();
        ride(&api, 0, 300).await;
        fast_by_us.store(0, SeqCst);
        // Its answer is how the instance hears of the step.
        ping(&api, "bob", 0.0).await;
        ride(&api, 325, 600).await;
        api.signal(Signal::TERM);
        api.exit_status().await;

        let api = Service::start(&args).await;
        ride(&api, 625, 800).await;
        // A phone on the true time, which is now the clock's.
        let fix =
            |metres| json!({"rider_id": "ann", "lat": north(metres).lat(), "lon": 1, "recorded_at": Timestamp::now()});
        api.post("locations", json!({"locations": [fix(825.0), fix(850.0)]})).await.ok();
        ride(&api, 875, 900).await;
        let before_completing = Timestamp::now();
        act(&api, "1", &["pickup", "complete"]).await;
        let after_completing = Timestamp::now();
        assign(&api, "2", "ann").await;
        ride(&api, 900, 1200).await;
        act(&api, "2", &["pickup", "complete"]).await;

        assert_eq!(trail(&api, "dispatches/1").await, (0..=900).step_by(25).collect::<Vec<_>>());
        until("both are counted", async || api.get("report").await.ok()["riders"][0]["completed"] == 2).await;
        assert_eq!(api.get("report").await.ok()["riders"][0]["ridden_m"], 1200);
        // Steady time runs a hundredth slow.
        let least_ms = before_completing.duration_since(after_assigning).as_millis() * 98 / 100;
        let most_ms = after_completing.duration_since(before_assigning).as_millis() + 250;
        assert_eq!(
            stack.count(&format!("stints WHERE order_id = '1' AND credited_ms BETWEEN {least_ms} AND {most_ms}")).await,
            1
        );
    }
}
