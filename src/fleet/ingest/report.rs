//! From what a phone says to what is stored: which fixes count, and when each was taken. No I/O.

use jiff::Timestamp;

use crate::{
    fleet::{Readings, Settings, record},
    ids::RiderId,
    spatial::Position,
};

/// How far behind a phone's clock may be before its fresh fixes look too old.
const SLOW_CLOCK_US: i64 = 30_000_000;

/// One message from a phone. Without a position it is a heartbeat.
#[derive(Debug, Clone)]
pub struct Report {
    pub rider: RiderId,
    pub position: Option<Position>,
    pub recorded_at: Option<Timestamp>,
    pub sent_at: Option<Timestamp>,
    pub readings: Readings,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Applied,
    Superseded,
    TooOld,
    TooCoarse,
    Heartbeat,
    /// `swapped` if exchanging latitude and longitude would put it inside.
    OutsideServiceArea {
        swapped: bool,
    },
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Applied => "applied",
            Self::Superseded => "superseded",
            Self::TooOld => "too_old",
            Self::TooCoarse => "too_coarse",
            Self::Heartbeat => "heartbeat",
            Self::OutsideServiceArea { .. } => "rejected",
        }
    }

    /// Why the fix did not put its rider on the map, unless a newer one had.
    pub fn complaint(self) -> Option<&'static str> {
        match self {
            Self::Applied | Self::Superseded | Self::Heartbeat => None,
            Self::TooOld => Some("the fix was more than stale_after_s + 30 s old on arrival: check the phone's clock"),
            Self::TooCoarse => Some("the fix was coarser than the fleet's max_accuracy_m"),
            Self::OutsideServiceArea { swapped: false } => Some("lat and lon are outside the fleet's service_area"),
            Self::OutsideServiceArea { swapped: true } => {
                Some("lat and lon are outside the fleet's service_area, and would be inside it if they were swapped")
            }
        }
    }
}

/// A report stamped on Redis's clock. The stamp is made once, so a script that is sent again cannot overtake a newer
/// fix.
#[derive(Debug)]
pub(super) struct Fix {
    pub rider: RiderId,
    pub position: Option<Position>,
    pub packed: [u8; record::FIX_BYTES],
}

impl Report {
    /// When the fix was taken, with the phone clock's error taken out if `sent_at` shows it. May be in the future.
    pub(super) fn taken_us(&self, arrived_us: i64) -> i64 {
        let Some(recorded_at) = self.recorded_at else { return arrived_us };
        recorded_at.as_microsecond() + self.sent_at.map_or(0, |sent_at| arrived_us - sent_at.as_microsecond())
    }

    /// The outcome, where the report alone settles it.
    pub(super) fn verdict(&self, settings: &Settings, arrived_us: i64) -> Option<Outcome> {
        let too_coarse = self.readings.accuracy_m.is_some_and(|metres| f64::from(metres) > settings.max_accuracy_m);
        let too_old = arrived_us - self.taken_us(arrived_us) > settings.stale_after_us() + SLOW_CLOCK_US;
        match (self.position, settings.service_area) {
            (Some(position), Some(area)) if !too_coarse && !area.contains(position) => {
                let swapped = Position::new(position.lon(), position.lat()).is_ok_and(|swapped| area.contains(swapped));
                Some(Outcome::OutsideServiceArea { swapped })
            }
            _ if too_old => Some(Outcome::TooOld),
            (None, _) => Some(Outcome::Heartbeat),
            _ => too_coarse.then_some(Outcome::TooCoarse),
        }
    }

    /// What Redis is to store, if anything. `turn` breaks ties among the rider's fixes that arrived together.
    pub(super) fn stamp(&self, verdict: Option<Outcome>, arrived_us: i64, turn: usize) -> Option<Fix> {
        let position = match verdict {
            None => self.position,
            Some(Outcome::Heartbeat | Outcome::TooCoarse) => None,
            Some(_) => return None,
        };
        let taken_us = self.taken_us(arrived_us).min(arrived_us);
        let packed = record::pack_fix(taken_us, arrived_us + turn as i64, position, self.readings);
        Some(Fix { rider: self.rider.clone(), position, packed })
    }
}
