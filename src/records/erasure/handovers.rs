//! Erases handovers. Each is one rider's last fix, kept in an order and in the events of the riders after it.

use std::collections::HashSet;

use serde_json::{Map, Value};
use sqlx::AnyConnection;

use crate::{
    ids::FleetId,
    records::{
        trails::Window,
        whereabouts::{HandoverMention, Whereabouts},
    },
    spatial::Position,
    store::{Result, Sql, Transaction, json},
};

const ORDERS_AT_ONCE: usize = 100;

/// One place in SQL that holds a handover.
pub struct StoredHandover {
    pub order_id: String,
    pub position: Position,
    pub from_rider_id: Option<String>,
    row: Row,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Row {
    OpenOrder,
    ClosedOrder,
    Event(i64),
}

#[derive(Default)]
pub struct Handovers(pub Vec<StoredHandover>);

/// The orders that left a rider in some period, after it had accepted them.
pub async fn orders_taken_from(
    connection: &mut AnyConnection,
    fleet: &FleetId,
    rider: &str,
    period: Window,
) -> Result<Vec<String>> {
    let select = "SELECT DISTINCT order_id FROM order_events WHERE fleet = $1 AND rider_id = $2
        AND COALESCE(steady_ms, at_ms) BETWEEN $3 AND $4 AND pass_reason NOT IN ('declined', 'lapsed', 'withdrawn')";
    let select = sqlx::query_scalar(select).bind(fleet.as_str()).bind(rider).bind(period.from_ms).bind(period.until_ms);
    Ok(select.fetch_all(connection).await?)
}

impl Handovers {
    pub async fn of_orders(
        sql: &Sql,
        connection: &mut AnyConnection,
        fleet: &FleetId,
        orders: &[String],
    ) -> Result<Self> {
        let mut found = Vec::new();
        for orders in orders.chunks(ORDERS_AT_ONCE) {
            let select = "SELECT order_id, closed_ms, body FROM dispatches WHERE fleet = $2 AND order_id {in list}";
            let select = sqlx::query_as(sql.dialect(select)).bind(json(orders)).bind(fleet.as_str());
            let rows: Vec<(String, Option<i64>, String)> = select.fetch_all(&mut *connection).await?;
            for (order_id, closed_ms, body) in rows {
                let row = if closed_ms.is_some() { Row::ClosedOrder } else { Row::OpenOrder };
                found.extend(StoredHandover::in_body(order_id, row, &body));
            }
            for (order_id, order) in Whereabouts::of_orders(sql, connection, fleet, orders).await? {
                for HandoverMention { event_id, position, from_rider_id } in order.handovers {
                    let (order_id, row) = (order_id.clone(), Row::Event(event_id));
                    found.push(StoredHandover { order_id, position, from_rider_id, row });
                }
            }
        }
        Ok(Self(found))
    }

    /// Those that are wanted, and any that repeats one: a rider with no fix of its own passes the last handover on.
    pub fn matching(mut self, is_wanted: impl Fn(&StoredHandover) -> bool) -> Self {
        let place_of = |handover: &StoredHandover| (handover.order_id.clone(), handover.position.to_e7());
        let wanted: HashSet<_> = self.0.iter().filter(|handover| is_wanted(handover)).map(place_of).collect();
        self.0.retain(|handover| wanted.contains(&place_of(handover)));
        self
    }

    /// Whether an open order has one, which its rider may still need.
    pub fn is_any_in_use(&self) -> bool {
        self.0.iter().any(|handover| handover.row == Row::OpenOrder)
    }

    pub fn event_ids(&self) -> Vec<i64> {
        let event_id = |handover: &StoredHandover| match handover.row {
            Row::Event(id) => Some(id),
            Row::OpenOrder | Row::ClosedOrder => None,
        };
        self.0.iter().filter_map(event_id).collect()
    }

    /// From SQL, all or none. Redact the stream first, since nothing says afterwards which of its events have them.
    pub async fn erase(&self, sql: &Sql, fleet: &FleetId) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let mut transaction = sql.begin().await?;
        sql.lock_fleet(&mut transaction, fleet).await?;
        let in_orders = self.0.iter().filter(|handover| handover.row == Row::ClosedOrder);
        for order in in_orders.map(|handover| &handover.order_id) {
            erase_from_order(&mut transaction, fleet, order).await?;
        }
        for id in self.event_ids() {
            erase_from_event(&mut transaction, fleet, id).await?;
        }
        transaction.commit().await
    }
}

impl StoredHandover {
    fn in_body(order_id: String, row: Row, body: &str) -> Option<Self> {
        let mut handover = serde_json::from_str::<Value>(body).ok()?.get_mut("handover")?.take();
        let position = serde_json::from_value(handover.get_mut("position")?.take()).ok()?;
        Some(Self { order_id, position, from_rider_id: handover["from_rider_id"].as_str().map(String::from), row })
    }
}

async fn erase_from_order(transaction: &mut Transaction, fleet: &FleetId, order: &str) -> Result<()> {
    let select = "SELECT body FROM dispatches WHERE fleet = $1 AND order_id = $2 AND closed_ms IS NOT NULL";
    let select = sqlx::query_scalar(select).bind(fleet.as_str()).bind(order);
    if let Some(body) = without_handover(select.fetch_optional(&mut **transaction).await?) {
        let update = sqlx::query("UPDATE dispatches SET body = $3 WHERE fleet = $1 AND order_id = $2");
        update.bind(fleet.as_str()).bind(order).bind(body).execute(&mut **transaction).await?;
    }
    Ok(())
}

async fn erase_from_event(transaction: &mut Transaction, fleet: &FleetId, id: i64) -> Result<()> {
    let select = sqlx::query_scalar("SELECT data FROM order_events WHERE fleet = $1 AND id = $2");
    if let Some(data) = without_handover(select.bind(fleet.as_str()).bind(id).fetch_optional(&mut **transaction).await?)
    {
        let update = sqlx::query("UPDATE order_events SET data = $3 WHERE fleet = $1 AND id = $2");
        update.bind(fleet.as_str()).bind(id).bind(data).execute(&mut **transaction).await?;
    }
    Ok(())
}

/// `None` if there is no such JSON object, or it has no handover.
fn without_handover(object: Option<String>) -> Option<String> {
    let mut fields: Map<String, Value> = serde_json::from_str(&object?).ok()?;
    fields.remove("handover")?;
    Some(json(&fields))
}
