//! The types of event, and choosing among them.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumString, IntoEnumIterator, IntoStaticStr, VariantNames};
use utoipa::ToSchema;

/// Where an order stands. Entering each state is an event.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    EnumIter,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum State {
    Searching,
    Offered,
    Assigned,
    PickedUp,
    Returning,
    Completed,
    Cancelled,
    Expired,
    Failed,
}

impl State {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_open(self) -> bool {
        match self {
            Self::Searching | Self::Offered | Self::Assigned | Self::PickedUp | Self::Returning => true,
            Self::Completed | Self::Cancelled | Self::Expired | Self::Failed => false,
        }
    }

    /// Whether the order's rider has its food on board.
    pub fn is_carried(self) -> bool {
        matches!(self, Self::PickedUp | Self::Returning)
    }

    /// Whether a rider has agreed to take it, and has yet to finish.
    pub fn is_under_way(self) -> bool {
        self == Self::Assigned || self.is_carried()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    /// An order has entered this state.
    OrderState(State),
    OrderUpdated,
    OrderAttention,
    OrderArrived,
    OrderPictureAdded,
    OrderLinkReplaced,
    OrderPressRefused,
    OrderReopened,
    OrderReviewed,
    RiderOnline,
    RiderOffline,
    ZoneEntered,
    ZoneExited,
    /// Tells a listener that it may have missed events.
    Gap,
}

/// The family of every event about an order.
pub(super) const ORDER_FAMILY: &str = "dispatch";

impl EventKind {
    pub fn all() -> impl Iterator<Item = Self> {
        let others = [
            Self::OrderUpdated,
            Self::OrderAttention,
            Self::OrderArrived,
            Self::OrderPictureAdded,
            Self::OrderLinkReplaced,
            Self::OrderPressRefused,
            Self::OrderReopened,
            Self::OrderReviewed,
            Self::RiderOnline,
            Self::RiderOffline,
            Self::ZoneEntered,
            Self::ZoneExited,
            Self::Gap,
        ];
        State::iter().map(Self::OrderState).chain(others)
    }

    pub fn family(self) -> &'static str {
        self.family_and_member().0
    }

    pub fn is_about_an_order(self) -> bool {
        self.family() == ORDER_FAMILY
    }

    fn family_and_member(self) -> (&'static str, &'static str) {
        match self {
            Self::OrderState(state) => (ORDER_FAMILY, state.name()),
            Self::OrderUpdated => (ORDER_FAMILY, "updated"),
            Self::OrderAttention => (ORDER_FAMILY, "attention"),
            Self::OrderArrived => (ORDER_FAMILY, "arrived"),
            Self::OrderPictureAdded => (ORDER_FAMILY, "picture_added"),
            Self::OrderLinkReplaced => (ORDER_FAMILY, "link_replaced"),
            Self::OrderPressRefused => (ORDER_FAMILY, "press_refused"),
            Self::OrderReopened => (ORDER_FAMILY, "reopened"),
            Self::OrderReviewed => (ORDER_FAMILY, "reviewed"),
            Self::RiderOnline => ("rider", "online"),
            Self::RiderOffline => ("rider", "offline"),
            Self::ZoneEntered => ("zone", "entered"),
            Self::ZoneExited => ("zone", "exited"),
            Self::Gap => ("stream", "gap"),
        }
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (family, member) = self.family_and_member();
        write!(formatter, "{family}.{member}")
    }
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is none of {known}", known = crate::ids::join(EventKind::all().map(|kind| kind.to_string())).replace(',', ", "))]
pub struct UnknownKind(String);

impl FromStr for EventKind {
    type Err = UnknownKind;

    fn from_str(name: &str) -> Result<Self, UnknownKind> {
        let parts = name.split_once('.');
        Self::all().find(|kind| Some(kind.family_and_member()) == parts).ok_or_else(|| UnknownKind(name.into()))
    }
}

/// The events that a listener has asked for.
#[derive(Debug, Clone, Default)]
pub struct KindFilter {
    kinds: Vec<EventKind>,
    families: Vec<&'static str>,
}

impl KindFilter {
    /// From types, and families such as `dispatch` or `zone.*`. With none, it accepts everything.
    pub fn parse(names: &[impl AsRef<str>]) -> Result<Self, UnknownKind> {
        let mut filter = Self::default();
        for name in names.iter().map(AsRef::as_ref) {
            match EventKind::all().map(EventKind::family).find(|family| *family == name.trim_end_matches(".*")) {
                Some(family) if filter.families.contains(&family) => (),
                Some(family) => filter.families.push(family),
                None => {
                    let kind = name.parse()?;
                    filter.kinds.retain(|known| *known != kind);
                    filter.kinds.push(kind);
                }
            }
        }
        Ok(filter)
    }

    pub fn accepts(&self, kind: Option<EventKind>, family: &str) -> bool {
        let accepts_all = self.kinds.is_empty() && self.families.is_empty();
        let is_named = kind.is_some_and(|kind| kind == EventKind::Gap || self.kinds.contains(&kind));
        accepts_all || is_named || self.families.contains(&family)
    }

    pub fn wants_rider_events(&self) -> bool {
        let mut of_riders = EventKind::all().filter(|kind| !kind.is_about_an_order() && *kind != EventKind::Gap);
        of_riders.any(|kind| self.accepts(Some(kind), kind.family()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_is_read_back_from_its_name() {
        for kind in EventKind::all() {
            assert_eq!(kind.to_string().parse::<EventKind>().unwrap(), kind);
        }
        assert_eq!(EventKind::OrderState(State::PickedUp).to_string(), "dispatch.picked_up");
    }

    #[test]
    fn a_family_includes_members_that_are_yet_to_be_invented() {
        let filter = KindFilter::parse(&["dispatch.*"]).unwrap();
        assert!(filter.accepts(None, "dispatch") && !filter.accepts(None, "trip"));
        assert!(!filter.wants_rider_events());
        assert!(KindFilter::parse(&["zone.exited"]).unwrap().wants_rider_events());
    }
}
