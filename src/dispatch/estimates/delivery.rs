//! The way from an order's pickup to its door, whoever takes it.

use super::{Conditions, Router, Speeds, way_of};
use crate::{
    dispatch::{
        order::{DeliveryRoute, Dispatch, Estimator, Measurement, Order},
        trip::{Leg, RoutedLeg, Way},
    },
    fleet::Settings,
    ids::Tag,
    travel::{Estimate, Profile, Start},
};

/// How an order is taken to travel, before it has a rider.
pub fn profile_for(order: &Order, settings: &Settings) -> Profile {
    settings.profile_of(order.vehicle.as_ref().map(Tag::as_str))
}

/// Whether the roads could say how far it goes.
pub fn can_be_measured(order: &Order, settings: &Settings, speeds: &Speeds) -> bool {
    order.dropoff.is_some() && speeds.has_roads(profile_for(order, settings))
}

/// `None` if the roads could not be asked.
pub fn route_of(estimate: &Estimate) -> Option<DeliveryRoute> {
    let map_s = match way_of(estimate)? {
        Way::ByRoad(map_s) => Some(map_s),
        Way::OffMap | Way::NoRoute => None,
    };
    Some(DeliveryRoute { metres: estimate.metres.round(), map_s: map_s.map(f64::round) })
}

/// For each order, unless it has no drop-off or the roads could not be asked.
pub async fn measure(router: &impl Router, orders: &[&Order], settings: &Settings) -> Vec<Option<Measurement>> {
    let starts: Vec<_> =
        orders.iter().map(|order| Start::at_rest(order.pickup, profile_for(order, settings))).collect();
    let ends: Vec<_> = orders.iter().map(|order| order.dropoff.unwrap_or(order.pickup)).collect();
    let pairs: Vec<_> = (0..orders.len()).map(|index| (index, index)).collect();
    let estimates = router.route_pairs(&starts, &ends, &pairs).await;
    let measurement = |(index, order): (usize, &&Order)| {
        Some(Measurement { pickup: order.pickup, dropoff: order.dropoff?, route: route_of(estimates.get(index)?)? })
    };
    orders.iter().enumerate().map(measurement).collect()
}

impl Estimator for Conditions<'_> {
    fn carrying_s(&self, order: &Dispatch) -> f64 {
        let Some(to) = order.destination() else { return 0.0 };
        let (profile, leg) = (profile_for(&order.order, self.settings), Leg { from: order.collect_from(), to });
        let map_s = order.route.filter(|_| order.handover.is_none()).and_then(|route| route.map_s);
        let ride_s = match map_s {
            Some(map_s) => self.speeds.seconds(profile, &RoutedLeg { leg, way: Way::ByRoad(map_s) }),
            None => self.speeds.line_s(profile, leg),
        };
        self.leaving_s() + ride_s + self.door_s()
    }
}
