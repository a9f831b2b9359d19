//! The grid by which Redis indexes positions.

use std::ops::Range;

use super::{BoundingBox, MAX_LATITUDE, Position};

/// One of the 4^`step` cells of a level. Its members are one range of scores in a GEO set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell {
    step: u8,
    column: u32,
    row: u32,
}

impl Cell {
    /// Cells of this step, about 60 cm wide, are the scores themselves.
    const FINEST: u8 = 26;

    fn at(lat: f64, lon: f64, step: u8) -> Self {
        let side = 1_u32 << step;
        let index = |share: f64| ((share * f64::from(side)) as u32).min(side - 1);
        Self { step, column: index((lon + 180.0) / 360.0), row: index((lat + MAX_LATITUDE) / (2.0 * MAX_LATITUDE)) }
    }

    pub fn containing(position: Position, step: u8) -> Self {
        Self::at(position.lat, position.lon, step)
    }

    /// The cells that overlap `bbox`, at the finest step at which it is no more than `across` of them wide and high.
    pub fn covering(bbox: &BoundingBox, across: u32) -> Vec<Self> {
        let share = (bbox.width_deg() / 360.0).max(bbox.height_deg() / (2.0 * MAX_LATITUDE));
        Self::overlapping(bbox, (f64::from(across) / share).log2().clamp(1.0, f64::from(Self::FINEST)) as u8)
    }

    fn overlapping(bbox: &BoundingBox, step: u8) -> Vec<Self> {
        let mut cells = Vec::new();
        // What lies on 180° is stored at -180°.
        let bbox = if bbox.east >= 180.0 && bbox.west > -180.0 { &BoundingBox { east: -180.0, ..*bbox } } else { bbox };
        for half in bbox.halves() {
            let (first, last) = (Self::at(half.south, half.west, step), Self::at(half.north, half.east, step));
            for row in first.row..=last.row {
                cells.extend((first.column..=last.column).map(|column| Self { step, column, row }));
            }
        }
        cells.sort_unstable();
        cells.dedup();
        cells
    }

    /// The cells that Redis reads to search `bbox`, whose corners are `radius_m` from its centre if it is searched as
    /// a box. Follows `geohashCalculateAreasByShapeWGS84`; it decides only whether a search is cheap enough to send.
    pub fn scanned(bbox: &BoundingBox, radius_m: f64) -> Vec<Self> {
        const MERCATOR_MAX_M: f64 = 20_037_726.37;
        let lat = bbox.centre().lat.abs();
        let polar = f64::from(u8::from(lat > 66.0) + u8::from(lat > 80.0));
        let step = ((MERCATOR_MAX_M / radius_m).log2().ceil() - 1.0 - polar).clamp(2.0, f64::from(Self::FINEST)) as u8;
        let (first, last) = (Self::at(bbox.south, bbox.west, step), Self::at(bbox.north, bbox.east, step));
        let among_neighbours = last.row - first.row < 3 && last.column.wrapping_sub(first.column) < 3;
        Self::overlapping(bbox, if among_neighbours { step } else { step - 1 })
    }

    /// The 16 cells two steps down, or `None` if there are no smaller cells.
    pub fn split(self) -> Option<impl Iterator<Item = Self>> {
        let down = (Self::FINEST - self.step).min(2);
        let child = move |index: u32| Self {
            step: self.step + down,
            column: (self.column << down) + (index >> down),
            row: (self.row << down) + index % (1 << down),
        };
        (down > 0).then(|| (0..1 << (2 * down)).map(child))
    }

    pub fn scores(self) -> Range<u64> {
        let interleaved = (0..self.step).fold(0, |bits, bit| {
            bits | u64::from(self.row >> bit & 1) << (2 * bit) | u64::from(self.column >> bit & 1) << (2 * bit + 1)
        });
        let shift = 2 * (Self::FINEST - self.step);
        interleaved << shift..(interleaved + 1) << shift
    }

    /// The scores of `cells`, in order and in as few ranges as hold them.
    pub fn merged_scores(cells: &[Self]) -> Vec<Range<u64>> {
        let mut ranges: Vec<_> = cells.iter().map(|cell| cell.scores()).collect();
        ranges.sort_unstable_by_key(|scores| scores.start);
        ranges.dedup_by(|next, merged| {
            let adjoins = next.start == merged.end;
            if adjoins {
                merged.end = next.end;
            }
            adjoins
        });
        ranges
    }

    pub fn bounds(self) -> BoundingBox {
        let share = |index: u32| f64::from(index) / f64::from(1_u32 << self.step) * 2.0 - 1.0;
        BoundingBox {
            west: share(self.column) * 180.0,
            south: share(self.row) * MAX_LATITUDE,
            east: share(self.column + 1) * 180.0,
            north: share(self.row + 1) * MAX_LATITUDE,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn position() -> impl Strategy<Value = Position> {
        (-85.0..85.0, -180.0..180.0).prop_map(|(lat, lon)| Position::new(lat, lon).unwrap())
    }

    #[test]
    fn the_finest_cell_is_the_score_that_redis_gives() {
        let palermo = Position::new(38.115_556, 13.361_389).unwrap();
        assert_eq!(Cell::containing(palermo, Cell::FINEST).scores().start, 3_479_099_956_230_698);
    }

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn a_cell_splits_into_cells_that_tile_its_scores(position in position(), step in 1..26_u8) {
            let cell = Cell::containing(position, step);
            let mut parts: Vec<_> = cell.split().unwrap().map(Cell::scores).collect();
            parts.sort_by_key(|scores| scores.start);
            prop_assert_eq!(parts[0].start..parts.last().unwrap().end, cell.scores());
            prop_assert!(parts.windows(2).all(|pair| pair[0].end == pair[1].start));
        }

        #[test]
        fn merged_scores_are_those_of_the_cells_and_no_others(centre in position(), radius_m in 1.0..2e5) {
            let cells = Cell::covering(&BoundingBox::around(centre, radius_m), 16);
            let merged = Cell::merged_scores(&cells);
            let size = |scores: &Range<u64>| scores.end - scores.start;
            prop_assert_eq!(merged.iter().map(size).sum::<u64>(), cells.iter().map(|cell| size(&cell.scores())).sum::<u64>());
            prop_assert!(cells.iter().all(|cell| merged.iter().any(|scores| scores.contains(&cell.scores().start))));
            prop_assert!(merged.windows(2).all(|pair| pair[0].end < pair[1].start));
        }

        #[test]
        fn no_point_of_a_cell_is_nearer_than_the_cell(from in position(), inside in position(), step in 1..20_u8) {
            let bounds = Cell::containing(inside, step).bounds();
            prop_assert!(bounds.contains(inside));
            prop_assert!(bounds.distance_m(from) <= from.distance_m(inside) + 1e-6);
        }

        #[test]
        fn the_cells_covering_a_circle_hold_its_rim(centre in position(), radius_m in 1.0..2e5, bearing in 0.0..360.0) {
            let rim = centre.travel(bearing, radius_m * 0.999);
            let cells = Cell::covering(&BoundingBox::around(centre, radius_m), 2);
            prop_assert!(cells.len() <= 9);
            prop_assert!(cells.iter().any(|cell| cell.bounds().contains(rim)));
        }
    }
}
