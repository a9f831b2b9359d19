//! Where the extracts are.

use std::collections::BTreeMap;

use super::clusters::{Square, clusters, square_of};
use crate::{roads::Point, spatial::BoundingBox};

/// About 5 km.
const SQUARE_SIDE: i32 = 500_000;
const FULL_TURN: i64 = 3_600_000_000;
/// A square with less than this share of the fullest one's points is countryside, or a road that leaves the extract.
const SPARSE_SHARE: f64 = 0.02;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Extent {
    /// Around every road and address.
    pub whole: BoundingBox,
    /// Around the largest built-up part. Extracts may be far apart, and a ferry's route may leave one by a long way.
    pub main: BoundingBox,
}

#[derive(Clone, Copy)]
struct Patch {
    points: u64,
    least: Point,
    most: Point,
}

#[derive(Default)]
pub struct Coverage(BTreeMap<Square, Patch>);

impl Coverage {
    pub fn add(&mut self, points: &[Point]) {
        for same in points.chunk_by(|&a, &b| square_of(a, SQUARE_SIDE) == square_of(b, SQUARE_SIDE)) {
            let empty = Patch { points: 0, least: same[0], most: same[0] };
            let patch = self.0.entry(square_of(same[0], SQUARE_SIDE)).or_insert(empty);
            patch.points += same.len() as u64;
            for point in same {
                patch.least = [0, 1].map(|axis| patch.least[axis].min(point[axis]));
                patch.most = [0, 1].map(|axis| patch.most[axis].max(point[axis]));
            }
        }
    }

    pub fn extent(&self) -> Option<Extent> {
        let fullest = self.0.values().map(|patch| patch.points).max()?;
        let built_up = self.0.iter().filter(|(_, patch)| patch.points as f64 >= fullest as f64 * SPARSE_SHARE);
        let cluster_of = clusters(built_up.clone().map(|(square, _)| *square));
        let mut parts: BTreeMap<u32, Vec<Patch>> = BTreeMap::new();
        for (square, patch) in built_up {
            parts.entry(cluster_of[square]).or_default().push(*patch);
        }
        let largest = parts.into_values().max_by_key(|part| part.iter().map(|patch| patch.points).sum::<u64>())?;
        Some(Extent { whole: box_around(self.0.values().copied().collect())?, main: box_around(largest)? })
    }
}

/// It leaves out the widest empty span of longitudes, and so crosses 180° if that makes it smaller.
fn box_around(mut patches: Vec<Patch>) -> Option<BoundingBox> {
    let south = patches.iter().map(|patch| patch.least[0]).min()?;
    let north = patches.iter().map(|patch| patch.most[0]).max()?;
    patches.sort_by_key(|patch| patch.least[1]);
    let (mut west, mut east) = (patches[0].least[1], patches.iter().map(|patch| patch.most[1]).max()?);
    let mut widest_gap = FULL_TURN - (i64::from(east) - i64::from(west));
    let mut reached = west;
    for patch in &patches {
        let gap = i64::from(patch.least[1]) - i64::from(reached);
        if gap > widest_gap {
            (widest_gap, west, east) = (gap, patch.least[1], reached);
        }
        reached = reached.max(patch.most[1]);
    }
    [west, south, east, north].map(|e7| f64::from(e7) / 1e7).try_into().ok()
}
