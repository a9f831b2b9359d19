//! When an order would be delivered, were it placed now. The service and the backtest differ only in the riders and the
//! router that they give.

mod outlook;
#[cfg(test)]
mod tests;

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use self::outlook::Prospect;
pub use self::outlook::{Outlook, once_free};
use super::{
    estimates::{Clock, LegsToRoute, RideTimes, Router, delivery, route_legs},
    matching::{Candidate, Round},
    order::{Context, DeliveryRoute, Dispatch, Forecast, Order, Quoted, Transition},
    seconds::shifted,
    trip::{Leg, RoutedLeg, Way, legs_along, stops_of},
};
use crate::{
    ids::{OrderId, RiderId},
    spatial::Position,
    travel::{
        Profile, Start,
        pace::{RiderPace, Supply},
    },
};

/// The riders who are out now say nothing of an order that is to be collected later than this.
const FAR_AHEAD_S: f64 = 3600.0;
/// With roads, this many of the riders who are best by straight line are timed.
const RIDERS_ROUTED: usize = 3;
/// From an order's being placed to a rider's setting off.
const ANSWER_S: f64 = 15.0;
/// An order that must wait longer than this for a rider to be free is in a queue.
const SCARCE_FROM_S: f64 = 120.0;
/// A quote's spread has a part for the kitchen and the stops, one for luck on its rides, and this multiple of its wait.
const STOPS_SPREAD_S: f64 = 510.0;
const SPREAD_PER_WAIT: f64 = 1.15;

/// Why an order cannot be delivered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = QuoteReason)]
pub enum Obstacle {
    RestaurantClosed,
    OutsideServiceArea,
    OutsideDeliveryZones,
    NoRoute,
    NoRider,
    TooLate,
}

/// An order that has not been placed.
pub struct Enquiry {
    pub order: Order,
    /// Its restaurant's.
    pub prep_s: Option<u32>,
    /// Who is to have it, if that is not left to the matcher.
    pub rider: Option<RiderId>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Quote {
    pub obstacle: Option<Obstacle>,
    pub delivery_m: Option<f64>,
    pub pickup_eta: Option<Timestamp>,
    pub dropoff_eta: Option<Timestamp>,
    pub dropoff_by: Option<Timestamp>,
    /// What to place the order with, so that the next quotes learn from how it goes.
    pub forecast: Forecast,
}

/// A rider's way to the pickup.
struct Approach {
    from: Position,
    profile: Profile,
    pace: RiderPace,
    /// Until it sets off.
    free_s: f64,
    routed: Vec<RoutedLeg>,
}

/// The seconds from now, before any margin.
#[expect(clippy::struct_field_names, reason = "the suffix is the unit")]
struct Plan {
    pickup_s: f64,
    dropoff_s: Option<f64>,
    /// Until the order could be collected, were a rider there.
    ready_s: f64,
    /// How much of the time after that is for want of a free rider.
    queue_s: f64,
    /// How much longer its rides take at most, nine times in ten.
    ride_luck_s: f64,
}

impl Quote {
    pub fn refused(obstacle: Obstacle) -> Self {
        Self { obstacle: Some(obstacle), ..Self::default() }
    }
}

/// `free` are riders near the pickup who are free now.
pub async fn quote(
    enquiry: &Enquiry,
    free: &[Candidate],
    outlook: &Outlook,
    round: &Round,
    router: &impl Router,
) -> Quote {
    let (route, is_possible) = route_delivery(&enquiry.order, round, router).await;
    let forecast = Forecast { prep_s: enquiry.prep_s, route, quoted: None };
    if !is_possible {
        return Quote { forecast, ..Quote::refused(Obstacle::NoRoute) };
    }
    let order = as_placed(enquiry.order.clone(), forecast, round);
    let untimed = Quote { delivery_m: order.delivery_m(), forecast, ..Quote::default() };
    let approach = if round.seconds_until(order.ready_at()) > FAR_AHEAD_S {
        Ok(Approach::from_the_pickup(&order, round))
    } else {
        let count = if round.speeds.has_any_roads() { RIDERS_ROUTED } else { 1 };
        quickest(&outlook.prospects(&order, free, enquiry.rider.as_ref(), count, round), &order, round, router).await
    };
    match approach {
        Ok(approach) => with_times(untimed, &order, &plan(&order, approach, round, router).await, round),
        Err(obstacle) => Quote { obstacle: Some(obstacle), ..untimed },
    }
}

/// The route if the roads could be asked, and whether it can be ridden.
async fn route_delivery(order: &Order, round: &Round, router: &impl Router) -> (Option<DeliveryRoute>, bool) {
    let Some(dropoff) = order.dropoff.filter(|_| delivery::can_be_measured(order, &round.settings, &round.speeds))
    else {
        return (None, true);
    };
    let start = Start::at_rest(order.pickup, delivery::profile_for(order, &round.settings));
    let estimate = router.route_pairs(&[start], &[dropoff], &[(0, 0)]).await.pop();
    (estimate.as_ref().and_then(delivery::route_of), estimate.is_none_or(|estimate| estimate.is_possible()))
}

fn as_placed(order: Order, forecast: Forecast, round: &Round) -> Dispatch {
    let (id, conditions): (OrderId, _) = ("quote".parse().expect("it is a valid id"), round.conditions());
    let context = Context { estimator: Some(&conditions), ..Context::new(round.now, &round.settings) };
    Transition::place(id, order, String::new(), forecast, &context).dispatch
}

impl Approach {
    fn from_the_pickup(order: &Dispatch, round: &Round) -> Self {
        let profile = delivery::profile_for(&order.order, &round.settings);
        Self { from: order.order.pickup, profile, pace: RiderPace::default(), free_s: 0.0, routed: Vec::new() }
    }

