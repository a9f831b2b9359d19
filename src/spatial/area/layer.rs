//! Sorts an outline's parts into layers: sets of parts whose edges do not cross, and so can share one index.

use geo::{
    Coord, LineString, MultiPolygon, Polygon,
    coordinate_position::{CoordPos, coord_pos_relative_to_ring},
};
use rstar::{AABB, RTreeObject};

use crate::spatial::{
    InvalidArea,
    edge_index::EdgeIndex,
    sweep::{Swept, sweep},
};

pub struct Layer {
    bounds: AABB<[f64; 2]>,
    content: Content,
}

enum Content {
    Indexed(EdgeIndex),
    /// A part with a misplaced hole, which would upset the index's count of windings.
    Unindexed(Polygon),
}

impl Layer {
    fn new(swept: Swept, content: impl FnOnce(Swept) -> Content) -> Self {
        let corners: Vec<[f64; 2]> = swept.vertices.iter().map(|&vertex| vertex.into()).collect();
        Self { bounds: AABB::from_points(&corners), content: content(swept) }
    }

    fn indexed(swept: Swept) -> Self {
        Self::new(swept, |swept| Content::Indexed(EdgeIndex::new(swept)))
    }

    pub fn covers(&self, point: Coord) -> bool {
        match &self.content {
            Content::Indexed(index) => index.covers(point),
            Content::Unindexed(polygon) => {
                let place = |ring| coord_pos_relative_to_ring(point, ring);
                let is_in_hole = || polygon.interiors().iter().any(|hole| place(hole) == CoordPos::Inside);
                place(polygon.exterior()) != CoordPos::Outside && !is_in_hole()
            }
        }
    }
}

impl RTreeObject for Layer {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        self.bounds
    }
}

pub fn rings(polygon: &Polygon) -> impl Iterator<Item = &LineString> {
    std::iter::once(polygon.exterior()).chain(polygon.interiors())
}

#[derive(Default)]
pub struct Layers {
    pub all: Vec<Layer>,
    pub misplaced_hole: Option<Coord>,
}

impl Layers {
    /// Refuses a part that crosses itself. Parts may cross each other.
    pub fn of(shape: &MultiPolygon) -> Result<Self, InvalidArea> {
        let (mut layers, mut sound_parts) = (Self::default(), Vec::new());
        for part in shape {
            let swept = sweep(rings(part)).map_err(InvalidArea::Crossing)?;
            if let Some(place) = swept.misplaced {
                layers.misplaced_hole.get_or_insert(place);
                layers.all.push(Layer::new(swept, |_| Content::Unindexed(part.clone())));
            } else {
                sound_parts.push((part, swept));
            }
        }
        layers.add(sound_parts);
        Ok(layers)
    }

    /// Adds the parts as one layer if none cross, and otherwise tries each half.
    fn add(&mut self, mut parts: Vec<(&Polygon, Swept)>) {
        if parts.len() <= 1 {
            self.all.extend(parts.pop().map(|(_, swept)| Layer::indexed(swept)));
        } else if let Ok(together) = sweep(parts.iter().flat_map(|(part, _)| rings(part))) {
            self.all.push(Layer::indexed(together));
        } else {
            let second_half = parts.split_off(parts.len() / 2);
            self.add(parts);
            self.add(second_half);
        }
    }

    /// No point is in the boxes of more layers than this.
    pub fn most_at_a_point(&self) -> usize {
        self.most_overlapping_on(0).min(self.most_overlapping_on(1))
    }

    fn most_overlapping_on(&self, axis: usize) -> usize {
        let mut ends: Vec<_> = self.all.iter().map(|layer| layer.bounds.upper()[axis]).collect();
        let mut starts: Vec<_> = self.all.iter().map(|layer| layer.bounds.lower()[axis]).collect();
        ends.sort_by(f64::total_cmp);
        starts.sort_by(f64::total_cmp);
        let open_at = |(started, start): (usize, &f64)| started - ends.partition_point(|end| end < start);
        (1..).zip(&starts).map(open_at).max().unwrap_or(0)
    }
}
