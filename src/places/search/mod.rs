//! Finds places by what a person typed.

mod alignment;
mod cost;
mod likeness;
mod pricing;
mod query;

use std::cmp::Reverse;

use self::{
    pricing::{Priced, Pricing},
    query::Query,
};
use super::{Kind, Place, Places};
use crate::spatial::Position;

/// Nearer than this, two places with one label are the same, such as a bus stop on each side of the road.
const SAME_PLACE_M: f64 = 100.0;

pub fn search(places: &Places, text: &str, near: Option<Position>, limit: usize) -> Vec<Place> {
    let query = Query::new(places, text);
    let mut pricing = Pricing::new(places, &query);
    for name in places.names.candidates(&query.phrase, query.area_words()) {
        pricing.add(name);
    }
    let mut priced = pricing.priced;
    let least = priced.iter().map(|priced| priced.cost).min().unwrap_or_default();
    priced.retain(|priced| priced.cost < least + cost::FAR_WORSE);
    priced.sort_by_cached_key(|&Priced { spot, cost }| {
        let distance_m = near.map(|near| near.distance_m(Position::from_e7(places.point(spot))) as u32);
        // With nowhere to be near to, the larger street is the likelier.
        (cost, distance_m, Reverse(places.doors.get(spot.entry).len()), spot)
    });

    let mut found: Vec<Place> = Vec::new();
    for place in priced.iter().map(|priced| places.describe(priced.spot)) {
        if found.len() == limit {
            break;
        }
        if !found.iter().any(|earlier| is_same(earlier, &place)) {
            found.push(place);
        }
    }
    found
}

fn is_same(one: &Place, other: &Place) -> bool {
    let within_m = if one.kind == Kind::Address { 0.0 } else { SAME_PLACE_M };
    one.label == other.label && one.position.distance_m(other.position) <= within_m
}
