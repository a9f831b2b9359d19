use proptest::prelude::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use rand_distr::Normal;

use super::*;
use crate::spatial::Position;

/// Makes up a ride, with a receiver's noise on each fix.
struct Ride {
    random: StdRng,
    noise: Normal<f64>,
    period_s: i64,
    here: Position,
    fixes: Vec<TrailFix>,
}

impl Ride {
    /// It starts beside the 180th meridian, and soon crosses it.
    fn new(seed: u64, period_s: i64, noise_m: f64) -> Self {
        let (random, noise) = (StdRng::seed_from_u64(seed), Normal::new(0.0, noise_m).unwrap());
        let mut ride =
            Self { random, noise, period_s, here: Position::new(-16.8, 179.999).unwrap(), fixes: Vec::new() };
        ride.ping();
        ride
    }

    fn ping(&mut self) {
        let (north_m, east_m) = (self.random.sample(self.noise), self.random.sample(self.noise));
        let e7 = self.here.travel(0.0, north_m).travel(90.0, east_m).to_e7();
        self.fixes.push(TrailFix { at_ms: self.fixes.len() as i64 * self.period_s * 1000, e7, needs_order: false });
    }

    fn go(&mut self, bearing_deg: f64, speed_mps: f64, seconds: i64) {
        for _ in 0..seconds / self.period_s {
            self.here = self.here.travel(bearing_deg, speed_mps * self.period_s as f64);
            self.ping();
        }
    }

    fn displace(&mut self, indexes: std::ops::Range<usize>, metres: f64) {
        for fix in &mut self.fixes[indexes] {
            fix.e7 = fix.position().travel(200.0, metres).to_e7();
        }
    }
}

#[test]
fn a_straight_ride_counts_from_its_first_fix_to_its_last() {
    for (period_s, seconds) in [(1, 200), (20, 20), (100, 200)] {
        let mut ride = Ride::new(0, period_s, 0.0);
        ride.go(90.0, 5.0, seconds);
        assert!((distance_m(&ride.fixes) - 5.0 * seconds as f64).abs() < 0.5);
    }
    assert!(distance_m(&[]).abs() < f64::EPSILON);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..crate::test_support::seeded() })]

    #[test]
    fn half_an_hour_parked_adds_next_to_nothing(seed in any::<u64>(), period_s in 1_i64..30, noise_m in 0.0..9.0) {
        let mut ride = Ride::new(seed, period_s, noise_m);
        ride.go(0.0, 0.0, 1800);
        prop_assert!(distance_m(&ride.fixes) < 100.0);
    }

    #[test]
    fn a_ride_with_corners_waits_and_jumps_is_measured_to_a_few_per_cent(
        seed in any::<u64>(),
        period_s in prop::sample::select(&[1_i64, 4, 10, 30][..]),
        speed_mps in 4.0..12.0,
        (jump_at, jump_fixes, jump_m) in (0_usize..25, 1_usize..5, 3_000.0..500_000.0),
    ) {
        let mut ride = Ride::new(seed, period_s, 3.0);
        for bearing_deg in [90.0, 0.0, 90.0, 180.0, 90.0, 0.0, 270.0, 0.0] {
            ride.go(bearing_deg, speed_mps, 300);
            ride.go(0.0, 0.0, 120);
        }
        ride.displace(jump_at..jump_at + jump_fixes, jump_m);
        let share = distance_m(&ride.fixes) / (8.0 * 300.0 * speed_mps);
        prop_assert!((0.95..1.04).contains(&share), "{share}");
    }
}

#[test]
fn a_lone_fix_far_off_the_road_is_left_out_though_a_car_could_have_reached_it() {
    let mut ride = Ride::new(0, 30, 0.0);
    ride.go(90.0, 5.0, 600);
    ride.displace(10..11, 900.0);
    assert!((distance_m(&ride.fixes) - 3000.0).abs() < 1.0);
}
