//! From what a phone says to what is stored: which fixes count, and when each was taken. No I/O.

mod trail;

use std::ops::Range;

use jiff::Timestamp;

use super::Outcome;
use crate::{
    fleet::{FixSource, Readings, Settings, TrailFix, record},
    ids::RiderId,
    spatial::Position,
};

const SECOND_US: i64 = 1_000_000;
const DAY_US: i64 = 86_400 * SECOND_US;

/// How far behind a phone's clock may be before its fresh fixes look too old.
pub(super) const SLOW_CLOCK_S: i64 = 30;
/// Amounts by which devices' times are exactly behind. GPS counts 1,024 weeks and starts again, which old receivers
/// miss; and Swift encodes a date as seconds since 2001.
const EPOCH_ERRORS_US: [i64; 2] = [1024 * 7 * DAY_US, 978_307_200 * SECOND_US];
/// The ages that a fix may have once such an error is taken out.
const PLAUSIBLE_AGE_US: Range<i64> = -DAY_US..30 * DAY_US;

/// One message from a phone. Without a position it is a heartbeat.
#[derive(Debug, Clone)]
pub struct Report {
    pub rider: RiderId,
    pub position: Option<Position>,
    pub recorded_at: Option<Timestamp>,
    pub sent_at: Option<Timestamp>,
    /// When a phone that has not moved gave this earlier fix as its position still.
    pub repeated_at: Option<Timestamp>,
    pub readings: Readings,
    pub source: FixSource,
}

/// What a report may do, as far as that can be told without Redis.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Move,
    /// It is outside the service area, where only an order can take a rider.
    MoveIfBusy {
        swapped: bool,
    },
    /// It has no position, or one that is too coarse.
    KeepAlive {
        too_coarse: bool,
    },
    Refuse(Outcome),
}

impl Effect {
    /// `stored` is what the script said, if the report was sent to it.
    pub fn outcome(self, stored: Option<Outcome>) -> Outcome {
        match self {
            Self::Move => stored.unwrap_or(Outcome::Superseded),
            Self::MoveIfBusy { swapped } => match stored {
                None | Some(Outcome::OutsideServiceArea { .. }) => Outcome::OutsideServiceArea { swapped },
                Some(outcome) => outcome,
            },
            Self::KeepAlive { too_coarse: true } => Outcome::TooCoarse,
            Self::KeepAlive { too_coarse: false } => stored.unwrap_or(Outcome::Heartbeat),
            Self::Refuse(outcome) => outcome,
        }
    }
}

/// A report stamped on Redis's clock. The stamp is made once, so a script that is sent again cannot overtake a newer
/// fix.
#[derive(Debug)]
pub(super) struct Fix {
    pub rider: RiderId,
    pub position: Option<Position>,
    pub only_if_busy: bool,
    pub packed: [u8; record::FIX_BYTES],
    pub trail: Option<TrailFix>,
    /// What the script buffers if it finds the rider busy.
    pub trail_if_busy: Option<TrailFix>,
}

/// A rider renewed at this age goes offline just as its position becomes `max_fix_age_s` old.
pub(super) fn renewable_us(settings: &Settings) -> i64 {
    i64::from(settings.max_fix_age_s) * SECOND_US - settings.stale_after_us()
}

fn is_fresh(age_us: i64, settings: &Settings) -> bool {
    age_us <= settings.stale_after_us() + SLOW_CLOCK_S * SECOND_US
}

impl Report {
    /// When the fix was taken, with the phone clock's error taken out where it shows. May be in the future.
    pub(super) fn taken_us(&self, arrived_us: i64) -> i64 {
        let Some(recorded_at) = self.recorded_at else { return arrived_us };
        let age_us = self.sent_at.map_or(arrived_us, Timestamp::as_microsecond) - recorded_at.as_microsecond();
        let mut corrected_ages = EPOCH_ERRORS_US.into_iter().map(|error_us| age_us - error_us);
        arrived_us - corrected_ages.find(|age_us| PLAUSIBLE_AGE_US.contains(age_us)).unwrap_or(age_us)
    }

    pub(super) fn is_freshly_repeated(&self, settings: &Settings, arrived_us: i64) -> bool {
        self.repeated_at.is_some_and(|at| is_fresh(arrived_us - at.as_microsecond(), settings))
    }

    fn shows_life(&self, settings: &Settings, arrived_us: i64) -> bool {
        let age_us = arrived_us - self.taken_us(arrived_us);
        let is_within_max_age = age_us <= i64::from(settings.max_fix_age_s) * SECOND_US;
        is_fresh(age_us, settings) || (is_within_max_age && self.is_freshly_repeated(settings, arrived_us))
    }

    fn is_too_coarse(&self, settings: &Settings) -> bool {
        self.readings.accuracy_m.is_some_and(|metres| f64::from(metres) > settings.max_accuracy_m)
    }

    pub(super) fn effect(&self, settings: &Settings, arrived_us: i64) -> Effect {
        let too_coarse = self.is_too_coarse(settings);
        let shows_life = self.shows_life(settings, arrived_us);
        match (self.position, settings.service_area) {
            (Some(position), Some(area)) if !too_coarse && !area.contains(position) => {
                let swapped = area.contains_swapped(position);
                if shows_life && !area.is_surely_swapped(position) {
                    Effect::MoveIfBusy { swapped }
                } else {
                    Effect::Refuse(Outcome::OutsideServiceArea { swapped })
                }
            }
            _ if !shows_life => Effect::Refuse(Outcome::TooOld),
            (None, _) => Effect::KeepAlive { too_coarse: false },
            _ if too_coarse => Effect::KeepAlive { too_coarse },
            _ => Effect::Move,
        }
    }

    /// What the script is to be given. `turn` breaks ties among the rider's fixes that arrived together.
    pub(super) fn stamp(&self, effect: Effect, settings: &Settings, arrived_us: i64, turn: usize) -> Fix {
        let rider = self.rider.clone();
        let position = match effect {
            Effect::Move | Effect::MoveIfBusy { .. } => self.position,
            Effect::KeepAlive { .. } => None,
            // A heartbeat from 1970 changes nothing, and its reply still has the rider's offer.
            Effect::Refuse(_) => {
                return Fix {
                    rider,
                    position: None,
                    only_if_busy: false,
                    packed: [0; _],
                    trail: None,
                    trail_if_busy: None,
                };
            }
        };
        let taken_us = self.taken_us(arrived_us).min(arrived_us);
        let mut seen_us = arrived_us + turn as i64;
        if !is_fresh(arrived_us - taken_us, settings) {
            // A repeated fix lasts no longer than heartbeats would make it last.
            seen_us = seen_us.min(taken_us + renewable_us(settings));
        }
        let only_if_busy = matches!(effect, Effect::MoveIfBusy { .. });
        let packed = record::pack_fix(taken_us, seen_us, position, self.readings);
        let trail_if_busy = position.map(|position| self.trail_fix_at(position, taken_us));
        Fix { rider, position, only_if_busy, packed, trail: None, trail_if_busy }
    }
}

#[cfg(test)]
pub(super) mod tests;
