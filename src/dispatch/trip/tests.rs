use std::collections::HashMap;

use proptest::prelude::*;

use super::*;
use crate::{
    dispatch::{Action, Context, DispatchView, Eta, RiderFacts, lifecycle::tests::order_at},
    store::json,
};

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

/// Everything is on one street, and riders do a metre a second.
fn street(metres: f64) -> Position {
    Position::from_e7(Position::new(1.0, 1.0).unwrap().travel(0.0, metres).to_e7())
}

fn settings() -> Settings {
    Settings { speed_mps: Some(1.0), handover_s: 10, max_orders: 5, ..Settings::default() }
}

fn after(dispatch: &Dispatch, action: &Action) -> Dispatch {
    dispatch.after(action, &Context::new(NOW, &settings(), &HashMap::new())).unwrap().dispatch
}

fn assigned(id: &str, from_m: f64, to_m: f64) -> Dispatch {
    let mut dispatch = Dispatch { order_id: id.parse().unwrap(), ..order_at(street(from_m)) };
    dispatch.order.dropoff = Some(street(to_m));
    after(&dispatch, &Action::Assign { rider: "ann".parse().unwrap(), ask: false, remake: false })
}

fn revise(trip: &mut Trip, orders: &mut [Dispatch], cause: Cause, rider_m: f64) {
    let rider = RiderFacts { position: Some(street(rider_m)), ..RiderFacts::default() };
    trip.revise(orders, cause, &rider, NOW, &settings());
}

/// A pickup is its order's id in capitals.
fn spelt(trip: &Trip) -> String {
    let letter = |stop: &Stop| match stop.action {
        StopAction::Pickup => stop.order_id.as_str().to_uppercase(),
        StopAction::Dropoff => stop.order_id.to_string(),
    };
    trip.stops.iter().map(letter).collect()
}

#[test]
fn orders_from_one_kitchen_are_collected_in_one_visit_and_the_nearer_is_delivered_first() {
    let (mut trip, mut orders) = (Trip::default(), [assigned("a", 100.0, 400.0), assigned("b", 100.0, 200.0)]);
    revise(&mut trip, &mut orders, Cause::Offer, 0.0);
    assert_eq!(spelt(&trip), "ABba");
    let etas = trip.etas([100.0, 0.0, 100.0, 200.0], NOW, &settings());
    assert_eq!(etas.into_iter().map(Timestamp::as_second).collect::<Vec<_>>(), [110, 110, 230, 450]);
    // The trip ends with `a`, so only that says when the rider is free.
    let free_s = |order: &Dispatch| Some((order.rider_free_at(&settings())?.as_millisecond() + 500) / 1000);
    assert_eq!(orders.each_ref().map(free_s), [Some(460), None]);
}

#[test]
fn a_stop_made_out_of_turn_has_the_rest_planned_again() {
    let mut orders = [assigned("a", 0.0, 100.0), assigned("b", 0.0, 200.0), assigned("c", 0.0, 300.0)]
        .map(|order| after(&order, &Action::Pickup(None)));
    let mut trip = Trip::default();
    revise(&mut trip, &mut orders, Cause::Offer, 0.0);
    assert_eq!(spelt(&trip), "abc");
    let version = trip.version;
    revise(&mut trip, &mut orders[..2], Cause::Handover, 300.0);
    assert_eq!((spelt(&trip), trip.version), ("ba".into(), version + 1));
}

#[test]
fn a_copy_from_before_there_were_trips_is_a_trip_of_one() {
    let order = assigned("a", 100.0, 400.0);
    let picked_up = after(&order, &Action::Pickup(None));
    let handed_on = after(&picked_up, &Action::Assign { rider: "bob".parse().unwrap(), ask: true, remake: false });
    for order in [order, picked_up, handed_on] {
        let copy = json(&DispatchView::without_details(&order, Eta::default()));
        assert_eq!(Trip::from_copy(&copy), Some(Trip::of_one(&order)));
    }
}

#[test]
fn an_answer_shows_the_order_as_its_rider_sees_it_and_not_the_stored_trip() {
    let (mut trip, mut orders) = (Trip::default(), [assigned("a", 100.0, 400.0), assigned("b", 50.0, 200.0)]);
    revise(&mut trip, &mut orders, Cause::Offer, 0.0);
    let view = TripView::of(&trip.to_copy(&orders).unwrap(), None, NOW, &settings());
    let shown: serde_json::Value = serde_json::from_str(view.dispatch.unwrap().get()).unwrap();
    assert_eq!(shown, serde_json::json!(DispatchView::without_details(&orders[1], Eta::default())));
    assert_eq!(view.stops.len(), 4);
}

proptest! {
    #![proptest_config(crate::test_support::seeded())]

    #[test]
    fn an_order_that_comes_and_goes_leaves_the_trip_as_it_was(ways in prop::collection::vec([0.0..3000.0, 0.0..3000.0], 2..6)) {
        let order = |(id, [from_m, to_m]): (&str, [f64; 2])| assigned(id, from_m, to_m);
        let mut orders: Vec<_> = ["a", "b", "c", "d", "e"].into_iter().zip(ways).map(order).collect();
        let (mut trip, earlier) = (Trip::default(), orders.len() - 1);
        revise(&mut trip, &mut orders[..earlier], Cause::Disruption, 0.0);
        let before = spelt(&trip);
        revise(&mut trip, &mut orders, Cause::Offer, 500.0);
        prop_assert_eq!(trip.stops.len(), 2 * orders.len());
        revise(&mut trip, &mut orders[..earlier], Cause::Offer, 900.0);
        prop_assert_eq!(spelt(&trip), before);
    }
}
