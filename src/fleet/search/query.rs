//! What a search asks for, and what it finds.

use std::sync::Arc;

use foldhash::HashSetExt;

use crate::{
    fleet::{Rider, Status},
    ids::{RiderId, Tag},
    spatial::{Area, BoundingBox, Position},
};

#[derive(Debug, Clone)]
pub struct Search {
    pub region: Region,
    pub limit: usize,
    pub filter: Filter,
}

#[derive(Debug, Clone, Copy)]
pub enum Region {
    Circle { centre: Position, radius_m: f64 },
    Rectangle(BoundingBox),
}

#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// `None` is any status.
    pub status: Option<Status>,
    pub vehicle: Option<Tag>,
    /// A rider must have all of these.
    pub tags: Vec<Tag>,
    pub exclude: std::collections::BTreeSet<RiderId>,
    pub zone: Option<Arc<Area>>,
}

#[derive(Debug, Clone)]
pub struct Found {
    pub rider: Rider,
    /// From the region's centre.
    pub distance_m: f64,
}

impl Search {
    pub(super) fn measure(&self, rider: Rider) -> Found {
        Found { distance_m: self.region.centre().distance_m(rider.position), rider }
    }

    /// The quick tests, which need no distance.
    pub(super) fn may_accept(&self, rider: &Rider) -> bool {
        let Filter { vehicle, tags, exclude, .. } = &self.filter;
        let may_be_inside = match self.region {
            Region::Circle { .. } => true,
            Region::Rectangle(bbox) => bbox.contains(rider.position),
        };
        may_be_inside && rider.live && rider.traits.satisfy(vehicle.as_ref(), tags) && !exclude.contains(&rider.id)
    }

    /// Everything but the status, which is settled by the choice of GEO sets.
    pub(super) fn accepts(&self, found: &Found) -> bool {
        self.may_accept(&found.rider) && self.accepts_place(found)
    }

    /// The tests that [`Self::may_accept`] leaves out.
    pub(super) fn accepts_place(&self, Found { rider, distance_m }: &Found) -> bool {
        let is_near_enough = match self.region {
            Region::Circle { radius_m, .. } => *distance_m <= radius_m,
            Region::Rectangle(_) => true,
        };
        is_near_enough && self.filter.zone.as_ref().is_none_or(|zone| zone.covers(rider.position))
    }
}

impl Region {
    pub(super) fn centre(&self) -> Position {
        match self {
            Self::Circle { centre, .. } => *centre,
            Self::Rectangle(bbox) => bbox.centre(),
        }
    }

    pub(super) fn bounds(&self) -> BoundingBox {
        match self {
            Self::Circle { centre, radius_m } => BoundingBox::around(*centre, *radius_m),
            Self::Rectangle(bbox) => *bbox,
        }
    }

    /// No point of the region is farther from its centre.
    pub(super) fn reach_m(&self) -> f64 {
        match self {
            Self::Circle { radius_m, .. } => *radius_m,
            Self::Rectangle(bbox) => {
                let (width_m, height_m) = bbox.covering_size_m();
                f64::midpoint(width_m, height_m)
            }
        }
    }
}

impl Filter {
    pub(super) fn statuses(&self) -> &'static [Status] {
        match self.status {
            None => &Status::ALL,
            Some(Status::Available) => &[Status::Available],
            Some(Status::Unavailable) => &[Status::Unavailable],
            Some(Status::Busy) => &[Status::Busy],
        }
    }

    /// Whether an unknown share of a set's members will be passed over.
    pub fn looks_at_traits(&self) -> bool {
        self.vehicle.is_some() || !self.tags.is_empty() || self.zone.is_some()
    }
}

impl Found {
    pub fn nearest_first(&self, other: &Self) -> std::cmp::Ordering {
        self.distance_m.total_cmp(&other.distance_m).then_with(|| self.rider.id.cmp(&other.rider.id))
    }

    /// A rider who moves or changes status between two commands can be in both replies.
    pub(super) fn drop_repeats(found: &mut Vec<Self>) {
        let mut listed = foldhash::HashSet::with_capacity(found.len());
        let is_first: Vec<bool> = found.iter().map(|found| listed.insert(found.rider.id.as_str())).collect();
        let mut is_first = is_first.into_iter();
        found.retain(|_| is_first.next() == Some(true));
    }

    pub(super) fn keep_nearest(found: &mut Vec<Self>, limit: usize) {
        // Sorting the keys moves each of these large values once. A distance's bits sort as it does.
        found.sort_by_cached_key(|found| found.distance_m.to_bits());
        for tied in found.chunk_by_mut(|a, b| a.distance_m.total_cmp(&b.distance_m).is_eq()) {
            tied.sort_unstable_by(Self::nearest_first);
        }
        found.truncate(limit);
    }
}
