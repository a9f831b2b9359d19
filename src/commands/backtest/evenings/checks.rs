//! What must hold after every step.

use std::collections::{BTreeSet, HashMap};

use crate::{
    commands::backtest::{ids::at, play::Play, roster::Roster},
    dispatch::{Attention, Dispatch, State, order::deadlines, rules::WorkingSet, trip::stops_of},
    fleet::{RiderProfile, Settings},
    ids::OrderId,
};

/// The matcher has looked at every order within this long.
const LOOKED_AT_WITHIN_S: i64 = 90;

#[expect(clippy::struct_field_names, reason = "the ending is the unit")]
pub struct Checks {
    matching_ends_s: i64,
    /// Since when each order has been ready, and searching.
    without_rider_since_s: HashMap<OrderId, i64>,
    /// When a version of an order was first seen to have run out.
    overdue_since_s: HashMap<(OrderId, u32), i64>,
}

impl Checks {
    pub fn new(roster: &Roster) -> Self {
        Self {
            matching_ends_s: roster.span_s()[1],
            without_rider_since_s: HashMap::new(),
            overdue_since_s: HashMap::new(),
        }
    }

    pub fn after_step(&mut self, play: &Play) {
        let (set, settings) = (&play.service.set, &play.service.settings);
        for rider in set.riders.values() {
            let held: Vec<_> = set.orders.values().filter(|order| order.is_held_by(&rider.id)).collect();
            rider_has_no_more_than_it_may(rider, &held, settings);
            stops_agree_with_orders(set, rider, &held);
            plan_is_within_size(set, rider, &held);
        }
        for order in set.orders.values() {
            assert_eq!(order.holder().is_some(), order.state.is_open() && order.state != State::Searching);
            assert!(order.state.is_open() || order.attention.is_empty(), "a closed order asks for attention");
            assert!(order.holder().is_none_or(|rider| set.riders.contains_key(rider)));
            self.order_is_not_forgotten(order, play);
        }
    }

    fn order_is_not_forgotten(&mut self, order: &Dispatch, play: &Play) {
        let (id, now_s, settings) = (&order.order_id, play.now_s, &play.service.settings);
        if matches!(order.state, State::Searching | State::Offered) {
            assert!(deadlines::next_deadline(order, settings).is_some(), "order {id} will wait for ever");
        }
        // An offer may outlast its order's search, which then ends as soon as the offer does.
        if order.is_overdue(at(now_s)) {
            let since_s = *self.overdue_since_s.entry((id.clone(), order.version)).or_insert(now_s);
            assert_eq!(since_s, now_s, "order {id} is past its deadline");
        }
        let is_past_deadline = order.order.window.by.is_some_and(|by| by < at(now_s)) && order.state.is_open();
        let is_flagged = order.attention.contains(&Attention::LateDropoff);
        assert!(
            !is_past_deadline || is_flagged || order.doorstep.failure.is_some(),
            "order {id} is late, with no flag"
        );
        let is_ready = order.ready_at().is_none_or(|ready_at| ready_at <= at(now_s));
        if order.state != State::Searching || !is_ready {
            self.without_rider_since_s.remove(id);
            return;
        }
        assert!(order.waiting.is_some(), "order {id} does not say why it waits");
        let since_s = *self.without_rider_since_s.entry(id.clone()).or_insert(now_s);
        let flagged_by_s = since_s + LOOKED_AT_WITHIN_S + i64::from(settings.attention_after_s);
        let is_due = flagged_by_s < now_s.min(self.matching_ends_s);
        assert!(!is_due || order.attention.contains(&Attention::NoRider), "order {id} has no rider and no flag");
    }
}

pub fn silent_riders_are_flagged(play: &Play) {
    for courier in &play.couriers {
        for order in play.service.set.orders_of(&courier.id) {
            assert_eq!(order.attention.contains(&Attention::RiderOffline), courier.is_silent, "{order:?}");
        }
    }
}

/// The guarantee. That an order has one rider at most is in its type, and in the trips' agreeing with it.
fn rider_has_no_more_than_it_may(rider: &RiderProfile, held: &[&Dispatch], settings: &Settings) {
    assert!(held.len() <= usize::from(settings.max_orders), "rider {} holds too many", rider.id);
    assert!(held.len() <= 1 || held.iter().all(|order| order.can_share()), "rider {} shares a solo order", rider.id);
    let offers: BTreeSet<_> = held.iter().filter_map(|order| order.offer_id()).collect();
    assert!(offers.len() <= usize::from(!rider.suspended), "rider {} has {} offers", rider.id, offers.len());
    assert!(held.is_empty() || rider.deleted_at_ms.is_none(), "rider {} is deleted, and holds an order", rider.id);
}

fn plan_is_within_size(set: &WorkingSet, rider: &RiderProfile, held: &[&Dispatch]) {
    let (Some(max_size), Some(trip)) = (rider.max_size, set.trips.get(&rider.id)) else { return };
    let size_of = |order: &Dispatch| order.order.size.unwrap_or(0);
    let mut on_board: u32 = held.iter().filter(|order| order.state.is_carried()).map(|order| size_of(order)).sum();
    assert!(on_board <= max_size, "rider {} carries {on_board} of {max_size}", rider.id);
    for stop in trip.stops() {
        let size = size_of(&set.orders[&stop.order_id]);
        if stop.action.collects() {
            on_board += size;
            assert!(on_board <= max_size, "rider {} is to carry {on_board} of {max_size}: {trip:?}", rider.id);
        } else {
            on_board -= size;
        }
    }
}

fn stops_agree_with_orders(set: &WorkingSet, rider: &RiderProfile, held: &[&Dispatch]) {
    assert_eq!(set.trips.contains_key(&rider.id), !held.is_empty());
    let trip = set.trips.get(&rider.id).cloned().unwrap_or_default();
    assert_eq!(trip.order_ids.len(), held.len());
    assert_eq!(trip.stops().len(), held.iter().flat_map(|order| stops_of(order)).count());
    for order in held {
        let own = trip.stops().iter().filter(|stop| stop.order_id == order.order_id);
        assert!(trip.order_ids.contains(&order.order_id) && own.cloned().eq(stops_of(order)), "{trip:?} {order:?}");
    }
    let to_hand_over = set.orders.values().filter(|order| order.rider_handing_over() == Some(&rider.id));
    let to_hand_over: BTreeSet<_> = to_hand_over.map(|order| &order.order_id).collect();
    assert_eq!(rider.handing_over.iter().collect::<BTreeSet<_>>(), to_hand_over);
}
