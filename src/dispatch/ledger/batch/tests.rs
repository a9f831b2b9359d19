use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::dispatch::{Edit, StopAction, lifecycle::tests::order_at};

const RIDERS: [&str; 2] = ["ann", "bob"];
const ORDERS: [&str; 5] = ["a", "b", "c", "d", "e"];

fn street(metres: f64) -> Position {
    Position::new(1.0, 1.0).unwrap().travel(0.0, metres)
}

/// Orders from one kitchen, which go farther and farther, and free riders.
fn evening(max_orders: usize) -> Locked {
    let order = |(id, metres): (&str, f64)| {
        let mut dispatch = Dispatch { order_id: id.parse().unwrap(), ..order_at(street(0.0)) };
        dispatch.order.dropoff = Some(street(metres));
        (dispatch.order_id.clone(), dispatch)
    };
    let rider = |id: &str| (id.parse().unwrap(), Profile::blank(id.parse().unwrap()));
    let dispatches = ORDERS.into_iter().zip([100.0, 200.0, 300.0, 400.0, 500.0]).map(order).collect();
    Locked { dispatches, profiles: RIDERS.map(rider).into(), max_orders }
}

fn request(order: &str, action: Action) -> Request {
    Request::by_system(order.parse().unwrap(), action)
}

fn assign(order: &str, rider: &str, ask: bool) -> Request {
    request(order, Action::Assign { rider: rider.parse().unwrap(), ask, remake: false })
}

/// As the matcher would propose these orders, from what the batch now holds.
fn share(batch: &Batch, orders: &[&str], rider: &str) -> Request {
    let rider: RiderId = rider.parse().unwrap();
    let seen = |id: &&str| (id.parse().unwrap(), batch.dispatches[&id.parse::<OrderId>().unwrap()].version);
    let trip = batch.trip_of(&rider);
    let (trip_version, stops) = (trip.as_ref().map(|trip| trip.version), trip.unwrap_or_default().stops);
    let proposal = Proposal { rider, orders: orders.iter().map(seen).collect(), trip_version, stops };
    request(orders[0], Action::Share(Arc::new(proposal)))
}

#[test]
fn a_rider_freed_by_one_request_can_be_given_another_order_by_the_next_and_never_two() {
    let ann: RiderId = "ann".parse().unwrap();
    let offer = |order| request(order, Action::Offer { rider: ann.clone(), version: 1 });
    let (settings, sightings, routing) = (Settings::default(), Sightings::new(), Routing::default());

    let mut first = Batch::new(Timestamp::UNIX_EPOCH, &settings, evening(1), &sightings, &routing);
    first.apply(&offer("b")).unwrap();
    assert_eq!(first.apply(&offer("a")), Err(Denial::RiderUnsuited));
    assert!(first.orders_in_the_way().is_empty());

    let later = Timestamp::from_second(60).unwrap();
    let locked = Locked { dispatches: first.dispatches, profiles: first.profiles, max_orders: 1 };
    let mut second = Batch::new(later, &settings, locked, &sightings, &routing);
    second.apply(&request("b", Action::Tick)).unwrap();
    assert_eq!(second.apply(&offer("a")).unwrap().holder(), Some(&ann));
    assert_eq!(second.orders_in_the_way(), [&"b".parse::<OrderId>().unwrap()]);
    assert_eq!(second.profiles[&ann].missed_offers, 1);
}

#[test]
fn the_limit_in_sql_binds_an_instance_that_believes_in_a_higher_one() {
    let (settings, sightings) = (Settings { max_orders: 3, ..Settings::default() }, Sightings::new());
    let mut batch = Batch::new(Timestamp::UNIX_EPOCH, &settings, evening(2), &sightings, &Routing::default());
    assert_eq!(batch.apply(&share(&batch, &["a", "b", "c"], "ann")), Err(Denial::RiderUnsuited));
    batch.apply(&assign("a", "ann", false)).unwrap();
    batch.apply(&assign("b", "ann", false)).unwrap();
    assert_eq!(batch.apply(&assign("c", "ann", false)), Err(Denial::RiderBusy));
}

