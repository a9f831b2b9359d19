use std::collections::HashSet;

use jiff::Timestamp;
use proptest::prelude::*;

use super::*;
use crate::{
    dispatch::{
        order::{Dispatch, Pass, PassReason, Waiting, WaitingReason, tests::order_at},
        trip::Trip,
    },
    fleet::{Policy, Search, Settings},
    spatial::Position,
    store,
};

/// Everything is on one street, and riders do a metre a second.
fn street(metres: f64) -> Position {
    Position::new(1.0, 1.0).unwrap().travel(0.0, metres)
}

fn second(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap()
}

fn free(metres: f64) -> Candidate {
    Candidate::free(metres.to_string().parse().unwrap(), street(metres))
}

fn decisions(matching: Policy, now_s: i64, orders: &[Dispatch], riders: &[Candidate]) -> Vec<Decision> {
    let settings = Settings { matching, speed_mps: Some(1.0), handover_s: Some(0), ..Settings::default() };
    let round = Round::by_line(&settings, second(now_s));
    super::plan(&round, orders, riders, &TravelTimes::by_line(&round, orders, riders))
}

/// The offers, each as the index of its order and of its rider.
fn plan(matching: Policy, now_s: i64, orders: &[Dispatch], riders: &[Candidate]) -> Vec<(usize, usize)> {
    let decisions = decisions(matching, now_s, orders, riders).into_iter().enumerate();
    decisions
        .filter_map(|(order, decision)| if let Decision::Offer(rider) = decision { Some((order, rider)) } else { None })
        .collect()
}

fn passed(rider: &Candidate, reason: PassReason, at_s: i64) -> Pass {
    Pass { rider_id: rider.id.clone(), reason, given_reason: None, at: second(at_s), version: 1, known_terms: None }
}

#[test]
fn the_table_decides_and_a_rider_with_no_route_or_no_time_is_passed_over() {
    let settings = Settings { handover_s: Some(0), ..Settings::default() };
    let round = Round::by_line(&settings, second(0));
    let going_home = Candidate { available_until: Some(second(60)), ..free(20.0) };
    let (orders, riders) = ([order_at(street(0.0))], [free(10.0), going_home, free(30.0), free(900.0)]);
    let mut times = TravelTimes::by_line(&round, &orders, &riders);
    assert_eq!(times.cells(), [(0, 0), (1, 0), (2, 0), (3, 0)]);
    times.fill([None, Some(70.0), Some(500.0), Some(100.0)]);
    assert_eq!(super::plan(&round, &orders, &riders, &times), [Decision::Offer(3)]);
}

#[test]
fn each_order_that_waits_says_why() {
    let mut later = order_at(street(20_000.0));
    later.order.ready_at = Some(second(1000));
    let finishing = Candidate { free_at: Some(second(60)), ..free(10.0) };
    let for_her = Waiting {
        reason: WaitingReason::RiderFinishing,
        until: Some(second(60)),
        rider_id: Some(finishing.id.clone()),
    };
    assert_eq!(
        decisions(Policy::Optimal, 0, &[later, order_at(street(0.0)), order_at(street(40_000.0))], &[finishing]),
        [Waiting::not_ready(Some(second(1000))), for_her, Waiting::NO_RIDER].map(Decision::Wait)
    );
}

#[test]
fn a_rider_who_lapsed_is_asked_again_last_and_one_who_declined_never() {
    let [lapsed_last, lapsed_first, declined] = [free(1.0), free(2.0), free(3.0)];
    let passed = vec![
        passed(&lapsed_first, PassReason::Lapsed, 0),
        passed(&declined, PassReason::Declined, 1),
        passed(&lapsed_last, PassReason::Lapsed, 2),
    ];
    let orders = [Dispatch { passed, ..order_at(street(0.0)) }];
    let riders = [lapsed_last, lapsed_first, declined, free(9000.0)];
    for policy in [Policy::Optimal, Policy::Nearest] {
        assert_eq!(plan(policy, 100, &orders, &riders), [(0, 3)]);
        assert_eq!(plan(policy, 100, &orders, &riders[..3]), [(0, 1)]);
        assert_eq!(plan(policy, 29, &orders, &riders[..3]), []);
        assert_eq!(plan(policy, 100, &orders, &riders[2..3]), []);
    }
}

