use futures_util::FutureExt;
use proptest::prelude::*;

use super::*;
use crate::{
    dispatch::{
        estimates::NoRoads,
        order::{Priority, Window},
    },
    fleet::Settings,
};

/// Everything is on one street, riders do a metre a second, and stops take no time.
fn street(metres: f64) -> Position {
    Position::new(1.0, 1.0).unwrap().travel(0.0, metres)
}

fn second(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap()
}

fn round() -> Round {
    let settings =
        Settings { speed_mps: Some(1.0), handover_s: Some(0), search_timeout_s: 5000, ..Settings::default() };
    Round::by_line(&settings, second(0))
}

fn free(metres: f64) -> Candidate {
    Candidate::free(metres.to_string().parse().unwrap(), street(metres))
}

/// From 0 m to 600 m.
fn order() -> Order {
    Order { dropoff: Some(street(600.0)), ..Order::at(street(0.0)) }
}

fn ask(order: Order, riders: &[Candidate], queued: usize) -> Quote {
    let (round, enquiry) = (round(), Enquiry { order, prep_s: None, rider: None });
    let waiting = as_placed(self::order(), Forecast::default(), &round);
    let outlook = Outlook::of(&round, riders.to_vec(), &vec![&waiting; queued]);
    let free: Vec<_> = riders.iter().filter(|rider| rider.free_at.is_none()).cloned().collect();
    quote(&enquiry, &free, &outlook, &round, &NoRoads).now_or_never().unwrap()
}

fn seconds(time: Option<Timestamp>) -> i64 {
    (time.unwrap().as_millisecond() + 500) / 1000
}

#[test]
fn a_quote_counts_the_approach_the_kitchen_and_the_delivery() {
    let at_once = ask(order(), &[free(100.0), free(900.0)], 0);
    assert_eq!([at_once.pickup_eta, at_once.dropoff_eta].map(seconds), [115, 715]);
    assert_eq!((at_once.obstacle, at_once.delivery_m), (None, Some(600.0)));
    assert!(seconds(at_once.dropoff_by) > 715 + 120);
    let cooking = ask(Order { ready_at: Some(second(500)), ..order() }, &[free(100.0)], 0);
    assert_eq!([cooking.pickup_eta, cooking.dropoff_eta].map(seconds), [500, 1100]);
}

#[test]
fn a_quote_waits_for_a_busy_rider_and_for_the_queue_unless_it_has_priority() {
    let busy = [Candidate { free_at: Some(second(300)), ..free(100.0) }];
    assert_eq!([0, 1, 2].map(|queued| seconds(ask(order(), &busy, queued).pickup_eta)), [415, 1615, 2815]);
    assert_eq!(seconds(ask(Order { priority: Priority::High, ..order() }, &busy, 2).pickup_eta), 415);
    assert_eq!(ask(order(), &busy, 6).obstacle, Some(Obstacle::NoRider));
}

#[test]
fn a_rider_who_is_too_far_too_small_or_going_home_is_no_rider() {
    let unsuited = [
        free(10_100.0),
        Candidate { max_size: Some(2), ..free(0.0) },
        Candidate { available_until: Some(second(99)), ..free(100.0) },
    ];
    let refused = ask(Order { size: Some(3), ..order() }, &unsuited, 0);
    assert_eq!(
        (refused.obstacle, refused.dropoff_by, refused.delivery_m),
        (Some(Obstacle::NoRider), None, Some(600.0))
    );
}

#[test]
fn a_window_is_met_or_said_to_be_too_soon_and_tomorrow_needs_no_rider_today() {
    let within = |after_s: Option<i64>, by_s| Order {
        window: Window { after: after_s.map(second), by: Some(second(by_s)) },
        ..order()
    };
    let obstacles = [700, 720].map(|by_s| ask(within(None, by_s), &[free(100.0)], 0).obstacle);
    assert_eq!(obstacles, [Some(Obstacle::TooLate), None]);
    let tomorrow = ask(within(Some(86_400), 88_200), &[], 0);
    assert_eq!((tomorrow.obstacle, seconds(tomorrow.dropoff_eta), tomorrow.forecast.quoted), (None, 86_700, None));
}

proptest! {
    #![proptest_config(crate::test_support::seeded())]

    #[test]
    fn the_times_are_in_order_and_each_order_in_the_queue_puts_them_off(
        metres in 0.0..1500.0, free_s in prop::option::of(0_i64..900), queued in 0_usize..2,
    ) {
        let riders = [Candidate { free_at: free_s.map(second), ..free(metres) }];
        let [shorter, longer] = [queued, queued + 1].map(|queued| ask(order(), &riders, queued));
        prop_assert!(longer.pickup_eta < longer.dropoff_eta && longer.dropoff_eta < longer.dropoff_by);
        prop_assert!(shorter.dropoff_eta < longer.dropoff_eta && shorter.dropoff_by < longer.dropoff_by);
    }
}
