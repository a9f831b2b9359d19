//! Finds restaurants by place, zone and attributes. No I/O.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::Bound,
    sync::Arc,
};

use compact_str::CompactString;
use rstar::{PointDistance, RTree, primitives::GeomWithData};

use super::Restaurant;
use crate::{
    ids::{RestaurantId, Tag, ZoneId},
    spatial::{Position, chord_m},
};

/// Walking outwards costs several times more per restaurant than checking them in any order, so a walk that has not
/// filled its page after this many gives way to that.
const LONGEST_WALK: usize = 2_000;

/// A place in a list: the squared straight-line distance as bits, which sort as it does, or 0; then the id.
pub type SortKey = (u64, String);

#[derive(Debug, Default)]
pub struct RestaurantQuery {
    pub point: Option<Position>,
    pub radius_m: Option<f64>,
    /// Only those with a zone that covers `point`.
    pub delivers: bool,
    pub open: Option<bool>,
    pub min_rating: Option<f64>,
    pub tags: Vec<Tag>,
    /// In lower case.
    pub in_name: Option<String>,
    pub after: SortKey,
    pub limit: usize,
}

pub struct Listed {
    rank: u64,
    indexed: Arc<Indexed>,
}

impl Listed {
    pub fn restaurant(&self) -> &Restaurant {
        &self.indexed.restaurant
    }

    pub fn sort_key(&self) -> (u64, &str) {
        (self.rank, self.restaurant().id.as_str())
    }
}

#[derive(PartialEq)]
struct Indexed {
    restaurant: Restaurant,
    lower_case_name: CompactString,
}

/// A restaurant at its place in three dimensions.
type Point = GeomWithData<[f64; 3], Arc<Indexed>>;

#[derive(Default)]
pub struct RestaurantIndex {
    points: BTreeMap<RestaurantId, Point>,
    by_place: RTree<Point>,
    by_zone: HashMap<ZoneId, BTreeSet<RestaurantId>>,
}

impl RestaurantIndex {
    pub fn insert(&mut self, restaurant: Restaurant) {
        // Most rows are unchanged in a reload, and moving one in the tree is slow.
        if self.points.get(&restaurant.id).is_some_and(|point| point.data.restaurant == restaurant) {
            return;
        }
        let id = restaurant.id.clone();
        self.remove(id.as_str());
        for zone in &restaurant.zone_ids {
            self.by_zone.entry(zone.clone()).or_default().insert(id.clone());
        }
        let (place, lower_case_name) = (restaurant.position.in_space(), restaurant.name.to_lowercase().into());
        let point = Point::new(place, Arc::new(Indexed { restaurant, lower_case_name }));
        self.by_place.insert(point.clone());
        self.points.insert(id, point);
    }

    pub fn get(&self, id: &RestaurantId) -> Option<&Restaurant> {
        Some(&self.points.get(id)?.data.restaurant)
    }

    pub fn ids(&self) -> impl Iterator<Item = &RestaurantId> {
        self.points.keys()
    }

    /// Whether a search might take milliseconds.
    pub fn is_large(&self) -> bool {
        self.points.len() > 5 * LONGEST_WALK
    }

    pub fn remove(&mut self, id: &str) {
        let Some(point) = self.points.remove(id) else { return };
        self.by_place.remove(&point);
        for zone in &point.data.restaurant.zone_ids {
            if self.by_zone.get_mut(zone).is_some_and(|ids| ids.remove(id) && ids.is_empty()) {
                self.by_zone.remove(zone);
            }
        }
    }

    /// Nearest first if there is a point, and otherwise by id. With `zones`, only those that deliver to one of them.
    pub fn find(&self, query: &RestaurantQuery, zones: Option<&[ZoneId]>) -> Vec<Listed> {
        let Some(centre) = query.point.map(Position::in_space) else {
            let rest = self.points.range::<str, _>((Bound::Excluded(query.after.1.as_str()), Bound::Unbounded));
            let matching = rest.filter(|(_, point)| query.accepts(&point.data, None)).take(query.limit);
            return matching.map(|(_, point)| Listed { rank: 0, indexed: Arc::clone(&point.data) }).collect();
        };
        let reach = query.radius_m.map_or(f64::INFINITY, chord_m).powi(2);
        let rank = |point: &Point| point.geom().distance_2(&centre).to_bits();
        let wanted = |point: &&Point| {
            (query.after.0..=reach.to_bits()).contains(&rank(point))
                && query.accepts(&point.data, zones)
                && (rank(point) > query.after.0 || point.data.restaurant.id.as_str() > query.after.1.as_str())
        };
        let delivering = zones.map(|zones| zones.iter().filter_map(|zone| self.by_zone.get(zone)));
        let mut found: Vec<&Point> = match delivering {
            Some(lists) if lists.clone().map(BTreeSet::len).sum::<usize>() <= LONGEST_WALK / 4 => {
                let ids: BTreeSet<_> = lists.flatten().collect();
                ids.into_iter().filter_map(|id| self.points.get(id)).filter(wanted).collect()
            }
            _ => self.walk(centre, reach, query.limit, wanted).unwrap_or_else(|| match query.radius_m {
                Some(_) => self.by_place.locate_within_distance(centre, reach).filter(wanted).collect(),
                None => self.points.values().filter(wanted).collect(),
            }),
        };
        let order = |a: &&Point, b: &&Point| {
            rank(a).cmp(&rank(b)).then_with(|| a.data.restaurant.id.cmp(&b.data.restaurant.id))
        };
        if found.len() > query.limit {
            found.select_nth_unstable_by(query.limit, order);
            found.truncate(query.limit);
        }
        found.sort_unstable_by(order);
        found.into_iter().map(|point| Listed { rank: rank(point), indexed: Arc::clone(&point.data) }).collect()
    }

