//! Gives answers their times. Every reader gets a [`Schedule`] of the same stored itinerary, so they all agree.

use std::{collections::HashMap, time::Duration};

use super::{
    estimates::{self, Conditions, Eta, LegsToRoute, Schedule, Speeds},
    ledger::{Applied, Ledger, RiderTrip},
    order::Dispatch,
    trip::Itinerary,
    views::{PingCopy, StopView, TripView},
};
use crate::{
    fleet::{Fleet, Readings, Rider},
    ids::RiderId,
    spatial::Position,
    store::report_unreadable,
    travel::{Source, Start, Travel, moving_start},
};

/// The embedded graph nearly always answers well within this.
pub(super) const BRIEF_WAIT: Duration = Duration::from_millis(25);

/// How long an answer waits for the legs that its trip lacks, as it does just after a change or a long step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// For a read.
    Full,
    /// For a write or a ping: a moment for the embedded graph, and not at all for OSRM.
    Brief,
    /// For a write that answers with many riders, where moments would add up.
    None,
}

/// Where a rider is.
#[derive(Debug, Clone, Copy)]
pub struct Whereabouts {
    pub position: Position,
    pub readings: Readings,
}

struct Journey {
    rider: Start,
    itinerary: Itinerary,
}

impl Journey {
    fn new(Whereabouts { position, readings }: Whereabouts, itinerary: Itinerary) -> Self {
        Self { rider: moving_start(position, readings, itinerary.profile), itinerary }
    }
}

#[derive(Clone, Copy)]
pub struct Etas<'a> {
    pub fleet: &'a Fleet,
    pub travel: &'a Travel,
}

impl Etas<'_> {
    /// What a rider holds, from the copy that its profile has. The stops have times if its whereabouts are known.
    pub async fn show_trip(self, rider: &RiderId, copy: &str, at: Option<Whereabouts>, patience: Patience) -> TripView {
        let read = PingCopy::read(copy).inspect_err(|error| report_unreadable("riders", rider.as_str(), error));
        let Ok(PingCopy { foremost, itinerary }) = read else { return TripView::default() };
        let stops = match at {
            Some(at) => {
                let mut journeys = [Journey::new(at, itinerary)];
                let schedule = self.schedules(&mut journeys, patience).await.pop();
                StopView::list(&journeys[0].itinerary.stops, schedule.as_ref())
            }
            None => StopView::list(&itinerary.stops, None),
        };
        TripView { dispatch: Some(foremost), stops }
    }

    /// For the answer to a command.
    pub async fn after(self, applied: &Applied) -> Eta {
        let itineraries = applied.dispatch.holder().cloned().zip(applied.itinerary.clone());
        let itineraries = itineraries.into_iter().collect();
        let schedules = match applied.sighting.clone().filter(|rider| rider.live) {
            Some(rider) => self.of_riders(vec![rider], itineraries, Patience::Brief).await,
            None => self.of_online_riders(itineraries, Patience::Brief).await,
        };
        eta_of(&applied.dispatch, &schedules)
    }

    /// Without Redis there are none, and orders can still be read.
    async fn of_online_riders(
        self,
        itineraries: HashMap<RiderId, Itinerary>,
        patience: Patience,
    ) -> HashMap<RiderId, Schedule> {
        let riders: Vec<_> = itineraries.keys().cloned().collect();
        self.of_riders(self.fleet.positions.online(&riders).await.unwrap_or_default(), itineraries, patience).await
    }

    async fn of_riders(
        self,
        riders: Vec<Rider>,
        mut itineraries: HashMap<RiderId, Itinerary>,
        patience: Patience,
    ) -> HashMap<RiderId, Schedule> {
        let (mut online, mut journeys) = (Vec::new(), Vec::new());
        for rider in riders {
            let Some(itinerary) = itineraries.remove(&rider.id) else { continue };
            journeys.push(Journey::new(Whereabouts { position: rider.position, readings: rider.readings }, itinerary));
            online.push(rider.id);
        }
        online.into_iter().zip(self.schedules(&mut journeys, patience).await).collect()
    }

    async fn schedules(self, journeys: &mut [Journey], patience: Patience) -> Vec<Schedule> {
        let speeds = Speeds::of(self.fleet, self.travel);
        if speeds.has_any_roads() && patience != Patience::None {
            Box::pin(self.route_missing_legs(journeys, &speeds, patience)).await;
        }
        let conditions = Conditions { now: self.fleet.now(), settings: &self.fleet.settings(), speeds: &speeds };
        journeys.iter().map(|journey| Schedule::of(&journey.itinerary, journey.rider.position, &conditions)).collect()
    }

    async fn route_missing_legs(self, journeys: &mut [Journey], speeds: &Speeds, patience: Patience) {
        let missing = |Journey { rider, itinerary }: &Journey| {
            let may_ask = patience == Patience::Full || self.travel.source(rider.profile) == Source::Graph;
            let legs = if may_ask { estimates::unrouted_legs(itinerary, rider.position, speeds) } else { Vec::new() };
            LegsToRoute { rider: *rider, legs }
        };
        let missing: Vec<_> = journeys.iter().map(missing).collect();
        let routing = estimates::route_legs(self.travel, &missing);
        let routed = match patience {
            Patience::Full => routing.await,
            Patience::Brief | Patience::None => tokio::time::timeout(BRIEF_WAIT, routing).await.unwrap_or_default(),
        };
        for (journey, legs) in journeys.iter_mut().zip(routed) {
            journey.itinerary.add_routed(&legs);
        }
    }
}

/// An estimate for each order that has been read, from where its rider is now.
pub(super) async fn of_orders(ledger: &Ledger, orders: &[Dispatch]) -> Vec<Eta> {
    let holders: Vec<_> = orders.iter().filter_map(Dispatch::holder).collect();
    // If SQL fails now, the orders that it gave a moment ago are still worth showing.
    let trips = ledger.trips.get(&holders).await.unwrap_or_default();
    let itineraries = trips.into_iter().map(|RiderTrip { rider, trip }| (rider, trip.itinerary)).collect();
    let schedules =
        Etas { fleet: &ledger.fleet, travel: &ledger.travel }.of_online_riders(itineraries, Patience::Full).await;
    orders.iter().map(|order| eta_of(order, &schedules)).collect()
}

fn eta_of(order: &Dispatch, schedules: &HashMap<RiderId, Schedule>) -> Eta {
    let schedule = order.holder().and_then(|rider| schedules.get(rider));
    schedule.map(|schedule| schedule.eta_of(&order.order_id)).unwrap_or_default()
}
