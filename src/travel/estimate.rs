//! Travel times, and how they were arrived at.

use serde::Serialize;
use utoipa::ToSchema;

use crate::roads::{Journey, Timing};

/// Why something was timed by straight line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fallback {
    /// No roads are configured for the profile.
    NoRoads,
    /// An end is over 500 m from any road.
    OffMap,
    /// No road joins the ends.
    NoRoute,
    OsrmUnavailable,
}

impl Fallback {
    /// For a journey that is not by road.
    pub(super) fn of(journey: Journey) -> Self {
        if journey == Journey::OffMap { Self::OffMap } else { Self::NoRoute }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub seconds: f64,
    pub metres: f64,
    /// `None` if it is by road.
    pub fallback: Option<Fallback>,
}

impl Estimate {
    pub(super) fn of(journey: Result<Journey, Fallback>, line_m: impl FnOnce() -> f64, timing: Timing) -> Self {
        let fallback = match journey {
            Ok(Journey::ByRoad { seconds, metres }) => {
                return Self { seconds: seconds * timing.road_factor, metres, fallback: None };
            }
            Ok(journey) => Fallback::of(journey),
            Err(fallback) => fallback,
        };
        let metres = line_m();
        Self { seconds: metres / timing.line_mps, metres, fallback: Some(fallback) }
    }

    /// False if the map shows that it cannot be ridden. The time is then only good for a rider who is sent anyway.
    pub fn is_possible(&self) -> bool {
        self.fallback != Some(Fallback::NoRoute)
    }
}

/// An estimate from each of some starts to each of some ends.
pub struct Table {
    cells: Vec<Estimate>,
    ends: usize,
}

impl Table {
    pub(super) fn new(cells: Vec<Estimate>, ends: usize) -> Self {
        Self { cells, ends }
    }

    pub fn get(&self, start: usize, end: usize) -> Estimate {
        self.cells[start * self.ends..][..self.ends][end]
    }

    pub fn seconds(&self, start: usize, end: usize) -> f64 {
        self.get(start, end).seconds
    }
}
