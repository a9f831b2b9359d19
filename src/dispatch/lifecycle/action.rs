//! What can be asked of a dispatch, what it is judged by, and why it may be refused.

use std::{collections::HashMap, sync::Arc};

use jiff::Timestamp;

use crate::{
    dispatch::{Edit, RideTimes, Shortage, State, Stop, Waiting},
    fleet::{Settings, Traits},
    ids::{OrderId, RiderId},
    spatial::Position,
};

#[derive(Debug, Clone)]
pub enum Action {
    /// The matcher's choice, for the version that it saw.
    Offer {
        rider: RiderId,
        version: u32,
    },
    /// The matcher's choice of a shared trip. The ledger makes it an `Offer` of each order, or of none.
    Share(Arc<Proposal>),
    /// Why the matcher made no offer for the version that it saw.
    Wait {
        waiting: Waiting,
        shortage: Option<Shortage>,
        version: u32,
    },
    /// Staff's choice, as an offer if they `ask`. With `remake`, one that was picked up is collected from the pickup.
    Assign {
        rider: RiderId,
        ask: bool,
        remake: bool,
    },
    Accept(RiderId),
    Decline(RiderId),
    /// The rider hands it back before pickup.
    Release(RiderId),
    /// By this rider, or with `None` by staff.
    Pickup(Option<RiderId>),
    Complete(Option<RiderId>),
    Cancel,
    Reassign {
        rider: RiderId,
        remake: bool,
    },
    Edit(Edit),
    /// Takes an offer back from a rider who may no longer have it.
    Withdraw(RiderId),
    /// Withdraws an offer if a change to its rider has made it unsuitable.
    ReviewOffer(RiderChange),
    /// Whether its rider is online. One who has been offline for `release_after_s` loses it.
    NoteRider {
        rider: RiderId,
        is_online: bool,
    },
    /// Lets time pass: ends an offer or a search that has run out, and raises attention.
    Tick,
}

/// What has just been changed about a rider. Only that is judged, since staff may have chosen one who never met the rest.
#[derive(Debug, Clone)]
pub struct RiderChange {
    pub rider: RiderId,
    pub is_suspended: bool,
    pub shift_end: Option<Timestamp>,
    pub has_new_traits: bool,
}

/// Orders that are to be offered to a rider together, or added to its trip.
#[derive(Debug, Clone, PartialEq)]
pub struct Proposal {
    pub rider: RiderId,
    /// Each with the version that the matcher saw.
    pub orders: Vec<(OrderId, u32)>,
    /// Of the trip that the matcher saw, or `None` for a free rider.
    pub trip_version: Option<i64>,
    /// The whole trip, with them in it.
    pub stops: Vec<Stop>,
}

impl Action {
    /// The rider who must hold the order for this to be allowed.
    pub fn acting_rider(&self) -> Option<&RiderId> {
        match self {
            Self::Accept(rider) | Self::Decline(rider) | Self::Release(rider) | Self::Reassign { rider, .. } => {
                Some(rider)
            }
            Self::Pickup(rider) | Self::Complete(rider) => rider.as_ref(),
            _ => None,
        }
    }

    /// The rider who would be given the order.
    pub fn chosen_rider(&self) -> Option<&RiderId> {
        match self {
            Self::Offer { rider, .. } | Self::Assign { rider, .. } => Some(rider),
            Self::Share(proposal) => Some(&proposal.rider),
            _ => None,
        }
    }
}

pub struct Context<'a> {
    pub now: Timestamp,
    pub settings: &'a Settings,
    /// What is known of the order's rider, and of the one whom the action chooses.
    pub riders: &'a HashMap<RiderId, RiderFacts>,
    /// Why a person says that they acted.
    pub given_reason: Option<&'a str>,
    /// For any offer that the action makes.
    pub offer_id: Option<&'a str>,
    /// For any step. After a restore, it is past the versions that were undone.
    pub least_version: u32,
}

impl<'a> Context<'a> {
    pub fn new(now: Timestamp, settings: &'a Settings, riders: &'a HashMap<RiderId, RiderFacts>) -> Self {
        Self { now, settings, riders, given_reason: None, offer_id: None, least_version: 0 }
    }
}

#[derive(Debug, Clone, Default)]
pub struct RiderFacts {
    /// Where it is, or was last seen.
    pub position: Option<Position>,
    pub is_offline: bool,
    pub traits: Traits,
    pub available_until: Option<Timestamp>,
    pub rides: RideTimes,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Denial {
    NoSuchOrder,
    /// The chosen rider has been deleted.
    NoSuchRider,
    /// It is not, or no longer, that rider's.
    NotTheirs,
    WrongState(State),
    /// The pickup cannot move once the order has left it.
    AlreadyPickedUp,
    /// The next rider has collected what the last one picked up.
    TooLateToRemake,
    /// More than one rider has been to collect it, and the request does not say which it is about.
    RiderNotNamed,
    /// The action took effect earlier, so the new reason that it gives would be lost.
    AlreadyDone,
    /// An order needs a drop-off for as long as it shares a trip.
    SharesTrip,
    /// The rider has no room for it, or would have two open offers.
    RiderBusy,
    RiderSuspended,
    /// SQL shows that the rider whom the matcher chose cannot have it.
    RiderUnsuited,
}
