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
        self.distance_squared(other).sqrt()
    }

    /// It ranks as the distance does, and is quicker.
    pub fn distance_squared(self, other: Self) -> f64 {
        let [x, y, z] = [self.0[0] - other.0[0], self.0[1] - other.0[1], self.0[2] - other.0[2]];
        x * x + y * y + z * z
    }

    pub fn to_nearest_m(self, others: &[Self]) -> f64 {
        others.iter().map(|other| self.distance_m(*other)).fold(f64::INFINITY, f64::min)
    }
}

/// Of indices that each have a gap, those with the least, the least first.
pub fn closest(gaps: impl Iterator<Item = (f64, usize)>, count: usize) -> Vec<usize> {
    let nearer = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
    let (mut kept, mut too_far) = (Vec::new(), f64::INFINITY);
    for gap in gaps {
        // Most are passed over here, once a few near ones are known.
        if gap.0 > too_far {
            continue;
        }
        kept.push(gap);
        if kept.len() > 2 * count {
            too_far = kept.select_nth_unstable_by(count, nearer).1.0;
            kept.truncate(count);
        }
    }
    kept.sort_unstable_by(nearer);
    kept.into_iter().take(count).map(|(_, index)| index).collect()
}
