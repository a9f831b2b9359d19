//! No two releases run on one database.

use super::fixture::{Database, Fixture};
use crate::harness::{RedisServers, Service, Stack, pause_ms, run_sql};

async fn try_serve(stack: &Stack) -> Result<Service, String> {
    Service::try_start(|command| {
        command.arg("serve").args(stack.redis.args()).env("NEARHAND_DATABASE", &stack.database)
    })
    .await
}

#[tokio::test]
async fn nothing_is_migrated_under_an_earlier_release_and_that_cannot_work_or_start_afterwards() {
    for database in [Database::Sqlite, Database::Postgres] {
        let stack = Fixture { format: 2, database }.restore().await;
        let heartbeats = async {
            loop {
                run_sql(&stack.database, "UPDATE deployment SET last_beat_ms = last_beat_ms + 1").await.unwrap();
                pause_ms(200).await;
            }
        };
        let refusal = tokio::select! {
            started = try_serve(&stack) => started.err().unwrap(),
            () = heartbeats => unreachable!(),
        };
        assert!(refusal.contains("an earlier release is using this database"), "{refusal}");

        // As 0.2.0 starts, follows the log, and writes an order.
        let statements = [
            "INSERT INTO deployment (only_row, id, secret_fingerprint, last_beat_ms) VALUES (1, '', '', 0) ON CONFLICT DO NOTHING",
            "UPDATE trail_progress SET log_id = trail_progress.log_id",
            "UPDATE dispatches SET slot = slot",
        ];
        for statement in statements {
            run_sql(&stack.database, statement).await.unwrap();
        }
        let _service = stack.serve().await;
        let mut refusals = Vec::new();
        for statement in statements {
            refusals.push(run_sql(&stack.database, statement).await.unwrap_err().to_string());
        }
        assert!(refusals[0].contains("a later release of Nearhand has migrated"), "{refusals:?}");
    }
}

#[tokio::test]
async fn a_database_that_a_later_release_has_migrated_is_refused() {
    for on_postgres in [false, true] {
        let stack = Stack::of(RedisServers::from_env().await, on_postgres).await;
        let record = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
            SELECT 9999, 'from the future', success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";
        stack.execute(record).await;
        let refusal = try_serve(&stack).await.err().unwrap();
        assert!(refusal.contains("a later release of Nearhand has migrated"), "{refusal}");
    }
}
