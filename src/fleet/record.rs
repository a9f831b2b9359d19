//! A rider as Redis holds it: one packed record. Its member in a GEO set is that record followed by its id, so that
//! a search has all it needs from `GEOSEARCH` alone.
//!
//! | Bytes | Fix (zeros while offline) | Bytes | Profile |
//! | --- | --- | --- | --- |
//! | 8 + 8 | recorded and last seen, µs, `f64` | 1 | status |
//! | 4 + 4 | latitude and longitude, 10⁻⁷°, `i32` | 4 | version, `u32` |
//! | 4 + 4 + 4 | accuracy, speed, heading, `f32` or NaN | any | traits, then a newline |
//!
//! Numbers are little-endian. Times are floats because Lua's numbers are.

use bytes::{Buf, BufMut};
use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    ids::{RiderId, Tag},
    spatial::Position,
};

pub(super) const FIX_BYTES: usize = 36;
const HEAD_BYTES: usize = FIX_BYTES + 5;

/// `busy` means that the rider holds an offer or an order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Available,
    Unavailable,
    Busy,
}

impl Status {
    pub const ALL: [Self; 3] = [Self::Available, Self::Unavailable, Self::Busy];

    pub fn name(self) -> &'static str {
        ["available", "unavailable", "busy"][self.index()]
    }

    pub(super) fn index(self) -> usize {
        self as usize
    }

    /// The place of its GEO set in a script's `KEYS`.
    pub(super) fn number(self) -> u8 {
        self as u8 + 1
    }
}

/// A vehicle and tags, kept as one text: the vehicle or nothing, then a comma before each tag.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traits(CompactString);

impl Traits {
    pub fn new<'a>(vehicle: Option<&'a str>, tags: impl IntoIterator<Item = &'a str>) -> Self {
        let mut text = CompactString::from(vehicle.unwrap_or_default());
        for tag in tags {
            if !text.split(',').skip(1).any(|known| known == tag) {
                text.extend([",", tag]);
            }
        }
        Self(text)
    }

    pub fn from_stored(text: &str) -> Self {
        Self(text.into())
    }

    pub fn vehicle(&self) -> Option<&str> {
        self.0.split(',').next().filter(|vehicle| !vehicle.is_empty())
    }

    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.0.split(',').skip(1)
    }

    /// Whether these include the vehicle, if one is asked for, and all the tags.
    pub fn satisfy(&self, vehicle: Option<&Tag>, tags: &[Tag]) -> bool {
        vehicle.is_none_or(|vehicle| self.vehicle() == Some(vehicle.as_str()))
            && tags.iter().all(|tag| self.tags().any(|own| own == tag.as_str()))
    }
}

/// What a phone may report besides its position.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Readings {
    pub accuracy_m: Option<f32>,
    pub speed_mps: Option<f32>,
    pub heading_deg: Option<f32>,
}

/// A rider who is online.
#[derive(Debug, Clone)]
pub struct Rider {
    pub id: RiderId,
    pub position: Position,
    /// The age of the fix.
    pub age_ms: u64,
    pub seen_ms: i64,
    pub readings: Readings,
    pub status: Status,
    pub traits: Traits,
    /// False for a rider that has fallen silent and has yet to be swept.
    pub(super) live: bool,
}

pub(super) fn pack_fix(recorded_us: i64, arrived_us: i64, at: Option<Position>, readings: Readings) -> [u8; FIX_BYTES] {
    let mut packed = [0; FIX_BYTES];
    let mut rest = packed.as_mut_slice();
    rest.put_f64_le(recorded_us as f64);
    rest.put_f64_le(arrived_us as f64);
    for degrees in at.map(Position::to_e7).unwrap_or_default() {
        rest.put_i32_le(degrees);
    }
    for reading in [readings.accuracy_m, readings.speed_mps, readings.heading_deg] {
        rest.put_f32_le(reading.unwrap_or(f32::NAN));
    }
    packed
}

pub(super) fn pack_profile(status: Status, version: i64, traits: &Traits) -> Vec<u8> {
    [&[status.number()], &(version as u32).to_le_bytes()[..], traits.0.as_bytes(), b"\n"].concat()
}

/// Unpacks a member of a GEO set, as of Redis's time `now_us`.
pub(super) fn unpack(member: &[u8], now_us: i64, stale_after_us: i64) -> Option<Rider> {
    let (mut head, tail) = member.split_at_checked(HEAD_BYTES)?;
    let (traits, id) = str::from_utf8(tail).ok()?.split_once('\n')?;
    let (recorded_us, seen_us) = (head.get_f64_le() as i64, head.get_f64_le() as i64);
    let position = Position::from_e7([head.get_i32_le(), head.get_i32_le()]);
    let mut reading = || Some(head.get_f32_le()).filter(|reading| !reading.is_nan());
    let readings = Readings { accuracy_m: reading(), speed_mps: reading(), heading_deg: reading() };
    Some(Rider {
        id: id.parse().ok()?,
        position,
        age_ms: (now_us - recorded_us).max(0) as u64 / 1000,
        seen_ms: seen_us / 1000,
        readings,
        status: *Status::ALL.get(usize::from(head.get_u8()).checked_sub(1)?)?,
        traits: Traits::from_stored(traits),
        live: now_us - seen_us <= stale_after_us,
    })
}
