//! Where simulated riders can be, and how they get from one place to another.

use std::sync::Arc;

use rand::Rng;

use crate::{
    city::City,
    roads::{Profile, Roads, Start},
    spatial::Position,
};

/// A real city does not fill the made-up one's square, so places are drawn until one is on its map.
const DRAWS: usize = 50;

pub struct Ground {
    pub city: City,
    /// Without them, riders go in straight lines.
    pub roads: Option<Arc<Roads>>,
}

impl Ground {
    pub fn place(&self, random: &mut impl Rng) -> Position {
        let on_road = std::iter::repeat_with(|| self.on_road(self.city.place(random))).take(DRAWS).flatten().next();
        on_road.unwrap_or_else(|| self.city.at(0.0, 0.0))
    }

    /// The nearest point that any vehicle can reach, unless it is off the map.
    pub fn on_road(&self, position: Position) -> Option<Position> {
        self.roads.as_ref().map_or(Some(position), |roads| roads.nearest_road(position, Profile::Car))
    }

    /// The points to pass, the last first. That one is exactly `to`.
    pub fn way(&self, start: &Start, to: Position) -> Vec<Position> {
        let route = self.roads.as_ref().and_then(|roads| roads.route(start, to).ok());
        let before = route.into_iter().flat_map(|route| route.points.into_iter().rev().skip(1));
        [to].into_iter().chain(before).collect()
    }
}
