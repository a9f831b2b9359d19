//! Flat geometry for short distances, which is many times quicker than the sphere's.

use crate::spatial::{METRES_PER_DEGREE, Position};

const METRES_PER_E7: f64 = METRES_PER_DEGREE / 1e7;

/// Latitude and longitude in units of 10⁻⁷ degrees.
pub type Point = [i32; 2];

/// The ground around one point.
#[derive(Clone, Copy)]
pub struct Plane {
    origin: Point,
    east_m_per_e7: f64,
}

impl Plane {
    pub fn around(position: Position) -> Self {
        Self { origin: position.to_e7(), east_m_per_e7: METRES_PER_E7 * position.lat().to_radians().cos() }
    }

    pub fn at(point: Point) -> Self {
        Self::around(Position::from_e7(point))
    }

    /// Metres east and north of the origin.
    pub fn offset(self, [lat, lon]: Point) -> [f64; 2] {
        let [north, east] = [f64::from(lat) - f64::from(self.origin[0]), f64::from(lon) - f64::from(self.origin[1])];
        [east * self.east_m_per_e7, north * METRES_PER_E7]
    }

    pub fn distance_m(self, point: Point) -> f64 {
        length(self.offset(point))
    }

    /// Clockwise from north.
    pub fn bearing_deg(self, point: Point) -> f32 {
        let [east, north] = self.offset(point);
        east.atan2(north).to_degrees() as f32
    }

    /// The south-west and north-east corners of the square that holds a circle about the origin.
    pub fn square(self, radius_m: f64) -> [Point; 2] {
        let [lat, lon] = self.origin;
        let [north, east] = [METRES_PER_E7, self.east_m_per_e7].map(|unit_m| (radius_m / unit_m) as i32 + 1);
        [[lat - north, lon - east], [lat + north, lon + east]]
    }
}

pub fn length([east, north]: [f64; 2]) -> f64 {
    (east * east + north * north).sqrt()
}

pub fn piece_m(from: Point, to: Point) -> f64 {
    Plane::at(from).distance_m(to)
}

/// The point that is a share of the way from one point to another.
pub fn between(from: Point, to: Point, share: f64) -> Point {
    [0, 1].map(|axis| (f64::from(from[axis]) + (f64::from(to[axis]) - f64::from(from[axis])) * share).round() as i32)
}

/// From 0 to 180.
pub fn angle_between(a_deg: f32, b_deg: f32) -> f32 {
    ((a_deg - b_deg + 180.0).rem_euclid(360.0) - 180.0).abs()
}
