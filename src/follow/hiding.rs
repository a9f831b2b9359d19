//! Where a customer is not shown the rider: around other customers' doors.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;

use crate::{
    dispatch::{Dispatch, State},
    ids::{FleetId, RiderId},
    records::whereabouts::Whereabouts,
    spatial::{Position, Vicinity},
    store::{Result, Sql},
};

/// The longest that a rider is thought to wait at a door for its next order.
const LONGEST_WAIT_MS: i64 = 4 * 3_600_000;
/// A rider may report several deliveries from the door of any one of them.
const REPORTED_TOGETHER_MS: i64 = 10 * 60_000;
/// Another order to a place this close to the customer's own is to the same door.
const SAME_DOOR_M: f64 = 2.0;

/// It holds no door, so the cache keeps none of an order that has been erased.
#[derive(Serialize, Deserialize)]
pub enum Hiding {
    Everywhere,
    Within(Vec<Vicinity>),
}

impl Hiding {
    /// For an order that `rider` is delivering.
    pub async fn of(sql: &Sql, fleet: &FleetId, dispatch: &Dispatch, rider: &RiderId) -> Result<Self> {
        let mut past = RiderPast { fleet, rider, connection: &mut *sql.pool().acquire().await? };
        let assigned_at = dispatch.assignment.as_ref().and_then(|assignment| assignment.assigned_at);
        let since_ms = past.last_door_since_ms(assigned_at.unwrap_or(dispatch.created_at).as_millisecond()).await?;
        let orders = past.orders_since(since_ms).await?;
        let mut others = Whereabouts::of_orders(sql, past.connection, fleet, &orders).await?;
        others.retain(|id, order| id != dispatch.order_id.as_str() && order.was_held_by(rider.as_str()));

        // Nobody knows where an erased order's door was, so the rider is hidden until it has been to a pickup since. This
        // is read last, so that an order which is erased meanwhile is found in one place or the other.
        let picked_up_ms =
            dispatch.picked_up_at.filter(|_| dispatch.state == State::PickedUp).map(Timestamp::as_millisecond);
        if past.left_erased_order_ms(since_ms).await? > picked_up_ms {
            return Ok(Self::Everywhere);
        }
        Ok(Self::Within(private_places(dispatch, &others).into_iter().map(Vicinity::of).collect()))
    }

    pub fn hides(&self, position: Position) -> bool {
        match self {
            Self::Everywhere => true,
            Self::Within(vicinities) => Vicinity::any_contains(vicinities, position),
        }
    }
}

fn private_places(own: &Dispatch, others: &BTreeMap<String, Whereabouts>) -> Vec<Position> {
    // A handover is wherever the rider before was last seen, which may be on anyone's doorstep.
    let handovers = others.values().flat_map(|order| &order.handovers).map(|handover| handover.position);
    let handovers = handovers.chain(own.handover.as_ref().map(|handover| handover.position));
    let handovers = handovers.filter(|handover| !others.values().any(|order| order.is_at_a_dropoff(*handover)));

    let is_own_door = |place: &Position| own.order.dropoff.is_some_and(|door| door.distance_m(*place) <= SAME_DOOR_M);
    others.values().flat_map(Whereabouts::doors).chain(handovers).filter(|place| !is_own_door(place)).collect()
}

/// The SQL for what one rider has been doing. An event's id is never below its time in microseconds.
struct RiderPast<'a> {
    fleet: &'a FleetId,
    rider: &'a RiderId,
    connection: &'a mut AnyConnection,
}

impl RiderPast<'_> {
    /// A time from which its orders include any at whose door it may have stood at `at_ms`.
    async fn last_door_since_ms(&mut self, at_ms: i64) -> Result<i64> {
        let earliest_ms = at_ms - LONGEST_WAIT_MS;
        let select = "SELECT at_ms FROM order_events WHERE fleet = $1 AND rider_id = $2 AND id >= $3 AND at_ms <= $4
            AND type IN ('dispatch.completed', 'dispatch.returning', 'dispatch.failed') ORDER BY id DESC LIMIT 1";
        let select = sqlx::query_scalar(select).bind(self.fleet.as_str()).bind(self.rider.as_str());
        let delivered_ms: Option<i64> =
            select.bind(earliest_ms * 1000).bind(at_ms).fetch_optional(&mut *self.connection).await?;
        Ok(delivered_ms.map_or(earliest_ms, |delivered_ms| delivered_ms - REPORTED_TOGETHER_MS))
    }

    /// Those that it holds, or has had anything to do with since then. Some come twice.
    async fn orders_since(&mut self, since_ms: i64) -> Result<Vec<String>> {
        let select = "SELECT order_id FROM order_events WHERE fleet = $1 AND rider_id = $2 AND id >= $3
            UNION ALL SELECT order_id FROM dispatches WHERE fleet = $1 AND holder = $2";
        let select = sqlx::query_scalar(select).bind(self.fleet.as_str()).bind(self.rider.as_str());
        Ok(select.bind(since_ms * 1000).fetch_all(&mut *self.connection).await?)
    }

    /// When it last finished with an order that has been erased, if it has since then.
    async fn left_erased_order_ms(&mut self, since_ms: i64) -> Result<Option<i64>> {
        let select = "SELECT MAX(until_ms) FROM stints
            WHERE fleet = $1 AND rider_id = $2 AND until_ms >= $3 AND order_id IS NULL AND from_ms < until_ms
            AND outcome <> 'reopened'";
        let select = sqlx::query_scalar(select).bind(self.fleet.as_str()).bind(self.rider.as_str());
        Ok(select.bind(since_ms).fetch_one(&mut *self.connection).await?)
    }
}
