//! What a missed offer counts against its rider: about what asking again risks, and no more.

use std::collections::HashSet;

use super::{
    Candidate, Decision, Round,
    pairing::{Pairing, Preference},
};
use crate::dispatch::order::WaitingReason;

/// Each miss in a row doubles the risk, up to this many times.
const MOST_DOUBLINGS: u32 = 5;

/// An offer that lapses wastes one `offer_ttl_s`. A run of them suggests a phone that nobody is looking at.
pub(super) fn risk_s(round: &Round, rider: &Candidate) -> f64 {
    let Some(doublings) = rider.missed_offers.checked_sub(1) else { return 0.0 };
    f64::from(round.settings.offer_ttl_s) * f64::from(1_u32 << doublings.min(MOST_DOUBLINGS))
}

/// A rider who missed an order is asked for it after every other who is free, but not after one who is busy.
pub(super) fn ask_again_rather_than_wait(
    round: &Round,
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
    for (decision, shortlist) in decisions.iter_mut().zip(shortlists) {
        let Decision::Wait(waiting) = decision else { continue };
        if waiting.reason != WaitingReason::RiderFinishing {
            continue;
        }
        let awaited = shortlist.iter().find(|pairing| waiting.rider_id.as_ref() == Some(&riders[pairing.rider].id));
        let Some(awaited) = awaited else { continue };
        let wait_s = round.busy_s(&riders[awaited.rider]) + awaited.ride_s;
        let is_worth_asking = |pairing: &&Pairing| {
            let rider = &riders[pairing.rider];
            matches!(pairing.preference, Preference::LastResort { .. })
                && rider.can_be_asked()
                && !asked.contains(&rider.id)
                && pairing.ride_s + pairing.risk_s < wait_s
        };
        if let Some(pairing) = shortlist.iter().find(is_worth_asking) {
            asked.insert(riders[pairing.rider].id.clone());
            *decision = Decision::Offer(pairing.rider);
        }
    }
}
