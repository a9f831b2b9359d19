//! Asks the roads about trips' legs.

use crate::{
    dispatch::trip::{Leg, RoutedLeg, Way},
    spatial::Position,
    travel::{Estimate, Fallback, Pace, Start, Travel},
};

pub trait Router: Sync {
    /// The time at the map's own speeds, for each pair of an index into `starts` and an index into `ends`.
    fn route_pairs(
        &self,
        starts: &[Start],
        ends: &[Position],
        pairs: &[(usize, usize)],
    ) -> impl Future<Output = Vec<Estimate>> + Send;
}

impl Router for Travel {
    async fn route_pairs(&self, starts: &[Start], ends: &[Position], pairs: &[(usize, usize)]) -> Vec<Estimate> {
        self.pairs(starts, ends, pairs, &Pace::default()).await
    }
}

/// The router of a place that has no map, which answers for no leg.
pub struct NoRoads;

impl Router for NoRoads {
    async fn route_pairs(&self, _: &[Start], _: &[Position], _: &[(usize, usize)]) -> Vec<Estimate> {
        Vec::new()
    }
}

/// Some legs of one rider's trip.
pub struct LegsToRoute {
    /// The rider as it is now. A leg from anywhere else begins at rest.
    pub rider: Start,
    pub legs: Vec<Leg>,
}

/// `None` if the roads could not be asked.
pub fn way_of(estimate: &Estimate) -> Option<Way> {
    match estimate.fallback {
        None => Some(Way::ByRoad(estimate.seconds)),
        Some(Fallback::OffMap) => Some(Way::OffMap),
        Some(Fallback::NoRoute) => Some(Way::NoRoute),
        Some(Fallback::NoRoads | Fallback::OsrmUnavailable) => None,
    }
}

/// For each trip, those of its legs that the roads answered for. They are all asked about at once.
pub async fn route_legs(router: &impl Router, trips: &[LegsToRoute]) -> Vec<Vec<RoutedLeg>> {
    let (mut starts, mut ends, mut pairs) = (Vec::new(), Vec::new(), Vec::new());
    for LegsToRoute { rider, legs } in trips {
        let (first_start, first_end) = (starts.len(), ends.len());
        for leg in legs {
            let start = if leg.from == rider.position { *rider } else { Start::at_rest(leg.from, rider.profile) };
            pairs.push((index_of(start, &mut starts, first_start), index_of(leg.to, &mut ends, first_end)));
        }
    }
    if pairs.is_empty() {
        return vec![Vec::new(); trips.len()];
    }
    let mut estimates = router.route_pairs(&starts, &ends, &pairs).await.into_iter();
    let mut answer = |leg: &Leg| Some(RoutedLeg { leg: *leg, way: way_of(&estimates.next()?)? });
    trips.iter().map(|trip| trip.legs.iter().filter_map(&mut answer).collect()).collect()
}

/// Where an item is in a list from `first` on. It is added if it is not there.
fn index_of<T: PartialEq>(item: T, list: &mut Vec<T>, first: usize) -> usize {
    if let Some(offset) = list[first..].iter().position(|listed| *listed == item) {
        return first + offset;
    }
    list.push(item);
    list.len() - 1
}
