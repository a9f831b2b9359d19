//! What the cache holds of a followed order, and how that is loaded.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::value::to_raw_value;

use super::{changes::RecentChanges, hiding::Hiding};
use crate::{
    auth::Link,
    cache::{Loaded, Origin},
    dispatch::{Dispatch, Dispatcher, DoorCode, State},
    fleet::Fleet,
    ids::{FleetId, OrderId, RiderId},
    spatial::Position,
    store::{Error, Result, Sql},
};

const LINK_OUTLIVES_ORDER: SignedDuration = SignedDuration::from_mins(15);
/// Only the ETA ages, since any other change gives a new key.
pub const FRESH_FOR: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub state: State,
    pub pickup: Position,
    pub dropoff: Option<Position>,
    pub dropoff_eta: Option<Timestamp>,
    pub ready_at: Option<Timestamp>,
    pub deliver_after: Option<Timestamp>,
    pub deliver_by: Option<Timestamp>,
    /// The rider who is delivering it. One who has only been asked is not.
    pub rider_id: Option<RiderId>,
    pub hiding: Hiding,
    pub code: Option<DoorCode>,
    pub arrived_at_pickup: Option<Timestamp>,
    pub arrived_at_dropoff: Option<Timestamp>,
    link_version: u32,
    created_ms: i64,
    closed_at: Option<Timestamp>,
}

impl Snapshot {
    async fn of(
        dispatch: Dispatch,
        FollowedFleet { fleet, dispatcher, .. }: &FollowedFleet,
        sql: &Sql,
    ) -> Result<Self> {
        // To its customer, an order that changes hands on its way back is going back all the while.
        let is_going_back = dispatch.state.is_open() && dispatch.doorstep.failure.is_some();
        let state = if is_going_back { State::Returning } else { dispatch.state };
        let rider = dispatch.holder().filter(|_| matches!(state, State::Assigned | State::PickedUp));
        let hiding = match rider {
            Some(rider) if dispatcher.has_next_stop(&dispatch).await? => {
                Hiding::of(sql, fleet.id(), &dispatch, rider).await?
            }
            _ => Hiding::Everywhere,
        };
        let eta = dispatcher.etas(std::slice::from_ref(&dispatch)).await.pop().unwrap_or_default();
        Ok(Self {
            state,
            pickup: dispatch.order.pickup,
            dropoff: dispatch.order.dropoff,
            dropoff_eta: eta.dropoff,
            ready_at: dispatch.order.ready_at,
            deliver_after: dispatch.order.window.after,
            deliver_by: dispatch.order.window.by,
            rider_id: rider.cloned(),
            hiding,
            code: dispatch.order.code_in_use().filter(|_| state.is_open()),
            arrived_at_pickup: dispatch.doorstep.arrivals.pickup,
            arrived_at_dropoff: dispatch.doorstep.arrivals.dropoff,
            link_version: dispatch.doorstep.link_version,
            created_ms: dispatch.created_at.as_millisecond(),
            closed_at: dispatch.closed_at(),
        })
    }

    pub fn is_shown_by(&self, link: &Link, now: Timestamp) -> bool {
        let has_ended = self.closed_at.is_some_and(|closed_at| now.duration_since(closed_at) >= LINK_OUTLIVES_ORDER);
        (self.created_ms, self.link_version) == (link.created_ms, link.version) && !has_ended
    }
}

/// A link that has just replaced another must not find the old one's entry. An order's id comes last, since it may hold a colon.
pub fn cache_key(link: &Link, last_event_id: i64, erasures: i64) -> String {
    format!("follow:{}:{last_event_id}.{erasures}.{}:{}", link.fleet, link.version, link.order_id)
}

fn split_key(key: &str) -> Option<(FleetId, OrderId)> {
    let (fleet, rest) = key.strip_prefix("follow:")?.split_once(':')?;
    let (_version, order_id) = rest.split_once(':')?;
    Some((fleet.parse().ok()?, order_id.parse().ok()?))
}

/// A fleet that some customer has asked this instance about.
pub struct FollowedFleet {
    fleet: Arc<Fleet>,
    pub dispatcher: Arc<Dispatcher>,
    pub changes: RecentChanges,
}

pub struct SnapshotOrigin {
    sql: Sql,
    fleets: Mutex<HashMap<FleetId, Arc<FollowedFleet>>>,
}

impl SnapshotOrigin {
    pub fn new(sql: Sql) -> Self {
        Self { sql, fleets: Mutex::default() }
    }

    /// Makes a fleet's orders loadable.
    pub fn follow(&self, fleet: &Arc<Fleet>, dispatcher: Arc<Dispatcher>) -> Arc<FollowedFleet> {
        let mut fleets = self.fleets.lock();
        if let Some(followed) = fleets.get(fleet.id()).filter(|followed| Arc::ptr_eq(&followed.fleet, fleet)) {
            return Arc::clone(followed);
        }
        fleets.retain(|_, followed| !followed.fleet.deleted.is_cancelled());
        let changes = RecentChanges::new(self.sql.clone(), fleet.id().clone());
        let followed = Arc::new(FollowedFleet { fleet: Arc::clone(fleet), dispatcher, changes });
        fleets.insert(fleet.id().clone(), Arc::clone(&followed));
        followed
    }

    async fn load_key(&self, key: &str) -> Result<Loaded> {
        let (fleet, order_id) = split_key(key).ok_or_else(|| Error::malformed("a cache key is not a link's"))?;
        let followed = self.fleets.lock().get(&fleet).cloned().ok_or(Error::FleetDeleted)?;
        let value = match followed.dispatcher.table.get(&order_id).await? {
            Some(dispatch) => {
                let snapshot = Snapshot::of(dispatch, &followed, &self.sql).await?;
                Some(to_raw_value(&snapshot).map_err(Error::malformed)?)
            }
            None => None,
        };
        Ok(Loaded { value, version: 0, fresh_for: FRESH_FOR, stale_for: Duration::ZERO })
    }
}

impl Origin for SnapshotOrigin {
    fn load<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Loaded>> {
        Box::pin(self.load_key(key))
    }

    /// The version is in the key, so no entry is ever invalidated.
    fn oldest_valid_version(&self, _key: &str) -> i64 {
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_ends_fifteen_minutes_after_its_order_and_never_shows_a_namesake() {
        let at = |seconds| Timestamp::from_second(seconds).unwrap();
        let link = Link { fleet: FleetId::default(), order_id: "a:1".parse().unwrap(), created_ms: 5, version: 0 };
        let closed = Snapshot {
            state: State::Completed,
            pickup: Position::new(1.0, 1.0).unwrap(),
            dropoff: None,
            dropoff_eta: None,
            ready_at: None,
            deliver_after: None,
            deliver_by: None,
            rider_id: None,
            hiding: Hiding::Everywhere,
            code: None,
            arrived_at_pickup: None,
            arrived_at_dropoff: None,
            link_version: 0,
            created_ms: 5,
            closed_at: Some(at(1000)),
        };
        assert!(closed.is_shown_by(&link, at(1899)));
        assert!(!closed.is_shown_by(&link, at(1900)));
        assert!(!closed.is_shown_by(&Link { created_ms: 4, ..link.clone() }, at(1000)));
        assert!(Snapshot { closed_at: None, ..closed }.is_shown_by(&link, at(1_000_000)));
        assert_eq!(split_key(&cache_key(&link, 7, 1)), Some((link.fleet, link.order_id)));
    }
}
