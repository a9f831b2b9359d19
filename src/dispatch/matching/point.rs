//! Distances for ranking many places, where the great circle would take too long.

use crate::spatial::Position;

/// A place [in space](Position::in_space).
#[derive(Clone, Copy)]
pub struct Point([f64; 3]);

impl Point {
    pub fn at(position: Position) -> Self {
        Self(position.in_space())
    }

    pub fn distance_m(self, other: Self) -> f64 {
        self.0.iter().zip(other.0).map(|(own, other)| (own - other).powi(2)).sum::<f64>().sqrt()
    }

    pub fn to_nearest_m(self, others: &[Self]) -> f64 {
        others.iter().map(|other| self.distance_m(*other)).fold(f64::INFINITY, f64::min)
    }
}

/// Of indices that each have a gap, those with the least, in no order.
pub fn closest(mut gaps: Vec<(f64, usize)>, count: usize) -> Vec<usize> {
    if gaps.len() > count {
        gaps.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        gaps.truncate(count);
    }
    gaps.into_iter().map(|(_, index)| index).collect()
}
