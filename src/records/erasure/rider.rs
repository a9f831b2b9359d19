//! Erases what deleting a rider leaves. Its row goes last, so an erasure that was cut short can be repeated.

use std::sync::Arc;

use serde_json::Value;
use sqlx::AnyConnection;

use super::handovers::{Handovers, orders_taken_from};
use crate::{
    fleet::Fleet,
    ids::{FleetId, RiderId},
    records::trails::{Trails, Window},
    store::{Result, Sql, Transaction, deployment::Deployment, json},
    travel::Paces,
};

const ORDERS_AT_ONCE: usize = 100;

/// Whether an open order is being handed over from a rider, so that its next rider needs this one's last fix.
pub async fn is_handing_over(
    sql: &Sql,
    transaction: &mut Transaction,
    fleet: &FleetId,
    rider: &RiderId,
) -> Result<bool> {
    Ok(handovers_from(sql, transaction, fleet, rider).await?.is_any_in_use())
}

async fn handovers_from(
    sql: &Sql,
    connection: &mut AnyConnection,
    fleet: &FleetId,
    rider: &RiderId,
) -> Result<Handovers> {
    let orders = orders_taken_from(connection, fleet, rider.as_str(), Window::between(None, None)).await?;
    let handovers = Handovers::of_orders(sql, connection, fleet, &orders).await?;
    Ok(handovers.matching(|handover| handover.from_rider_id.as_deref() == Some(rider.as_str())))
}

/// Takes a deleted rider's id and positions out of every table and key but `revocations`. Returns whether it had a trail.
pub async fn erase_rider(deployment: &Deployment, fleet: &Arc<Fleet>, rider: &RiderId) -> Result<bool> {
    let (sql, trails) = (deployment.sql(), Trails::new(deployment, fleet));
    let erase_trail_and_events = async {
        let had_trail = trails.erase_rider(rider).await?;
        fleet.relay.flush().await?;
        let handovers = handovers_from(sql, &mut *sql.pool().acquire().await?, fleet.id(), rider).await?;
        fleet.events.redact_rider(rider, &handovers.event_ids()).await?;
        handovers.erase(sql, fleet.id()).await?;
        Ok(had_trail)
    };
    let had_trail = trails.exclusively(Box::pin(erase_trail_and_events)).await?;
    for orders in orders_naming(sql, fleet.id(), rider).await?.chunks(ORDERS_AT_ONCE) {
        let mut transaction = sql.begin().await?;
        sql.lock_fleet(&mut transaction, fleet.id()).await?;
        remove_from_dispatches(sql, &mut transaction, fleet.id(), rider, orders).await?;
        remove_from_events(sql, &mut transaction, fleet.id(), rider, orders).await?;
        Paces::delete_lessons_of(&mut transaction, fleet.id(), rider).await?;
        transaction.commit().await?;
    }
    // Even with none left to delete, instances may remember lessons that went with their orders.
    Paces::learn_afresh(sql, fleet.id()).await?;
    fleet.forget_rider(sql, rider).await?;
    Ok(had_trail)
}

async fn orders_naming(sql: &Sql, fleet: &FleetId, rider: &RiderId) -> Result<Vec<String>> {
    // An order that is waiting for the rider names it though none of its events does, and only its text shows it.
    let select = "SELECT order_id FROM order_events WHERE fleet = $1 AND rider_id = $2
        UNION SELECT order_id FROM dispatches WHERE fleet = $1 AND state = 'searching' AND replace(body, $3, '') <> body";
    let select = sqlx::query_scalar(select).bind(fleet).bind(rider).bind(json(rider));
    Ok(select.fetch_all(sql.pool()).await?)
}

async fn remove_from_dispatches(
    sql: &Sql,
    transaction: &mut Transaction,
    fleet: &FleetId,
    rider: &RiderId,
    orders: &[String],
) -> Result<()> {
    // A rider that has come back meanwhile keeps what it holds.
    let select = "SELECT order_id, body FROM dispatches
        WHERE fleet = $2 AND order_id {in list} AND COALESCE(holder, '') <> $3";
    let select = sqlx::query_as(sql.dialect(select)).bind(json(orders)).bind(fleet.as_str()).bind(rider.as_str());
    let rows: Vec<(String, String)> = select.fetch_all(&mut **transaction).await?;
    for (order, body) in rows {
        let Ok(mut body) = serde_json::from_str::<Value>(&body) else { continue };
        remove_from_body(&mut body, rider.as_str());
        let update =
            "UPDATE dispatches SET body = $3, rider_id = NULLIF(rider_id, $4) WHERE fleet = $1 AND order_id = $2";
        let update = sqlx::query(update).bind(fleet.as_str()).bind(order).bind(json(&body)).bind(rider.as_str());
        update.execute(&mut **transaction).await?;
    }
    Ok(())
}

/// Works on the JSON, so that it erases from an order that cannot otherwise be read.
fn remove_from_body(body: &mut Value, rider: &str) {
    let is_last_rider = body["rider_id"] == rider;
    let was_taken_from_it = |pass: &Value| pass["rider_id"] == rider && pass["reason"] == "reassigned";
    let is_earlier_rider = body["passed"].as_array().is_some_and(|passed| passed.iter().any(was_taken_from_it));
    let written =
        [("/doorstep/proof/note", is_last_rider), ("/doorstep/failure/reason", is_last_rider || is_earlier_rider)];
    for (pointer, may_be_its_words) in written {
        if let Some(words) = body.pointer_mut(pointer).filter(|_| may_be_its_words) {
            *words = Value::Null;
        }
    }
    for pointer in ["/rider_id", "/handover/from_rider_id", "/waiting/rider_id"] {
        if let Some(field) = body.pointer_mut(pointer).filter(|field| field.as_str() == Some(rider)) {
            *field = Value::Null;
        }
    }
    if let Some(Value::Array(passed)) = body.get_mut("passed") {
        passed.retain(|pass| pass["rider_id"] != rider);
    }
}

/// The events stay, without who the rider was, where it was, or what it wrote.
async fn remove_from_events(
    sql: &Sql,
    transaction: &mut Transaction,
    fleet: &FleetId,
    rider: &RiderId,
    orders: &[String],
) -> Result<()> {
    let updates = [
        "UPDATE order_events SET actor_name = NULL, given_reason = NULL
            WHERE fleet = $2 AND order_id {in list} AND actor_role = 'rider' AND actor_name = $3",
        "UPDATE order_events SET rider_id = NULL, lat = NULL, lon = NULL
            WHERE fleet = $2 AND order_id {in list} AND rider_id = $3",
    ];
    for update in updates {
        let update = sqlx::query(sql.dialect(update)).bind(json(orders)).bind(fleet.as_str()).bind(rider.as_str());
        update.execute(&mut **transaction).await?;
    }
    Ok(())
}
