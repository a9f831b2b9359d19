//! What a simulated rider does about the order in front of it. A few are unreliable, so that there are exceptions to see.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use rand::{Rng, RngExt};
use serde::Deserialize;
use strum::IntoStaticStr;

use super::habits::{Habits, Quirk, Reply};
use crate::{events::State, ids::OrderId, spatial::Position};

/// Answers, stops and late kitchens take this share of their real time, since somebody is waiting to see what happens.
const WAIT_SHARE: f64 = 0.1;
/// At each ping on the way to the pickup, for a rider who backs out.
const BACK_OUT_CHANCE: f64 = 0.5;
/// Of the deliveries of made-up orders.
const FAILED_SHARE: f64 = 0.05;
/// Long enough to go offline, and for its order to ask for attention.
const SILENCE: Duration = Duration::from_secs(75);

pub const ORDER_ID_PREFIX: &str = "sim-";

/// The `dispatch` in the answer to a ping: an open offer, or else the order of the rider's next stop.
#[derive(Deserialize)]
pub struct CurrentOrder {
    pub order_id: OrderId,
    pub state: State,
    pub tags: Vec<String>,
    offer_expires_at: Option<Timestamp>,
    pickup: Position,
    handover: Option<Position>,
    dropoff: Option<Position>,
    ready_at: Option<Timestamp>,
}

impl CurrentOrder {
    pub fn stop(&self) -> Position {
        let stop = match self.state {
            State::PickedUp => self.dropoff,
            State::Returning => None,
            _ => self.handover,
        };
        stop.unwrap_or(self.pickup)
    }

    /// Nothing is made to go wrong with an order that somebody else placed.
    pub fn is_made_up(&self) -> bool {
        self.order_id.as_str().starts_with(ORDER_ID_PREFIX)
    }
}

/// Each is named as its route is.
#[derive(Clone, Copy, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Accept,
    Decline,
    Release,
    Reassign,
    Pickup,
    Complete,
    Fail,
    Return,
}

/// What a rider has made up its mind to do, and when.
struct Intention {
    /// An offer, which is told from an earlier one by when it runs out, or a stop.
    about: (OrderId, State, Option<Timestamp>),
    action: Option<Action>,
    due_at: Instant,
}

pub struct Conduct {
    quirk: Option<Quirk>,
    intention: Option<Intention>,
    silent_until: Option<Instant>,
}

pub fn shortened(real_s: f64) -> Duration {
    Duration::from_secs_f64(real_s * WAIT_SHARE)
}

impl Conduct {
    pub fn of_rider(number: u32) -> Self {
        Self { quirk: Habits::Real.quirk_of(number), intention: None, silent_until: None }
    }

    pub fn is_silent(&self) -> bool {
        self.silent_until.is_some_and(|until| Instant::now() < until)
    }

    /// Anything that there is to report, for a rider who is at `position`.
    pub fn follow(&mut self, order: &CurrentOrder, position: Position, random: &mut impl Rng) -> Option<Action> {
        let is_ready = order.ready_at.is_none_or(|ready_at| ready_at <= Timestamp::now());
        match order.state {
            State::Offered => self.answer_offer(order, random),
            State::Assigned if self.quirk == Some(Quirk::BacksOut) && random.random_bool(BACK_OUT_CHANCE) => {
                Some(Action::Release)
            }
            _ if position != order.stop() => None,
            State::Assigned => self.make_stop(order, Action::Pickup, random).filter(|_| is_ready),
            State::PickedUp => {
                let fails = order.is_made_up() && random.random_bool(FAILED_SHARE);
                self.make_stop(order, if fails { Action::Fail } else { Action::Complete }, random)
            }
            State::Returning => self.make_stop(order, Action::Return, random),
            _ => None,
        }
    }

    fn answer_offer(&mut self, order: &CurrentOrder, random: &mut impl Rng) -> Option<Action> {
        let quirk = self.quirk;
        let action = self.when_due(order, || {
            let answer = Habits::Real.answer(quirk, random)?;
            Some((if answer.reply == Reply::Accept { Action::Accept } else { Action::Decline }, answer.after_s))
        });
        if action == Some(Action::Accept) && quirk == Some(Quirk::GoesSilent) {
            self.silent_until = Some(Instant::now() + SILENCE);
        }
        action
    }

    fn make_stop(&mut self, order: &CurrentOrder, report: Action, random: &mut impl Rng) -> Option<Action> {
        self.when_due(order, || Some((report, Habits::Real.stop_s(random)?)))
    }

    /// `decide` is called once for each offer or stop, and gives any action with the real seconds until it.
    fn when_due(&mut self, order: &CurrentOrder, decide: impl FnOnce() -> Option<(Action, f64)>) -> Option<Action> {
        let about = (order.order_id.clone(), order.state, order.offer_expires_at);
        self.intention.take_if(|intention| intention.about != about);
        let intention = self.intention.get_or_insert_with(|| {
            let (action, after_s) = decide().unzip();
            Intention { about, action, due_at: Instant::now() + shortened(after_s.unwrap_or(0.0)) }
        });
        intention.action.filter(|_| intention.due_at <= Instant::now())
    }
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, rngs::StdRng};
    use serde_json::json;

    use super::*;

    /// What a rider who has reached an order's stop reports, once the stop is over.
    fn report(order_id: &str, state: State, random: &mut StdRng) -> Option<Action> {
        let order = json!({
            "order_id": order_id, "state": state, "tags": [], "pickup": {"lat": 1, "lon": 1}, "dropoff": {"lat": 2, "lon": 2},
        });
        let order: CurrentOrder = serde_json::from_value(order).unwrap();
        assert_eq!(order.stop() == order.pickup, state == State::Returning);
        let mut conduct = Conduct::of_rider(0);
        assert!(conduct.follow(&order, order.stop(), random).is_none());
        conduct.intention.as_mut()?.due_at = Instant::now();
        conduct.follow(&order, order.stop(), random)
    }

    #[test]
    fn a_few_made_up_orders_fail_and_go_back_and_no_other_does() {
        let random = &mut StdRng::seed_from_u64(1);
        let mut failures = |id| (0..400).filter(|_| report(id, State::PickedUp, random) == Some(Action::Fail)).count();
        assert!((10..35).contains(&failures("sim-1")) && failures("real") == 0);
        assert!(report("sim-1", State::Returning, random) == Some(Action::Return));
    }
}