#[test]
fn a_missed_offer_costs_one_offer_ttl_and_doubles_with_each_in_a_row() {
    let loses_to = |policy, missed_offers, other_m| {
        let riders = [Candidate { missed_offers, ..free(0.0) }, free(other_m)];
        plan(policy, 0, &[order_at(street(0.0))], &riders) == [(0, 1)]
    };
    for policy in [Policy::Optimal, Policy::Nearest] {
        assert!(loses_to(policy, 1, 10.0) && !loses_to(policy, 1, 21.0));
        assert!(loses_to(policy, 3, 50.0) && !loses_to(policy, 3, 81.0));
        assert!(!loses_to(policy, u32::MAX, 641.0));
    }
}

#[test]
fn an_order_does_not_wait_for_a_busy_rider_while_one_who_missed_an_offer_stands_by() {
    let standing_by = Candidate { missed_offers: 1, ..free(0.0) };
    let missed_this_one =
        Dispatch { passed: vec![passed(&standing_by, PassReason::Lapsed, 0)], ..order_at(street(0.0)) };
    let riders = [standing_by, Candidate { free_at: Some(second(500)), ..free(10.0) }];
    for order in [order_at(street(0.0)), missed_this_one] {
        assert_eq!(plan(Policy::Optimal, 100, &[order], &riders), [(0, 0)]);
    }
}

#[test]
fn a_rider_is_offered_nothing_that_it_cannot_pick_up_within_its_shift() {
    let until = |end_s| [Candidate { available_until: Some(second(end_s)), ..free(100.0) }, free(500.0)];
    assert_eq!(plan(Policy::Optimal, 0, &[order_at(street(0.0))], &until(101)), [(0, 0)]);
    assert_eq!(plan(Policy::Optimal, 0, &[order_at(street(0.0))], &until(99)), [(0, 1)]);
}

#[test]
fn optimal_leaves_a_rider_for_the_order_that_needs_it_more() {
    let (orders, riders) = ([order_at(street(100.0)), order_at(street(0.0))], [free(10.0), free(200.0)]);
    assert_eq!(plan(Policy::Nearest, 0, &orders, &riders), [(0, 0), (1, 1)]);
    assert_eq!(plan(Policy::Optimal, 0, &orders, &riders), [(0, 1), (1, 0)]);
}

#[test]
fn an_offer_waits_until_the_rider_must_leave() {
    let mut order = order_at(street(0.0));
    order.order.ready_at = Some(second(1000));
    // 300 s to ride, 20 s to answer, 90 s to spare, and 1 s to the next round.
    assert_eq!(plan(Policy::Optimal, 588, &[order.clone()], &[free(300.0)]), []);
    assert_eq!(plan(Policy::Optimal, 590, &[order.clone()], &[free(300.0)]), [(0, 0)]);
    assert_eq!(plan(Policy::Nearest, 0, &[order], &[free(300.0)]), [(0, 0)]);
}

#[test]
fn an_order_waits_for_a_rider_about_to_finish_nearby_and_offers_it_nothing() {
    let finishing = |free_s| [Candidate { free_at: Some(second(free_s)), ..free(10.0) }, free(300.0)];
    assert_eq!(plan(Policy::Optimal, 0, &[order_at(street(0.0))], &finishing(60)), []);
    assert_eq!(plan(Policy::Optimal, 0, &[order_at(street(0.0))], &finishing(500)), [(0, 1)]);
}

#[test]
fn an_order_does_not_wait_for_a_rider_who_would_finish_after_its_search() {
    let hurried = Dispatch { search_expires_at: second(100), ..order_at(street(0.0)) };
    assert_eq!(
        plan(Policy::Optimal, 0, &[hurried], &[Candidate { free_at: Some(second(60)), ..free(10.0) }, free(300.0)]),
        [(0, 1)]
    );
}

#[test]
fn a_rider_is_not_kept_idle_for_a_later_order_while_one_is_ready() {
    let mut later = order_at(street(0.0));
    later.order.ready_at = Some(second(1200));
    assert_eq!(plan(Policy::Optimal, 0, &[later, order_at(street(1000.0))], &[free(0.0)]), [(1, 0)]);
}

