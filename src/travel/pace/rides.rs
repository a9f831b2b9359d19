//! How long one profile's rides take: a fixed part, and a factor of what the map or a straight line says.

use std::{collections::VecDeque, ops::RangeInclusive};

use super::samples::{Samples, Sorted, spread_around};

/// The proportion of the fixed part to the factor is fitted to these, and a ride counts half as much after `HALF_LIFE` more.
const RIDES_KEPT: usize = 400;
const HALF_LIFE: f64 = 100.0;
/// Both are then scaled to suit these alone, so that nothing is left of the pace before a change such as rain.
const LATEST_RIDES: usize = 100;
const FEWEST_RIDES: usize = 5;
/// From this many on, a ride's difference from the fit says more of its rider and its luck than of the fit.
const SETTLED_RIDES: usize = 20;
/// Once there are enough rides that one more changes little, the fit is made again after this many.
const RIDES_PER_FIT: u64 = 5;
const FACTORS: RangeInclusive<f64> = 0.2..=8.0;
const LONGEST_FIXED_S: f64 = 1800.0;
/// A ride that is shorter than this has only a share of the fixed part, so a rider at its stop has no time left to ride.
const WHOLE_FIXED_FROM_S: f64 = 60.0;
/// Nine rides in ten are assumed to take no more than this many times their estimate.
const ASSUMED_NINE_IN_TEN: f64 = 1.45;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fit {
    pub fixed_s: f64,
    pub factor: f64,
}

impl Fit {
    /// Rides take what the source says.
    pub const NONE: Self = Self { fixed_s: 0.0, factor: 1.0 };

    pub fn seconds(self, base_s: f64) -> f64 {
        self.fixed_s * (base_s / WHOLE_FIXED_FROM_S).min(1.0) + self.factor * base_s
    }

    fn within_limits(self) -> Self {
        let factor = self.factor.clamp(*FACTORS.start(), *FACTORS.end());
        Self { fixed_s: self.fixed_s.clamp(0.0, LONGEST_FIXED_S), factor }
    }
}

#[derive(Debug, Clone, Copy)]
struct Ride {
    base_s: f64,
    taken_s: f64,
}

#[derive(Debug, Clone)]
pub struct Rides {
    pub fit: Fit,
    /// The one factor that suits them best with no fixed part.
    pub overall_factor: f64,
    /// How many times its estimate nine rides in ten take at most.
    pub nine_in_ten: f64,
    /// Oldest first.
    latest: VecDeque<Ride>,
    /// Logarithms of the time taken over the time that was estimated.
    errors: Samples<500>,
    added: u64,
}

impl Default for Rides {
    fn default() -> Self {
        Self {
            fit: Fit::NONE,
            overall_factor: 1.0,
            nine_in_ten: ASSUMED_NINE_IN_TEN,
            latest: VecDeque::new(),
            errors: Samples::default(),
            added: 0,
        }
    }
}

impl Rides {
    pub fn count(&self) -> usize {
        self.latest.len()
    }

    pub fn is_settled(&self) -> bool {
        self.count() >= SETTLED_RIDES
    }

    /// `rider_factor` is what had been learnt of its rider.
    pub fn add(&mut self, base_s: f64, taken_s: f64, rider_factor: f64) {
        if self.count() >= FEWEST_RIDES {
            self.errors.push((taken_s / (self.fit.seconds(base_s) * rider_factor)).ln());
        }
        if self.count() == RIDES_KEPT {
            self.latest.pop_front();
        }
        self.latest.push_back(Ride { base_s, taken_s });
        self.added += 1;
        if self.count() >= FEWEST_RIDES && (self.count() <= LATEST_RIDES || self.added.is_multiple_of(RIDES_PER_FIT)) {
            self.fit_again();
        }
    }

    fn fit_again(&mut self) {
        let proportions = self.least_absolute_errors();
        let scale = self.usual_ratio_to(proportions);
        self.fit = Fit { fixed_s: proportions.fixed_s * scale, factor: proportions.factor * scale }.within_limits();
        self.overall_factor = self.usual_ratio_to(Fit::NONE).clamp(*FACTORS.start(), *FACTORS.end());
        self.nine_in_ten = self.errors.with(spread_around(0.0, ASSUMED_NINE_IN_TEN.ln(), 5)).percentile(90).exp();
    }

    fn usual_ratio_to(&self, fit: Fit) -> f64 {
        let latest = self.latest.iter().rev().take(LATEST_RIDES);
        latest.map(|ride| ride.taken_s / fit.seconds(ride.base_s)).collect::<Sorted>().middle()
    }

    /// Least squares, again and again, with each ride weighed by the inverse of its error in the fit before.
    fn least_absolute_errors(&self) -> Fit {
        const STEPS: usize = 8;
        /// A smaller error earns no more weight, or a ride that the line runs through would hold it there.
        const LEAST_ERROR_S: f64 = 10.0;
        /// One ride of no length and no time is assumed, so rides that are all alike show no fixed part.
        const AT_REST: Ride = Ride { base_s: 0.0, taken_s: 0.0 };
        let ageing = 0.5_f64.powf(1.0 / HALF_LIFE);
        let mut fit = self.fit;
        for _ in 0..STEPS {
            let (mut sums, mut recency) = (Sums::default(), 1.0);
            for ride in [&AT_REST].into_iter().chain(self.latest.iter().rev()) {
                let error_s = ride.taken_s - fit.fixed_s - fit.factor * ride.base_s;
                sums.add(*ride, recency / error_s.abs().max(LEAST_ERROR_S));
                recency *= ageing;
            }
            fit = sums.line().within_limits();
        }
        fit
    }
}

/// Weighted sums, for a line by least squares.
#[derive(Default)]
struct Sums {
    weight: f64,
    base: f64,
    taken: f64,
    base_squared: f64,
    product: f64,
}

impl Sums {
    fn add(&mut self, Ride { base_s, taken_s }: Ride, weight: f64) {
        self.weight += weight;
        self.base += weight * base_s;
        self.taken += weight * taken_s;
        self.base_squared += weight * base_s * base_s;
        self.product += weight * base_s * taken_s;
    }

    fn line(&self) -> Fit {
        let covariance = self.weight * self.product - self.base * self.taken;
        let factor = covariance / (self.weight * self.base_squared - self.base * self.base);
        let fixed_s = (self.taken - factor * self.base) / self.weight;
        if fixed_s < 0.0 {
            Fit { fixed_s: 0.0, factor: self.product / self.base_squared }
        } else {
            Fit { fixed_s, factor }
        }
    }
}
