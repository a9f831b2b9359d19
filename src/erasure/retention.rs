//! Forgets orders that closed long ago.

use std::{collections::BTreeMap, time::Duration};

use crate::{
    dispatch::OrderLog,
    ids::FleetId,
    store::{Result, Sql, deployment::Deployment},
};

const ORDERS_AT_ONCE: usize = 250;
const PAGE_TIMEOUT: Duration = Duration::from_secs(5);

pub async fn delete_old_orders(deployment: &Deployment, keep_for: Duration) -> Result<()> {
    let before_ms = deployment.clock().now().as_millisecond().saturating_sub(keep_for.as_millis() as i64);
    while Sql::within(PAGE_TIMEOUT, delete_page(deployment.sql(), before_ms)).await? == ORDERS_AT_ONCE {}
    Ok(())
}

/// Returns how many it deleted.
async fn delete_page(sql: &Sql, closed_before_ms: i64) -> Result<usize> {
    let delete = "DELETE FROM dispatches WHERE (fleet, order_id) IN
        (SELECT fleet, order_id FROM dispatches WHERE closed_ms < $1 ORDER BY closed_ms LIMIT $2 {skip locked})
        RETURNING fleet, order_id";
    let mut transaction = sql.begin().await?;
    let delete = sqlx::query_as(sql.dialect(delete)).bind(closed_before_ms).bind(ORDERS_AT_ONCE as i64);
    let deleted: Vec<(String, String)> = delete.fetch_all(&mut *transaction).await?;
    // In the order of their ids, since each locks its fleet's row.
    let mut by_fleet: BTreeMap<FleetId, Vec<String>> = BTreeMap::new();
    for (fleet, order) in deleted.iter().filter_map(|(fleet, order)| Some((fleet.parse().ok()?, order))) {
        by_fleet.entry(fleet).or_default().push(order.clone());
    }
    for (fleet, orders) in by_fleet {
        OrderLog::new(sql.clone(), fleet).expire(&mut transaction, &orders).await?;
    }
    transaction.commit().await?;
    Ok(deleted.len())
}
