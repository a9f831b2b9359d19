//! What it costs PostgreSQL to have many fleets, each with one order that no rider is near.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use serde_json::json;
use sqlx::{Connection, PgConnection};

use crate::{
    harness::{PostgresServer, pause_ms},
    is_wanted,
    load::{cpu_seconds, percentile_ms},
    subject::Subject,
};

/// Long enough for each order to be looked at again, and for PostgreSQL to publish its counts.
const SETTLING: Duration = Duration::from_secs(15);
const RUN: Duration = Duration::from_secs(30);
const UNRELATED_ORDERS: usize = 100;

async fn transactions(database: &str) -> f64 {
    let mut connection = PgConnection::connect(database).await.unwrap();
    let select = "SELECT xact_commit + xact_rollback FROM pg_stat_database WHERE datname = current_database()";
    sqlx::query_scalar::<_, i64>(select).fetch_one(&mut connection).await.unwrap() as f64
}

async fn measure(postgres: &PostgresServer, fleets: usize) {
    let database = postgres.new_database().await;
    let ours = Subject::start(&["--database", &database]).await;
    let (api, order) = (&ours.service, json!({"pickup": {"lat": 10, "lon": 10}}));
    let open_fleet = async |number: usize| {
        api.put(&format!("/v1/fleets/f{number}"), json!({})).await.ok();
        api.put(&format!("/v1/fleets/f{number}/dispatches/1"), order.clone()).await.is(201);
    };
    stream::iter(0..fleets).for_each_concurrent(8, open_fleet).await;
    tokio::time::sleep(SETTLING).await;

    let (before, cpu_before_s) = (transactions(&database).await, cpu_seconds(&ours.pids));
    tokio::time::sleep(RUN).await;
    let per_second = (transactions(&database).await - before) / RUN.as_secs_f64();
    let cores = (cpu_seconds(&ours.pids) - cpu_before_s) / RUN.as_secs_f64();

    let mut times = Vec::new();
    for number in 0..UNRELATED_ORDERS {
        let started = Instant::now();
        api.put(&format!("dispatches/{number}"), order.clone()).await.is(201);
        times.push(started.elapsed());
        api.post(&format!("dispatches/{number}/cancel"), json!({})).await.ok();
        pause_ms(50).await;
    }
    let [p50_ms, p90_ms] = [0.5, 0.9].map(|share| percentile_ms(&mut times, share));
    println!(
        "  {fleets}: {per_second:.0} transactions a second, {cores:.2} cores; \
        another fleet's order takes {p50_ms:.1} ms at p50 and {p90_ms:.1} at p90"
    );
}

pub async fn run() {
    println!("\nfleets with one riderless order each, on PostgreSQL");
    let postgres = PostgresServer::start(&[]);
    for fleets in [1, 100, 1_000] {
        if is_wanted(&format!("{fleets} fleets")) {
            measure(&postgres, fleets).await;
        }
    }
}
