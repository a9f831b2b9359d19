//! Times the legs that a transaction will need before it begins, and learns from those that it finishes.

use std::collections::HashMap;

use super::{Ledger, Placement, Request, Sightings};
use crate::{
    dispatch::{Action, Dispatch, RideTimes, State, model::Ride, rides::RoutedLeg, trip_times::every_leg},
    fleet::Settings,
    ids::RiderId,
    spatial::Position,
    store::Result,
    travel::{PerProfile, Profile, Source, Start, start_of},
};

/// The times of all the riders in one transaction.
#[derive(Default)]
pub struct Routing {
    /// With no leg routed.
    by_profile: PerProfile<RideTimes>,
    routed: HashMap<RiderId, (Profile, Vec<RoutedLeg>)>,
}

/// A leg that has been ridden to its drop-off.
#[derive(Debug, Clone, Copy)]
pub struct FinishedLeg {
    estimate: Ride,
    taken_s: f64,
}

/// A rider's way through one order.
struct Errand<'a> {
    rider: &'a RiderId,
    collect_from: Position,
    dropoff: Option<Position>,
}

/// The places of each rider's stops.
type Places<'a> = HashMap<&'a RiderId, Vec<Position>>;

impl Routing {
    pub fn of(&self, rider: &RiderId, profile: Profile) -> RideTimes {
        let mut times = self.by_profile[profile].clone();
        if let (Some(routed), Some((_, legs))) =
            (&mut times.routed, self.routed.get(rider).filter(|own| own.0 == profile))
        {
            routed.clone_from(legs);
        }
        times
    }
}

impl FinishedLeg {
    pub fn between(before: &Dispatch, after: &Dispatch, settings: &Settings) -> Option<Self> {
        let is_delivery = (before.state, after.state) == (State::PickedUp, State::Completed);
        // On a shared trip the rider may have gone by way of other stops.
        let estimate = before.assignment.as_ref()?.delivery.filter(|_| is_delivery && before.sharing().is_none())?;
        let handing_over_s = 2.0 * f64::from(settings.handover_s);
        Some(Self {
            estimate,
            taken_s: after.updated_at.duration_since(before.updated_at).as_secs_f64() - handing_over_s,
        })
    }
}

impl Ledger {
    pub(super) async fn route_placements(
        &self,
        placements: &[Placement],
        companions: &[Dispatch],
        sightings: &Sightings,
    ) -> Routing {
        let errands = placements.iter().filter_map(|Placement { rider, order, .. }| {
            Some(Errand { rider: rider.as_ref()?, collect_from: order.pickup, dropoff: order.dropoff })
        });
        self.route(&errands.collect::<Vec<_>>(), places_of(companions), sightings).await
    }

    /// The orders are read with no lock. A leg that has changed by the time they are locked is timed by straight line.
    pub(super) async fn route_requests(
        &self,
        requests: &[Request],
        companions: &[Dispatch],
        sightings: &Sightings,
    ) -> Result<Routing> {
        let mut trips = places_of(companions);
        for request in requests {
            if let Action::Share(proposal) = &request.action {
                trips.entry(&proposal.rider).or_default().extend(proposal.stops.iter().map(|stop| stop.position));
            }
        }
        let needs_times = |request: &&Request| {
            use Action::{Accept, Assign, Edit, Offer, Pickup};
            self.travel.has_roads()
                && matches!(request.action, Offer { .. } | Assign { .. } | Accept(_) | Pickup(_) | Edit(_))
        };
        let requests: Vec<_> = requests.iter().filter(needs_times).collect();
        let orders = self.table.get_many(&requests.iter().map(|request| &request.order_id).collect::<Vec<_>>()).await?;
        let orders: HashMap<_, _> = orders.iter().map(|dispatch| (&dispatch.order_id, dispatch)).collect();
        let errands =
            requests.iter().filter_map(|request| errand(orders.get(&request.order_id)?, &request.action, sightings));
        Ok(self.route(&errands.collect::<Vec<_>>(), trips, sightings).await)
    }

