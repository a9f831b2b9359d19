use proptest::prelude::*;

use super::*;
use crate::dispatch::{
    Action, Consent, DispatchView, Eta,
    estimates::{Conditions, Schedule, Speeds},
    order::tests::{after, assign, order_at},
    trip::{RoutedLeg, Trip, Unrouted, Way, legs_among},
    views::{PingCopy, ping_copy},
};

use crate::fleet::Settings;

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

/// Everything is on one street, and riders do a metre a second.
fn street(metres: f64) -> Position {
    Position::from_e7(Position::new(1.0, 1.0).unwrap().travel(0.0, metres).to_e7())
}

fn settings() -> Settings {
    Settings { speed_mps: Some(1.0), handover_s: Some(10), max_orders: 5, ..Settings::default() }
}

fn assigned(id: &str, from_m: f64, to_m: f64) -> Dispatch {
    let mut dispatch = Dispatch { order_id: id.parse().unwrap(), ..order_at(street(from_m)) };
    dispatch.order.dropoff = Some(street(to_m));
    after(&dispatch, &assign("ann", Consent::Assumed), &settings())
}

fn carried(id: &str, to_m: f64) -> Dispatch {
    after(&assigned(id, 0.0, to_m), &Action::Pickup(None), &settings())
}

fn revise_with(speeds: &Speeds, trip: &mut Trip, orders: &mut [Dispatch], cause: Cause, rider_m: f64) {
    let rider = TripRider { position: Some(street(rider_m)), ..TripRider::default() };
    revise(trip, orders, cause, &rider, &Conditions { now: NOW, settings: &settings(), speeds });
}

fn revise_at(trip: &mut Trip, orders: &mut [Dispatch], cause: Cause, rider_m: f64) {
    revise_with(&Speeds::by_line(&settings()), trip, orders, cause, rider_m);
}

/// A pickup is its order's id in capitals.
fn spelt(trip: &Trip) -> String {
    let letter = |stop: &Stop| match stop.action {
        StopAction::Pickup => stop.order_id.as_str().to_uppercase(),
        StopAction::Dropoff | StopAction::Return => stop.order_id.to_string(),
    };
    trip.stops().iter().map(letter).collect()
}

fn whole_seconds(time: Timestamp) -> i64 {
    (time.as_millisecond() + 500) / 1000
}

#[test]
fn orders_from_one_kitchen_are_collected_in_one_visit_and_the_nearer_is_delivered_first() {
    let (mut trip, mut orders) = (Trip::default(), [assigned("a", 100.0, 400.0), assigned("b", 100.0, 200.0)]);
    revise_at(&mut trip, &mut orders, Cause::Offer, 0.0);
    assert_eq!(spelt(&trip), "ABba");
    let conditions = Conditions { now: NOW, settings: &settings(), speeds: &Speeds::by_line(&settings()) };
    let schedule = Schedule::of(&trip.itinerary, street(0.0), &conditions);
    assert_eq!(schedule.stops.iter().map(|stop| whole_seconds(stop.eta)).collect::<Vec<_>>(), [110, 110, 230, 450]);
    assert_eq!(trip.free_at.map(whole_seconds), Some(460));
}

#[test]
fn a_stop_made_out_of_turn_has_the_rest_planned_again() {
    let (mut trip, mut orders) = (Trip::default(), [carried("a", 100.0), carried("b", 200.0), carried("c", 300.0)]);
    revise_at(&mut trip, &mut orders, Cause::Offer, 0.0);
    assert_eq!(spelt(&trip), "abc");
    let version = trip.version;
    revise_at(&mut trip, &mut orders[..2], Cause::StopMade(street(300.0), NOW), 300.0);
    assert_eq!((spelt(&trip), trip.version), ("ba".into(), version + 1));
}

