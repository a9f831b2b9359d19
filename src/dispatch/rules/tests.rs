use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;

use super::*;
use crate::{
    dispatch::{
        Action, Consent, Edit, Food, Order, State,
        estimates::Speeds,
        order::tests::assign,
        order::{Completion, FailureCause, Forecast, OnFailure, Reporter},
        trip::{Proposal, SeenOrder, stops_of},
    },
    fleet::{LastPosition, RiderProfile, Settings, Traits},
    ids::{OrderId, RiderId},
    spatial::Position,
};

const RIDERS: [&str; 2] = ["ann", "bob"];
const ORDERS: [&str; 5] = ["a", "b", "c", "d", "e"];

fn street(metres: f64) -> Position {
    Position::new(1.0, 1.0).unwrap().travel(0.0, metres)
}

fn order_id(id: &str) -> OrderId {
    id.parse().unwrap()
}

fn rider_id(id: &str) -> RiderId {
    id.parse().unwrap()
}

/// Orders from one kitchen, which go farther and farther, and free riders on bikes who are 530 m from it.
struct Evening {
    set: WorkingSet,
    settings: Settings,
    now: Timestamp,
}

impl Evening {
    fn new(max_orders: u8) -> Self {
        let settings = Settings { max_orders, ..Settings::default() };
        let mut evening = Self { set: WorkingSet::default(), settings, now: Timestamp::UNIX_EPOCH };
        for (id, metres) in ORDERS.into_iter().zip([100.0, 200.0, 300.0, 400.0, 500.0]) {
            let order = Order { dropoff: Some(street(metres)), ..Order::at(street(0.0)) };
            evening.apply(&Command::Place(Placement::new(order_id(id), order, Actor::system()))).unwrap();
        }
        let last_fix = serde_json::json!({"lat": street(530.0).lat(), "lon": 1.0, "at": Timestamp::UNIX_EPOCH});
        for id in RIDERS {
            let mut profile = RiderProfile::blank(rider_id(id));
            profile.traits = Traits::new(Some("bike"), []);
            profile.last_position = Some(serde_json::from_value::<LastPosition>(last_fix.clone()).unwrap());
            evening.set.riders.insert(rider_id(id), profile);
        }
        evening
    }

    fn apply(&mut self, command: &Command) -> Result<(), Denial> {
        let conditions =
            Conditions { now: self.now, settings: &self.settings, speeds: &Speeds::by_line(&self.settings) };
        apply(&mut self.set, command, &conditions)
    }

    fn act(&mut self, order: &str, action: Action) -> Result<(), Denial> {
        self.apply(&Command::by_system(order_id(order), action))
    }

    /// As the matcher would propose these orders, from what the set now holds.
    fn proposal(&self, orders: &[&str], rider: &str) -> Command {
        let trip = self.set.trips.get(rider);
        Command::Propose(Proposal {
            rider: rider_id(rider),
            orders: orders.iter().map(|id| SeenOrder::of(&self.set.orders[*id])).collect(),
            trip_version: trip.map(|trip| trip.version),
            stops: trip.map(|trip| trip.stops().to_vec()).unwrap_or_default(),
            routed: Vec::new(),
        })
    }

    fn held(&self) -> BTreeSet<&str> {
        self.set.orders.values().filter(|order| order.holder().is_some()).map(|order| order.order_id.as_str()).collect()
    }
}

#[test]
fn a_rider_freed_by_one_command_can_be_given_another_order_by_the_next_and_never_two() {
    let mut evening = Evening::new(1);
    let (offer_a, offer_b) = (evening.proposal(&["a"], "ann"), evening.proposal(&["b"], "ann"));
    evening.apply(&offer_b).unwrap();
    assert_eq!(evening.apply(&offer_a), Err(Denial::RiderUnsuited));

    evening.now += SignedDuration::from_secs(60);
    evening.act("b", Action::Tick).unwrap();
    evening.apply(&offer_a).unwrap();
    assert_eq!((evening.held(), evening.set.riders["ann"].missed_offers), (["a"].into(), 1));
}

#[test]
fn an_offer_of_several_orders_counts_as_one_miss() {
    let mut evening = Evening::new(3);
    evening.apply(&evening.proposal(&["a", "b"], "ann")).unwrap();
    evening.now += SignedDuration::from_secs(60);
    evening.act("a", Action::Tick).unwrap();
    evening.act("b", Action::Tick).unwrap();
    assert_eq!((evening.held().len(), evening.set.riders["ann"].missed_offers), (0, 1));
}

#[test]
fn a_proposal_for_a_trip_or_an_order_that_has_changed_since_offers_nothing() {
    let mut evening = Evening::new(5);
    evening.act("a", assign("ann", Consent::Assumed)).unwrap();
    for (order, overtaking) in [("a", Action::Pickup(None)), ("c", Action::Cancel)] {
        let proposal = evening.proposal(&["b", "c"], "ann");
        evening.act(order, overtaking).unwrap();
        assert!(evening.apply(&proposal).is_err());
        assert_eq!(evening.held(), ["a"].into());
    }
}

