//! One look at a shape: a `GEOSEARCH` for each status, or for a box of some hundreds, its [`ranges`].

use std::sync::Arc;

use redis::{Cmd, Value};

use super::{MAX_RADIUS_M, Region, count_in_cells, ranges};
use crate::{
    fleet::{Reader, Status},
    spatial::{BoundingBox, Cell, Position},
    store::{Backend, Batcher, Lane, Result},
};

/// Enough to spread the cost of a round trip, and few enough that Redis starts on one call while the next gathers.
const PROBES_PER_CALL: usize = 16;
/// A circle that asks for no more members than this shares a round trip with others. It is sized to hold few.
pub const SMALL_COUNT: usize = 512;
/// The same for a rectangle, which is likely to hold all that it asks for.
const SMALL_VIEWPORT: usize = 128;
/// Past this many members to look at, tiles cost Redis less than one `GEOSEARCH`.
const MAX_SCAN: usize = 3_000;
/// From this many members in a box, its ranges cost Redis less than `GEOSEARCH`.
const MIN_FOR_RANGES: f64 = 200.0;
/// How many members `GEOSEARCH` usually scans for each that a box holds.
const SCANNED_PER_HELD: f64 = 5.0;
/// The most members around a box that is read as ranges. They may all lie inside it.
const MAX_NEAR_RANGES: usize = 4 * MAX_SCAN;
/// The share of a fleet on each square metre of a city's densest quarter: about 1% to a square kilometre.
const DENSEST_SHARE_PER_M2: f64 = 0.01 / 1e6;
/// Redis measures to the centre of a member's cell, up to 0.4 m from where the rider is.
const PADDING_M: f64 = 1.0;

#[derive(Debug, Clone, Copy)]
pub enum Shape {
    Circle { radius_m: f64 },
    Rectangle(BoundingBox),
}

impl Shape {
    /// A rectangle whole, or a circle out to `radius_m`, and whether that is all of the region.
    /// `None` if that is too large for `GEOSEARCH`.
    pub fn within(region: &Region, radius_m: f64) -> Option<(Self, bool)> {
        let (shape, is_whole) = match *region {
            Region::Circle { radius_m: whole_m, .. } => {
                (Self::Circle { radius_m: radius_m.min(whole_m) }, radius_m >= whole_m)
            }
            Region::Rectangle(bbox) => (Self::Rectangle(bbox), true),
        };
        (shape.radius_m() <= MAX_RADIUS_M).then_some((shape, is_whole))
    }

    fn small_count(&self) -> usize {
        match self {
            Self::Circle { .. } => SMALL_COUNT,
            Self::Rectangle(_) => SMALL_VIEWPORT,
        }
    }

    fn radius_m(&self) -> f64 {
        match self {
            Self::Circle { radius_m } => *radius_m,
            Self::Rectangle(bbox) => {
                let (width_m, height_m) = bbox.covering_size_m();
                width_m.hypot(height_m) / 2.0
            }
        }
    }
}

#[derive(Debug)]
pub struct Probe {
    pub centre: Position,
    pub shape: Shape,
    pub count: usize,
    pub statuses: &'static [Status],
}

impl Probe {
    /// Whether it is a box that asks for many, and could hold as many of a fleet's `members`.
    fn may_suit_ranges(&self, members: usize) -> bool {
        let Shape::Rectangle(bbox) = self.shape else { return false };
        let (width_m, height_m) = bbox.covering_size_m();
        let most = members as f64 * (width_m * height_m * DENSEST_SHARE_PER_M2).min(1.0);
        self.count > SMALL_VIEWPORT && most >= MIN_FOR_RANGES
    }

    /// The only `GEOSEARCH`. `ASC` is always there and `ANY` never, or `COUNT` would not give the nearest.
    fn command(&self, set: &str) -> Cmd {
        let padded = |size_m: f64| (size_m + PADDING_M).ceil() as u32;
        let mut search = Cmd::with_capacity(12, 160);
        search.arg("GEOSEARCH").arg(set).arg("FROMLONLAT").arg(self.centre.for_redis());
        match self.shape {
            Shape::Circle { radius_m } => search.arg("BYRADIUS").arg(padded(radius_m)),
            Shape::Rectangle(bbox) => {
                let (width_m, height_m) = bbox.covering_size_m();
                search.arg("BYBOX").arg(padded(width_m + PADDING_M)).arg(padded(height_m + PADDING_M))
            }
        };
        search.arg("m").arg("ASC").arg("COUNT").arg(self.count);
        search
    }
}

