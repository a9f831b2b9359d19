use std::collections::HashSet;

use jiff::Timestamp;
use proptest::prelude::*;

use super::*;
use crate::{
    dispatch::{
        estimates::{Conditions, Schedule, Speeds},
        matching::UnderWay,
        order::{
            Consent, WaitingReason,
            tests::{after, assign, order_at},
        },
        planner::{Cause, TripRider, revise},
        trip::Trip,
    },
    fleet::Settings,
    spatial::Position,
};

const NOW: Timestamp = Timestamp::UNIX_EPOCH;
const SPEED_MPS: f64 = 5.0;

fn place([east_m, north_m]: [f64; 2]) -> Position {
    Position::new(1.0, 1.0).unwrap().travel(90.0, east_m).travel(0.0, north_m)
}

fn settings() -> Settings {
    Settings { speed_mps: Some(SPEED_MPS), max_orders: 3, handover_s: Some(0), ..Settings::default() }
}

fn order(id: usize, from: [f64; 2], to: [f64; 2]) -> Dispatch {
    let mut dispatch = Dispatch { order_id: id.to_string().parse().unwrap(), ..order_at(place(from)) };
    dispatch.order.dropoff = Some(place(to));
    dispatch
}

fn to_one_street() -> [Dispatch; 2] {
    [order(0, [0.0, 0.0], [2000.0, 0.0]), order(1, [0.0, 0.0], [2050.0, 0.0])]
}

fn free(id: &str, north_m: f64) -> Candidate {
    Candidate::free(id.parse().unwrap(), place([0.0, north_m]))
}

fn decisions(settings: &Settings, orders: &[Dispatch], riders: &[Candidate]) -> Vec<Decision> {
    let round = Round::by_line(settings, NOW);
    let ride_s = |profile, leg| round.shared_line_s(profile, leg);
    plan_sharing(&round, orders, riders, &TravelTimes::by_line(&round, orders, riders), &ride_s).decisions
}

/// Who is offered each order.
fn asked(settings: &Settings, orders: &[Dispatch], riders: &[Candidate]) -> Vec<String> {
    let rider_of = |decision| match decision {
        Decision::Offer(rider) => riders[rider].id.to_string(),
        Decision::Share(proposal) => proposal.rider.to_string(),
        Decision::Wait(_) => "nobody".into(),
    };
    decisions(settings, orders, riders).into_iter().map(rider_of).collect()
}

/// Gives a rider an order, as the ledger would.
fn give(rider: &mut Candidate, orders: &[&Dispatch], cause: Cause, consent: Consent, settings: &Settings) {
    let action = assign(rider.id.as_str(), consent);
    let under_way = rider.trip.get_or_insert(UnderWay { trip: Trip::default(), orders: Vec::new() });
    under_way.orders.extend(orders.iter().map(|order| after(order, &action, settings)));
    let on_trip = TripRider { position: Some(rider.position), ..TripRider::default() };
    let conditions = Conditions { now: NOW, settings, speeds: &Speeds::by_line(settings) };
    revise(&mut under_way.trip, &mut under_way.orders, cause, &on_trip, &conditions);
}

/// A rider with all that the matcher gives it, of orders that come two at a time.
fn given_in_waves(mut rider: Candidate, orders: &[Dispatch], settings: &Settings) -> Candidate {
    for wave in orders.chunks(2) {
        let decisions = decisions(settings, wave, std::slice::from_ref(&rider));
        let taken = wave.iter().zip(&decisions).filter(|(_, decision)| !matches!(decision, Decision::Wait(_)));
        let (taken, decisions): (Vec<_>, Vec<_>) = taken.unzip();
        match decisions.first() {
            Some(Decision::Share(proposal)) => {
                give(&mut rider, &taken, Cause::Proposed(proposal), Consent::Assumed, settings);
            }
            Some(_) => give(&mut rider, &taken, Cause::Offer, Consent::Assumed, settings),
            None => (),
        }
    }
    rider
}

fn dropoff_at(order: &Dispatch, trip: &Trip, rider: &Candidate, settings: &Settings) -> Timestamp {
    let conditions = Conditions { now: NOW, settings, speeds: &Speeds::by_line(settings) };
    Schedule::of(&trip.itinerary, rider.position, &conditions).eta_of(&order.order_id).dropoff.unwrap()
}

#[test]
fn a_tight_deadline_keeps_an_order_from_waiting_for_another() {
    // Alone each takes 400 s, and the second is not ready for 100 s.
    let offers = |deliver_by_s| {
        let [mut first, mut second] = to_one_street();
        first.order.window.by = Timestamp::from_second(deliver_by_s).ok();
        second.order.ready_at = Timestamp::from_second(100).ok();
        asked(&settings(), &[first, second], &[free("ann", 0.0)])
    };
    assert_eq!([offers(450), offers(3000)], [["ann", "nobody"], ["ann", "ann"]]);
}

