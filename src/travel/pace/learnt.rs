//! All that one fleet's lessons have shown. The same lessons in the same order give the same result.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use serde::{Deserialize, Serialize};

use super::{
    Kitchen, Lesson, QuoteMargins, Supply, Timed, Typical,
    quotes::QuoteErrors,
    rides::Rides,
    stops::{Delays, Durations, Ratios},
};
use crate::{
    ids::{RestaurantId, RiderId},
    travel::{PerProfile, Profile, Source},
};

const ASSUMED_WAIT_S: f64 = 120.0;
const ASSUMED_DOOR_S: f64 = 90.0;
/// Logarithms of how far one of a rider's rides, and one of its waits, may be from the usual by luck alone.
const RIDE_LUCK: f64 = 0.4;
const WAIT_LUCK: f64 = 0.9;
/// From this many on, the fleet's wait is known well enough to compare a rider's with.
const SETTLED_WAITS: usize = 20;

/// How many times as long as the fleet's one rider's rides and waits take.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct RiderPace {
    pub ride: f64,
    pub wait: f64,
}

impl Default for RiderPace {
    fn default() -> Self {
        Self { ride: 1.0, wait: 1.0 }
    }
}

impl RiderPace {
    pub fn is_usual(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Debug, Clone, Default)]
struct OfRider {
    rides: Ratios,
    waits: Ratios,
    last_lesson: u64,
}

#[derive(Debug, Clone, Default)]
struct OfKitchen {
    waits: Durations<40>,
    delays: Delays<40>,
    last_lesson: u64,
}

#[derive(Debug, Clone, Default)]
pub struct Learnt {
    /// By their source, in the order of [`Source`].
    rides: PerProfile<[Rides; 3]>,
    waits: Durations<300>,
    delays: Delays<300>,
    doors: Durations<300>,
    /// In the order of [`Supply`].
    quotes: [QuoteErrors; 2],
    riders: HashMap<RiderId, OfRider, RandomState>,
    kitchens: HashMap<Kitchen, OfKitchen, RandomState>,
    lessons: u64,
}

impl Learnt {
    /// A rider or a kitchen that is in none of so many lessons is forgotten.
    pub const LESSONS_KEPT: u64 = 30_000;

    pub fn rides(&self, profile: Profile, source: Source) -> &Rides {
        &self.rides[profile][source as usize]
    }

    pub fn pace_of(&self, rider: &RiderId) -> RiderPace {
        let known = self.riders.get(rider);
        known.map(|own| RiderPace { ride: own.rides.usual(), wait: own.waits.usual() }).unwrap_or_default()
    }

    /// At any kitchen.
    pub fn wait(&self) -> Typical {
        self.waits.or(ASSUMED_WAIT_S)
    }

    pub fn wait_at(&self, kitchen: &Kitchen) -> Typical {
        let anywhere = Typical { count: 0, ..self.wait() };
        self.kitchens.get(kitchen).map_or(anywhere, |own| own.waits.or(anywhere.seconds))
    }

    /// Of any kitchen.
    pub fn lateness(&self) -> Typical {
        self.delays.or(0.0)
    }

    pub fn lateness_of(&self, kitchen: &Kitchen) -> Typical {
        let anywhere = Typical { count: 0, ..self.lateness() };
        self.kitchens.get(kitchen).map_or(anywhere, |own| own.delays.or(anywhere.seconds))
    }

    pub fn door(&self) -> Typical {
        self.doors.or(ASSUMED_DOOR_S)
    }

    pub fn quote_margins(&self, supply: Supply) -> QuoteMargins {
        self.quotes[supply as usize].margins
    }

    /// Each rider of whom anything is known, and how many rides that is from.
    pub fn riders(&self) -> impl Iterator<Item = (&RiderId, usize)> {
        self.riders.iter().map(|(id, own)| (id, own.rides.count()))
    }

    pub fn restaurants(&self) -> impl Iterator<Item = &RestaurantId> {
        self.kitchens.keys().filter_map(|kitchen| match kitchen {
            Kitchen::Restaurant(id) => Some(id),
            Kitchen::Place(_) => None,
        })
    }

    pub fn learn(&mut self, lesson: &Lesson) {
        if !lesson.is_believable() {
            return;
        }
        self.lessons += 1;
        let (rider, seconds) = (lesson.rider.as_ref(), lesson.seconds);
        let pace = rider.map(|rider| self.pace_of(rider)).unwrap_or_default();
        match &lesson.timed {
            &Timed::Ride { profile, source, base_s } => {
                let rides = &mut self.rides[profile][source as usize];
                let ratio = rides.is_settled().then(|| seconds / rides.fit.seconds(base_s));
                rides.add(base_s, seconds, pace.ride);
                if let Some((rider, ratio)) = rider.zip(ratio) {
                    self.of_rider(rider).rides.add(ratio, RIDE_LUCK);
                }
            }
            Timed::Wait(kitchen) => {
                let (anywhere, here) = (self.wait(), self.wait_at(kitchen));
                self.waits.add(seconds, ASSUMED_WAIT_S);
                self.of_kitchen(kitchen).waits.add(seconds / pace.wait, anywhere.seconds);
                if let Some(rider) = rider.filter(|_| anywhere.count >= SETTLED_WAITS) {
                    self.of_rider(rider).waits.add(seconds / here.seconds, WAIT_LUCK);
                }
            }
            Timed::Lateness(kitchen) => {
                let anywhere = self.lateness();
                self.delays.add(seconds, 0.0);
                self.of_kitchen(kitchen).delays.add(seconds, anywhere.seconds);
            }
            Timed::Door => self.doors.add(seconds, ASSUMED_DOOR_S),
            &Timed::QuoteError { supply, spread_s } => self.quotes[supply as usize].add(seconds / spread_s),
        }
        if self.lessons.is_multiple_of(Self::LESSONS_KEPT / 10) {
            self.forget_the_absent();
        }
    }

    fn of_rider(&mut self, rider: &RiderId) -> &mut OfRider {
        let own = self.riders.entry(rider.clone()).or_default();
        own.last_lesson = self.lessons;
        own
    }

    fn of_kitchen(&mut self, kitchen: &Kitchen) -> &mut OfKitchen {
        let own = self.kitchens.entry(kitchen.clone()).or_default();
        own.last_lesson = self.lessons;
        own
    }

    fn forget_the_absent(&mut self) {
        let oldest_kept = self.lessons.saturating_sub(Self::LESSONS_KEPT);
        self.riders.retain(|_, own| own.last_lesson >= oldest_kept);
        self.kitchens.retain(|_, own| own.last_lesson >= oldest_kept);
    }
}