    /// The nearest `limit` that are wanted, and any that tie with the last. `None` if that takes too long.
    fn walk(
        &self,
        centre: [f64; 3],
        mut reach: f64,
        limit: usize,
        wanted: impl Fn(&&Point) -> bool,
    ) -> Option<Vec<&Point>> {
        let mut found = Vec::new();
        for (steps, (point, distance_2)) in self.by_place.nearest_neighbor_iter_with_distance_2(centre).enumerate() {
            if distance_2 > reach {
                break;
            } else if steps == LONGEST_WALK {
                return None;
            }
            found.extend(Some(point).filter(&wanted));
            if found.len() == limit {
                reach = distance_2;
            }
        }
        Some(found)
    }
}

impl RestaurantQuery {
    fn accepts(&self, Indexed { restaurant, lower_case_name }: &Indexed, zones: Option<&[ZoneId]>) -> bool {
        self.open.is_none_or(|open| restaurant.open == open)
            && self.min_rating.is_none_or(|least| restaurant.rating >= Some(least))
            && self.tags.iter().all(|tag| restaurant.tags.contains(tag))
            && self.in_name.as_ref().is_none_or(|text| lower_case_name.contains(text))
            && zones.is_none_or(|zones| restaurant.zone_ids.iter().any(|zone| zones.binary_search(zone).is_ok()))
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn pages_add_up_to_what_brute_force_finds() {
        let mut random = StdRng::seed_from_u64(1);
        // A coarse grid across 180°, so that many restaurants tie.
        let place = |random: &mut StdRng| {
            let lon = 179.9 + f64::from(random.random_range(0..40)) * 0.005;
            let lat = f64::from(random.random_range(1..40)) * 0.005;
            Position::new(lat, if lon > 180.0 { lon - 360.0 } else { lon }).unwrap()
        };
        let zone = |number: u32| format!("z{}", number.leading_zeros()).parse::<ZoneId>().unwrap();
        let (mut index, mut all) = (RestaurantIndex::default(), BTreeMap::new());
        for _ in 0..6000 {
            let restaurant = Restaurant {
                id: random.random_range(0..9000).to_string().parse().unwrap(),
                name: "Café".into(),
                position: place(&mut random),
                open: random.random(),
                rating: Some(random.random_range(0.0..5.0)),
                tags: Vec::new(),
                zone_ids: vec![zone(random.random())],
                prep_s: None,
                address: None,
                phone: None,
            };
            all.insert(restaurant.id.clone(), restaurant.clone());
            index.insert(restaurant);
        }
        for round in 0..24 {
            let (point, zones) = (place(&mut random), (round % 2 == 0).then(|| vec![zone(u32::MAX >> (round % 8))]));
            let (radius_m, min_rating) = ((round % 3 == 0).then_some(9_000.0), Some(random.random_range(3.0..5.0)));
            let mut query =
                RestaurantQuery { point: Some(point), radius_m, min_rating, limit: 150, ..Default::default() };
            let mut listed = Vec::new();
            while let page @ [.., last] = &index.find(&query, zones.as_deref())[..] {
                query.after = (last.rank, last.restaurant().id.to_string());
                listed.extend(page.iter().map(|found| found.restaurant().clone()));
            }
            assert!(listed.is_sorted_by(|a, b| a.position.distance_m(point) <= b.position.distance_m(point) + 1e-3));
            listed.sort_by(|a, b| a.id.cmp(&b.id));
            let expected = all.values().filter(|restaurant| {
                restaurant.rating >= min_rating
                    && radius_m.is_none_or(|radius_m| restaurant.position.distance_m(point) <= radius_m)
                    && zones.as_ref().is_none_or(|zones| *zones == restaurant.zone_ids)
            });
            assert!(listed.iter().eq(expected), "round {round}");
        }
    }
}
