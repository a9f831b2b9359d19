//! A rider as Redis holds it: one packed record. Its member in a GEO set is that record followed by its id, so that
//! a search has all it needs from `GEOSEARCH` alone.
//!
//! | Bytes | Fix (zeros while offline) | Bytes | Profile |
//! | --- | --- | --- | --- |
//! | 8 + 8 | recorded and last seen, µs, `f64` | 1 | status |
//! | 4 + 4 | latitude and longitude, 10⁻⁷°, `i32` | 4 | version, `u32` |
//! | 4 + 4 + 4 | accuracy, speed, heading, `f32` or NaN | any | traits, then a newline |
//!
//! Numbers are little-endian. Times are floats because Lua's numbers are. No accuracy is negative, so its sign bit
//! is free to mark a mock fix.

use bytes::{Buf, BufMut};
use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoStaticStr};
use utoipa::ToSchema;

use crate::{
    ids::{RiderId, Tag},
    spatial::Position,
    store::keys::FleetKey,
};

pub(super) const SEEN_OFFSET: usize = 8;
pub(super) const POSITION_OFFSET: usize = SEEN_OFFSET + 8;
pub(super) const READINGS_OFFSET: usize = POSITION_OFFSET + 8;
pub(super) const FIX_BYTES: usize = READINGS_OFFSET + 12;
/// The status and the version.
pub(super) const PROFILE_HEAD_BYTES: usize = 5;

/// `busy` means that the rider holds an offer or an order.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema, EnumIter, IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Available,
    Unavailable,
    Busy,
}

impl Status {
    pub const ALL: [Self; 3] = [Self::Available, Self::Unavailable, Self::Busy];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub(super) fn index(self) -> usize {
        self as usize
    }

    pub(super) fn positions_key(self) -> FleetKey {
        match self {
            Self::Available => FleetKey::AvailableRiders,
            Self::Unavailable => FleetKey::UnavailableRiders,
            Self::Busy => FleetKey::BusyRiders,
        }
    }

    /// How a record holds it.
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
        Some(self.vehicle_and_tags().0).filter(|vehicle| !vehicle.is_empty())
    }

    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.vehicle_and_tags().1.into_iter().flat_map(|tags| tags.split(','))
    }

    fn vehicle_and_tags(&self) -> (&str, Option<&str>) {
        match self.0.bytes().position(|byte| byte == b',') {
            Some(comma) => (&self.0[..comma], Some(&self.0[comma + 1..])),
            None => (&self.0, None),
        }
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
    /// The phone says that an app, and not its receiver, gave the position.
    pub mock: bool,
}

/// A rider who is online.
#[derive(Debug, Clone)]
pub struct Rider {
    pub id: RiderId,
    pub position: Position,
    /// The age of the fix.
    pub age_ms: u64,
    pub recorded_ms: i64,
    pub seen_ms: i64,
    pub readings: Readings,
    pub status: Status,
    pub traits: Traits,
    /// False for a rider that has fallen silent and has yet to be swept.
    pub live: bool,
}

pub(super) fn pack_fix(recorded_us: i64, arrived_us: i64, at: Option<Position>, readings: Readings) -> [u8; FIX_BYTES] {
    let mut packed = [0; FIX_BYTES];
    let mut rest = packed.as_mut_slice();
    rest.put_f64_le(recorded_us as f64);
    rest.put_f64_le(arrived_us as f64);
    for degrees in at.map(Position::to_e7).unwrap_or_default() {
        rest.put_i32_le(degrees);
    }
    let [accuracy_m, speed_mps, heading_deg] =
        [readings.accuracy_m, readings.speed_mps, readings.heading_deg].map(|reading| reading.unwrap_or(f32::NAN));
    rest.put_f32_le(accuracy_m.copysign(if readings.mock { -1.0 } else { 1.0 }));
    rest.put_f32_le(speed_mps);
    rest.put_f32_le(heading_deg);
    packed
}

pub(super) fn pack_profile(status: Status, version: i64, traits: &Traits) -> Vec<u8> {
    [&[status.number()], &(version as u32).to_le_bytes()[..], traits.0.as_bytes(), b"\n"].concat()
}

