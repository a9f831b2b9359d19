use proptest::prelude::*;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rand_distr::StandardNormal;

use super::*;
use crate::{ids::RiderId, spatial::Position, travel::Source};

fn rider(number: usize) -> RiderId {
    number.to_string().parse().unwrap()
}

fn ride(number: usize, base_s: f64, seconds: f64) -> Lesson {
    Lesson {
        rider: Some(rider(number)),
        timed: Timed::Ride { profile: Profile::Car, source: Source::Line, base_s },
        seconds,
    }
}

fn kitchen(id: &str) -> Kitchen {
    Kitchen::Restaurant(id.parse().unwrap())
}

/// Rides of 2 to 15 minutes by 20 riders, each off from `true_s` by luck with σ 0.2.
struct Town {
    learnt: Learnt,
    random: Xoshiro256PlusPlus,
}

impl Town {
    fn new(seed: u64) -> Self {
        Self { learnt: Learnt::default(), random: Xoshiro256PlusPlus::seed_from_u64(seed) }
    }

    fn luck(&mut self) -> f64 {
        (0.2 * self.random.sample::<f64, _>(StandardNormal)).exp()
    }

    fn ride(&mut self, count: usize, true_s: impl Fn(usize, f64) -> f64) {
        for number in 0..count {
            let (base_s, luck) = (self.random.random_range(120.0..900.0), self.luck());
            self.learnt.learn(&ride(number % 20, base_s, true_s(number % 20, base_s) * luck));
        }
    }

    fn estimate_s(&self, base_s: f64) -> f64 {
        self.learnt.rides(Profile::Car, Source::Line).fit.seconds(base_s)
    }
}

fn is_within(share: f64, value: f64, of: f64) -> bool {
    (value / of - 1.0).abs() <= share
}

#[test]
fn a_fit_needs_five_rides_and_takes_no_notice_of_lunch() {
    let mut town = Town::new(0);
    for seconds in [1500.0, 1400.0, 9000.0, 1600.0] {
        town.learnt.learn(&ride(0, 1000.0, seconds));
        assert!(is_within(0.0, town.estimate_s(1000.0), 1000.0));
    }
    town.learnt.learn(&ride(0, 1000.0, 1500.0));
    assert!(is_within(0.03, town.estimate_s(1000.0), 1500.0) && is_within(0.03, town.estimate_s(200.0), 300.0));
    assert_eq!(town.learnt.pace_of(&rider(0)), RiderPace::default());
}

#[test]
fn two_buttons_pressed_together_teach_nothing() {
    let mut town = Town::new(0);
    for _ in 0..50 {
        town.learnt.learn(&ride(0, 300.0, 2.0));
        town.learnt.learn(&Lesson { rider: None, timed: Timed::Door, seconds: 0.4 });
    }
    assert_eq!((town.learnt.rides(Profile::Car, Source::Line).count(), town.learnt.door().count), (0, 0));
}

#[test]
fn each_kitchen_has_its_own_wait_and_a_new_one_has_the_fleets() {
    let mut town = Town::new(0);
    for _ in 0..40 {
        for (id, seconds) in [("quick", 60.0), ("usual", 200.0), ("slow", 700.0)] {
            let seconds = seconds * town.luck();
            town.learnt.learn(&Lesson { rider: None, timed: Timed::Wait(kitchen(id)), seconds });
        }
    }
    for (id, seconds) in [("quick", 60.0), ("slow", 700.0), ("new", 200.0)] {
        assert!(is_within(0.15, town.learnt.wait_at(&kitchen(id)).seconds, seconds), "{id}");
    }
}

#[test]
fn a_place_is_one_kitchen_and_its_neighbour_another() {
    let place = |lat| Kitchen::of(None, Position::new(lat, -8.0).unwrap());
    assert_eq!(place(41.000_11), place(41.000_12));
    assert_ne!(place(41.000_11), place(41.001));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, ..crate::test_support::seeded() })]

    #[test]
    fn short_and_long_rides_are_both_timed_and_rain_is_followed_within_a_hundred(seed: u64) {
        let mut town = Town::new(seed);
        town.ride(400, |_, base_s| 200.0 + 0.8 * base_s);
        prop_assert!(is_within(0.15, town.estimate_s(150.0), 320.0) && is_within(0.1, town.estimate_s(850.0), 880.0));
        let nine_in_ten = town.learnt.rides(Profile::Car, Source::Line).nine_in_ten;
        prop_assert!(is_within(0.08, nine_in_ten, 1.3), "{nine_in_ten}");
        town.ride(100, |_, base_s| 1.5 * (200.0 + 0.8 * base_s));
        prop_assert!(is_within(0.08, town.estimate_s(500.0), 900.0));
    }

    #[test]
    fn a_slow_rider_has_its_own_pace_and_slows_nobody_else(seed: u64) {
        let mut town = Town::new(seed);
        town.ride(800, |rider, base_s| if rider == 7 { 1.6 * base_s } else { base_s });
        prop_assert!(is_within(0.15, town.learnt.pace_of(&rider(7)).ride, 1.6));
        prop_assert!(is_within(0.15, town.learnt.pace_of(&rider(8)).ride * town.estimate_s(500.0), 500.0));
    }

    #[test]
    fn no_lessons_give_an_estimate_that_is_not_a_time(rides in prop::collection::vec((0.0..1e5, -10.0..1e6), 0..60)) {
        let mut town = Town::new(0);
        for (base_s, seconds) in rides {
            town.learnt.learn(&ride(0, base_s, seconds));
            prop_assert!((100.0..6000.0).contains(&town.estimate_s(500.0)) && town.estimate_s(0.0) == 0.0);
        }
    }
}
