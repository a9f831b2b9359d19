//! The radius that searches have lately needed in each neighbourhood. A wrong guess costs time, never accuracy.

use std::{
    hash::BuildHasher,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use super::{Found, Search};
use crate::{ids::FleetId, spatial::Cell};

/// Cells of about 600 by 300 metres.
const STEP: u8 = 16;
/// The spread of a usual city, times the number of its riders: 100,000 of them are about 60 m apart.
const CITY_SPREAD: f64 = 60.0 * 60.0 * 1e5;
/// A fleet smaller than this is as likely to be in a small town as to be sparse.
const SMALLEST_CITY: usize = 10_000;

/// The squared radius per rider found, times the riders online, so that it still holds when a shift begins or ends. Each
/// is the bits of an `f32`. Neighbourhoods that share a slot share a guess, which keeps the table's size fixed.
static SPREADS: [AtomicU32; 1 << 17] = [const { AtomicU32::new(0) }; 1 << 17];

pub struct Neighbourhood {
    slot: &'static AtomicU32,
    limit: usize,
    online: usize,
}

impl Neighbourhood {
    pub fn of(fleet: &FleetId, search: &Search, online: usize) -> Self {
        let filter = &search.filter;
        let kind = (filter.status, &filter.vehicle, &filter.tags, filter.zone.is_some(), search.limit.max(1).ilog(4));
        let cell = Cell::containing(search.region.centre(), STEP);
        let hash = foldhash::fast::FixedState::default().hash_one((fleet, cell, kind));
        Self { slot: &SPREADS[hash as usize % SPREADS.len()], limit: search.limit, online: online.max(1) }
    }

    fn spread(&self) -> Option<f64> {
        Some(f64::from(f32::from_bits(self.slot.load(Relaxed))) / self.online as f64).filter(|spread| *spread > 0.0)
    }

    /// Until anything is learnt, it is guessed from how many riders are online.
    pub fn first_radius_m(&self) -> f64 {
        let usual_spread = CITY_SPREAD / self.online.max(SMALLEST_CITY) as f64;
        (self.spread().unwrap_or(usual_spread) * with_margin(self.limit)).sqrt()
    }

    pub fn learn(&self, search: &Search, found: &[Found]) {
        let spread = |radius_m: f64| radius_m.max(1.0).powi(2) / self.limit as f64;
        let learnt = match (found.get(self.limit.saturating_sub(1)), self.spread()) {
            (Some(last), Some(known)) => blend(known, spread(last.distance_m), self.limit),
            (Some(last), None) => spread(last.distance_m),
            // Too few were found, which shows only that the region was not enough.
            (None, known) => spread(search.region.reach_m()).max(known.unwrap_or(0.0)),
        };
        self.slot.store(((learnt * self.online as f64) as f32).to_bits(), Relaxed);
    }
}

/// Moves a quarter of the way to what was seen, or further if chance cannot explain the difference.
fn blend(known: f64, seen: f64, limit: usize) -> f64 {
    let by_chance = 2.0 + 30.0 / limit as f64;
    (known.clamp(seen / by_chance, seen * by_chance).powi(3) * seen).powf(0.25)
}

/// By how much to widen a circle that held `found` riders.
pub fn growth(found: usize, limit: usize) -> f64 {
    (with_margin(limit) / found as f64).sqrt().clamp(1.25, 4.0)
}

/// A circle that holds this many on average holds `limit` nearly always.
fn with_margin(limit: usize) -> f64 {
    limit as f64 + 1.5 * (limit as f64).sqrt() + 1.0
}
