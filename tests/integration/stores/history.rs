//! Background work reads no more rows for having a long history behind it.

use jiff::Timestamp;
use rustix::process::Signal;
use serde_json::json;
use sqlx::{Connection, PgConnection};

use crate::harness::{RedisServers, Stack, until};

const PAST_ORDERS: i64 = 20_000;
/// PostgreSQL may change to a generic plan after five runs of a statement.
const ROUNDS: i64 = 7;

/// Orders that were delivered in the last day, each with an event and a stint.
async fn add_history(stack: &Stack) {
    let start_ms = Timestamp::now().as_millisecond() - 86_400_000;
    let past = format!(
        "(SELECT n, 'past-' || n AS order_id, 'rider-' || n % 50 AS rider_id, {start_ms} + n AS at_ms
            FROM generate_series(1, {PAST_ORDERS}) AS n) AS past"
    );
    let statements = format!(
        "INSERT INTO dispatches (fleet, order_id, state, created_ms, closed_ms, rider_id, body)
            SELECT 'default', order_id, 'completed', at_ms, at_ms, rider_id, '{{}}' FROM {past};
        INSERT INTO order_events (fleet, id, previous_id, order_id, type, at_ms, rider_id, actor_role, data)
            SELECT 'default', n, n - 1, order_id, 'dispatch.completed', at_ms, rider_id, 'system', '{{}}' FROM {past};
        INSERT INTO stints (fleet, id, order_id, rider_id, from_ms, until_ms, outcome)
            SELECT 'default', n, order_id, rider_id, at_ms, at_ms, 'completed' FROM {past};
        INSERT INTO trail_progress (fleet, followed_id) VALUES ('default', {PAST_ORDERS});
        UPDATE fleets SET log_head = {PAST_ORDERS};
        ANALYZE"
    );
    stack.execute(&statements).await;
}

async fn count(connection: &mut PgConnection, select: &'static str) -> i64 {
    sqlx::query_scalar(select).fetch_one(connection).await.unwrap()
}

#[tokio::test]
async fn no_job_reads_through_past_orders_once_postgres_has_analysed_them() {
    let stack = Stack::of(RedisServers::from_env().await, true).await;
    add_history(&stack).await;
    let mut connection = PgConnection::connect(&stack.database).await.unwrap();
    let mut api = stack.serve().await;
    api.ping("rider-1", 1.0, 1.0).await.ok();
    api.put("dispatches/waiting", json!({"pickup": {"lat": 9, "lon": 9}})).await.is(201);
    let held = json!({"pickup": {"lat": 1, "lon": 1}, "rider_id": "rider-1", "auto_accept": true});
    api.put("dispatches/held", held).await.is(201);
    until("the slower jobs have run several times", async || {
        api.ping("rider-1", 1.0, 1.0).await.ok();
        count(&mut connection, "SELECT COUNT(*) FROM trail_batches").await >= ROUNDS
    })
    .await;

    // A session reports what it has read when it ends, if not before.
    api.signal(Signal::TERM);
    api.exit_status().await;
    let sessions = "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database()";
    until("its sessions have ended", async || count(&mut connection, sessions).await == 1).await;
    let rows_read = "SELECT CAST(relname AS TEXT), seq_tup_read + CAST(
            (SELECT SUM(idx_tup_read) FROM pg_stat_user_indexes WHERE relid = tables.relid) AS BIGINT)
        FROM pg_stat_user_tables AS tables WHERE relname IN ('dispatches', 'order_events', 'stints')";
    let rows_read: Vec<(String, i64)> = sqlx::query_as(rows_read).fetch_all(&mut connection).await.unwrap();
    assert_eq!(rows_read.len(), 3);
    assert!(rows_read.iter().all(|(_, rows)| (1..PAST_ORDERS).contains(rows)), "{rows_read:?}");
}
