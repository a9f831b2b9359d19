//! When an order is offered to an idle rider, though the plan would have it wait for a busy one.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{
    Candidate, Decision, Round,
    pairing::{Pairing, Preference},
};
use crate::dispatch::{
    order::{Dispatch, WaitingReason},
    seconds::shifted,
};

/// No order is ready for longer than this while a rider who could have it is idle for as long. Busy riders may slip
/// one after another, each of them seeming worth the wait.
const LONGEST_WAIT_S: f64 = 510.0;

/// Whether it is time to ask how long riders have been idle.
pub fn has_waited_long(round: &Round, order: &Dispatch) -> bool {
    is_long_ago(round, order.when_ready_from(order.created_at))
}

fn has_idled_long(round: &Round, rider: &Candidate) -> bool {
    rider.last_worked_at.is_none_or(|at| is_long_ago(round, at))
}

fn is_long_ago(round: &Round, time: Timestamp) -> bool {
    shifted(time, LONGEST_WAIT_S) <= shifted(round.now, round.interval_s)
}

pub(super) fn ask_rather_than_wait(
    round: &Round,
    orders: &[Dispatch],
    decisions: &mut [Decision],
    shortlists: &[Vec<Pairing>],
    riders: &[Candidate],
) {
    let mut asked = HashSet::new();
    for decision in decisions.iter() {
        match decision {
            Decision::Offer(rider) => asked.insert(riders[*rider].id.clone()),
            Decision::Share(proposal) => asked.insert(proposal.rider.clone()),
            Decision::Wait(_) => false,
        };
    }
    let mut worth_asking = Vec::new();
    for (index, shortlist) in shortlists.iter().enumerate() {
        let Decision::Wait(waiting) = &decisions[index] else { continue };
        if waiting.reason == WaitingReason::NotReady {
            continue;
        }
        let is_overdue = has_waited_long(round, &orders[index]);
        let awaited = shortlist.iter().find(|pairing| waiting.rider_id.as_ref() == Some(&riders[pairing.rider].id));
        let wait_s = awaited.map_or(0.0, |awaited| round.busy_s(&riders[awaited.rider]) + awaited.ride_s);
        let is_worth_asking = |pairing: &&Pairing| {
            let rider = &riders[pairing.rider];
            rider.can_be_asked()
                && (is_worth_asking_again(pairing, wait_s) || (is_overdue && has_idled_long(round, rider)))
        };
        worth_asking.extend(shortlist.iter().filter(is_worth_asking).map(|pairing| (index, pairing)));
    }
    worth_asking.sort_by(|(_, a), (_, b)| (a.ride_s + a.reluctance_s()).total_cmp(&(b.ride_s + b.reluctance_s())));
    for (index, pairing) in worth_asking {
        if matches!(decisions[index], Decision::Wait(_)) && asked.insert(riders[pairing.rider].id.clone()) {
            decisions[index] = Decision::Offer(pairing.rider);
        }
    }
}

/// A rider who missed an order is asked for it after every other who is free, but not after one who is busy.
fn is_worth_asking_again(pairing: &Pairing, wait_s: f64) -> bool {
    matches!(pairing.preference, Preference::LastResort { .. }) && pairing.ride_s + pairing.risk_s < wait_s
}
