//! Every way in which a dispatch can change. No I/O.

use jiff::{SignedDuration, Timestamp};

use super::{
    Dispatch, Order, State,
    order::{Pass, PassReason, Shortage},
};
use crate::{
    fleet::Settings,
    ids::{OrderId, RiderId},
};

/// Beyond this many, the rider who passed first may be asked again.
const MAX_PASSED: usize = 100;

#[derive(Debug, Clone)]
pub enum Action {
    /// `seen_ms` is a time at which the rider was online.
    Offer {
        rider: RiderId,
        distance_m: f64,
        seen_ms: i64,
    },
    Accept(RiderId),
    Decline(RiderId),
    /// By this rider, or with `None` by staff.
    Pickup(Option<RiderId>),
    Complete(Option<RiderId>),
    Cancel,
    Reassign(RiderId),
    /// Ends an offer or a search whose time is up.
    TimeOut,
    Explain(Shortage),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Denial {
    NoSuchOrder,
    /// It is not, or no longer, that rider's.
    NotTheirs,
    WrongState(State),
}

fn later(time: Timestamp, seconds: u32) -> Timestamp {
    time.checked_add(SignedDuration::from_secs(seconds.into())).unwrap_or(Timestamp::MAX)
}

impl Dispatch {
    pub fn new(order_id: OrderId, order: Order, now: Timestamp, settings: &Settings) -> Self {
        Self {
            order_id,
            state: State::Searching,
            version: 1,
            rider_id: None,
            offer_expires_at: None,
            distance_m: None,
            created_at: now,
            updated_at: now,
            search_expires_at: order.search_deadline(now, settings),
            picked_up_at: None,
            passed: Vec::new(),
            shortage: None,
            order,
        }
    }

    /// When its offer or its search runs out.
    pub fn deadline(&self) -> Option<Timestamp> {
        if self.state == State::Searching { Some(self.search_expires_at) } else { self.offer_expires_at }
    }

    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.deadline().is_some_and(|deadline| deadline <= now)
    }

    /// The dispatch after an action. One that has already taken effect changes nothing.
    pub fn after(&self, action: &Action, now: Timestamp, settings: &Settings) -> Result<Self, Denial> {
        use State::{Assigned, Cancelled, Completed, Expired, Offered, PickedUp, Searching};
        let is_theirs = |rider: &RiderId| self.rider_id.as_ref() == Some(rider);
        let has_passed = |rider, reason| self.pass_by(rider).is_some_and(|pass| pass.reason == reason);
        let is_overdue = self.is_overdue(now);
        Ok(match (action, self.state) {
            (Action::Offer { rider, distance_m, .. }, Searching) if self.pass_by(rider).is_none() => Self {
                rider_id: Some(rider.clone()),
                distance_m: Some(distance_m.round()),
                offer_expires_at: (!self.order.auto_accept).then(|| later(now, settings.offer_ttl_s)),
                shortage: None,
                ..self.entering(if self.order.auto_accept { Assigned } else { Offered }, now)
            },

            (Action::Accept(rider), Offered) if is_theirs(rider) && !is_overdue => self.entering(Assigned, now),
            (Action::Accept(rider), Assigned | PickedUp | Completed) if is_theirs(rider) => self.clone(),

            (Action::Decline(rider), Offered) if is_theirs(rider) => self.released(PassReason::Declined, now),
            (Action::Decline(rider), _) if has_passed(rider, PassReason::Declined) => self.clone(),

            (Action::Reassign(rider), Offered | Assigned | PickedUp) if is_theirs(rider) => Self {
                search_expires_at: self.order.search_deadline(now, settings),
                ..self.released(PassReason::Reassigned, now)
            },
            (Action::Reassign(rider), _) if has_passed(rider, PassReason::Reassigned) => self.clone(),

            (
                Action::Accept(rider)
                | Action::Decline(rider)
                | Action::Reassign(rider)
                | Action::Pickup(Some(rider))
                | Action::Complete(Some(rider)),
                _,
            ) if !is_theirs(rider) || is_overdue => return Err(Denial::NotTheirs),

            (Action::Pickup(_), Assigned) => Self { picked_up_at: Some(now), ..self.entering(PickedUp, now) },
            (Action::Pickup(_), PickedUp | Completed) if self.picked_up_at.is_some() => self.clone(),
            (Action::Complete(_), Assigned | PickedUp) => self.entering(Completed, now),
            (Action::Cancel, state) if state.is_open() => self.entering(Cancelled, now),
            (Action::Complete(_), Completed) | (Action::Cancel, Cancelled) => self.clone(),

            (Action::TimeOut, Offered) if is_overdue => self.released(PassReason::Lapsed, now),
            (Action::TimeOut, Searching) if is_overdue => self.entering(Expired, now),
            (Action::Explain(shortage), Searching) => Self { shortage: Some(shortage.clone()), ..self.clone() },

            (_, state) => return Err(Denial::WrongState(state)),
        })
    }