pub struct Members {
    pub lists: Vec<Value>,
    /// A list of this length has only the nearest of its set. `None` if the lists hold every member in the shape.
    pub cut_at: Option<usize>,
}

pub struct Prober {
    reader: Reader,
    small_probes: Batcher<Probe, Vec<Value>>,
}

impl Prober {
    pub fn new(reader: Reader) -> Self {
        let shared = Arc::new(reader.clone());
        let small_probes = Batcher::new(Backend::Redis, PROBES_PER_CALL, move |probes: Vec<Probe>| {
            let reader = Arc::clone(&shared);
            async move { send(&reader, Lane::Quick, &probes).await }
        });
        Self { reader, small_probes }
    }

    /// `None` if Redis would have to look at too many.
    pub async fn probe(&self, probe: Probe) -> Result<Option<Members>> {
        let members = self.reader.readiness.online_among(probe.statuses);
        let radius_m = probe.shape.radius_m() + PADDING_M;
        // Sizing a probe costs a round trip. It is skipped where even a city's densest quarter would be quick to scan.
        let is_small = members <= MAX_SCAN || radius_m * radius_m * members as f64 <= 610.0 * 610.0 * 1e5;
        let cut_at = Some(probe.count);
        if is_small && !probe.may_suit_ranges(members) {
            if probe.count <= probe.shape.small_count() {
                return Ok(Some(Members { lists: self.small_probes.submit(probe).await?, cut_at }));
            }
        } else {
            match Box::pin(self.plan(&probe, radius_m)).await? {
                Plan::GeoSearch => (),
                Plan::TooMany => return Ok(None),
                Plan::Ranges(bbox, statuses) => {
                    let lists = Box::pin(ranges::read(&self.reader, &bbox, &statuses)).await?;
                    return Ok(lists.map(|lists| Members { lists, cut_at: None }));
                }
            }
        }
        let lists = Box::pin(send(&self.reader, Lane::Bulk, &[probe])).await?.pop();
        Ok(lists.map(|lists| Members { lists, cut_at }))
    }

    /// Counts the members that `GEOSEARCH` would scan, and chooses by that.
    async fn plan(&self, probe: &Probe, radius_m: f64) -> Result<Plan> {
        let bounds = match probe.shape {
            Shape::Circle { .. } => BoundingBox::around(probe.centre, radius_m),
            Shape::Rectangle(bbox) => bbox,
        };
        let cells = Cell::scanned(&bounds, radius_m);
        let counts = count_in_cells(&self.reader, &cells, probe.statuses).await?;
        let scanned: usize = counts.iter().sum();

        let area = |bbox: &BoundingBox| bbox.width_deg() * bbox.height_deg();
        let expected = scanned as f64 * area(&bounds) / cells.iter().map(|cell| area(&cell.bounds())).sum::<f64>();
        // The estimate is low for a box around a crowd, which people look at more than at empty streets.
        let holds_many = expected >= MIN_FOR_RANGES || scanned as f64 >= MIN_FOR_RANGES * SCANNED_PER_HELD;
        let holds_too_many = expected > MAX_SCAN.min(3 * probe.count) as f64 || scanned > MAX_NEAR_RANGES;
        if matches!(probe.shape, Shape::Rectangle(_)) && holds_many && !holds_too_many {
            let has_members = |index: usize| counts.chunks(probe.statuses.len()).any(|cell| cell[index] > 0);
            let occupied = (0..probe.statuses.len()).filter(|&index| has_members(index));
            return Ok(Plan::Ranges(bounds, occupied.map(|index| probe.statuses[index]).collect()));
        }
        Ok(if scanned > MAX_SCAN { Plan::TooMany } else { Plan::GeoSearch })
    }
}

enum Plan {
    GeoSearch,
    /// With the statuses that have any member nearby.
    Ranges(BoundingBox, Vec<Status>),
    TooMany,
}

async fn send(reader: &Reader, lane: Lane, probes: &[Probe]) -> Result<Vec<Vec<Value>>> {
    let replies = reader.read(lane, |commands| {
        for probe in probes {
            for &status in probe.statuses {
                commands.add_command(probe.command(reader.positions_key(status)));
            }
        }
    });
    let mut replies = replies.await?.into_iter();
    Ok(probes.iter().map(|probe| replies.by_ref().take(probe.statuses.len()).collect()).collect())
}