#[test]
fn a_proposal_for_a_trip_or_an_order_that_has_changed_since_offers_nothing() {
    let (settings, sightings) = (Settings { max_orders: 5, ..Settings::default() }, Sightings::new());
    let mut batch = Batch::new(Timestamp::UNIX_EPOCH, &settings, evening(5), &sightings, &Routing::default());
    batch.apply(&assign("a", "ann", false)).unwrap();
    for overtaking in [request("a", Action::Pickup(None)), request("c", Action::Cancel)] {
        let proposal = share(&batch, &["b", "c"], "ann");
        batch.apply(&overtaking).unwrap();
        assert!(batch.apply(&proposal).is_err());
        assert_eq!(batch.dispatches.values().filter(|order| order.holder().is_some()).count(), 1);
    }
}

fn any_request(batch: &Batch, kind: u8, [order, other]: [&str; 2], rider: &str) -> Request {
    let id = || rider.parse::<RiderId>().unwrap();
    let action = match kind {
        0..3 if order != other => return share(batch, &[order, other], rider),
        0..5 => return share(batch, &[order], rider),
        5..9 => return assign(order, rider, kind < 7),
        9..13 => Action::Accept(id()),
        13 => Action::Decline(id()),
        14 => Action::Release(id()),
        15..18 => Action::Pickup(None),
        18 => Action::Complete(None),
        19 => Action::Reassign { rider: id(), remake: order == other },
        20 => Action::Edit(Edit { dropoff: Some((order != other).then(|| street(-700.0))), ..Edit::default() }),
        21 if order == other => Action::Cancel,
        _ => Action::Tick,
    };
    request(order, action)
}

proptest! {
    #![proptest_config(crate::test_support::seeded())]

    #[test]
    fn any_history_keeps_each_trip_true_to_its_orders(
        turns in prop::collection::vec((0_u8..24, [0_usize..5, 0_usize..5], 0_usize..2, 0_i64..8), 0..60),
    ) {
        let (settings, sightings) = (Settings { max_orders: 3, ..Settings::default() }, Sightings::new());
        let mut batch = Batch::new(Timestamp::UNIX_EPOCH, &settings, evening(3), &sightings, &Routing::default());
        for (kind, orders, rider, wait_s) in turns {
            batch.now += jiff::SignedDuration::from_secs(wait_s);
            let request = any_request(&batch, kind, orders.map(|order| ORDERS[order]), RIDERS[rider]);
            let _denied = batch.apply(&request).is_err();

            for rider in batch.profiles.keys() {
                let held: Vec<_> = batch.dispatches.values().filter(|order| order.holder() == Some(rider)).collect();
                let trip = batch.trip_of(rider).unwrap_or_default();
                prop_assert!(held.len() <= 3 && trip.order_ids.len() == held.len());
                prop_assert_eq!(trip.stops.len(), held.iter().flat_map(|order| order.stops()).count());
                for order in &held {
                    let actions = |stop: &crate::dispatch::Stop| (stop.action == StopAction::Pickup, stop.position);
                    let own = trip.stops.iter().filter(|stop| stop.order_id == order.order_id);
                    prop_assert!(own.map(actions).eq(order.stops().map(|stop| actions(&stop))));
                }
                let assignments = || held.iter().map(|order| order.assignment.as_ref().unwrap());
                let slots: BTreeSet<_> = assignments().map(|assignment| assignment.slot).collect();
                prop_assert!(slots.len() == held.len() && slots.iter().all(|slot| *slot < 3));
                let offers: BTreeSet<_> = assignments().filter_map(|assignment| assignment.offer_id.as_ref()).collect();
                let standing = assignments().filter(|own| own.offer_expires_at.is_some() && !own.joins_offer).count();
                prop_assert!(offers.len() <= 1 && standing == offers.len());
            }
        }
    }
}
