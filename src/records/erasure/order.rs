//! Erases one closed order. Its row goes last, so an erasure that was cut short can be repeated.

use std::sync::Arc;

use super::door::DoorTraces;
use crate::{
    dispatch::OrderLog,
    fleet::Fleet,
    ids::{FleetId, OrderId},
    records::{Recorder, trails::Trails},
    store::{Result, Sql, deployment::Deployment},
    webhooks,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OrderErasure {
    Erased,
    Unknown,
    StillOpen,
    /// Another order was handed over near its door, and is open.
    HandoverAtDoor,
}

pub async fn erase_order(deployment: &Deployment, fleet: &Arc<Fleet>, order: &OrderId) -> Result<OrderErasure> {
    let trails = Trails::new(deployment, fleet);
    let erase = async {
        let select = sqlx::query_scalar("SELECT closed_ms FROM dispatches WHERE fleet = $1 AND order_id = $2");
        match select.bind(fleet.id().as_str()).bind(order.as_str()).fetch_optional(deployment.sql().pool()).await? {
            None => return Ok(OrderErasure::Unknown),
            Some(None::<i64>) => return Ok(OrderErasure::StillOpen),
            Some(Some(_)) => (),
        }
        let door = DoorTraces::find(deployment.sql(), fleet.id(), order).await?;
        if door.handovers.is_any_in_use() {
            return Ok(OrderErasure::HandoverAtDoor);
        }
        trails.erase_order(order).await?;
        // Its last events may still be on their way to the stream.
        fleet.relay.flush().await?;
        let mut event_ids = OrderLog::new(deployment.sql().clone(), fleet.id().clone()).ids_of(order).await?;
        event_ids.extend(door.handovers.event_ids());
        fleet.events.redact_order(order, &event_ids).await?;
        door.erase(deployment.sql(), fleet, &trails).await?;
        delete_rows(deployment, fleet, order).await?;
        Ok(OrderErasure::Erased)
    };
    trails.exclusively(Box::pin(erase)).await
}

async fn delete_rows(deployment: &Deployment, fleet: &Fleet, order: &OrderId) -> Result<()> {
    let sql = deployment.sql();
    let mut transaction = sql.begin().await?;
    sql.lock_fleet(&mut transaction, fleet.id()).await?;
    let delete = "DELETE FROM dispatches WHERE fleet = $1 AND order_id = $2 AND closed_ms IS NOT NULL
        RETURNING created_ms, order_id";
    // Retention may have been first, and the id have been used again since.
    if let Some(key) = sqlx::query_as(delete).bind(fleet.id()).bind(order).fetch_optional(&mut *transaction).await? {
        let orders = [order.to_string()];
        Recorder::new(sql.clone(), fleet.id().clone()).forget_orders(&mut transaction, &[key]).await?;
        webhooks::keep_undelivered(deployment, &mut transaction, fleet.id(), &orders).await?;
        OrderLog::new(sql.clone(), fleet.id().clone()).delete(&mut transaction, &orders).await?;
        let count = sqlx::query("UPDATE fleets SET orders_erased = orders_erased + 1 WHERE id = $1");
        count.bind(fleet.id().as_str()).execute(&mut *transaction).await?;
    }
    transaction.commit().await
}

/// How many of a fleet's orders have ever been erased.
pub async fn orders_erased(sql: &Sql, fleet: &FleetId) -> Result<i64> {
    let select = sqlx::query_scalar("SELECT orders_erased FROM fleets WHERE id = $1").bind(fleet.as_str());
    Ok(select.fetch_one(sql.pool()).await?)
}
