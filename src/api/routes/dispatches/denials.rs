//! The answer to each refusal of the rules.

use crate::{
    api::http::problem::Problem,
    dispatch::{Denial, order::BadWindow},
    ids::OrderId,
    store,
};

pub fn explain(denial: Denial, order: &OrderId) -> Problem {
    match denial {
        Denial::NoSuchOrder => Problem::not_found("order", order),
        Denial::UnreadableOrder => store::Error::malformed("this order's row").into(),
        Denial::NotTheirs => Problem::conflict("not_this_riders", "the order is not, or no longer, this rider's"),
        Denial::WrongState(state) => Problem::conflict("wrong_state", format!("the order is {}", state.name())),
        Denial::AlreadyPickedUp => {
            Problem::conflict("wrong_state", "the order has been picked up, so its pickup cannot move")
        }
        Denial::LeftTheKitchen => {
            Problem::conflict("wrong_state", "the order has been picked up, so only a dispatcher can cancel it")
        }
        Denial::TooLateToRemake => Problem::conflict(
            "wrong_state",
            "the order has moved on since it was taken from this rider: to remake it, name the rider who has it",
        ),
        Denial::RiderNotNamed => Problem::conflict(
            "not_this_riders",
            "an earlier rider has picked this order up: give the rider_id of the one who has collected it now",
        ),
        Denial::AlreadyDone => Problem::conflict(
            "already_done",
            "this had been done already, so what is new in this request was not recorded",
        ),
        Denial::OrderChanged => {
            Problem::conflict("order_changed", "the order has changed since it was read: read it again")
        }
        Denial::OfferEnded => {
            Problem::conflict("not_this_riders", "that offer has ended, and another has taken its place")
        }
        Denial::ProofMissing(proof) => {
            Problem::invalid(<&str>::from(proof), "is needed to complete this order").coded("proof_missing")
        }
        Denial::WrongCode { tries_left: 0 } | Denial::CodeLocked => {
            Problem::invalid("code", "has been wrong five times, so only a dispatcher can complete the order")
                .coded("wrong_code")
        }
        Denial::WrongCode { tries_left } => {
            Problem::invalid("code", format!("is wrong. Tries left: {tries_left}")).coded("wrong_code")
        }
        Denial::HasFailed => {
            Problem::conflict("wrong_state", "the order is going back: a dispatcher must retry it first")
        }
        Denial::TooLateToReopen => Problem::conflict("too_late", "the order closed over a day ago: place a new one"),
        Denial::SharesTrip => Problem::conflict("wrong_state", "the order shares a trip, so it must keep a dropoff"),
        Denial::RiderBusy | Denial::RiderUnsuited => {
            Problem::conflict("rider_busy", "the rider holds another offer or order: reassign that first")
        }
        Denial::RiderTooSmall => {
            Problem::conflict("rider_too_small", "the rider would have more on board than its max_size")
        }
        Denial::BadWindow(BadWindow { field, message }) => Problem::invalid(field, message),
        Denial::NoSuchRider => Problem::invalid("rider_id", "the rider has been deleted"),
        Denial::RiderSuspended => Problem::conflict("rider_suspended", "the rider is suspended: lift that first"),
    }
}
