//! One `GEOSEARCH` per status, and the riders in its reply.

use std::sync::Arc;

use redis::{Cmd, Value};

use super::{MAX_RADIUS_M, Region, count_in_cells};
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

    /// The members found in each status's set, or `None` if Redis would have to look at too many.
    pub async fn probe(&self, probe: Probe) -> Result<Option<Vec<Value>>> {
        let members: usize = probe.statuses.iter().map(|&status| self.reader.readiness.online(status)).sum();
        let radius_m = probe.shape.radius_m() + PADDING_M;
        // Sizing a probe costs a round trip. It is skipped where even a city's densest quarter, with about 1% of the
        // riders to a square kilometre, would be quick to scan.
        let is_small = members <= MAX_SCAN || radius_m * radius_m * members as f64 <= 610.0 * 610.0 * 1e5;
        if !is_small {
            let bounds = match probe.shape {
                Shape::Circle { .. } => BoundingBox::around(probe.centre, radius_m),
                Shape::Rectangle(bbox) => bbox,
            };
            let cells = Cell::scanned(&bounds, radius_m);
            let scanned = Box::pin(count_in_cells(&self.reader, &cells, probe.statuses)).await?;
            if scanned.iter().sum::<usize>() > MAX_SCAN {
                return Ok(None);
            }
        }
        let is_viewport = matches!(probe.shape, Shape::Rectangle(_));
        if is_small && probe.count <= if is_viewport { SMALL_VIEWPORT } else { SMALL_COUNT } {
            return self.small_probes.submit(probe).await.map(Some);
        }
        Ok(Box::pin(send(&self.reader, Lane::Bulk, &[probe])).await?.pop())
    }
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
