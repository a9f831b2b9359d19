//! Finds the zones at a point or in a box, without looking at the others.

use std::{collections::BTreeMap, ops::Bound, sync::Arc};

use geo::Rect;
use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use rstar::{AABB, Envelope, RTree, RTreeObject};

use super::{
    Area, BoundingBox, Position,
    area::{envelope, map_points},
};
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
    by_place: RTree<Entry>,
}

struct Entry {
    bounds: AABB<[f64; 2]>,
    zone: Arc<Zone>,
}

impl Entry {
    fn of(zone: Arc<Zone>) -> Self {
        Self { bounds: zone.area.envelope(), zone }
    }
}

impl RTreeObject for Entry {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        self.bounds
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.zone.id == other.zone.id
    }
}

impl ZoneIndex {
    pub fn remove(&mut self, id: &str) {
        if let Some(old) = self.by_id.remove(id) {
            self.by_place.remove(&Entry::of(old));
        }
    }

    pub fn insert(&mut self, zone: Zone) {
        self.remove(zone.id.as_str());
        let zone = Arc::new(zone);
        self.by_place.insert(Entry::of(Arc::clone(&zone)));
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
        for point in map_points(position) {
            let near = self.by_place.locate_in_envelope_intersecting(AABB::from_point(point.into()));
            zones.extend(near.map(|entry| &entry.zone).filter(|zone| zone.active && zone.area.covers_point(point)));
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
            for Entry { bounds, zone } in self.by_place.locate_in_envelope_intersecting(envelope(rect)) {
                let has_room = zones.len() < most || zones.last_key_value().is_some_and(|(last, _)| zone.id < **last);
                let is_on_page = zone.id.as_str() > after && has_room;
                if is_on_page && (envelope(rect).contains_envelope(bounds) || zone.area.touches(&rect)) {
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
        self.0.read()
    }

    pub fn write(&self) -> RwLockWriteGuard<'_, ZoneIndex> {
        self.0.write()
    }
}