/// Unpacks a member of a GEO set, as of Redis's time `now_us`.
pub(super) fn unpack(member: &[u8], now_us: i64, stale_after_us: i64) -> Option<Rider> {
    let (mut head, tail) = member.split_at_checked(FIX_BYTES + PROFILE_HEAD_BYTES)?;
    let (traits, id) = str::from_utf8(tail).ok()?.split_once('\n')?;
    let (recorded_us, seen_us) = (head.get_f64_le() as i64, head.get_f64_le() as i64);
    let position = Position::from_e7([head.get_i32_le(), head.get_i32_le()]);
    let [accuracy_m, speed_mps, heading_deg] = [(); 3].map(|()| head.get_f32_le());
    let known = |reading: f32| Some(reading).filter(|reading| !reading.is_nan());
    let readings = Readings {
        accuracy_m: known(accuracy_m.abs()),
        speed_mps: known(speed_mps),
        heading_deg: known(heading_deg),
        mock: accuracy_m.is_sign_negative(),
    };
    Some(Rider {
        id: id.parse().ok()?,
        position,
        age_ms: (now_us - recorded_us).max(0) as u64 / 1000,
        recorded_ms: recorded_us / 1000,
        seen_ms: seen_us / 1000,
        readings,
        status: *Status::ALL.get(usize::from(head.get_u8()).checked_sub(1)?)?,
        traits: Traits::from_stored(traits),
        live: now_us - seen_us <= stale_after_us,
    })
}

#[cfg(test)]
mod tests {
    use proptest::{option, prelude::*};

    use super::*;

    #[test]
    fn traits_hold_each_tag_once_and_a_vehicle_is_not_a_tag() {
        let traits = Traits::new(Some("bike"), ["cold", "big", "cold"]);
        let [bike, cold] = ["bike", "cold"].map(|name| name.parse::<Tag>().unwrap());
        assert_eq!(traits.tags().collect::<Vec<_>>(), ["cold", "big"]);
        assert!(traits.satisfy(Some(&bike), std::slice::from_ref(&cold)));
        assert!(!traits.satisfy(Some(&cold), &[]) && !traits.satisfy(None, &[bike]));
    }

    #[test]
    fn a_member_that_is_cut_short_or_has_no_status_is_refused() {
        assert!(unpack(&[0; FIX_BYTES], 0, 0).is_none());
        assert!(unpack(&[&[0; FIX_BYTES + PROFILE_HEAD_BYTES][..], b"\nann"].concat(), 0, 0).is_none());
    }

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn a_member_unpacks_to_what_was_packed(
            e7 in (-850_000_000..850_000_000, -1_800_000_000..1_800_000_000),
            [accuracy_m, speed_mps, heading_deg] in [(); 3].map(|()| option::of(0.0..360.0_f32)),
            mock in any::<bool>(),
            status in prop::sample::select(&Status::ALL[..]),
            (id, vehicle) in ("[^,\\pC]{1,20}", option::of("[a-z]{1,9}")),
            silent_s in 0_i64..60,
        ) {
            let (position, readings) = (Position::from_e7(e7.into()), Readings { accuracy_m, speed_mps, heading_deg, mock });
            let traits = Traits::new(vehicle.as_deref(), ["cold"]);
            let seen_us = 1_798_761_600_123_456;
            let fix = pack_fix(seen_us - 2_000_000, seen_us, Some(position), readings);
            let member = [&fix[..], &pack_profile(status, 7, &traits), id.as_bytes()].concat();

            let rider = unpack(&member, seen_us + silent_s * 1_000_000, 30_000_000).unwrap();
            prop_assert_eq!((rider.id.as_str(), rider.position, rider.readings), (id.as_str(), position, readings));
            prop_assert_eq!((rider.status, rider.traits, rider.seen_ms), (status, traits, seen_us / 1000));
            prop_assert_eq!((rider.age_ms as i64, rider.live), ((silent_s + 2) * 1000, silent_s <= 30));
        }
    }
}