#[test]
fn a_plan_made_by_straight_line_is_made_again_once_by_road() {
    let speeds = Speeds::by_line(&settings()).with_roads();
    let (mut trip, mut orders) = (Trip::default(), [carried("a", 100.0), carried("b", 200.0)]);
    revise_with(&speeds, &mut trip, &mut orders, Cause::Offer, 0.0);
    assert_eq!((spelt(&trip), trip.unrouted), ("ab".into(), Some(Unrouted::Plan)));

    // The street is one-way from `b` to `a`.
    let against = |leg: Leg| leg.to == street(100.0) && leg.from == street(0.0) || leg.from == street(100.0);
    let route = |leg| RoutedLeg { leg, way: Way::ByRoad(if against(leg) { 500.0 } else { 150.0 }) };
    let routed: Vec<_> = legs_among(street(0.0), trip.stops()).into_iter().map(route).collect();
    trip.itinerary.add_routed(&routed);
    revise_with(&speeds, &mut trip, &mut orders, Cause::NewTimes, 0.0);
    assert_eq!((spelt(&trip), trip.unrouted), ("ba".into(), None));
    assert_eq!(orders[0].sharing().map(|sharing| whole_seconds(sharing.alone_at)), Some(510));
}

#[test]
fn a_rider_who_has_only_moved_is_not_excused_a_late_pickup() {
    let (mut trip, mut orders) = (Trip::default(), [assigned("a", 100.0, 400.0)]);
    revise_at(&mut trip, &mut orders, Cause::Offer, 0.0);
    let version = trip.version;
    revise_at(&mut trip, &mut orders, Cause::NewTimes, -500.0);
    let expected_at = orders[0].assignment.as_ref().unwrap().expected_pickup_at;
    assert_eq!([expected_at, trip.free_at].map(|time| time.map(whole_seconds)), [Some(110), Some(940)]);
    assert_eq!(trip.version, version);
}

#[test]
fn an_order_may_have_any_number_of_stops() {
    let mut merges = Vec::new();
    for_each_merge(&mut Vec::new(), &[0, 1], 2..5, &mut |merge| merges.push(merge.to_vec()));
    assert_eq!((merges.len(), &merges[0][..], &merges[9][..]), (10, &[0, 1, 2, 3, 4][..], &[2, 3, 4, 0, 1][..]));
}

#[test]
fn a_ping_is_shown_the_order_as_its_rider_sees_it_and_not_the_stored_trip() {
    let (mut trip, mut orders) = (Trip::default(), [assigned("a", 100.0, 400.0), assigned("b", 50.0, 200.0)]);
    revise_at(&mut trip, &mut orders, Cause::Offer, 0.0);
    let copy = PingCopy::read(&ping_copy(&trip, &orders.each_ref()).unwrap()).unwrap();
    let shown: serde_json::Value = serde_json::from_str(copy.foremost.get()).unwrap();
    assert_eq!(shown, serde_json::json!(DispatchView::without_details(&orders[1], Eta::default())));
    assert_eq!(copy.itinerary, trip.itinerary);
}

proptest! {
    #![proptest_config(crate::test_support::seeded())]

    #[test]
    fn an_order_that_comes_and_goes_leaves_the_trip_as_it_was(ways in prop::collection::vec([0.0..3000.0, 0.0..3000.0], 2..6)) {
        let order = |(id, [from_m, to_m]): (&str, [f64; 2])| assigned(id, from_m, to_m);
        let mut orders: Vec<_> = ["a", "b", "c", "d", "e"].into_iter().zip(ways).map(order).collect();
        let (mut trip, earlier) = (Trip::default(), orders.len() - 1);
        revise_at(&mut trip, &mut orders[..earlier], Cause::Disruption, 0.0);
        let before = spelt(&trip);
        revise_at(&mut trip, &mut orders, Cause::Offer, 500.0);
        prop_assert_eq!(trip.stops().len(), 2 * orders.len());
        revise_at(&mut trip, &mut orders[..earlier], Cause::Offer, 900.0);
        prop_assert_eq!(spelt(&trip), before);
    }
}