    /// A rider who is in `trips` may have its stops put in any order, so every leg between them is timed.
    async fn route(&self, errands: &[Errand<'_>], mut trips: Places<'_>, sightings: &Sightings) -> Routing {
        let (settings, pace) = (self.fleet.settings(), self.travel.pace_of(&self.fleet));
        let (mut riders, mut legs) = (Vec::new(), Vec::new());
        for Errand { rider, collect_from, dropoff } in errands {
            if let Some(places) = trips.get_mut(*rider) {
                places.extend([*collect_from].into_iter().chain(*dropoff));
                continue;
            }
            let Some(Some(sighting)) = sightings.get(*rider) else { continue };
            let start = start_of(sighting, &settings);
            legs.push((start, *collect_from));
            legs.extend(dropoff.map(|dropoff| (Start::at_rest(*collect_from, start.profile), dropoff)));
            riders.resize(legs.len(), *rider);
        }
        let mut routed = HashMap::new();
        for ((rider, (start, end)), estimate) in riders.into_iter().zip(&legs).zip(self.travel.legs(&legs, &pace).await)
        {
            let (_, own) = routed.entry(rider.clone()).or_insert_with(|| (start.profile, Vec::new()));
            own.push(RoutedLeg { ends: [start.position, *end], estimate });
        }
        let with_start =
            |(rider, places)| Some((rider, (start_of(sightings.get::<RiderId>(rider)?.as_ref()?, &settings), places)));
        let (riders, trips): (Vec<&RiderId>, Vec<_>) =
            trips.into_iter().filter(|_| self.travel.has_roads()).filter_map(with_start).unzip();
        for ((rider, (start, _)), legs) in
            riders.into_iter().zip(&trips).zip(every_leg(&self.travel, &trips, &pace).await)
        {
            routed.insert(rider.clone(), (start.profile, legs));
        }
        let line_speeds = self.travel.line_speeds(&pace);
        let by_profile = PerProfile::from_fn(|profile| RideTimes {
            profile,
            line_mps: Some(line_speeds[profile]),
            pace: pace.factor(profile),
            routed: (self.travel.source(profile) != Source::Line).then(Vec::new),
        });
        Routing { by_profile, routed }
    }

    pub(super) fn learn(&self, &FinishedLeg { estimate, taken_s }: &FinishedLeg) {
        let (profile, error_s) = (estimate.profile, taken_s - estimate.seconds);
        let labels = [("profile", profile.into()), ("side", if error_s > 0.0 { "late" } else { "early" })];
        metrics::histogram!("nearhand_eta_error_seconds", &labels).record(error_s.abs());
        if let Some(pace) = estimate.pace {
            let key = (self.fleet.id().clone(), profile, self.travel.source(profile));
            self.travel.paces.note_leg(key, estimate.seconds / pace, taken_s);
        }
    }
}

fn places_of(held: &[Dispatch]) -> Places<'_> {
    let mut places = Places::new();
    for (rider, order) in held.iter().filter_map(|order| Some((order.holder()?, order))) {
        places.entry(rider).or_default().extend(order.stops().map(|stop| stop.position));
    }
    places
}

/// As it will be once the action has been applied. `None` if nothing will be estimated.
fn errand<'a>(dispatch: &'a Dispatch, action: &'a Action, sightings: &Sightings) -> Option<Errand<'a>> {
    let rider = action.chosen_rider().or(dispatch.holder())?;
    let order = if let Action::Edit(edit) = action { dispatch.order.edited(edit) } else { dispatch.order.clone() };
    let collect_from = match action {
        Action::Offer { .. } if !order.auto_accept => return None,
        Action::Assign { remake: true, .. } => order.pickup,
        Action::Assign { .. } if dispatch.state == State::PickedUp => {
            sightings.get(dispatch.holder()?)?.as_ref()?.position
        }
        _ => dispatch.handover.as_ref().map_or(order.pickup, |handover| handover.position),
    };
    Some(Errand { rider, collect_from, dropoff: order.dropoff })
}
