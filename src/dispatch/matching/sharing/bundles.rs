//! Forms the bundles, and gives each a rider.

use std::collections::{BTreeSet, HashMap};

use super::{
    RideSeconds,
    partners::{Partners, partners},
    pricing::price_trip,
};
use crate::dispatch::{
    matching::{
        Candidate, Round,
        assignment::{Options, cheapest},
        pairing::Pairing,
        solve, urgency,
    },
    order::Dispatch,
};

/// A second of riding costs this much beside a second of delay. It is little, since sharing saves riding anyway.
const RIDE_SHARE: f64 = 0.1;
/// The same for a second at a stop.
const STANDING_SHARE: f64 = 0.75;
/// What sharing must gain for each order that joins a trip, since a plan with more stops goes wrong more often.
const SHARING_S: f64 = 200.0;
/// This share of a stop's usual time is added, since long stops vary more.
const SHARING_SHARE_OF_STOP: f64 = 2.0 / 3.0;
/// An order that can have an idle rider this close to itself joins no other's trip.
const IDLE_NEARBY_S: f64 = 180.0;
/// How long an order that has no rider is expected to wait for one.
const WAIT_FOR_RIDER_S: f64 = 1500.0;
/// A rider with less than this left of its shift is preferred, since the others can still take later orders.
const SHIFT_ENDING_S: f64 = 1800.0;
/// What each second less is worth, beside a second of delay.
const SHIFT_ENDING_SHARE: f64 = 0.25;
/// A bundle is priced with this many of the riders that suit each of its parts best.
const RIDERS_PRICED: usize = 4;

#[derive(Debug, Clone, Copy)]
pub struct Bid {
    pub rider: usize,
    cost_s: f64,
}

pub struct Bundle {
    /// In the order in which they are ready.
    pub orders: Vec<usize>,
    pub chosen: Option<Bid>,
    /// Cheapest first.
    bids: Vec<Bid>,
    has_idle_rider_nearby: bool,
}

/// Two bundles that would cost less as one.
struct Merge {
    parts: [usize; 2],
    orders: Vec<usize>,
    gain_s: f64,
}

pub struct Bundler<'a> {
    round: &'a Round,
    orders: &'a [Dispatch],
    riders: &'a [Candidate],
    shortlists: &'a [Vec<Pairing>],
    ride_s: RideSeconds<'a>,
    partners: Vec<Partners>,
    /// A busy rider can be listed twice, under way and as it will be once it has finished. This gives both one index.
    same_rider: Vec<usize>,
}

impl<'a> Bundler<'a> {
    pub fn new(
        round: &'a Round,
        orders: &'a [Dispatch],
        riders: &'a [Candidate],
        shortlists: &'a [Vec<Pairing>],
        ride_s: RideSeconds<'a>,
    ) -> Self {
        let mut first_listed = HashMap::new();
        let same_rider =
            riders.iter().enumerate().map(|(index, rider)| *first_listed.entry(&rider.id).or_insert(index)).collect();
        Self { round, orders, riders, shortlists, ride_s, partners: partners(round, orders, riders), same_rider }
    }

    pub fn solve(&self) -> Vec<Bundle> {
        let mut bundles: Vec<_> = (0..self.orders.len()).map(|order| self.alone(order)).collect();
        self.assign(&mut bundles);
        for (order, bundle) in bundles.iter_mut().enumerate() {
            bundle.has_idle_rider_nearby = bundle.chosen.is_some_and(|bid| self.is_idle_nearby(order, bid.rider));
            if !bundle.has_idle_rider_nearby {
                let joining = self.partners[order].trips.iter().filter_map(|&rider| self.bid(&[order], rider));
                bundle.bids = self.best_of_each_rider(bundle.bids.iter().copied().chain(joining).collect());
            }
        }
        loop {
            self.assign(&mut bundles);
            if !self.merge(&mut bundles) {
                return bundles;
            }
        }
    }

    fn alone(&self, order: usize) -> Bundle {
        let bid = |pairing: &Pairing| {
            let rider = &self.riders[pairing.rider];
            let cost_s = solve::cost_s(self.round, &self.orders[order], rider, pairing, RIDE_SHARE);
            Bid { rider: pairing.rider, cost_s: cost_s - self.preference_s(rider) }
        };
        let bids = self.best_of_each_rider(self.shortlists[order].iter().map(bid).collect());
        Bundle { orders: vec![order], chosen: None, bids, has_idle_rider_nearby: false }
    }

    fn is_idle_nearby(&self, order: usize, rider: usize) -> bool {
        let is_near = |pairing: &Pairing| pairing.rider == rider && pairing.ride_s <= IDLE_NEARBY_S;
        self.riders[rider].can_be_asked() && self.shortlists[order].iter().any(is_near)
    }

    /// For a trip of more than one order.
    fn bid(&self, members: &[usize], rider: usize) -> Option<Bid> {
        let (candidate, orders) = (&self.riders[rider], members.iter().map(|&order| &self.orders[order]));
        let reluctance_of = |order| Some(Pairing::of(self.round, order, rider, candidate)?.reluctance_s());
        let reluctance_s: f64 = orders.clone().map(reluctance_of).sum::<Option<_>>()?;
        let trip = price_trip(self.round, &orders.collect::<Vec<_>>(), candidate, self.ride_s)?;
        let joining = if candidate.trip.is_some() { members.len() } else { members.len() - 1 };
        let riders_time_s = RIDE_SHARE * trip.extra_ride_s + STANDING_SHARE * trip.extra_standing_s;
        let sharing_s = SHARING_S + SHARING_SHARE_OF_STOP * self.round.whole_stop_s();
        let cost_s = trip.delay_s + trip.stakes_s + riders_time_s + sharing_s * joining as f64 + reluctance_s;
        Some(Bid { rider, cost_s: cost_s - self.preference_s(candidate) })
    }

