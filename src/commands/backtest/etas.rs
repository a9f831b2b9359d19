//! Judges the service's estimates against deliveries as they went, each by what had finished before it.

use serde::Serialize;

use super::{
    ground::{Ground, Rides},
    ids::at,
    rounds::at_once,
};
use crate::{
    dispatch::{
        estimates::{Conditions, LegsToRoute, RideTimes, Speeds, route_legs},
        trip::{Itinerary, Leg},
    },
    fleet::Settings,
    ids::{RestaurantId, RiderId, Tag},
    travel::{
        Start,
        pace::{Kitchen, Lesson, RiderPace, Timed},
    },
};

/// So many are only learnt from.
pub const NOT_JUDGED: usize = 100;

/// Times are in seconds since 1970.
pub struct PastDelivery {
    pub name: String,
    pub rider: Option<RiderId>,
    pub vehicle: Option<Tag>,
    pub restaurant: Option<RestaurantId>,
    pub leg: Leg,
    pub at_pickup_s: Option<i64>,
    pub picked_up_s: i64,
    pub at_dropoff_s: i64,
}

/// A figure is `None` if there was nothing to judge.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Accuracy {
    /// How many rides were judged.
    pub legs: usize,
    /// The mean absolute error, from being picked up to arriving at the door.
    pub ride_error_s: Option<f64>,
    /// The same from arriving at the pickup to picking up.
    pub wait_error_s: Option<f64>,
    /// The share of rides that were within their nine-in-ten time.
    pub kept: Option<f64>,
}

/// One delivery's, in the order in which they happen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Moment {
    AtPickup,
    PickedUp,
    AtDropoff,
}

struct Judge<'a> {
    settings: &'a Settings,
    speeds: Speeds,
    roads: Rides<'a>,
    ride_errors_s: Vec<f64>,
    wait_errors_s: Vec<f64>,
    kept: usize,
}

/// `deliveries` are in the order in which they were picked up. `on_delivery` is told as each ends.
pub fn judge_estimates(
    deliveries: &[PastDelivery],
    ground: &Ground,
    settings: &Settings,
    on_delivery: impl Fn(),
) -> Accuracy {
    let mut moments = Vec::new();
    for (index, own) in deliveries.iter().enumerate() {
        moments.extend(own.at_pickup_s.map(|time_s| (time_s, Moment::AtPickup, index)));
        moments.extend([(own.picked_up_s, Moment::PickedUp, index), (own.at_dropoff_s, Moment::AtDropoff, index)]);
    }
    moments.sort_unstable();

    let roads = Rides::new(ground, settings);
    let speeds = roads.speeds.clone();
    let mut judge = Judge { settings, speeds, roads, ride_errors_s: Vec::new(), wait_errors_s: Vec::new(), kept: 0 };
    for (_, moment, index) in moments {
        let (delivery, is_judged) = (&deliveries[index], index >= NOT_JUDGED);
        match moment {
            Moment::AtPickup if is_judged => judge.judge_wait(delivery),
            Moment::AtPickup => (),
            Moment::PickedUp => {
                judge.learn_wait(delivery);
                if is_judged {
                    judge.judge_ride(delivery);
                }
            }
            Moment::AtDropoff => {
                judge.learn_ride(delivery);
                on_delivery();
            }
        }
    }
    let legs = judge.ride_errors_s.len();
    let mean = |errors: &[f64]| (!errors.is_empty()).then(|| errors.iter().sum::<f64>() / errors.len() as f64);
    let kept = (legs > 0).then(|| judge.kept as f64 / legs as f64);
    Accuracy { legs, ride_error_s: mean(&judge.ride_errors_s), wait_error_s: mean(&judge.wait_errors_s), kept }
}

impl PastDelivery {
    fn kitchen(&self) -> Kitchen {
        Kitchen::of(self.restaurant.as_ref(), self.leg.from)
    }

    fn wait_s(&self) -> Option<f64> {
        Some((self.picked_up_s - self.at_pickup_s?) as f64)
    }

    fn ride_s(&self) -> f64 {
        (self.at_dropoff_s - self.picked_up_s) as f64
    }
}

impl Judge<'_> {
    fn conditions(&self, delivery: &PastDelivery) -> Conditions<'_> {
        Conditions { now: at(delivery.picked_up_s), settings: self.settings, speeds: &self.speeds }
    }

    fn pace_of(&self, delivery: &PastDelivery) -> RiderPace {
        delivery.rider.as_ref().map(|rider| self.speeds.pace_of(rider)).unwrap_or_default()
    }

    fn itinerary_of(&self, delivery: &PastDelivery) -> Itinerary {
        let profile = self.settings.profile_of(delivery.vehicle.as_ref().map(Tag::as_str));
        let wanted = LegsToRoute { rider: Start::at_rest(delivery.leg.from, profile), legs: vec![delivery.leg] };
        let routed = at_once(route_legs(&self.roads, &[wanted])).concat();
        Itinerary { profile, pace: self.pace_of(delivery), routed, ..Itinerary::default() }
    }

    fn judge_wait(&mut self, delivery: &PastDelivery) {
        let estimate_s = self.conditions(delivery).wait_s(&delivery.kitchen(), self.pace_of(delivery));
        self.wait_errors_s.extend(delivery.wait_s().map(|taken_s| (taken_s - estimate_s).abs()));
    }

    fn judge_ride(&mut self, delivery: &PastDelivery) {
        let itinerary = self.itinerary_of(delivery);
        let estimate_s = RideTimes::along(&itinerary, &self.speeds).seconds(delivery.leg);
        let taken_s = delivery.ride_s() - self.conditions(delivery).leaving_s();
        self.ride_errors_s.push((taken_s - estimate_s).abs());
        self.kept += usize::from(taken_s <= estimate_s * self.speeds.nine_in_ten(itinerary.profile));
    }

    fn learn_wait(&mut self, delivery: &PastDelivery) {
        if let Some(seconds) = delivery.wait_s() {
            self.speeds.learn(&Lesson {
                rider: delivery.rider.clone(),
                timed: Timed::Wait(delivery.kitchen()),
                seconds,
            });
        }
    }

    fn learn_ride(&mut self, delivery: &PastDelivery) {
        let itinerary = self.itinerary_of(delivery);
        let Some(base_s) = RideTimes::along(&itinerary, &self.speeds).source_s(delivery.leg) else { return };
        let timed = Timed::Ride { profile: itinerary.profile, source: self.speeds.source(itinerary.profile), base_s };
        let seconds = delivery.ride_s() - self.conditions(delivery).leaving_s();
        self.speeds.learn(&Lesson { rider: delivery.rider.clone(), timed, seconds });
    }
}
