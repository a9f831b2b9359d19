//! What happens to a fleet's orders with nobody asking: deadlines pass, and settings change.

use std::time::Duration;

use strum::IntoEnumIterator;

use super::Worker;
use crate::{
    dispatch::{
        ledger::{ListQuery, list_key},
        order::{Action, State},
        rules::Command,
    },
    fleet::Fleets,
    store::{Result, Sql, polling::wait_for_pollers},
};

const ORDERS_PER_TRANSACTION: usize = 200;
pub(super) const PAGE_TIMEOUT: Duration = Duration::from_secs(10);

/// Lapses offers, expires searches and raises attention, for one page of the orders that are due.
pub async fn pass_deadlines(worker: Worker<'_>) -> Result<()> {
    let ledger = worker.ledger;
    let due =
        Sql::within(PAGE_TIMEOUT, ledger.dispatches.past_deadline(ledger.fleet.now(), ORDERS_PER_TRANSACTION)).await?;
    apply_all(worker, due.into_iter().map(|id| Command::by_system(id, Action::Tick)).collect()).await
}

/// SQL records which settings the orders were last scheduled by, so this outlasts a crash or a lost answer.
pub async fn reschedule_for_new_settings(worker: Worker<'_>, fleets: &Fleets) -> Result<()> {
    let (sql, fleet) = (&worker.ledger.sql, worker.ledger.fleet.id());
    let version: i64 =
        sqlx::query_scalar("SELECT version FROM fleets WHERE id = $1").bind(fleet).fetch_one(sql.pool()).await?;
    // Until then, another instance may still be scheduling by the old ones.
    wait_for_pollers().await;
    fleets.refresh().await?;
    reschedule(worker).await?;
    let record = sqlx::query("UPDATE fleets SET scheduled_version = $2 WHERE id = $1").bind(fleet).bind(version);
    sql.write(record).await.map(drop)
}

/// Works out again when each open order is next due, and what attention it needs, from the current settings.
async fn reschedule(worker: Worker<'_>) -> Result<()> {
    let states = State::iter().filter(|state| state.is_open()).collect();
    let mut query = ListQuery { states, limit: ORDERS_PER_TRANSACTION, ..ListQuery::default() };
    loop {
        let page = Sql::within(PAGE_TIMEOUT, worker.ledger.dispatches.list(&query)).await?;
        let Some(last) = page.last() else { return Ok(()) };
        query.after = Some(list_key(last));
        apply_all(worker, page.into_iter().map(|order| Command::by_system(order.order_id, Action::Tick)).collect())
            .await?;
    }
}

pub(super) async fn apply_all(worker: Worker<'_>, commands: Vec<Command>) -> Result<()> {
    for some in commands.chunks(ORDERS_PER_TRANSACTION) {
        Sql::within(PAGE_TIMEOUT, worker.ledger.look_up_and_apply(some)).await?;
        worker.work_available.notify_one();
    }
    Ok(())
}
