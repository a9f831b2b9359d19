//! Lists of points, found by the boxes around them.

use crate::roads::{BoxIndex, Lists, Plane, Point, between};

pub struct Shapes {
    points: Lists<Point>,
    /// The shapes that have a point, in the order of `boxes`.
    indexed: Vec<u32>,
    boxes: BoxIndex,
}

impl Shapes {
    pub fn new(mut points: Lists<Point>) -> Self {
        points.shrink_to_fit();
        let indexed: Vec<_> = (0..points.count()).filter(|&shape| !points.get(shape).is_empty()).collect();
        let boxes = BoxIndex::new(indexed.iter().map(|&shape| points.get(shape)));
        Self { points, indexed, boxes }
    }

    pub fn get(&self, shape: u32) -> &[Point] {
        self.points.get(shape)
    }

    /// Takes the south-west and north-east corners.
    pub fn touching(&self, corners: [Point; 2]) -> impl Iterator<Item = u32> {
        self.boxes.touching(corners).map(|entry| self.indexed[entry])
    }

    /// The shapes that, taken as lines, pass within some distance of a point.
    pub fn lines_near(&self, point: Point, radius_m: f64) -> impl Iterator<Item = Approach> {
        let plane = Plane::at(point);
        let approach = move |shape| {
            let pieces = self.get(shape).windows(2).map(|piece| nearest_on(plane, piece[0], piece[1]));
            let approaches = pieces.map(|point| Approach { shape, point, distance_m: plane.distance_m(point) });
            approaches.min_by(|a, b| a.distance_m.total_cmp(&b.distance_m))
        };
        self.touching(plane.square(radius_m)).filter_map(approach).filter(move |near| near.distance_m <= radius_m)
    }
}

/// Where a line comes nearest to a point.
pub struct Approach {
    pub shape: u32,
    pub point: Point,
    pub distance_m: f64,
}

fn nearest_on(plane: Plane, from: Point, to: Point) -> Point {
    let ([x, y], [to_x, to_y]) = (plane.offset(from), plane.offset(to));
    let (east, north) = (to_x - x, to_y - y);
    let share = -(x * east + y * north) / (east * east + north * north).max(f64::MIN_POSITIVE);
    between(from, to, share.clamp(0.0, 1.0))
}

/// The mean of some points. A ring's last is left out, since it repeats the first.
pub fn middle(points: &[Point]) -> Option<Point> {
    let points = match points {
        [first, .., last] if first == last => &points[1..],
        _ => points,
    };
    let first = points.first()?;
    // The few shapes that cross 180° are placed by their part on one side.
    let same_side = points.iter().filter(|point| point[1].abs_diff(first[1]) < 1_800_000_000);
    let count = same_side.clone().count() as i64;
    Some([0, 1].map(|axis| (same_side.clone().map(|point| i64::from(point[axis])).sum::<i64>() / count) as i32))
}

/// The one among some points that is nearest to their mean, and so on the street however it bends.
pub fn middle_one(points: &[Point]) -> Option<Point> {
    let plane = Plane::at(middle(points)?);
    points.iter().copied().min_by(|&a, &b| plane.distance_m(a).total_cmp(&plane.distance_m(b)))
}
