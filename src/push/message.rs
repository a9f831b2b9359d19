//! Which order events are worth a push, and what it says. No I/O.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::{
    dispatch::{LogEvent, NewsKind},
    ids::{OrderId, RiderId},
};

/// For how long a push that is not an offer waits for a phone with no signal.
pub const KEPT_FOR: SignedDuration = SignedDuration::from_hours(1);

/// What is serialized is all that the phone gets: no place, no name and no `details`.
#[derive(Debug, Serialize)]
pub struct Message {
    #[serde(skip)]
    pub rider: RiderId,
    #[serde(skip)]
    pub event_id: i64,
    kind: NewsKind,
    order_id: OrderId,
    pub expires_at: Timestamp,
    #[serde(skip)]
    offer_id: Option<String>,
}

impl Message {
    /// The last word on each order for each rider, and one for all the orders of an offer.
    pub fn for_events(events: &[LogEvent]) -> Vec<Self> {
        let (mut settled, mut offers, mut messages) = (HashSet::new(), HashSet::new(), Vec::new());
        for event in events.iter().rev() {
            let message = Self::of(event);
            // A change of state that needs no push, such as the rider's own answer, still outdates what came before it.
            if (message.is_some() || event.state().is_some()) && settled.insert((&event.rider_id, &event.order_id)) {
                let is_first_of_its_offer =
                    |message: &Self| message.offer_id.clone().is_none_or(|offer_id| offers.insert(offer_id));
                messages.extend(message.filter(is_first_of_its_offer));
            }
        }
        messages.reverse();
        messages
    }

    fn of(event: &LogEvent) -> Option<Self> {
        let kind = NewsKind::of(event).filter(|kind| is_urgent(*kind))?;
        Some(Self {
            rider: event.rider_id.clone()?,
            event_id: event.id,
            kind,
            order_id: event.order_id.clone(),
            expires_at: event.details.offer_expires_at.unwrap_or(event.at + KEPT_FOR),
            offer_id: event.details.offer_id.clone(),
        })
    }
}

/// An offer that has gone leaves the rider nothing to do.
fn is_urgent(kind: NewsKind) -> bool {
    match kind {
        NewsKind::Missed | NewsKind::Withdrawn => false,
        NewsKind::Offered
        | NewsKind::Given
        | NewsKind::Changed
        | NewsKind::Ready
        | NewsKind::TurnedBack
        | NewsKind::Cancelled
        | NewsKind::Reassigned
        | NewsKind::Offline
        | NewsKind::Completed
        | NewsKind::Failed => true,
    }
}
