//! What can be asked of an order, what each action needs, and why it may be refused.

use super::{
    BadWindow, Completion, DoorCode, Edit, FailureCause, Measurement, OnFailure, Picture, RefusedPress, Shortage,
    State, StopAction, Waiting,
};
use crate::{fleet::ProofKind, ids::RiderId, spatial::Position};

#[derive(Debug, Clone)]
pub enum Action {
    /// The matcher's choice, for the version that it saw.
    Offer {
        rider: RiderId,
        version: u32,
    },
    /// Why the matcher made no offer for the version that it saw.
    Wait {
        waiting: Waiting,
        shortage: Option<Shortage>,
        version: u32,
    },
    /// Staff's choice.
    Assign {
        rider: RiderId,
        consent: Consent,
        food: Food,
    },
    Accept(RiderId),
    Decline(RiderId),
    /// The rider hands it back before pickup.
    Release(RiderId),
    /// By this rider, or with `None` by staff.
    Pickup(Option<RiderId>),
    /// At this stop, or with `None` at the order's next.
    Arrive {
        rider: Option<RiderId>,
        stop: Option<StopAction>,
    },
    /// The rider's fixes show that it has stopped at what was then the order's next stop.
    NoteArrival {
        rider: RiderId,
        stop: StopAction,
        position: Position,
    },
    AddPicture {
        rider: RiderId,
        picture: Picture,
    },
    Complete(Completion),
    /// `on_failure` overrides the order's.
    Fail {
        rider: Option<RiderId>,
        cause: FailureCause,
        on_failure: Option<OnFailure>,
    },
    /// The food of a failed delivery is back at the pickup.
    Return(Option<RiderId>),
    /// A failed delivery is to be made after all.
    Retry,
    /// For this rider, or with `None` for whichever the matcher finds.
    Reopen(Option<RiderId>),
    Review,
    /// From a rider who has had the order, and may no longer.
    NoteRefusedPress(RefusedPress),
    /// With the code that the new link shows.
    ReplaceLink(DoorCode),
    Cancel,
    Reassign {
        rider: RiderId,
        food: Food,
    },
    Edit(Edit),
    /// The food is ready now.
    Ready,
    /// What the roads say of the way to its door.
    NoteRoute(Measurement),
    /// Takes an offer back from a rider whom it no longer suits.
    Withdraw(RiderId),
    /// Whether its rider is online. One who has been offline for `release_after_s` loses it.
    NoteRider {
        rider: RiderId,
        is_online: bool,
    },
    /// Lets time pass: ends an offer or a search that has run out, and raises attention.
    Tick,
}

/// Whether a rider who is given an order may decline it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Consent {
    Asked,
    Assumed,
}

/// Where the next rider gets an order that has been picked up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Food {
    /// From the rider who has it.
    HandedOver,
    /// From the pickup.
    Remade,
}

/// What must be known of an action before it is applied, to fetch and lock the right things.
pub struct Needs<'a> {
    pub holder: Holder<'a>,
    /// The rider who would be given the order.
    pub chosen: Option<&'a RiderId>,
    pub reach: Reach,
}

/// What an action says of the order's rider.
#[derive(Clone, Copy)]
pub enum Holder<'a> {
    /// The action is this rider's own, or staff's on its behalf.
    Acts(&'a RiderId),
    Named(&'a RiderId),
    /// It is whoever holds the order.
    Unnamed,
}

/// The orders that an action ends an offer of, if it ends one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    ThisOrder,
    WholeOffer,
}

impl Action {
    /// The one place that classifies actions. `lifecycle::apply` says what each does.
    pub fn needs(&self) -> Needs<'_> {
        use Holder::{Acts, Named, Unnamed};
        use Reach::{ThisOrder, WholeOffer};
        let (holder, chosen, reach) = match self {
            Self::Offer { rider, .. } | Self::Assign { rider, .. } => (Unnamed, Some(rider), ThisOrder),
            Self::Accept(rider) | Self::Decline(rider) | Self::Release(rider) => (Acts(rider), None, WholeOffer),
            Self::Pickup(rider) | Self::Arrive { rider, .. } | Self::Fail { rider, .. } | Self::Return(rider) => {
                (rider.as_ref().map_or(Unnamed, Acts), None, ThisOrder)
            }
            Self::Complete(completion) => (completion.rider().map_or(Unnamed, Acts), None, ThisOrder),
            Self::AddPicture { rider, .. } => (Acts(rider), None, ThisOrder),
            Self::Reassign { rider, .. }
            | Self::Withdraw(rider)
            | Self::NoteRider { rider, .. }
            | Self::NoteArrival { rider, .. } => (Named(rider), None, ThisOrder),
            Self::Reopen(rider) => (Unnamed, rider.as_ref(), ThisOrder),
            Self::Wait { .. }
            | Self::Cancel
            | Self::Edit(_)
            | Self::Ready
            | Self::NoteRoute(_)
            | Self::Retry
            | Self::Review
            | Self::ReplaceLink(_)
            | Self::NoteRefusedPress(_) => (Unnamed, None, ThisOrder),
            Self::Tick => (Unnamed, None, WholeOffer),
        };
        Needs { holder, chosen, reach }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Denial {
    NoSuchOrder,
    /// Its row is there, and cannot be read.
    UnreadableOrder,
    /// The chosen rider has been deleted.
    NoSuchRider,
    /// It is not, or no longer, that rider's.
    NotTheirs,
    WrongState(State),
    /// The pickup cannot move once the order has left it.
    AlreadyPickedUp,
    /// A restaurant cannot cancel an order that has been picked up.
    LeftTheKitchen,
    /// The next rider has collected what the last one picked up.
    TooLateToRemake,
    /// More than one rider has been to collect it, and the request does not say which it is about.
    RiderNotNamed,
    /// The action took effect earlier, so the new reason that it gives would be lost.
    AlreadyDone,
    /// It has changed since the request's `if_version`.
    OrderChanged,
    /// The request answers an offer other than the open one.
    OfferEnded,
    ProofMissing(ProofKind),
    WrongCode {
        tries_left: usize,
    },
    /// Its riders have had all their tries at the code.
    CodeLocked,
    /// It is on its way back, and cannot be completed unless staff retry it.
    HasFailed,
    TooLateToReopen,
    /// An order needs a drop-off for as long as it shares a trip.
    SharesTrip,
    /// The rider has no room for it, or would have two open offers.
    RiderBusy,
    RiderSuspended,
    /// The rider would have more on board than its `max_size`.
    RiderTooSmall,
    BadWindow(BadWindow),
    /// SQL shows that the rider whom the matcher chose cannot have it.
    RiderUnsuited,
}