#[test]
fn an_edit_withdraws_only_an_offer_that_it_has_made_unsuitable() {
    let edits = [
        (Edit { dropoff: Some(Some(street(90_000.0))), ..Edit::default() }, false),
        (Edit { vehicle: Some("bike".parse().ok()), radius_m: Some(600.0), ..Edit::default() }, false),
        (Edit { vehicle: Some("car".parse().ok()), ..Edit::default() }, true),
        (Edit { radius_m: Some(500.0), ..Edit::default() }, true),
        (Edit { pickup: Some(street(20_000.0)), ..Edit::default() }, true),
    ];
    for (edit, withdraws) in edits {
        for consent in [Consent::Asked, Consent::Assumed] {
            let mut evening = Evening::new(1);
            evening.act("a", assign("ann", consent)).unwrap();
            evening.act("a", Action::Edit(edit.clone())).unwrap();
            assert_eq!(evening.held().is_empty(), consent == Consent::Asked && withdraws);
        }
    }
}

#[test]
fn an_order_that_cannot_be_read_keeps_its_rider_and_its_id() {
    let mut evening = Evening::new(3);
    for order in ["a", "b"] {
        evening.act(order, assign("ann", Consent::Assumed)).unwrap();
    }
    let broken = evening.set.orders.remove("a").unwrap();
    evening.set.unreadable_orders.insert(order_id("a"));
    evening.act("b", Action::Cancel).unwrap();
    assert_eq!(evening.set.trips["ann"].order_ids, [order_id("a")]);
    assert_eq!(evening.act("c", assign("ann", Consent::Assumed)), Err(Denial::RiderBusy));
    let again = Placement {
        forecast: Forecast::default(),
        order_id: broken.order_id,
        order: broken.order,
        rider: None,
        actor: Actor::system(),
    };
    assert_eq!(evening.apply(&Command::Place(again)), Err(Denial::UnreadableOrder));
}

fn any_command(evening: &Evening, kind: u8, [order, other]: [&str; 2], rider: &str) -> Command {
    let food = if order == other { Food::Remade } else { Food::HandedOver };
    let action = match kind {
        0..3 if order != other => return evening.proposal(&[order, other], rider),
        0..5 => return evening.proposal(&[order], rider),
        5..7 => assign(rider, Consent::Asked),
        7..9 => Action::Assign { rider: rider_id(rider), consent: Consent::Assumed, food },
        9..13 => Action::Accept(rider_id(rider)),
        13 => Action::Decline(rider_id(rider)),
        14 => Action::Release(rider_id(rider)),
        15..18 => Action::Pickup(Some(rider_id(rider))),
        18 => Action::Complete(Completion::by(Reporter::Staff(None))),
        19 => Action::Reassign { rider: rider_id(rider), food },
        20 => Action::Edit(Edit { dropoff: Some((order != other).then(|| street(-700.0))), ..Edit::default() }),
        21 if order == other => Action::Cancel,
        22 | 23 => {
            let on_failure = (order == other).then_some(OnFailure::Discard);
            Action::Fail { rider: None, cause: FailureCause::NobodyThere, on_failure }
        }
        24 => Action::Return(None),
        25 => Action::Retry,
        26 | 27 => Action::Reopen((order != other).then(|| rider_id(rider))),
        28 => Action::Arrive { rider: None, stop: None },
        _ => Action::Tick,
    };
    Command::by_system(order_id(order), action)
}

proptest! {
    #![proptest_config(crate::test_support::seeded())]

    #[test]
    fn any_history_keeps_each_trip_true_to_its_orders(
        turns in prop::collection::vec((0_u8..31, [0_usize..5, 0_usize..5], 0_usize..2, 0_i64..8), 0..120),
    ) {
        let mut evening = Evening::new(3);
        for (kind, orders, rider, wait_s) in turns {
            evening.now += SignedDuration::from_secs(wait_s);
            let command = any_command(&evening, kind, orders.map(|order| ORDERS[order]), RIDERS[rider]);
            let before = (evening.set.orders.clone(), evening.set.trips.clone());
            if evening.apply(&command).is_err() {
                prop_assert_eq!((&evening.set.orders, &evening.set.trips), (&before.0, &before.1));
            }

            let set = &evening.set;
            for (rider, profile) in &set.riders {
                let held: Vec<_> = set.orders.values().filter(|order| order.is_held_by(rider)).collect();
                let trip = set.trips.get(rider).cloned().unwrap_or_default();
                prop_assert_eq!(set.trips.contains_key(rider), !held.is_empty());
                prop_assert!(held.len() <= 3 && trip.order_ids.len() == held.len());
                prop_assert_eq!(trip.stops().len(), held.iter().flat_map(|order| stops_of(order)).count());
                for order in &held {
                    let own = trip.stops().iter().filter(|stop| stop.order_id == order.order_id);
                    prop_assert!(own.cloned().eq(stops_of(order)));
                    let assignment = order.assignment.as_ref().unwrap();
                    prop_assert!(order.state != State::Assigned || assignment.expected_pickup_at.is_some());
                    prop_assert_eq!(assignment.offer_id.is_some(), order.state == State::Offered);
                }
                prop_assert!(held.iter().filter_map(|order| order.offer_id()).collect::<BTreeSet<_>>().len() <= 1);
                let to_hand_over = set.orders.values().filter(|order| order.rider_handing_over() == Some(rider));
                let to_hand_over: BTreeSet<_> = to_hand_over.map(|order| &order.order_id).collect();
                prop_assert_eq!(profile.handing_over.iter().collect::<BTreeSet<_>>(), to_hand_over);
            }
        }
    }
}
