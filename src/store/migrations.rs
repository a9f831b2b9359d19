//! The schema, as the steps that build it.

use sqlx::{
    AssertSqlSafe, SqlSafeStr,
    migrate::{Migration, MigrationType, Migrator},
};

use super::dialect::Dialect;

/// Each migration's name and its parts: for both databases, then for SQLite alone, then for PostgreSQL alone.
/// A released migration never changes, and a new one leaves the schema usable by the release before it.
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
];

pub const SCHEMA_VERSION: usize = MIGRATIONS.len();

pub fn migrator(dialect: Dialect) -> Migrator {
    let migrations = MIGRATIONS.iter().zip(1..).map(|((name, shared, own), version)| {
        let text = AssertSqlSafe(dialect.translate(shared) + dialect.choose(*own)).into_sql_str();
        Migration::new(version, (*name).into(), MigrationType::Simple, text, false)
    });
    let mut migrator = Migrator::with_migrations(migrations.collect());
    // In a rolling upgrade, an older instance may start on a database that a newer one has migrated.
    migrator.set_ignore_missing(true);
    migrator
}