    fn entering(&self, state: State, now: Timestamp) -> Self {
        Self { state, version: self.version + 1, updated_at: now, offer_expires_at: None, ..self.clone() }
    }

    fn released(&self, reason: PassReason, at: Timestamp) -> Self {
        let mut next = self.entering(State::Searching, at).without_rider();
        next.passed.extend(self.rider_id.clone().map(|rider_id| Pass { rider_id, reason, at, version: next.version }));
        next.passed.drain(..next.passed.len().saturating_sub(MAX_PASSED));
        next
    }
}

impl Order {
    fn search_deadline(&self, now: Timestamp, settings: &Settings) -> Timestamp {
        later(self.ready_at.map_or(now, |ready_at| ready_at.max(now)), settings.search_timeout_s)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::spatial::Position;

    pub fn order_at(pickup: Position) -> Dispatch {
        let order = Order {
            pickup,
            restaurant_id: None,
            dropoff: None,
            ready_at: None,
            radius_m: 10_000.0,
            vehicle: None,
            tags: Vec::new(),
            auto_accept: false,
        };
        Dispatch::new("1".parse().unwrap(), order, Timestamp::UNIX_EPOCH, &Settings::default())
    }

    fn action(kind: u8, rider: RiderId) -> Action {
        match kind {
            0..4 => Action::Offer { rider, distance_m: 1.0, seen_ms: 0 },
            4..8 => Action::Accept(rider),
            8 | 9 => Action::Decline(rider),
            10 | 11 => Action::Pickup(Some(rider)),
            12 => Action::Complete(Some(rider)),
            13 => Action::Reassign(rider),
            14 => Action::Cancel,
            _ => Action::TimeOut,
        }
    }

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn any_history_keeps_the_rules(steps in prop::collection::vec((0_u8..18, "[a-c]", 0_u32..15), 0..40)) {
            let (settings, mut now) = (Settings::default(), Timestamp::UNIX_EPOCH);
            let mut dispatch = order_at(Position::new(1.0, 1.0).unwrap());
            for (kind, rider, wait_s) in steps {
                now = later(now, wait_s);
                let rider: RiderId = rider.parse().unwrap();
                let action = action(kind, rider.clone());
                let Ok(next) = dispatch.after(&action, now, &settings) else { continue };
                prop_assert_eq!(next.version, dispatch.version + u32::from(next.state != dispatch.state));
                prop_assert!(dispatch.state.is_open() || next == dispatch);
                // It changes hands only by way of searching, and never returns to a rider who passed.
                prop_assert!(dispatch.holder().zip(next.holder()).is_none_or(|(before, after)| before == after));
                prop_assert!(next.holder().is_none_or(|holder| next.pass_by(holder).is_none()));
                prop_assert!(next.as_seen_by(&rider).and_then(|seen| seen.rider_id).is_none_or(|shown| shown == rider));
                if !matches!(action, Action::Offer { .. } | Action::TimeOut) {
                    prop_assert_eq!(next.after(&action, later(now, 100), &settings), Ok(next.clone()));
                }
                dispatch = next;
            }
        }
    }
}
