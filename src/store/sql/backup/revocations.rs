//! Carries revocations over a restore, so that a lost phone's token does not work again.

use std::path::Path;

use sqlx::Connection;

use super::{BUSY_TIMEOUT, connect};

/// The two columns that name a subject, and the time up to which its tokens are refused.
type Revocation = (String, String, i64);

/// Whether one file is a later state of the other. One that a start made after the first was lost is not.
pub async fn are_of_one_deployment(one: &Path, other: &Path) -> bool {
    matches!((deployment_id(one).await, deployment_id(other).await), (Ok(one), Ok(other)) if one == other)
}

async fn deployment_id(database: &Path) -> sqlx::Result<String> {
    let mut connection = connect(database, BUSY_TIMEOUT).await?;
    let id = sqlx::query_scalar("SELECT id FROM deployment").fetch_one(&mut connection).await;
    connection.close().await?;
    id
}

pub async fn read(database: &Path) -> sqlx::Result<Vec<Revocation>> {
    let mut connection = connect(database, BUSY_TIMEOUT).await?;
    let rows = sqlx::query_as("SELECT fleet, rider_id, until_ms FROM revocations").fetch_all(&mut connection).await;
    connection.close().await?;
    rows
}

/// A revocation never moves back. They share one version, since no instance is following the table.
pub async fn add(database: &Path, revocations: Vec<Revocation>) -> sqlx::Result<()> {
    let mut connection = connect(database, BUSY_TIMEOUT).await?;
    let mut transaction = connection.begin().await?;
    let bump = "UPDATE counters SET value = value + 1 WHERE name = 'revocations' RETURNING value";
    let version: i64 = sqlx::query_scalar(bump).fetch_one(&mut *transaction).await?;
    let upsert = "INSERT INTO revocations (fleet, rider_id, version, until_ms) VALUES ($1, $2, $3, $4)
                  ON CONFLICT (fleet, rider_id) DO UPDATE SET until_ms = MAX(until_ms, excluded.until_ms)";
    for (group, member, until_ms) in revocations {
        sqlx::query(upsert).bind(group).bind(member).bind(version).bind(until_ms).execute(&mut *transaction).await?;
    }
    transaction.commit().await?;
    connection.close().await
}
