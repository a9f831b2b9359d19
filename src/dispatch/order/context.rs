//! What an action is judged by, beside its order.

use jiff::Timestamp;

use super::{DeliveryRoute, Dispatch, Quoted};
use crate::{fleet::Settings, spatial::Position};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub now: Timestamp,
    /// When a rider with no signal pressed the button, if it says.
    pub pressed_at: Option<Timestamp>,
    pub settings: &'a Settings,
    /// With none, a delivery is taken to be instant.
    pub estimator: Option<&'a dyn Estimator>,
    /// Of the rider who holds the order.
    pub holder: RiderFacts,
    /// Of the rider whom the action chooses.
    pub chosen: RiderFacts,
    /// Why a person says that they acted.
    pub given_reason: Option<&'a str>,
    /// For any offer that the action makes.
    pub offer_id: Option<&'a str>,
    /// For any step. After a restore, it is past the versions that were undone.
    pub least_version: u32,
}

pub trait Estimator {
    /// See [`Dispatch::carrying_s`].
    fn carrying_s(&self, order: &Dispatch) -> f64;
}

#[derive(Debug, Clone, Copy, Default)]
pub struct RiderFacts {
    /// Where it is, or was last seen.
    pub position: Option<Position>,
    pub is_offline: bool,
}

impl<'a> Context<'a> {
    pub fn new(now: Timestamp, settings: &'a Settings) -> Self {
        let unknown = RiderFacts::default();
        Self {
            now,
            pressed_at: None,
            settings,
            estimator: None,
            holder: unknown,
            chosen: unknown,
            given_reason: None,
            offer_id: None,
            least_version: 0,
        }
    }
}

/// What is known of a new order beside what its request says.
#[derive(Debug, Clone, Copy, Default)]
pub struct Forecast {
    /// Its restaurant's.
    pub prep_s: Option<u32>,
    pub route: Option<DeliveryRoute>,
    pub quoted: Option<Quoted>,
}