#[test]
fn a_remote_order_wins_a_scarce_rider_once_it_has_waited() {
    let winner = |now_s| {
        let fresh = Dispatch { created_at: second(now_s), ..order_at(street(0.0)) };
        plan(Policy::Optimal, now_s, &[order_at(street(1500.0)), fresh], &[free(0.0)])
    };
    assert_eq!([winner(60), winner(1000)], [[(1, 0)], [(0, 0)]]);
}

fn least_total(orders: &[f64], riders: &[f64]) -> f64 {
    let Some((order, rest)) = orders.split_first() else { return 0.0 };
    let with = |index: usize| {
        (order - riders[index]).abs() + least_total(rest, &[&riders[..index], &riders[index + 1..]].concat())
    };
    (0..riders.len()).map(with).fold(f64::INFINITY, f64::min)
}

proptest! {
    #![proptest_config(crate::test_support::seeded())]

    #[test]
    fn optimal_equals_brute_force(
        orders in prop::collection::vec(0.0..5000.0, 1..5),
        riders in prop::collection::vec(0.0..5000.0, 4..7),
    ) {
        let dispatches: Vec<_> = orders.iter().map(|&metres| order_at(street(metres))).collect();
        let pairs = plan(Policy::Optimal, 0, &dispatches, &riders.iter().copied().map(free).collect::<Vec<_>>());
        prop_assert_eq!(pairs.iter().map(|pair| pair.1).collect::<HashSet<_>>().len(), orders.len());
        let total: f64 = pairs.iter().map(|&(order, rider)| (orders[order] - riders[rider]).abs()).sum();
        prop_assert!((total - least_total(&orders, &riders)).abs() < 0.1);
    }
}

/// One rider, who finishes its order just after the first question about it.
struct JustFinishing {
    rider: Candidate,
    is_free: bool,
}

impl RiderSource for JustFinishing {
    async fn free(&mut self, searches: Vec<(&Dispatch, Search)>) -> store::Result<Vec<FreeRiders>> {
        let found = if std::mem::replace(&mut self.is_free, true) { vec![self.rider.clone()] } else { Vec::new() };
        Ok(vec![Some(found); searches.len()])
    }

    async fn finishing(&mut self, [free_at, _]: [Timestamp; 2]) -> store::Result<Vec<Candidate>> {
        let busy = Candidate { free_at: Some(free_at), ..self.rider.clone() };
        Ok(if std::mem::replace(&mut self.is_free, true) { Vec::new() } else { vec![busy] })
    }

    async fn under_way(&mut self, _: Vec<Search>) -> store::Result<Vec<Candidate>> {
        Ok(Vec::new())
    }
}

#[tokio::test]
async fn a_rider_who_finishes_during_a_round_is_still_considered() {
    let (settings, orders) = (Settings::default(), [order_at(street(0.0))]);
    let mut source = JustFinishing { rider: free(10.0), is_free: false };
    let candidates = candidates::gather(&Round::by_line(&settings, second(0)), &orders, &mut source).await.unwrap();
    let considered: Vec<_> = candidates.riders.iter().map(|rider| (rider.id.as_str(), rider.free_at)).collect();
    assert_eq!(considered, [("10", None)]);
}

#[test]
fn an_order_that_has_waited_long_takes_a_rider_who_has_been_idle_as_long() {
    let offers = |now_s, last_worked_s| {
        let nearly_free = Candidate { free_at: Some(second(now_s + 10)), ..free(10.0) };
        let far = Candidate { last_worked_at: Some(second(last_worked_s)), ..free(2000.0) };
        plan(Policy::Optimal, now_s, &[order_at(street(0.0))], &[nearly_free, far])
    };
    assert_eq!([offers(400, 0), offers(590, 400)], [[], []]);
    assert_eq!(offers(590, 0), [(0, 1)]);
}

#[test]
fn a_rider_who_has_fallen_behind_its_plan_is_expected_later() {
    let mut order = order_at(street(0.0));
    order.order.dropoff = Some(street(600.0));
    let trip = Trip { free_at: Some(second(600)), ..Trip::of_one(&order) };
    let round =
        Round::by_line(&Settings { speed_mps: Some(1.0), handover_s: Some(0), ..Settings::default() }, second(400));
    let still_at_the_kitchen = Candidate::finishing("ann".parse().unwrap(), &trip, street(0.0), &round).unwrap();
    assert!((999..=1000).contains(&still_at_the_kitchen.free_at.unwrap().as_second()));
}
