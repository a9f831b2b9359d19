//! What has been decided about a rider. No I/O.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::EnumString;
use utoipa::ToSchema;

use crate::{
    fleet::{Rider, Status, Traits},
    ids::{self, OrderId, RiderId, Tag},
    spatial::Position,
};

/// The status that a rider or a dispatcher can set.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ChosenStatus {
    #[default]
    Available,
    Unavailable,
}

/// After this long, a run of missed offers weighs as one, so that a rider who is back at its phone is tried again.
const MISSES_FADE_AFTER_MS: i64 = 5 * 60_000;
/// For how long an offline rider's position is kept, unless it holds an order.
pub(super) const LAST_POSITION_KEPT_MS: i64 = 24 * 3_600_000;

/// Also the payload of a change row, so any new field needs a default.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RiderProfile {
    pub id: RiderId,
    pub(in crate::fleet) version: i64,
    pub chosen: ChosenStatus,
    /// Staff have taken it off the road.
    #[serde(default)]
    pub suspended: bool,
    /// The end of its shift.
    pub available_until_ms: Option<i64>,
    /// How many offers in a row it has let lapse, with no action of its own since.
    #[serde(default)]
    pub missed_offers: u32,
    /// When it missed the last of them.
    pub lapsed_at_ms: Option<i64>,
    pub traits: Traits,
    /// The most orders that it may hold, if fewer than the fleet allows.
    pub capacity: Option<u8>,
    /// The most that it can have on board, in the units of orders' `size`.
    pub max_size: Option<u32>,
    /// The offers and orders that the rider holds, as JSON that `dispatch` derives from its trip for its pings.
    pub dispatch: Option<String>,
    /// The orders that have been taken from it after pickup, and whose next rider it must wait for.
    #[serde(default, with = "ids::comma_separated")]
    pub handing_over: Vec<OrderId>,
    /// When it last went silent or took a step with an order, or 0.
    pub last_seen_ms: i64,
    /// Where it was then.
    pub last_position: Option<LastPosition>,
    pub(in crate::fleet) changed_at_ms: i64,
    pub deleted_at_ms: Option<i64>,
}

/// A rider's last fix.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LastPosition {
    lat: f64,
    lon: f64,
    at: Timestamp,
}

impl LastPosition {
    pub fn of(rider: &Rider) -> Self {
        let at = Timestamp::from_millisecond(rider.recorded_ms).unwrap_or_default();
        Self { lat: rider.position.lat(), lon: rider.position.lon(), at }
    }

    pub fn position(&self) -> Option<Position> {
        Position::reported(self.lat, self.lon).ok()
    }
}

/// The fields to change. `Some(None)` takes a value away.
#[derive(Default)]
pub struct ProfileChange {
    pub name: Option<Option<String>>,
    pub phone: Option<Option<String>>,
    pub status: Option<ChosenStatus>,
    pub suspended: Option<bool>,
    pub available_until: Option<Option<Timestamp>>,
    pub vehicle: Option<Option<Tag>>,
    pub tags: Option<Vec<Tag>>,
    pub capacity: Option<Option<u8>>,
    pub max_size: Option<Option<u32>>,
}

impl RiderProfile {
    /// A rider about whom nothing has been decided.
    pub fn blank(id: RiderId) -> Self {
        Self {
            id,
            version: 0,
            chosen: ChosenStatus::Available,
            suspended: false,
            available_until_ms: None,
            missed_offers: 0,
            lapsed_at_ms: None,
            traits: Traits::default(),
            capacity: None,
            max_size: None,
            dispatch: None,
            handing_over: Vec::new(),
            last_seen_ms: 0,
            last_position: None,
            changed_at_ms: 0,
            deleted_at_ms: None,
        }
    }

    pub fn available_until(&self) -> Option<Timestamp> {
        Timestamp::from_millisecond(self.available_until_ms?).ok()
    }

    /// Whether the matcher may give it orders, if it has room.
    pub fn takes_offers(&self) -> bool {
        self.chosen == ChosenStatus::Available && !self.suspended && self.handing_over.is_empty()
    }

    pub fn miss_offer(&mut self, now: Timestamp) {
        self.missed_offers += 1;
        self.lapsed_at_ms = Some(now.as_millisecond());
    }

    pub fn clear_missed_offers(&mut self) {
        self.missed_offers = 0;
        self.lapsed_at_ms = None;
    }

    /// How many of its missed offers still count against it.
    pub fn recent_misses(&self, now: Timestamp) -> u32 {
        let is_recent = self.lapsed_at_ms.is_some_and(|at_ms| now.as_millisecond() < at_ms + MISSES_FADE_AFTER_MS);
        if is_recent { self.missed_offers } else { self.missed_offers.min(1) }
    }

    /// Turns it unavailable if its shift is over.
    pub(super) fn end_shift_if_over(&mut self, now_ms: i64) {
        if self.available_until_ms.take_if(|until_ms| *until_ms <= now_ms).is_some() {
            self.chosen = ChosenStatus::Unavailable;
        }
    }

    pub(in crate::fleet) fn is_blank(&self) -> bool {
        self.status() == Status::Available && self.traits == Traits::default()
    }

    pub fn status(&self) -> Status {
        match self.chosen {
            _ if self.dispatch.is_some() => Status::Busy,
            _ if self.suspended => Status::Unavailable,
            ChosenStatus::Available if !self.handing_over.is_empty() => Status::Busy,
            ChosenStatus::Available => Status::Available,
            ChosenStatus::Unavailable => Status::Unavailable,
        }
    }

    /// Whether the rider exists, given a time at which it is known to have been online. A fix undoes a deletion.
    pub fn exists(&self, seen_ms: i64) -> bool {
        self.deleted_at_ms.is_none_or(|deleted_at_ms| seen_ms.max(self.last_seen_ms) > deleted_at_ms)
    }

    pub(super) fn apply(&mut self, change: &ProfileChange) {
        self.chosen = change.status.unwrap_or(self.chosen);
        self.suspended = change.suspended.unwrap_or(self.suspended);
        self.capacity = change.capacity.unwrap_or(self.capacity);
        self.max_size = change.max_size.unwrap_or(self.max_size);
        if let Some(until) = change.available_until {
            self.available_until_ms = until.map(Timestamp::as_millisecond);
        }
        if change.status.is_some() || change.available_until.is_some() {
            self.clear_missed_offers();
        }
        self.deleted_at_ms = None;
        let vehicle = change.vehicle.as_ref().map_or(self.traits.vehicle(), |new| new.as_ref().map(Tag::as_str));
        self.traits = match &change.tags {
            Some(tags) => Traits::new(vehicle, tags.iter().map(Tag::as_str)),
            None => Traits::new(vehicle, self.traits.tags()),
        };
    }
}
