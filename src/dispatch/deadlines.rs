//! What the passing of time does to a dispatch: what runs out, and what comes to need attention. No I/O.

use jiff::Timestamp;

use super::{Attention, Dispatch, State, model::shifted};
use crate::fleet::Settings;

impl Dispatch {
    /// When its offer or its search runs out.
    fn expires_at(&self) -> Option<Timestamp> {
        match self.state {
            State::Searching => Some(self.search_expires_at),
            _ => self.assignment.as_ref()?.offer_expires_at,
        }
    }

    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.expires_at().is_some_and(|expires_at| expires_at <= now)
    }

    fn no_rider_from(&self, settings: &Settings) -> Option<Timestamp> {
        let since = self.no_rider_since.filter(|_| self.state == State::Searching)?;
        Some(shifted(since, settings.attention_after_s))
    }

    fn late_from(&self, settings: &Settings) -> Option<Timestamp> {
        let expected_at = self.expected_pickup_at(settings).filter(|_| self.state == State::Assigned)?;
        Some(shifted(self.when_ready_from(expected_at), settings.attention_after_s))
    }

    pub(super) fn attention_at(&self, now: Timestamp, settings: &Settings) -> Vec<Attention> {
        let has_come = |time: Option<Timestamp>| time.is_some_and(|time| time <= now);
        let is_rider_offline = self.assignment.as_ref().is_some_and(|assignment| assignment.offline_since.is_some());
        // Asking a silent rider once more is not finding one.
        let is_still_without_rider = self.state == State::Offered && self.attention.contains(&Attention::NoRider);
        let conditions = [
            (Attention::RiderOffline, is_rider_offline),
            (Attention::NoRider, has_come(self.no_rider_from(settings)) || is_still_without_rider),
            (Attention::Late, has_come(self.late_from(settings))),
            (Attention::OutsideDeliveryZones, self.order.is_outside_delivery_zones),
        ];
        let holding = conditions.into_iter().filter(|(_, holds)| *holds && self.state.is_open());
        holding.map(|(attention, _)| attention).collect()
    }

    /// When time alone will next change it.
    pub(super) fn next_deadline(&self, settings: &Settings) -> Option<Timestamp> {
        let unless_raised = |attention, time: Option<Timestamp>| time.filter(|_| !self.attention.contains(&attention));
        let deadlines = [
            self.expires_at(),
            unless_raised(Attention::NoRider, self.no_rider_from(settings)),
            unless_raised(Attention::Late, self.late_from(settings)),
        ];
        deadlines.into_iter().flatten().min()
    }
}