#[test]
fn two_orders_to_one_street_share_a_rider_unless_another_is_idle_nearby() {
    let orders = to_one_street();
    assert_eq!(asked(&settings(), &orders, &[free("ann", 0.0), free("far", 6700.0)]), ["ann", "ann"]);
    let apart: HashSet<_> = asked(&settings(), &orders, &[free("ann", 0.0), free("bob", 600.0)]).into_iter().collect();
    assert_eq!(apart, ["ann".into(), "bob".into()].into());
}

#[test]
fn what_must_ride_alone_does() {
    let offers = |settings: &Settings, orders: &[Dispatch], rider| {
        asked(settings, orders, &[rider]).iter().filter(|rider| *rider == "ann").count()
    };
    let [one, other] = to_one_street();
    let (mut solo, mut unbound) = (other.clone(), other.clone());
    solo.order.solo = true;
    unbound.order.dropoff = None;
    let opposite = order(1, [0.0, 0.0], [-2000.0, 0.0]);
    for other in [solo, unbound, opposite] {
        assert_eq!(offers(&settings(), &[one.clone(), other], free("ann", 0.0)), 1);
    }
    assert_eq!(offers(&settings(), &to_one_street(), Candidate { capacity: Some(1), ..free("ann", 0.0) }), 1);
    assert_eq!(offers(&settings(), &to_one_street(), free("ann", 0.0)), 2);
}

#[test]
fn an_order_joins_a_trip_under_way_once_its_rider_has_answered() {
    let [first, second] = to_one_street();
    for has_answered in [true, false] {
        let mut ann = free("ann", 100.0);
        give(
            &mut ann,
            &[&first],
            Cause::Offer,
            if has_answered { Consent::Assumed } else { Consent::Asked },
            &settings(),
        );
        match &decisions(&settings(), std::slice::from_ref(&second), &[ann, free("far", 6700.0)])[0] {
            Decision::Share(proposal) => assert!(has_answered && proposal.stops.len() == 4),
            Decision::Wait(waiting) => assert!(!has_answered && waiting.reason == WaitingReason::RiderFinishing),
            Decision::Offer(_) => panic!("it was sent to the far rider"),
        }
    }
}

proptest! {
    #![proptest_config(crate::test_support::seeded())]

    #[test]
    fn no_order_is_delayed_beyond_the_limit_however_many_are_added(
        ways in prop::collection::vec([[0.0..600.0, 0.0..600.0], [0.0..2000.0, 0.0..2000.0]], 2..12),
        max_detour_s in 0_u32..500,
    ) {
        let settings = Settings { max_orders: 5, max_detour_s, handover_s: Some(15), ..settings() };
        let orders: Vec<_> = ways.into_iter().enumerate().map(|(id, [from, to])| order(id, from, to)).collect();
        let ann = given_in_waves(free("ann", 0.0), &orders, &settings);
        let dropoff_s = |order: &Dispatch, trip: &Trip| dropoff_at(order, trip, &ann, &settings).as_second();
        let UnderWay { trip, orders } = ann.trip.as_ref().unwrap();
        prop_assert!(orders.len() <= 5);
        for order in orders {
            prop_assert!(dropoff_s(order, trip) <= dropoff_s(order, &Trip::of_one(order)) + i64::from(max_detour_s) + 1);
        }
    }

    #[test]
    fn sharing_makes_no_order_late_that_would_have_been_on_time_alone(
        wishes in prop::collection::vec(([[0.0..300.0, 0.0..300.0], [0.0..2000.0, 0.0..2000.0]], 0_i64..200, 300_i64..1800), 2..12),
        handover_s in prop::option::of(0_u32..60),
    ) {
        let settings = Settings { max_orders: 5, max_detour_s: 1800, handover_s, ..settings() };
        let as_order = |(id, (way, ready_s, deliver_by_s)): (usize, ([[f64; 2]; 2], i64, i64))| {
            let mut order = order(id, way[0], way[1]);
            order.order.ready_at = Timestamp::from_second(ready_s).ok().filter(|_| id > 0);
            order.order.window.by = Timestamp::from_second(deliver_by_s).ok();
            order
        };
        let orders: Vec<_> = wishes.into_iter().enumerate().map(as_order).collect();
        let ann = given_in_waves(free("ann", 0.0), &orders, &settings);
        let UnderWay { trip, orders } = ann.trip.as_ref().unwrap();
        for order in orders {
            let is_on_time = |trip| Some(dropoff_at(order, trip, &ann, &settings)) <= order.order.window.by;
            let alone = Trip::of_one(order);
            prop_assert!(is_on_time(trip) || !is_on_time(&alone), "{} is late on {trip:?}", order.order_id);
        }
    }
}

#[test]
fn a_rider_whose_shift_ends_soon_is_asked_before_one_who_is_a_little_nearer() {
    let asked_of = |ends_in_s, north_m| {
        let leaving = Candidate { available_until: Timestamp::from_second(ends_in_s).ok(), ..free("leaving", north_m) };
        asked(&settings(), &to_one_street()[..1], &[free("staying", 500.0), leaving])
    };
    assert_eq!(asked_of(900, 1000.0), ["leaving"]);
    assert_eq!(asked_of(7200, 1000.0), ["staying"]);
    assert_eq!(asked_of(900, 2500.0), ["staying"]);
}
