use proptest::prelude::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use rand_distr::Normal;

use super::*;
use crate::{fleet::Accuracy, spatial::Position};

/// Makes up a ride, with a receiver's noise on each fix.
struct Ride {
    random: StdRng,
    noise: Normal<f64>,
    accuracy: Accuracy,
    period_s: i64,
    here: Position,
    fixes: Vec<TrailFix>,
}

impl Ride {
    /// It starts beside the 180th meridian, and soon crosses it.
    fn new(seed: u64, period_s: i64, noise_m: f64) -> Self {
        let (random, noise) = (StdRng::seed_from_u64(seed), Normal::new(0.0, noise_m).unwrap());
        // Two fixes in three are within one and a half standard deviations.
        let accuracy = Accuracy::new(Some(1.5 * noise_m as f32));
        let here = Position::new(-16.8, 179.999).unwrap();
        let mut ride = Self { random, noise, accuracy, period_s, here, fixes: Vec::new() };
        ride.ping();
        ride
    }

    fn ping(&mut self) {
        let (north_m, east_m) = (self.random.sample(self.noise), self.random.sample(self.noise));
        let e7 = self.here.travel(0.0, north_m).travel(90.0, east_m).to_e7();
        let at_ms = self.fixes.len() as i64 * self.period_s * 1000;
        self.fixes.push(TrailFix { accuracy: self.accuracy, ..TrailFix::exact(at_ms, e7) });
    }

    fn go(&mut self, bearing_deg: f64, speed_mps: f64, seconds: i64) {
        for _ in 0..seconds / self.period_s {
            self.here = self.here.travel(bearing_deg, speed_mps * self.period_s as f64);
            self.ping();
        }
    }

    /// Eight streets of five minutes each, with a wait after each. Returns its length.
    fn tour(&mut self, speed_mps: f64) -> f64 {
        for bearing_deg in [90.0, 0.0, 90.0, 180.0, 90.0, 0.0, 270.0, 0.0] {
            self.go(bearing_deg, speed_mps, 300);
            self.go(0.0, 0.0, 120);
        }
        8.0 * 300.0 * speed_mps
    }

    /// With the fixes of another device, whose times are so much later.
    fn distance_with(&self, other: &Self, source: FixSource, later_ms: i64) -> f64 {
        let others = other.fixes.iter().map(|fix| TrailFix { at_ms: fix.at_ms + later_ms, source, ..*fix });
        let mut fixes: Vec<_> = self.fixes.iter().copied().chain(others).collect();
        fixes.sort_by_key(|fix| fix.at_ms);
        distance_m(&fixes)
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
        let length_m = ride.tour(speed_mps);
        ride.displace(jump_at..jump_at + jump_fixes, jump_m);
        let share = distance_m(&ride.fixes) / length_m;
        prop_assert!((0.95..1.04).contains(&share), "{share}");
    }

    #[test]
    fn a_parked_phone_earns_nothing_from_scatter_within_its_accuracy(
        seed in any::<u64>(),
        period_s in 1_i64..30,
        noise_m in 15.0..330.0,
    ) {
        let mut ride = Ride::new(seed, period_s, noise_m);
        ride.go(0.0, 0.0, 1200);
        prop_assert!(distance_m(&ride.fixes) < 1.0);
    }

    #[test]
    fn a_parked_phone_earns_nothing_from_flipping_to_a_mast_and_back(
        seed in any::<u64>(),
        (fixes_in_a_row, first_flipped) in (1_usize..20, 0_usize..2),
        (accuracy_m, share_off) in (100.0_f32..500.0, 0.3..1.5),
    ) {
        let mut ride = Ride::new(seed, 10, 3.0);
        let mast = ride.here.travel(70.0, share_off * f64::from(accuracy_m)).to_e7();
        ride.go(0.0, 0.0, 1200);
        for fix in ride.fixes.chunks_mut(fixes_in_a_row).skip(first_flipped).step_by(2).flatten() {
            (fix.e7, fix.accuracy) = (mast, Accuracy::new(Some(accuracy_m)));
        }
        prop_assert!(distance_m(&ride.fixes) < 1.0);
    }

