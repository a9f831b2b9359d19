//! Finds lines by the boxes around them.

use static_aabb2d_index::{StaticAABB2DIndex, StaticAABB2DIndexBuilder};

use super::plane::Point;

pub struct BoxIndex(StaticAABB2DIndex<i32>);

impl BoxIndex {
    pub fn new<'a>(lines: impl ExactSizeIterator<Item = &'a [Point]>) -> Self {
        let mut builder = StaticAABB2DIndexBuilder::new(lines.len());
        for line in lines {
            let extent = |axis: usize| {
                line.iter()
                    .fold((i32::MAX, i32::MIN), |(low, high), point| (low.min(point[axis]), high.max(point[axis])))
            };
            let ((south, north), (west, east)) = (extent(0), extent(1));
            builder.add(west, south, east, north);
        }
        Self(builder.build().expect("as many boxes were added as were announced"))
    }

    /// The indexes of the lines whose boxes touch the one with these south-west and north-east corners.
    pub fn touching(&self, [[south, west], [north, east]]: [Point; 2]) -> impl Iterator<Item = usize> {
        self.0.query_iter(west, south, east, north)
    }
}
