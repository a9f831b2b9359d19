//! A made-up city, for the simulator and the benchmarks: 70% of everything is around 12 hot spots.

mod addresses;
mod streets;

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::spatial::Position;

const HOT_SPOTS: usize = 12;
const HOT_SHARE: f64 = 0.7;
/// A hot spot's standard deviation, as a share of the city's width: 900 m in 30 km.
const SPREAD: f64 = 0.03;

pub struct City {
    centre: Position,
    width_m: f64,
    /// Metres east and north of the centre.
    hot_spots: [[f64; 2]; HOT_SPOTS],
}

impl City {
    pub fn new(centre: Position, width_m: f64, random: &mut impl Rng) -> Self {
        let hot_spots = std::array::from_fn(|_| [(); 2].map(|()| random.random_range(-0.4..0.4) * width_m));
        Self { centre, width_m, hot_spots }
    }

    pub fn place(&self, random: &mut impl Rng) -> Position {
        let [east, north] = if random.random_bool(HOT_SHARE) {
            let spot = self.hot_spots[random.random_range(0..HOT_SPOTS)];
            spot.map(|middle| middle + random.sample::<f64, _>(StandardNormal) * SPREAD * self.width_m)
        } else {
            [(); 2].map(|()| random.random_range(-0.5..0.5) * self.width_m)
        };
        self.at(east, north)
    }

    /// The point that is so many metres east and north of the centre.
    pub fn at(&self, east_m: f64, north_m: f64) -> Position {
        self.centre.travel(east_m.atan2(north_m).to_degrees(), east_m.hypot(north_m))
    }

    pub fn width_m(&self) -> f64 {
        self.width_m
    }
}