    fn ride_s(&self, leg: Leg, round: &Round) -> f64 {
        RideTimes::new(&round.speeds, self.profile, &self.routed).seconds(leg) * self.pace.ride
    }

    fn missing(&self, leg: Leg, round: &Round) -> LegsToRoute {
        let legs = RideTimes::new(&round.speeds, self.profile, &self.routed).unrouted([leg]);
        LegsToRoute { rider: Start::at_rest(self.from, self.profile), legs }
    }
}

async fn quickest(
    prospects: &[Prospect<'_>],
    order: &Dispatch,
    round: &Round,
    router: &impl Router,
) -> Result<Approach, Obstacle> {
    let approach_of = |prospect: &Prospect| Approach {
        from: prospect.position,
        profile: round.profile_of(prospect.rider),
        // The rider who comes may well be another.
        pace: RiderPace::default(),
        free_s: prospect.free_s,
        routed: Vec::new(),
    };
    let mut approaches: Vec<_> = prospects.iter().map(approach_of).collect();
    let leg_of = |approach: &Approach| Leg { from: approach.from, to: order.order.pickup };
    let missing: Vec<_> = approaches.iter().map(|approach| approach.missing(leg_of(approach), round)).collect();
    for (approach, routed) in approaches.iter_mut().zip(route_legs(router, &missing).await) {
        approach.routed = routed;
    }
    approaches.retain(|approach| approach.routed.iter().all(|routed| routed.way != Way::NoRoute));
    let there_s = |approach: &Approach| approach.free_s + approach.ride_s(leg_of(approach), round);
    let best = approaches.into_iter().min_by(|a, b| there_s(a).total_cmp(&there_s(b))).ok_or(Obstacle::NoRider)?;
    // Its search would end before that rider could be asked.
    if best.free_s < round.seconds_until(Some(order.search_expires_at)) { Ok(best) } else { Err(Obstacle::NoRider) }
}

async fn plan(order: &Dispatch, mut approach: Approach, round: &Round, router: &impl Router) -> Plan {
    if let Some(to) = order.order.dropoff {
        let leg = Leg { from: order.order.pickup, to };
        let is_measured = approach.profile == delivery::profile_for(&order.order, &round.settings);
        let routed = match order.route.filter(|_| is_measured) {
            Some(route) => vec![RoutedLeg { leg, way: route.map_s.map_or(Way::OffMap, Way::ByRoad) }],
            None => route_legs(router, &[approach.missing(leg, round)]).await.concat(),
        };
        approach.routed.extend(routed);
    }
    let (conditions, stops) = (round.conditions(), stops_of(order).collect::<Vec<_>>());
    let mut clock = Clock::starting_at(approach.free_s + ANSWER_S);
    let visit = |(stop, leg)| clock.visit(stop, conditions.times_at(stop, approach.pace), approach.ride_s(leg, round));
    let visits: Vec<_> = stops.iter().zip(legs_along(approach.from, &stops)).map(visit).collect();

    let (pickup, dropoff) = (visits[0], visits.get(1));
    let ready_s = conditions.times_at(&stops[0], approach.pace).ready_s;
    let delay_s = pickup.done_s - ready_s;
    let rides_that_count_s = pickup.ride_s.min(delay_s) + dropoff.map_or(0.0, |visit| visit.ride_s);
    Plan {
        pickup_s: pickup.done_s,
        dropoff_s: dropoff.map(|visit| visit.done_s),
        ready_s,
        queue_s: delay_s.min(approach.free_s),
        ride_luck_s: rides_that_count_s * (round.speeds.nine_in_ten(approach.profile) - 1.0),
    }
}

/// Adds the margins that earlier quotes have shown to be needed.
fn with_times(quote: Quote, order: &Dispatch, plan: &Plan, round: &Round) -> Quote {
    let supply = if plan.queue_s > SCARCE_FROM_S { Supply::Scarce } else { Supply::Ample };
    let spread_s = STOPS_SPREAD_S.hypot(plan.ride_luck_s).hypot(SPREAD_PER_WAIT * plan.queue_s).round();
    let margins = round.speeds.learnt().quote_margins(supply);
    let correction_s = margins.likeliest * spread_s;
    let at = |seconds: f64| shifted(round.now, seconds);
    let pickup_s = (plan.pickup_s + correction_s.max(-plan.queue_s)).max(plan.ready_s);
    let pickup_eta = Some(order.when_ready_from(at(pickup_s)));
    let Some(dropoff_s) = plan.dropoff_s else { return Quote { pickup_eta, ..quote } };

    let window = order.order.window;
    let carrying_s = dropoff_s - plan.pickup_s;
    let dropoff_eta = Some(at((dropoff_s + correction_s).max(pickup_s + carrying_s / 2.0))).max(window.after);
    let dropoff_by = Some(at(dropoff_s + margins.nine_in_ten * spread_s)).max(dropoff_eta);
    let is_too_late = window.by.is_some() && dropoff_eta > window.by;
    let quoted = (plan.ready_s <= FAR_AHEAD_S).then(|| Quoted { dropoff_at: at(dropoff_s), spread_s, supply });
    let forecast = Forecast { quoted, ..quote.forecast };
    Quote { obstacle: is_too_late.then_some(Obstacle::TooLate), pickup_eta, dropoff_eta, dropoff_by, forecast, ..quote }
}
