//! Flat geometry for short distances, which is many times quicker than the sphere's.

use crate::spatial::{METRES_PER_DEGREE, Position};

const METRES_PER_E7: f64 = METRES_PER_DEGREE / 1e7;
const DATE_LINE: i32 = 1_800_000_000;
const FULL_TURN: f64 = 3_600_000_000.0;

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
        let [north, east] = [f64::from(lat) - f64::from(self.origin[0]), eastward(self.origin[1], lon)];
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

    /// That square, and the part of it that is on the other side of 180° if there is one.
    pub fn squares(self, radius_m: f64) -> impl Iterator<Item = [Point; 2]> {
        let [[south, west], [north, east]] = self.square(radius_m);
        let beyond_east = (east >= DATE_LINE).then(|| [[south, -DATE_LINE], [north, east - DATE_LINE - DATE_LINE]]);
        let beyond_west = (west <= -DATE_LINE).then(|| [[south, west + DATE_LINE + DATE_LINE], [north, DATE_LINE]]);
        [[[south, west], [north, east]]].into_iter().chain(beyond_east).chain(beyond_west)
    }
}

/// From one longitude to another, the short way round.
fn eastward(from: i32, to: i32) -> f64 {
    let east = f64::from(to) - f64::from(from);
    if east.abs() > f64::from(DATE_LINE) { east - FULL_TURN.copysign(east) } else { east }
}

pub fn northward_m(from: Point, to: Point) -> f64 {
    (f64::from(to[0]) - f64::from(from[0])) * METRES_PER_E7
}

pub fn is_on_date_line([_, lon]: Point) -> bool {
    lon.abs() == DATE_LINE
}

/// Where the short way between two points crosses 180°, if it does: on the first one's side, and on the other's.
pub fn date_line_crossing(from: Point, to: Point) -> Option<[Point; 2]> {
    (from[1].abs_diff(to[1]) > DATE_LINE.unsigned_abs()).then(|| {
        let near_side = DATE_LINE * from[1].signum();
        let share = eastward(from[1], near_side).abs() / eastward(from[1], to[1]).abs().max(1.0);
        let [lat, _] = between(from, to, share);
        [[lat, near_side], [lat, -near_side]]
    })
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
