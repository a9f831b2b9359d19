//! Finds the zones at a point or in a box, without looking at the others.

use std::{
    collections::BTreeMap,
    ops::Bound,
    sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard},
};

use geo::Rect;
use rstar::{AABB, Envelope, RTree, RTreeObject};

use super::{Area, BoundingBox, Position, area::spellings};
use crate::ids::ZoneId;

#[derive(Debug)]
pub struct Zone {
    pub id: ZoneId,
    pub name: String,
    pub active: bool,
    pub area: Arc<Area>,
}

#[derive(Default)]
pub struct ZoneIndex {
    by_id: BTreeMap<ZoneId, Arc<Zone>>,
    parts: RTree<Part>,
}

struct Part {
    bounds: AABB<[f64; 2]>,
    zone: Arc<Zone>,
    index: usize,
}

impl RTreeObject for Part {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        self.bounds
    }
}

impl PartialEq for Part {
    fn eq(&self, other: &Self) -> bool {
        (&self.zone.id, self.index) == (&other.zone.id, other.index)
    }
}

fn envelope(rect: Rect) -> AABB<[f64; 2]> {
    AABB::from_corners(rect.min().into(), rect.max().into())
}

fn parts(zone: &Arc<Zone>) -> impl Iterator<Item = Part> {
    let part = |(index, bounds)| Part { bounds: envelope(bounds), zone: Arc::clone(zone), index };
    zone.area.part_bounds().enumerate().map(part)
}

impl ZoneIndex {
    pub fn remove(&mut self, id: &str) {
        if let Some(old) = self.by_id.remove(id) {
            parts(&old).for_each(|part| drop(self.parts.remove(&part)));
        }
    }

    pub fn insert(&mut self, zone: Zone) {
        self.remove(zone.id.as_str());
        let zone = Arc::new(zone);
        parts(&zone).for_each(|part| self.parts.insert(part));
        self.by_id.insert(zone.id.clone(), zone);
    }

    pub fn get(&self, id: &ZoneId) -> Option<&Arc<Zone>> {
        self.by_id.get(id)
    }

    /// Every zone past an id, in the order of ids.
    pub fn after(&self, id: &str) -> impl Iterator<Item = &Arc<Zone>> {
        self.by_id.range::<str, _>((Bound::Excluded(id), Bound::Unbounded)).map(|(_, zone)| zone)
    }

    /// The active zones that cover a position, in the order of their ids.
    pub fn covering(&self, position: Position) -> Vec<&Arc<Zone>> {
        let mut zones = Vec::new();
        for point in spellings(position) {
            let near = self.parts.locate_in_envelope_intersecting(AABB::from_point(point.into()));
            let covering = near.filter(|part| part.zone.active && part.zone.area.part_covers(part.index, point));
            zones.extend(covering.map(|part| &part.zone));
        }
        zones.sort_unstable_by_key(|zone| &zone.id);
        zones.dedup_by_key(|zone| Arc::as_ptr(zone));
        zones
    }

    /// The first zones past an id that touch a box, active or not, in the order of their ids.
    pub fn touching(&self, bbox: &BoundingBox, after: &str, most: usize) -> Vec<&Arc<Zone>> {
        let mut zones: BTreeMap<&ZoneId, _> = BTreeMap::new();
        for half in bbox.halves() {
            let rect = Rect::new((half.west, half.south), (half.east, half.north));
            for Part { bounds, zone, index } in self.parts.locate_in_envelope_intersecting(envelope(rect)) {
                let is_on_page = zone.id.as_str() > after
                    && (zones.len() < most || zones.last_key_value().is_some_and(|(last, _)| zone.id < **last));
                if is_on_page && (envelope(rect).contains_envelope(bounds) || zone.area.part_touches(*index, &rect)) {
                    zones.insert(&zone.id, zone);
                    if zones.len() > most {
                        zones.pop_last();
                    }
                }
            }
        }
        zones.into_values().collect()
    }
}

/// The index that the catalog writes and ingest reads.
#[derive(Clone, Default)]
pub struct SharedZones(Arc<RwLock<ZoneIndex>>);

impl SharedZones {
    pub fn read(&self) -> RwLockReadGuard<'_, ZoneIndex> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self) -> RwLockWriteGuard<'_, ZoneIndex> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}
