//! Deletes a fleet. One transaction marks it, and the rest is cleared in pages, by any instance, until none is left.

use std::time::Duration;

use sqlx::AssertSqlSafe;
use strum::IntoEnumIterator;

use crate::{
    dispatch::State,
    ids::{FleetId, RiderId},
    store::{
        Lane, Lease, Result, Sql, Transaction, deployment::Deployment, json, keys::FleetKeys, parse_or_report,
        polling::wait_for_pollers,
    },
};

/// Each table that has a fleet's rows, but for `riders`: the column that names the fleet, and the table's key.
const TABLES: &[(&str, &str, &str)] = &[
    // The cursors go first, since a sender that has no cursor can save no more retries.
    ("webhook_cursors", "fleet", "fleet, destination"),
    ("webhook_retries", "fleet", "fleet, destination, event_id"),
    ("push_subscriptions", "fleet", "fleet, rider_id"),
    ("rider_contacts", "fleet", "fleet, rider_id"),
    ("push_cursors", "fleet", "fleet"),
    ("order_events", "fleet", "fleet, id"),
    ("pictures", "fleet", "fleet, order_id, kind"),
    ("lessons", "fleet", "fleet, id"),
    ("lesson_heads", "fleet", "fleet"),
    ("dispatches", "fleet", "fleet, order_id"),
    ("order_texts", "fleet", "fleet, created_ms, order_id"),
    ("search_segments", "fleet", "fleet, id"),
    ("search_postings", "fleet", "fleet, segment, bucket"),
    ("outcomes", "fleet", "fleet, id"),
    ("report_days", "fleet", "fleet, day_ms"),
    ("report_quarters", "fleet", "fleet, quarter_ms"),
    ("stints", "fleet", "fleet, id"),
    ("trail_batches", "fleet", "id"),
    ("trail_hours", "fleet", "fleet, rider_id, hour_ms"),
    ("erased_times", "fleet", "id"),
    ("trail_progress", "fleet", "fleet"),
    ("changes", "topic", "id"),
];
const ROWS_AT_ONCE: u64 = 1_000;
const PAGE_TIMEOUT: Duration = Duration::from_secs(10);
const LEASE: Duration = Duration::from_secs(5);

/// Marks a fleet as deleted, in a transaction for the caller to commit. `None` if it has an open order.
/// [`finish_fleet_deletions`] does the rest.
pub async fn begin_fleet_deletion(sql: &Sql, fleet: &FleetId) -> Result<Option<Transaction>> {
    let mut transaction = sql.begin().await?;
    let version = transaction.next("fleets").await?;
    // An order cannot commit without this row, so none can be placed between here and the commit.
    let mark = "UPDATE fleets SET removal = 'deleting', version = $2, scheduled_version = $2, settings = '{}',
        log_expired = log_head WHERE id = $1 AND removal IS NULL";
    sqlx::query(mark).bind(fleet.as_str()).bind(version).execute(&mut *transaction).await?;
    let is_in_use = has_open_orders(sql, &mut transaction, fleet).await?;
    Ok((!is_in_use).then_some(transaction))
}

async fn has_open_orders(sql: &Sql, transaction: &mut Transaction, fleet: &FleetId) -> Result<bool> {
    let open: Vec<_> = State::iter().filter(|state| state.is_open()).collect();
    let select = sql.dialect("SELECT order_id FROM dispatches WHERE fleet = $2 AND state {in list} LIMIT 1");
    Ok(sqlx::query(select).bind(json(&open)).bind(fleet.as_str()).fetch_optional(&mut **transaction).await?.is_some())
}

/// Clears what is left of each fleet that has been marked, or waits for the instance that is doing so.
pub async fn finish_fleet_deletions(deployment: &Deployment) -> Result<()> {
    let sql = deployment.sql();
    let marked = async || -> Result<Vec<FleetId>> {
        let select = sqlx::query_scalar::<_, String>("SELECT id FROM fleets WHERE removal = 'deleting'");
        Ok(select.fetch_all(sql.pool()).await?.iter().filter_map(|id| parse_or_report("fleets", id)).collect())
    };
    for fleet in Sql::within(PAGE_TIMEOUT, marked()).await? {
        let keys = FleetKeys::new(&fleet);
        let lease = Lease::wait_for(deployment.redis(), keys.lease("deletion"), LEASE).await?;
        let clear_if_still_marked = async {
            // Another instance may have finished, and the fleet have been made anew, since the list was read.
            if Sql::within(PAGE_TIMEOUT, marked()).await?.contains(&fleet) {
                clear(deployment, &fleet, &keys).await?;
            }
            Ok(())
        };
        lease.hold_during(clear_if_still_marked).await?;
    }
    Ok(())
}

async fn clear(deployment: &Deployment, fleet: &FleetId, keys: &FleetKeys) -> Result<()> {
    // Until then, another instance may still be writing to the fleet.
    wait_for_pollers().await;
    let (sql, redis) = (deployment.sql(), deployment.redis().in_lane(Lane::Bulk));
    for (table, fleet_column, key) in TABLES {
        let delete = format!(
            "DELETE FROM {table} WHERE ({key}) IN (SELECT {key} FROM {table} WHERE {fleet_column} = $1 LIMIT $2)"
        );
        let page = || sqlx::query(AssertSqlSafe(delete.clone())).bind(fleet.as_str()).bind(ROWS_AT_ONCE as i64);
        while Sql::within(PAGE_TIMEOUT, sql.write(page())).await? > 0 {}
    }
    loop {
        let riders = Sql::within(PAGE_TIMEOUT, delete_some_riders(sql, fleet)).await?;
        if riders.is_empty() {
            break;
        }
        let refusals: Vec<_> = riders.iter().map(|rider| keys.refusal(rider)).collect();
        redis.query::<()>(redis::cmd("UNLINK").arg(refusals)).await?;
    }
    redis.query::<()>(redis::cmd("UNLINK").arg(keys.all())).await?;
    let done = sqlx::query("UPDATE fleets SET removal = 'deleted' WHERE id = $1 AND removal = 'deleting'");
    Sql::within(PAGE_TIMEOUT, sql.write(done.bind(fleet.as_str()))).await.map(drop)
}

async fn delete_some_riders(sql: &Sql, fleet: &FleetId) -> Result<Vec<RiderId>> {
    let delete =
        "DELETE FROM riders WHERE fleet = $1 AND id IN (SELECT id FROM riders WHERE fleet = $1 LIMIT $2) RETURNING id";
    let mut transaction = sql.begin().await?;
    let delete = sqlx::query_scalar(delete).bind(fleet.as_str()).bind(ROWS_AT_ONCE as i64);
    let ids: Vec<String> = delete.fetch_all(&mut *transaction).await?;
    transaction.commit().await?;
    Ok(ids.iter().filter_map(|id| parse_or_report("riders", id)).collect())
}