    /// It is the same for any order, so that a rider who is about to go home is not picked for the long rides.
    fn preference_s(&self, rider: &Candidate) -> f64 {
        let left_s = rider.available_until.map_or(f64::INFINITY, |until| self.round.seconds_until(Some(until)));
        SHIFT_ENDING_SHARE * (SHIFT_ENDING_S - left_s).max(0.0)
    }

    fn best_of_each_rider(&self, mut bids: Vec<Bid>) -> Vec<Bid> {
        bids.sort_by(|a, b| a.cost_s.total_cmp(&b.cost_s));
        let mut seen = BTreeSet::new();
        bids.retain(|bid| seen.insert(self.same_rider[bid.rider]));
        bids
    }

    fn assign(&self, bundles: &mut [Bundle]) {
        let unserved_s = |&order: &usize| solve::unserved_s(self.round, &self.orders[order], &self.shortlists[order]);
        let options_of = |bundle: &Bundle| Options {
            costs_s: bundle.bids.iter().map(|bid| (self.same_rider[bid.rider], bid.cost_s)).collect(),
            unserved_s: bundle.orders.iter().map(unserved_s).sum(),
        };
        let chosen = cheapest(&bundles.iter().map(options_of).collect::<Vec<_>>());
        for (bundle, place) in bundles.iter_mut().zip(chosen) {
            bundle.chosen = place.map(|place| bundle.bids[place]);
        }
    }

    /// Merges pairs of bundles, those that gain most first. Returns whether there were any.
    fn merge(&self, bundles: &mut Vec<Bundle>) -> bool {
        let mut merges: Vec<_> =
            self.pairs(bundles).into_iter().filter_map(|parts| self.price(bundles, parts)).collect();
        merges.sort_by(|a, b| b.gain_s.total_cmp(&a.gain_s));
        let (mut is_merged, mut merged) = (vec![false; bundles.len()], Vec::new());
        for Merge { parts, orders, .. } in merges {
            if parts.iter().all(|&part| !is_merged[part]) {
                for part in parts {
                    is_merged[part] = true;
                }
                merged.push(self.bundle_of(orders, parts.map(|part| &bundles[part])));
            }
        }
        let has_merged = !merged.is_empty();
        let mut is_merged = is_merged.into_iter();
        bundles.retain(|_| is_merged.next() == Some(false));
        bundles.extend(merged);
        has_merged
    }

    /// The pairs of bundles that hold partners.
    fn pairs(&self, bundles: &[Bundle]) -> BTreeSet<[usize; 2]> {
        let mut bundle_of = vec![0; self.orders.len()];
        for (index, bundle) in bundles.iter().enumerate() {
            for &order in &bundle.orders {
                bundle_of[order] = index;
            }
        }
        let mut pairs = BTreeSet::new();
        for (&own, partners) in bundle_of.iter().zip(&self.partners) {
            let others = partners.orders.iter().map(|&order| bundle_of[order]).filter(|&other| other != own);
            pairs.extend(others.map(|other| [own.min(other), own.max(other)]));
        }
        pairs
    }

    /// `None` unless they cost less together, with the rider of either.
    fn price(&self, bundles: &[Bundle], parts: [usize; 2]) -> Option<Merge> {
        let [one, other] = parts.map(|part| &bundles[part]);
        if one.has_idle_rider_nearby && other.has_idle_rider_nearby {
            return None;
        }
        let mut orders = [&one.orders[..], &other.orders].concat();
        orders.sort_by_key(|&order| (self.orders[order].ready_at(), order));
        let bids = [one, other].into_iter().filter_map(|part| self.bid(&orders, part.chosen?.rider));
        let together_s = bids.map(|bid| bid.cost_s).reduce(f64::min)?;
        let gain_s = self.expected_cost_s(one) + self.expected_cost_s(other) - together_s;
        (gain_s > 0.0).then_some(Merge { parts, orders, gain_s })
    }

    fn expected_cost_s(&self, bundle: &Bundle) -> f64 {
        let waiting_s = |&order: &usize| {
            let order = &self.orders[order];
            self.round.seconds_until(order.ready_at()) + WAIT_FOR_RIDER_S + urgency::of_waiting_s(self.round, order)
        };
        bundle.chosen.map_or_else(|| bundle.orders.iter().map(waiting_s).sum(), |bid| bid.cost_s)
    }

    fn bundle_of(&self, orders: Vec<usize>, parts: [&Bundle; 2]) -> Bundle {
        let suiting = parts.iter().flat_map(|part| part.bids.iter().take(RIDERS_PRICED).chain(&part.chosen));
        let riders: BTreeSet<_> = suiting.map(|bid| bid.rider).collect();
        let bids = self.best_of_each_rider(riders.into_iter().filter_map(|rider| self.bid(&orders, rider)).collect());
        Bundle {
            orders,
            chosen: None,
            bids,
            has_idle_rider_nearby: parts.iter().any(|part| part.has_idle_rider_nearby),
        }
    }
}
