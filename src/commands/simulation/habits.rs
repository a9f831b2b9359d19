//! How riders and kitchens are assumed to behave, in `backtest`, `simulate` and `demo` alike.

use std::ops::RangeInclusive;

use rand::{Rng, RngExt};
use rand_distr::{Exp1, StandardNormal};
use serde::Serialize;

const ANSWER_S: RangeInclusive<f64> = 2.0..=15.0;
const DECLINED_SHARE: f64 = 0.1;
const MISSED_SHARE: f64 = 0.05;
/// One in this many riders has each quirk.
pub const RIDERS_PER_QUIRK: u32 = 40;
/// Of the logarithms of the factors by which a rider, and each of its rides, is slower than expected.
const RIDER_SIGMA: f64 = 0.15;
const RIDE_SIGMA: f64 = 0.25;
const STOP_S: RangeInclusive<f64> = 120.0..=360.0;
const LATE_KITCHEN_SHARE: f64 = 1.0 / 3.0;
const MEAN_LATENESS_S: f64 = 300.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Habits {
    /// Riders decline and miss offers, rides and stops vary, and kitchens run late
    Real,
    /// The same rides, stops and kitchens, with riders who accept every offer at once
    Willing,
    /// Everything goes as the matcher expects
    Ideal,
}

/// What sets a few riders apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quirk {
    NeverAnswers,
    /// Only on a running service, where a dispatcher is there to see it.
    BacksOut,
    /// The same. Its phone stops for a while after it accepts an order.
    GoesSilent,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    Accept,
    Decline,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Answer {
    pub reply: Reply,
    pub after_s: f64,
}

impl Habits {
    pub fn quirk_of(self, rider: u32) -> Option<Quirk> {
        match rider % RIDERS_PER_QUIRK {
            _ if self != Self::Real => None,
            7 => Some(Quirk::NeverAnswers),
            18 => Some(Quirk::BacksOut),
            29 => Some(Quirk::GoesSilent),
            _ => None,
        }
    }

    /// `None` if the rider lets the offer lapse.
    pub fn answer(self, quirk: Option<Quirk>, random: &mut impl Rng) -> Option<Answer> {
        if self != Self::Real {
            return Some(Answer { reply: Reply::Accept, after_s: 0.0 });
        }
        let draw: f64 = random.random();
        if quirk == Some(Quirk::NeverAnswers) || draw < MISSED_SHARE {
            return None;
        }
        let reply = if draw < MISSED_SHARE + DECLINED_SHARE { Reply::Decline } else { Reply::Accept };
        Some(Answer { reply, after_s: random.random_range(ANSWER_S) })
    }

    /// How many times as long as expected a rider takes, on the whole.
    pub fn rider_factor(self, random: &mut impl Rng) -> f64 {
        self.log_normal(RIDER_SIGMA, random)
    }

    /// The same for one ride, on top of its rider's.
    pub fn ride_factor(self, random: &mut impl Rng) -> f64 {
        self.log_normal(RIDE_SIGMA, random)
    }

    /// From reaching a stop to leaving it, or `None` if that takes just what the matcher expects.
    pub fn stop_s(self, random: &mut impl Rng) -> Option<f64> {
        (self != Self::Ideal).then(|| random.random_range(STOP_S))
    }

    pub fn mean_stop_s(self) -> Option<f64> {
        (self != Self::Ideal).then(|| f64::midpoint(*STOP_S.start(), *STOP_S.end()))
    }

    /// How much later than it said a kitchen has an order ready.
    pub fn kitchen_delay_s(self, random: &mut impl Rng) -> f64 {
        let is_late = self != Self::Ideal && random.random_bool(LATE_KITCHEN_SHARE);
        if is_late { MEAN_LATENESS_S * random.sample::<f64, _>(Exp1) } else { 0.0 }
    }

    fn log_normal(self, sigma: f64, random: &mut impl Rng) -> f64 {
        if self == Self::Ideal { 1.0 } else { (sigma * random.sample::<f64, _>(StandardNormal)).exp() }
    }
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;

    fn assert_mean(expected: f64, mut draw: impl FnMut(&mut Xoshiro256PlusPlus) -> f64) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mean = (0..40_000).map(|_| draw(&mut random)).sum::<f64>() / 40_000.0;
        assert!((mean / expected - 1.0).abs() < 0.06, "{mean}, not {expected}");
    }

    #[test]
    fn real_habits_are_as_the_manual_gives_them() {
        let real = Habits::Real;
        let reply = |random: &mut Xoshiro256PlusPlus| real.answer(None, random).map(|answer| answer.reply);
        assert_mean(0.1, |random| f64::from(reply(random) == Some(Reply::Decline)));
        assert_mean(0.05, |random| f64::from(reply(random).is_none()));
        assert_mean(1.0 / 3.0, |random| f64::from(real.kitchen_delay_s(random) > 0.0));
        assert_mean(100.0, |random| real.kitchen_delay_s(random));
        assert_mean(240.0, |random| real.stop_s(random).unwrap());
        assert_mean(0.15 * 0.15, |random| real.rider_factor(random).ln().powi(2));
        assert_mean(0.25 * 0.25, |random| real.ride_factor(random).ln().powi(2));
        assert_eq!((0..400).filter(|&rider| real.quirk_of(rider) == Some(Quirk::NeverAnswers)).count(), 10);
    }
}
