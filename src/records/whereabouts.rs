//! What an order's events say of private places: its doors, who carried it, and where it changed hands.

use std::collections::BTreeMap;

use sqlx::AnyConnection;

use crate::{
    dispatch::{LogEvent, OrderLog, State},
    ids::FleetId,
    spatial::Position,
    store::{Result, Sql},
};

/// A fix this close to a drop-off is taken to be at it.
const AT_THE_DOOR_M: f64 = 75.0;

#[derive(Debug, Default)]
pub struct Whereabouts {
    /// Each that it has had, since an edit may have moved it while its rider stood there.
    pub dropoffs: Vec<Position>,
    /// Where its rider was each time that it was delivered, or failed or was cancelled on its way to the door.
    ended_at: Vec<Position>,
    /// Oldest first.
    pub holds: Vec<Hold>,
    pub handovers: Vec<HandoverMention>,
}

/// A rider's time with the order. An offer is none.
#[derive(Debug, Clone)]
pub struct Hold {
    /// `None` if the rider has been erased.
    pub rider_id: Option<String>,
    pub first_event_id: i64,
    /// On steady time, as trails are.
    pub from_ms: i64,
    /// `None` while it lasts.
    pub until_ms: Option<i64>,
    /// Where the rider was to collect the order, if from another rider.
    pub handover: Option<Position>,
}

/// An event that says where to collect the order from an earlier rider.
#[derive(Debug, Clone)]
pub struct HandoverMention {
    pub event_id: i64,
    pub position: Position,
    /// Whose last fix that is.
    pub from_rider_id: Option<String>,
}

impl Whereabouts {
    /// By order, for those that have events.
    pub async fn of_orders(
        sql: &Sql,
        connection: &mut AnyConnection,
        fleet: &FleetId,
        orders: &[String],
    ) -> Result<BTreeMap<String, Self>> {
        let events = OrderLog::new(sql.clone(), fleet.clone()).of_orders(connection, orders).await?;
        let by_order = events.chunk_by(|a, b| a.order_id == b.order_id);
        Ok(by_order.map(|events| (events[0].order_id.to_string(), Self::from_events(events))).collect())
    }

    fn from_events(events: &[LogEvent]) -> Self {
        let mut found = Self::default();
        let (mut is_carried, mut last_carrier, mut handover) = (false, None, None);
        let mut last_state = None;
        for event in events {
            let (places, rider_id) = (&event.details, event.rider_id.as_ref().map(ToString::to_string));
            found.dropoffs.extend(places.dropoff.filter(|dropoff| !found.dropoffs.contains(dropoff)));
            if let Some(position) = places.handover {
                let from_rider_id = Option::clone(&last_carrier);
                found.handovers.push(HandoverMention { event_id: event.id, position, from_rider_id });
                handover = Some(position);
            }

            let state = event.state();
            let is_given_up = matches!(state, Some(State::Returning | State::Failed | State::Cancelled));
            if state == Some(State::Completed) || (is_given_up && last_state == Some(State::PickedUp)) {
                found.ended_at.extend(event.position);
            }
            last_state = state.or(last_state);
            let open_hold = found.holds.last_mut().filter(|hold| hold.until_ms.is_none());
            if event.pass_reason.is_some() || state.is_some_and(|state| !state.is_open()) {
                if let Some(hold) = open_hold {
                    hold.until_ms = Some(event.steady_ms);
                }
                if std::mem::take(&mut is_carried) {
                    last_carrier = rider_id;
                }
            } else if open_hold.is_none() && state.is_some_and(State::is_under_way) {
                found.holds.push(Hold {
                    rider_id,
                    first_event_id: event.id,
                    from_ms: event.steady_ms,
                    until_ms: None,
                    handover,
                });
            }
            is_carried |= state.is_some_and(State::is_carried);
        }
        found
    }

    /// Its drop-offs, and where it was in fact taken if that was elsewhere or it has none.
    pub fn doors(&self) -> impl Iterator<Item = Position> {
        self.dropoffs.iter().chain(self.ended_at.iter().filter(|ended_at| !self.is_at_a_dropoff(**ended_at))).copied()
    }

    /// Such a fix must not count as a door of its own. Fixes scatter, so the squares of many would close in on the door.
    pub fn is_at_a_dropoff(&self, fix: Position) -> bool {
        self.dropoffs.iter().any(|dropoff| dropoff.distance_m(fix) <= AT_THE_DOOR_M)
    }

    pub fn was_held_by(&self, rider: &str) -> bool {
        self.holds.iter().any(|hold| hold.rider_id.as_deref() == Some(rider))
    }
}
