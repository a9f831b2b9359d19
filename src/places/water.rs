//! Lakes, rivers and coasts, for drawing.

use super::shapes::Shapes;
use crate::{
    roads::{Lists, Point},
    spatial::{BoundingBox, Position},
};

/// A box is taken to be this many pixels across, and nothing finer is given.
const PIXELS: i64 = 1500;
/// Across. What is smaller would be a speck.
const LEAST_PIXELS: i64 = 3;

#[derive(Debug, Clone, PartialEq)]
pub enum Water<P = Position> {
    /// Its shore, and then its islands.
    Area(Vec<Vec<P>>),
    /// A stream, a coast, or a shore whose other parts the extract lacks.
    Line(Vec<P>),
}

impl<P> Water<P> {
    fn outline(&self) -> &[P] {
        match self {
            Self::Area(rings) => rings.first().map_or(&[], Vec::as_slice),
            Self::Line(line) => line,
        }
    }

    fn point_count(&self) -> usize {
        match self {
            Self::Area(rings) => rings.iter().map(Vec::len).sum(),
            Self::Line(line) => line.len(),
        }
    }
}

pub struct WaterIndex {
    /// The largest first.
    all: Vec<Water<Point>>,
    corners: Shapes,
}

impl WaterIndex {
    pub fn new(mut all: Vec<Water<Point>>) -> Self {
        all.sort_by_cached_key(|water| std::cmp::Reverse(size(corners_of(water.outline()))));
        // Extracts that overlap hold the same water.
        all.dedup();
        let mut corners = Lists::default();
        for water in &all {
            corners.push(corners_of(water.outline()));
        }
        Self { all, corners: Shapes::new(corners) }
    }

    pub fn within(&self, bbox: BoundingBox, max_points: usize) -> Vec<Water> {
        let pixel = (bbox.width_deg().max(bbox.height_deg()) * 1e7) as i64 / PIXELS;
        let mut touching = Vec::new();
        for half in bbox.halves() {
            let [west, south, east, north] = <[f64; 4]>::from(half).map(|degrees| (degrees * 1e7) as i32);
            let view = View { corners: [[south, west], [north, east]], pixel };
            touching.extend(self.corners.touching(view.corners).map(|index| (index, view)));
        }
        touching.sort_by_key(|(index, _)| *index);

        let mut points = 0;
        let simplified = touching.into_iter().filter_map(|(index, view)| view.simplify(&self.all[index as usize]));
        let fits = |water: &Water| {
            points += water.point_count();
            points <= max_points
        };
        simplified.take_while(fits).collect()
    }
}

#[derive(Clone, Copy)]
struct View {
    corners: [Point; 2],
    pixel: i64,
}

impl View {
    fn simplify(self, water: &Water<Point>) -> Option<Water> {
        let is_visible = |line: &[Point]| size(corners_of(line)) >= LEAST_PIXELS * self.pixel;
        let ring = |ring: &Vec<Point>| is_visible(ring).then(|| self.thin(ring)).filter(|ring| ring.len() >= 4);
        match water {
            Water::Line(line) => is_visible(line).then(|| Water::Line(self.thin(line))),
            Water::Area(rings) => {
                let (shore, islands) = rings.split_first()?;
                Some(Water::Area([ring(shore)?].into_iter().chain(islands.iter().filter_map(ring)).collect()))
            }
        }
    }

    /// Drops the points that are within a pixel of the last, and those whose loss changes nothing inside the view.
    fn thin(self, line: &[Point]) -> Vec<Position> {
        let mut kept: Vec<Point> = Vec::new();
        for (index, &point) in line.iter().enumerate() {
            let is_needless = kept.last().zip(line.get(index + 1)).is_some_and(|(&last, &next)| {
                size([last, point]) < self.pixel || self.are_beyond_one_edge([last, point, next])
            });
            if !is_needless {
                kept.push(point);
            }
        }
        kept.into_iter().map(Position::from_e7).collect()
    }

    fn are_beyond_one_edge(self, points: [Point; 3]) -> bool {
        let [least, most] = self.corners;
        (0..2).any(|axis| {
            points.iter().all(|point| point[axis] < least[axis]) || points.iter().all(|point| point[axis] > most[axis])
        })
    }
}

fn corners_of(line: &[Point]) -> [Point; 2] {
    let along = |axis: usize| line.iter().map(move |point| point[axis]);
    [[0, 1].map(|axis| along(axis).min().unwrap_or(0)), [0, 1].map(|axis| along(axis).max().unwrap_or(0))]
}

fn size([one, other]: [Point; 2]) -> i64 {
    one[0].abs_diff(other[0]).max(one[1].abs_diff(other[1])).into()
}