    #[test]
    fn a_ride_with_coarse_fixes_still_counts(
        seed in any::<u64>(),
        period_s in periods_s(),
        noise_m in 15.0..100.0,
        speed_mps in 5.0..12.0,
    ) {
        let mut ride = Ride::new(seed, period_s, noise_m);
        let share = ride.tour(speed_mps).recip() * distance_m(&ride.fixes);
        prop_assert!((0.85..1.1).contains(&share), "{share}");
    }

    #[test]
    fn a_second_device_that_is_parked_or_slower_neither_adds_nor_erases(
        seed in any::<u64>(),
        (period_s, other_period_s, later_ms) in (periods_s(), periods_s(), 0_i64..30_000),
        source in prop::sample::select(&[FixSource::Posted, FixSource::OtherTracker][..]),
        (away_m, other_speed_mps) in (prop_oneof![Just(0.0), 0.0..3_000.0], prop_oneof![Just(0.0), 1.0..3.0]),
        speed_mps in 5.0..12.0,
    ) {
        let (mut ride, mut other) = (Ride::new(seed, period_s, 3.0), Ride::new(!seed, other_period_s, 6.0));
        let length_m = ride.tour(speed_mps);
        other.go(225.0, other_speed_mps, 8 * 420);
        other.displace(0..other.fixes.len(), away_m);
        let share = ride.distance_with(&other, source, later_ms) / length_m;
        prop_assert!((0.95..1.05).contains(&share), "{share}");
    }

    #[test]
    fn two_devices_on_one_bike_count_once_however_their_clocks_differ(
        seed in any::<u64>(),
        (period_s, other_period_s) in (periods_s(), periods_s()),
        later_ms in prop_oneof![-60_000_i64..60_000, -1_200_000_i64..1_200_000],
        speed_mps in 5.0..12.0,
    ) {
        let (mut ride, mut other) = (Ride::new(seed, period_s, 3.0), Ride::new(!seed, other_period_s, 6.0));
        let length_m = ride.tour(speed_mps);
        other.tour(speed_mps);
        let together_m = ride.distance_with(&other, FixSource::OtherTracker, later_ms);
        // The noisier device can read 3% long by itself, which is not what is tested here.
        let alone_m = distance_m(&ride.fixes).max(distance_m(&other.fixes));
        prop_assert!((0.99 * length_m..1.01 * alone_m).contains(&together_m), "{together_m} and {alone_m}");
    }

    #[test]
    fn two_devices_on_one_bike_fill_each_others_silences(
        seed in any::<u64>(),
        later_ms in -300_000_i64..300_000,
        speed_mps in 5.0..12.0,
    ) {
        let (mut ride, mut other) = (Ride::new(seed, 5, 3.0), Ride::new(!seed, 15, 6.0));
        let length_m = ride.tour(speed_mps);
        other.tour(speed_mps);
        // Each misses two corners.
        ride.fixes.retain(|fix| !(500_000..1_400_000).contains(&fix.at_ms));
        other.fixes.retain(|fix| !(2_200_000..3_100_000).contains(&fix.at_ms));
        let share = ride.distance_with(&other, FixSource::OwnTracks, later_ms) / length_m;
        prop_assert!((0.98..1.02).contains(&share), "{share}");
    }

    #[test]
    fn two_devices_with_one_source_on_one_bike_count_once_though_their_clocks_differ_by_minutes(
        seed in any::<u64>(),
        [period_s, other_period_s] in prop::array::uniform2(prop::sample::select(&[2_i64, 5, 15][..])),
        later_ms in prop_oneof![40_000_i64..60_000, 60_000_i64..180_000],
        speed_mps in 5.0..12.0,
    ) {
        let (mut ride, mut other) = (Ride::new(seed, period_s, 3.0), Ride::new(!seed, other_period_s, 6.0));
        let length_m = ride.tour(speed_mps);
        other.tour(speed_mps);
        let share = ride.distance_with(&other, FixSource::default(), later_ms) / length_m;
        prop_assert!((0.99..1.03).contains(&share), "{share}");
    }

    #[test]
    fn two_devices_with_one_source_on_one_bike_count_about_once_though_one_reports_seldom(
        seed in any::<u64>(),
        (period_s, other_period_s, later_ms) in (periods_s(), periods_s(), prop_oneof![0_i64..30_000, 0_i64..180_000]),
        speed_mps in 5.0..12.0,
    ) {
        let (mut ride, mut other) = (Ride::new(seed, period_s, 3.0), Ride::new(!seed, other_period_s, 6.0));
        let length_m = ride.tour(speed_mps);
        other.tour(speed_mps);
        let share = ride.distance_with(&other, FixSource::default(), later_ms) / length_m;
        prop_assert!((0.9..1.1).contains(&share), "{share}");
    }
}

