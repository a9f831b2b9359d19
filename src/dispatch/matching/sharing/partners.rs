//! Picks, by straight lines alone, the few orders and trips that each order is worth pricing with.

use crate::dispatch::{
    matching::{
        Candidate, Pickups, Round,
        point::{Point, closest},
    },
    order::Dispatch,
    trip::StopAction,
};

const ORDERS_PRICED: usize = 8;
const TRIPS_PRICED: usize = 6;

/// An order that may share.
struct Delivery {
    order: usize,
    pickup: Point,
    dropoff: Point,
    ready_s: f64,
}

/// A trip with room for another order.
struct OpenTrip {
    rider: usize,
    /// The rider's position and its stops.
    places: Vec<Point>,
    dropoffs: Vec<Point>,
}

/// By index.
#[derive(Clone, Default)]
pub struct Partners {
    pub orders: Vec<usize>,
    /// Riders whose trip is under way.
    pub trips: Vec<usize>,
}

/// For each order.
pub(super) fn partners(round: &Round, orders: &[Dispatch], riders: &[Candidate]) -> Vec<Partners> {
    let deliveries: Vec<_> =
        orders.iter().enumerate().filter_map(|(index, order)| delivery(round, index, order)).collect();
    let trips: Vec<_> = riders.iter().enumerate().filter_map(|(index, rider)| open_trip(round, index, rider)).collect();
    let line_mps = round.speeds.line_mps(round.settings.profile);
    let mut partners = vec![Partners::default(); orders.len()];
    for own in &deliveries {
        let gap_to_order_s = |other: &Delivery| {
            let pickups_m = own.pickup.distance_m(other.pickup);
            let is_close = match round.limits.pickups {
                Pickups::WithinMetres(limit_m) => pickups_m <= limit_m,
                Pickups::SameRestaurant => is_from_same_restaurant(&orders[own.order], &orders[other.order]),
            };
            let ride_s = (pickups_m + own.dropoff.distance_m(other.dropoff)) / line_mps;
            (is_close && other.order != own.order).then(|| (ride_s + (own.ready_s - other.ready_s).abs(), other.order))
        };
        let gap_to_trip_m = |trip: &OpenTrip| {
            (2.0 * own.pickup.to_nearest_m(&trip.places) + own.dropoff.to_nearest_m(&trip.dropoffs), trip.rider)
        };
        partners[own.order] = Partners {
            orders: closest(deliveries.iter().filter_map(gap_to_order_s), ORDERS_PRICED),
            trips: closest(trips.iter().map(gap_to_trip_m), TRIPS_PRICED),
        };
    }
    partners
}

fn delivery(round: &Round, index: usize, order: &Dispatch) -> Option<Delivery> {
    let dropoff = Point::at(order.destination().filter(|_| order.can_share())?);
    let (pickup, ready_s) = (Point::at(order.collect_from()), round.seconds_until(order.ready_at()));
    Some(Delivery { order: index, pickup, dropoff, ready_s })
}

fn open_trip(round: &Round, index: usize, rider: &Candidate) -> Option<OpenTrip> {
    let under_way =
        rider.trip.as_ref().filter(|under_way| under_way.has_room(rider.capacity, round.now, &round.settings))?;
    let stops = under_way.trip.stops().iter();
    let dropoffs = stops.clone().filter(|stop| stop.action == StopAction::Dropoff);
    Some(OpenTrip {
        rider: index,
        places: stops.map(|stop| stop.position).chain([rider.position]).map(Point::at).collect(),
        dropoffs: dropoffs.map(|stop| Point::at(stop.position)).collect(),
    })
}

fn is_from_same_restaurant(one: &Dispatch, other: &Dispatch) -> bool {
    one.collect_from() == other.collect_from() && one.order.restaurant_id == other.order.restaurant_id
}
