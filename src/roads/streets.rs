//! The streets in a box, for drawing.

use std::sync::Arc;

use super::{RoadClass, box_index::BoxIndex, network::Network, plane::Point};
use crate::spatial::{BoundingBox, Position};

pub struct Street {
    pub class: RoadClass,
    pub name: Option<Arc<str>>,
    pub points: Vec<Position>,
}

/// An index for each class, so that a wide view reads no more of the small streets than it could show.
pub struct StreetIndex([(RoadClass, Vec<u32>, BoxIndex); 4]);

impl StreetIndex {
    pub fn new(network: &Network) -> Self {
        Self(RoadClass::ALL.map(|class| {
            let is_of_class = |&segment: &u32| network.segments[segment as usize].road.class == class;
            let segments: Vec<_> = (0..network.shapes.count()).filter(is_of_class).collect();
            let index = BoxIndex::new(segments.iter().map(|&segment| network.shapes.get(segment)));
            (class, segments, index)
        }))
    }

    /// A class is given whole or not at all, since a part of one would look like a hole in the city.
    pub fn within(&self, network: &Network, bbox: BoundingBox, max_points: usize) -> (Vec<Street>, bool) {
        let (mut streets, mut points) = (Vec::new(), 0);
        for (class, segments, index) in &self.0 {
            let mut found = Vec::new();
            for entry in corners(bbox).into_iter().flat_map(|corners| index.touching(corners)) {
                points += network.shapes.get(segments[entry]).len();
                if points > max_points {
                    return (streets, true);
                }
                found.push(segments[entry]);
            }
            found.sort_unstable();
            add_joined(&mut streets, *class, network, &found);
        }
        (streets, false)
    }
}

/// The corners of the box, or of its two parts if it crosses 180°.
fn corners(bbox: BoundingBox) -> Vec<[Point; 2]> {
    const DATE_LINE: i32 = 1_800_000_000;
    let [west, south, east, north] = <[f64; 4]>::from(bbox).map(|degrees| (degrees * 1e7) as i32);
    let spans = if west <= east { vec![(west, east)] } else { vec![(west, DATE_LINE), (-DATE_LINE, east)] };
    spans.into_iter().map(|(west, east)| [[south, west], [north, east]]).collect()
}

/// Makes one street of shapes that follow on from each other, as the segments of a way do.
fn add_joined(streets: &mut Vec<Street>, class: RoadClass, network: &Network, segments: &[u32]) {
    for &segment in segments {
        let (shape, name) = (network.shapes.get(segment), &network.segments[segment as usize].name);
        let is_same_street = |street: &Street| street.class == class && street.name == *name;
        let points = shape.iter().map(|&point| Position::from_e7(point));
        match streets.last_mut() {
            Some(last) if is_same_street(last) && last.points.last() == Some(&Position::from_e7(shape[0])) => {
                last.points.extend(points.skip(1));
            }
            _ => streets.push(Street { class, name: name.clone(), points: points.collect() }),
        }
    }
}
