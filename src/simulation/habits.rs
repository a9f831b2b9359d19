//! How a simulated rider answers the order in front of it. A few are unreliable, so that there are exceptions to see.

use std::time::Duration;

use jiff::Timestamp;
use rand::{Rng, RngExt};
use serde::Deserialize;
use strum::IntoStaticStr;

use super::{Orders, TAG, rider::Rider};
use crate::{events::State, ids::OrderId, spatial::Position};

const DECLINED_SHARE: f64 = 0.1;
/// At each ping on the way to the pickup, for a rider who backs out.
const BACK_OUT_CHANCE: f64 = 0.5;
/// Long enough to go offline, and for its order to ask for attention.
const SILENCE: Duration = Duration::from_secs(75);

#[derive(Clone, Copy, PartialEq)]
pub enum Habit {
    Reliable,
    IgnoresOffers,
    BacksOut,
    /// Its phone stops for a while after it accepts an order.
    GoesSilent,
}

impl Habit {
    pub fn of_rider(number: u32) -> Self {
        match number % 40 {
            7 => Self::IgnoresOffers,
            18 => Self::BacksOut,
            29 => Self::GoesSilent,
            _ => Self::Reliable,
        }
    }
}

/// The `dispatch` in the answer to a ping: an open offer, or else the order of the rider's next stop.
#[derive(Deserialize)]
pub struct CurrentOrder {
    pub order_id: OrderId,
    state: State,
    pickup: Position,
    handover: Option<Position>,
    dropoff: Option<Position>,
    ready_at: Option<Timestamp>,
    tags: Vec<String>,
}

impl CurrentOrder {
    fn stop(&self) -> Position {
        let stop = if self.state == State::PickedUp { self.dropoff } else { self.handover };
        stop.unwrap_or(self.pickup)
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
}

impl Rider {
    /// Heads for the order's stop, and returns anything that there is to report.
    pub fn follow(&mut self, order: &CurrentOrder, orders: Orders, random: &mut impl Rng) -> Option<Action> {
        let may_take = orders != Orders::Own || order.tags.iter().any(|tag| tag == TAG);
        match order.state {
            State::Offered if !may_take => Some(Action::Decline),
            // It keeps its next stop, which may be another order's.
            State::Offered => self.answer_offer(random),
            _ if !may_take => Some(Action::Reassign),
            State::Assigned if self.habit == Habit::BacksOut && random.random_bool(BACK_OUT_CHANCE) => {
                Some(Action::Release)
            }
            _ => self.head_for_stop(order),
        }
    }

    fn answer_offer(&mut self, random: &mut impl Rng) -> Option<Action> {
        match self.habit {
            Habit::IgnoresOffers => None,
            _ if random.random_bool(DECLINED_SHARE) => Some(Action::Decline),
            Habit::GoesSilent => {
                self.silence_left = SILENCE;
                Some(Action::Accept)
            }
            Habit::Reliable | Habit::BacksOut => Some(Action::Accept),
        }
    }

    fn head_for_stop(&mut self, order: &CurrentOrder) -> Option<Action> {
        self.next_stop = Some(order.stop());
        let is_ready = order.ready_at.is_none_or(|ready_at| ready_at <= Timestamp::now());
        match order.state {
            _ if !self.is_at(order.stop()) => None,
            State::Assigned if is_ready => Some(Action::Pickup),
            State::PickedUp => Some(Action::Complete),
            _ => None,
        }
    }
}
