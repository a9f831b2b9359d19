//! The schema, as the steps that build it.

use anyhow::{Context, ensure};
use sqlx::{
    AnyConnection, AssertSqlSafe, SqlSafeStr,
    migrate::{Migration, MigrationType, Migrator},
};

use super::{deployment::BEAT_PERIOD, dialect::Dialect};

/// Each migration's name and its parts: for both databases, then for SQLite alone, then for PostgreSQL alone.
/// A released migration never changes.
const MIGRATIONS: &[(&str, &str, [&str; 2])] = &[
    ("fleets", include_str!("../../migrations/1_fleets.sql"), ["", ""]),
    (
        "catalog",
        include_str!("../../migrations/2_catalog.sql"),
        [
            include_str!("../../migrations/2_catalog.sqlite.sql"),
            include_str!("../../migrations/2_catalog.postgres.sql"),
        ],
    ),
    ("dispatches", include_str!("../../migrations/3_dispatches.sql"), ["", ""]),
    (
        "restores",
        include_str!("../../migrations/4_restores.sql"),
        ["", include_str!("../../migrations/4_restores.postgres.sql")],
    ),
    ("remedies", include_str!("../../migrations/5_remedies.sql"), ["", ""]),
    ("order log", include_str!("../../migrations/6_order_log.sql"), ["", ""]),
    ("paces", include_str!("../../migrations/7_paces.sql"), ["", ""]),
    ("webhooks", include_str!("../../migrations/8_webhooks.sql"), ["", ""]),
    ("trails", include_str!("../../migrations/9_trails.sql"), ["", ""]),
    ("trips", include_str!("../../migrations/10_trips.sql"), ["", ""]),
    ("missed offers", include_str!("../../migrations/11_missed_offers.sql"), ["", ""]),
    ("handovers", include_str!("../../migrations/12_handovers.sql"), ["", ""]),
    ("early steps", include_str!("../../migrations/13_early_steps.sql"), ["", ""]),
    ("steady time", include_str!("../../migrations/14_steady_time.sql"), ["", ""]),
    ("webhook backlogs", include_str!("../../migrations/15_webhook_backlogs.sql"), ["", ""]),
    ("erasures", include_str!("../../migrations/16_erasures.sql"), ["", ""]),
    (
        "trip rows",
        include_str!("../../migrations/17_trip_rows.sql"),
        [
            include_str!("../../migrations/17_trip_rows.sqlite.sql"),
            include_str!("../../migrations/17_trip_rows.postgres.sql"),
        ],
    ),
    ("doorstep", include_str!("../../migrations/18_doorstep.sql"), ["", ""]),
    (
        "fence",
        include_str!("../../migrations/19_fence.sql"),
        [include_str!("../../migrations/19_fence.sqlite.sql"), include_str!("../../migrations/19_fence.postgres.sql")],
    ),
    ("push", include_str!("../../migrations/20_push.sql"), ["", ""]),
    ("lessons", include_str!("../../migrations/21_lessons.sql"), ["", ""]),
    ("promises", include_str!("../../migrations/22_promises.sql"), ["", ""]),
    ("contacts", include_str!("../../migrations/23_contacts.sql"), ["", ""]),
    ("records", include_str!("../../migrations/24_records.sql"), ["", ""]),
    ("erased times", include_str!("../../migrations/25_erased_times.sql"), ["", ""]),
    (
        "erased handovers",
        include_str!("../../migrations/26_erased_handovers.sql"),
        [
            include_str!("../../migrations/26_erased_handovers.sqlite.sql"),
            include_str!("../../migrations/26_erased_handovers.postgres.sql"),
        ],
    ),
];

pub const SCHEMA_VERSION: usize = MIGRATIONS.len();

/// Brings a database up to date, unless it belongs to a later release, or an earlier one is still using it.
pub async fn migrate(dialect: Dialect, connection: &mut AnyConnection) -> anyhow::Result<()> {
    // A new database has no such table. Any other failure recurs below.
    let found = applied_version(connection).await.unwrap_or(0);
    ensure_not_later(found)?;
    if (1..SCHEMA_VERSION).contains(&found) && has_a_running_instance(connection).await? {
        // It may be one of this release that has just migrated the database.
        ensure!(
            applied_version(connection).await? == SCHEMA_VERSION,
            "an instance of an earlier release is using this database: stop them all, then start this one"
        );
    }
    migrator(dialect).run(connection).await.context("migrating it")
}

pub fn ensure_not_later(applied_version: usize) -> anyhow::Result<()> {
    ensure!(
        applied_version <= SCHEMA_VERSION,
        "a later release of Nearhand has migrated this database: run that one, or restore a backup"
    );
    Ok(())
}

pub const APPLIED_VERSION: &str = "SELECT COALESCE(MAX(version), 0) FROM _sqlx_migrations";

async fn applied_version(connection: &mut AnyConnection) -> sqlx::Result<usize> {
    let version: i64 = sqlx::query_scalar(APPLIED_VERSION).fetch_one(connection).await?;
    Ok(version as usize)
}

async fn has_a_running_instance(connection: &mut AnyConnection) -> sqlx::Result<bool> {
    let last_beat = || sqlx::query_scalar("SELECT COALESCE(MAX(last_beat_ms), 0) FROM deployment");
    let before: i64 = last_beat().fetch_one(&mut *connection).await?;
    // Of several instances, the one that has just stopped may have been the last to write, so 0 proves nothing.
    tokio::time::sleep(BEAT_PERIOD * 3).await;
    let after: i64 = last_beat().fetch_one(connection).await?;
    Ok(after != before && after != 0)
}

pub fn migrator(dialect: Dialect) -> Migrator {
    let migrations = MIGRATIONS.iter().zip(1..).map(|((name, shared, own), version)| {
        let text = AssertSqlSafe(dialect.translate(shared) + dialect.choose(*own)).into_sql_str();
        Migration::new(version, (*name).into(), MigrationType::Simple, text, false)
    });
    Migrator::with_migrations(migrations.collect())
}