fn periods_s() -> impl Strategy<Value = i64> {
    prop::sample::select(&[2_i64, 5, 15, 30][..])
}

#[test]
fn one_device_that_keeps_coming_back_to_its_restaurant_is_not_taken_for_two() {
    for period_s in [5, 30, 60, 120] {
        let mut ride = Ride::new(0, period_s, 0.0);
        for bearing_deg in [0.0, 0.0, 70.0, 140.0, 140.0, 20.0] {
            ride.go(bearing_deg, 7.0, 120);
            ride.go(0.0, 0.0, 60);
            ride.go(bearing_deg + 180.0, 7.0, 120);
        }
        let share = distance_m(&ride.fixes) / (12.0 * 840.0);
        assert!((0.98..1.01).contains(&share), "{share} at {period_s} s");
    }
}

#[test]
fn sparse_fixes_lose_nothing_by_coming_back_to_a_tracker_that_was_left_at_the_restaurant() {
    for (period_s, other_period_s) in [(60, 30), (60, 120), (120, 5), (120, 300)] {
        let (mut ride, mut other) = (Ride::new(0, period_s, 3.0), Ride::new(1, other_period_s, 6.0));
        for bearing_deg in [0.0, 0.0, 70.0, 140.0] {
            ride.go(bearing_deg, 7.0, 120);
            ride.go(0.0, 0.0, 120);
            ride.go(bearing_deg + 180.0, 7.0, 120);
        }
        other.go(0.0, 0.0, 4 * 360);
        let share = ride.distance_with(&other, FixSource::OtherTracker, 7_000) / (8.0 * 840.0);
        assert!((0.99..1.01).contains(&share), "{share} at {period_s} and {other_period_s} s");
    }
}

#[test]
fn no_wild_fix_among_very_coarse_ones_is_taken_for_a_jump_or_a_second_device() {
    for seed in 0..600 {
        let mut ride = Ride::new(seed, 5, 300.0);
        ride.go(0.0, 0.0, 1200);
        assert!(distance_m(&ride.fixes) < 1.0, "{seed}");
    }
}

#[test]
fn a_lone_fix_far_off_the_road_is_left_out_though_a_car_could_have_reached_it() {
    let mut ride = Ride::new(0, 30, 0.0);
    ride.go(90.0, 5.0, 600);
    ride.displace(10..11, 900.0);
    assert!((distance_m(&ride.fixes) - 3000.0).abs() < 1.0);
}

#[test]
fn two_devices_with_one_source_on_one_bike_count_once_though_every_other_step_is_a_jump() {
    for (period_s, speed_mps, later_s) in [(30, 11.0, 33), (30, 8.0, 35), (30, 11.0, 22), (15, 11.5, 18)] {
        let (mut ride, mut other) = (Ride::new(0, 1, 3.0), Ride::new(1, 1, 6.0));
        ride.go(90.0, speed_mps, 600);
        other.go(90.0, speed_mps, 600);
        // By the times that they give, the one that seems to be behind reports a second before the other.
        ride.fixes.retain(|fix| fix.at_ms / 1000 % period_s == 0);
        other.fixes.retain(|fix| (fix.at_ms / 1000 + later_s + 1) % period_s == 0);
        let share = ride.distance_with(&other, FixSource::default(), later_s * 1000) / (600.0 * speed_mps);
        assert!((0.98..1.02).contains(&share), "{share} at {period_s} s, {later_s} s apart");
    }
}

#[test]
fn one_device_that_doubles_back_between_fixes_half_a_minute_apart_is_not_taken_for_two() {
    for (leg_s, speed_mps) in [(30, 5.0), (30, 12.0), (60, 5.0), (60, 12.0)] {
        let mut ride = Ride::new(0, 30, 0.0);
        for bearing_deg in [0.0, 180.0].repeat(5) {
            ride.go(bearing_deg, speed_mps, leg_s);
        }
        let share = distance_m(&ride.fixes) / (10.0 * leg_s as f64 * speed_mps);
        assert!((0.99..1.01).contains(&share), "{share} with legs of {leg_s} s at {speed_mps} m/s");
    }
}
