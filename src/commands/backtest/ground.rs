//! How long rides take, for the matcher and for the riders who make them.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use crate::{
    dispatch::{
        estimates::{Router, Speeds},
        trip::Leg,
    },
    fleet::Settings,
    roads::{Journey, Roads},
    spatial::{METRES_PER_DEGREE, Position},
    travel::{Estimate, Fallback, Profile, Start},
};

/// Round after round asks for the same journeys, since idle riders stay where they are.
const JOURNEYS_KEPT: usize = 500_000;

pub enum Ground {
    /// Grubhub's, on which rides take whole minutes.
    Plane {
        metres_per_minute: f64,
    },
    StraightLines,
    Roads(Arc<Roads>),
}

#[derive(Debug, Clone, Copy)]
pub struct Ride {
    pub seconds: f64,
    pub metres: f64,
}

type JourneyKey = (Profile, [[i32; 2]; 2]);

/// The ground, at one fleet's speeds.
pub struct Rides<'a> {
    pub ground: &'a Ground,
    pub speeds: Speeds,
    known: Mutex<HashMap<JourneyKey, Journey, foldhash::fast::RandomState>>,
}

impl<'a> Rides<'a> {
    pub fn new(ground: &'a Ground, settings: &Settings) -> Self {
        let speeds = match ground {
            Ground::Plane { .. } | Ground::StraightLines => Speeds::by_line(settings),
            Ground::Roads(_) => Speeds::by_line(settings).with_roads(),
        };
        Self { ground, speeds, known: Mutex::default() }
    }

    /// For a rider who is neither quick nor slow.
    pub fn ride(&self, profile: Profile, leg: Leg) -> Ride {
        let Estimate { seconds, metres, .. } = match self.ground {
            Ground::Plane { metres_per_minute } => return ride_on_plane(leg, *metres_per_minute),
            Ground::Roads(roads) if leg.from != leg.to => {
                self.by_road(roads, &[Start::at_rest(leg.from, profile)], &[leg.to], &[(0, 0)])[0]
            }
            Ground::Roads(_) | Ground::StraightLines => self.by_line(profile, leg, Fallback::NoRoads),
        };
        Ride { seconds, metres }
    }

    fn by_line(&self, profile: Profile, leg: Leg, why: Fallback) -> Estimate {
        Estimate { seconds: self.speeds.line_s(profile, leg), metres: leg.from.distance_m(leg.to), fallback: Some(why) }
    }

    fn by_road(&self, roads: &Roads, starts: &[Start], ends: &[Position], pairs: &[(usize, usize)]) -> Vec<Estimate> {
        let leg_of = |&(start, end): &(usize, usize)| Leg { from: starts[start].position, to: ends[end] };
        let key_of =
            |pair: &(usize, usize)| (starts[pair.0].profile, [leg_of(pair).from, leg_of(pair).to].map(Position::to_e7));
        let mut known = self.known.lock();
        if known.len() > JOURNEYS_KEPT {
            known.clear();
        }
        let missing: Vec<_> = pairs.iter().copied().filter(|pair| !known.contains_key(&key_of(pair))).collect();
        if !missing.is_empty() {
            for (start, _) in &missing {
                roads.prepare(starts[*start].profile);
            }
            known.extend(missing.iter().map(key_of).zip(roads.journeys(starts, ends, &missing)));
        }
        let estimate = |pair: &(usize, usize)| match known[&key_of(pair)] {
            Journey::ByRoad { seconds, metres } => Estimate { seconds, metres, fallback: None },
            Journey::OffMap => self.by_line(starts[pair.0].profile, leg_of(pair), Fallback::OffMap),
            Journey::NoRoute => self.by_line(starts[pair.0].profile, leg_of(pair), Fallback::NoRoute),
        };
        pairs.iter().map(estimate).collect()
    }
}

impl Router for Rides<'_> {
    async fn route_pairs(&self, starts: &[Start], ends: &[Position], pairs: &[(usize, usize)]) -> Vec<Estimate> {
        match self.ground {
            Ground::Roads(roads) => self.by_road(roads, starts, ends, pairs),
            Ground::Plane { .. } | Ground::StraightLines => Vec::new(),
        }
    }
}

fn ride_on_plane(Leg { from, to }: Leg, metres_per_minute: f64) -> Ride {
    // Metres that have been through degrees may be out by a little, which must not add a minute.
    const ROUNDING_M: f64 = 1e-6;
    let metres = (to.lat() - from.lat()).hypot(to.lon() - from.lon()) * METRES_PER_DEGREE;
    Ride { seconds: ((metres - ROUNDING_M) / metres_per_minute).ceil() * 60.0, metres }
}

/// The place that is this share of the way along a straight line.
pub fn part_way(Leg { from, to }: Leg, share: f64) -> Position {
    let within_half_a_turn = |degrees: f64| degrees - 360.0 * (degrees / 360.0).round();
    let lon = within_half_a_turn(from.lon() + share * within_half_a_turn(to.lon() - from.lon()));
    Position::new(from.lat() + share * (to.lat() - from.lat()), lon).unwrap_or(to)
}
