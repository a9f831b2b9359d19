//! What a customer sees of an order.
//!
//! Each customer polls an order of its own, so a short-lived cache entry would save nothing. Instead an entry lasts
//! long, and its key holds the id of the last event that could have changed it. One reading of the fleet's order log
//! gives those ids for every customer at once. The rider's position is read from Redis, and is never cached.

mod changes;
mod hiding;
mod map;
mod snapshot;

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

pub use self::map::OrderMap;
use self::snapshot::{FRESH_FOR, Snapshot, SnapshotOrigin, cache_key};
use crate::{
    auth::Link,
    cache::{Cache, Limits},
    dispatch::{Dispatcher, DoorCode, State},
    fleet::Fleet,
    spatial::Position,
    store::{Error, Result, Sql},
};

/// An order, as its customer is shown it.
#[derive(Debug, Serialize, ToSchema)]
pub struct Progress {
    state: State,
    /// Null until a rider has accepted, and while that rider is offline.
    dropoff_eta: Option<Timestamp>,
    /// When the food is, or is to be, ready at the pickup.
    ready_at: Option<Timestamp>,
    /// The window that was promised.
    deliver_after: Option<Timestamp>,
    deliver_by: Option<Timestamp>,
    pickup: Position,
    dropoff: Option<Position>,
    /// Only while the rider's next stop belongs to this order, and it is not near another customer's door.
    #[serde(skip_serializing_if = "Option::is_none")]
    rider_position: Option<Position>,
    /// What to tell the rider, while the order is open and needs a code.
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<DoorCode>,
    arrived_at_pickup: Option<Timestamp>,
    arrived_at_dropoff: Option<Timestamp>,
}

pub struct Following {
    origin: Arc<SnapshotOrigin>,
    cache: Arc<Cache>,
}

impl Following {
    /// Its entries are personal, and each has one reader, so they are kept out of Redis.
    pub fn new(sql: Sql, neighbour: &Cache) -> Self {
        let origin = Arc::new(SnapshotOrigin::new(sql));
        let limits = Limits { memory_ttl: FRESH_FOR, ..Limits::default() };
        Self { cache: neighbour.unshared_with_origin(origin.clone(), limits), origin }
    }

    /// `None` once the link has ended.
    pub async fn read(&self, link: &Link, fleet: &Arc<Fleet>, dispatcher: Arc<Dispatcher>) -> Result<Option<Progress>> {
        let snapshot = self.current_snapshot(link, fleet, dispatcher).await?;
        let Some(snapshot) = snapshot.filter(|snapshot| snapshot.is_shown_by(link, fleet.now())) else {
            return Ok(None);
        };
        let rider = match &snapshot.rider_id {
            Some(id) => fleet.positions.online(std::slice::from_ref(id)).await?.pop(),
            None => None,
        };
        Ok(Some(Progress {
            state: snapshot.state,
            dropoff_eta: snapshot.dropoff_eta.filter(|_| rider.is_some()),
            ready_at: snapshot.ready_at,
            deliver_after: snapshot.deliver_after,
            deliver_by: snapshot.deliver_by,
            pickup: snapshot.pickup,
            dropoff: snapshot.dropoff,
            code: snapshot.code,
            arrived_at_pickup: snapshot.arrived_at_pickup,
            arrived_at_dropoff: snapshot.arrived_at_dropoff,
            rider_position: rider.map(|rider| rider.position).filter(|position| !snapshot.hiding.hides(*position)),
        }))
    }

    async fn current_snapshot(
        &self,
        link: &Link,
        fleet: &Arc<Fleet>,
        dispatcher: Arc<Dispatcher>,
    ) -> Result<Option<Snapshot>> {
        let followed = self.origin.follow(fleet, dispatcher);
        followed.changes.catch_up(&followed.dispatcher.log, fleet.now()).await?;
        let (order_changed, erasures) = (followed.changes.last_of_order(&link.order_id), followed.changes.erasures());
        let snapshot = self.cached_snapshot(&cache_key(link, order_changed, erasures)).await?;

        // The rider's other orders decide which stop is next, where it is hidden, and when this one is reached.
        let rider = snapshot.as_ref().and_then(|snapshot| snapshot.rider_id.as_ref());
        match rider.map(|rider| followed.changes.last_of_rider(rider)) {
            Some(rider_changed) if rider_changed > order_changed => {
                self.cached_snapshot(&cache_key(link, rider_changed, erasures)).await
            }
            _ => Ok(snapshot),
        }
    }

    async fn cached_snapshot(&self, key: &str) -> Result<Option<Snapshot>> {
        let read = self.cache.get(key).await?;
        read.entry.value.as_ref().map(|json| serde_json::from_str(json.get())).transpose().map_err(Error::malformed)
    }
}
