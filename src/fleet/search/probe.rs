//! One `GEOSEARCH` per status, and the riders in its reply.

use redis::{Cmd, Value};

use super::{MAX_RADIUS_M, Region};
use crate::{
    fleet::{Fleet, Rider, Status, record},
    ids::RiderId,
    spatial::{BoundingBox, Cell, Position},
    store::{Error, Result},
};

/// Enough to spread the cost of a round trip, and few enough that Redis starts on one call while the next gathers.
pub const PROBES_PER_CALL: usize = 16;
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

impl Fleet {
    /// The members found in each status's set, or `None` if Redis would have to look at too many.
    pub(super) async fn probe(&self, probe: Probe) -> Result<Option<Vec<Value>>> {
        let members: usize = probe.statuses.iter().map(|&status| self.online(status)).sum();
        let radius_m = probe.shape.radius_m() + PADDING_M;
        // Sizing a probe costs a round trip. It is skipped where even a city's densest quarter, with about 1% of the
        // riders to a square kilometre, would be quick to scan.
        let is_small = members <= MAX_SCAN || radius_m * radius_m * members as f64 <= 610.0 * 610.0 * 1e5;
        if !is_small {
            let bounds = match probe.shape {
                Shape::Circle { .. } => BoundingBox::around(probe.centre, radius_m),
                Shape::Rectangle(bbox) => bbox,
            };
            let scanned = Box::pin(self.count(&Cell::scanned(&bounds, radius_m), probe.statuses)).await?;
            if scanned.iter().sum::<usize>() > MAX_SCAN {
                return Ok(None);
            }
        }
        if is_small && probe.count <= 128 {
            return self.probes.submit(probe).await.map(Some);
        }
        let _turn = self.bulk.acquire().await;
        Ok(Box::pin(self.send_probes(&[probe])).await?.pop())
    }

    pub(in crate::fleet) async fn send_probes(&self, probes: &[Probe]) -> Result<Vec<Vec<Value>>> {
        let replies = self.read_all(|commands| {
            for probe in probes {
                for status in probe.statuses {
                    commands.add_command(probe.command(&self.keys.positions()[status.index()]));
                }
            }
        });
        let mut replies = replies.await?.into_iter();
        Ok(probes.iter().map(|probe| replies.by_ref().take(probe.statuses.len()).collect()).collect())
    }

    /// The riders in a reply that lists members of a GEO set.
    pub(super) fn riders_in<'a>(&self, reply: &'a Value) -> impl ExactSizeIterator<Item = Result<Rider>> + use<'a> {
        let (now_us, stale_after_us) = (self.clock.now_us(), self.settings().stale_after_us());
        reply.as_sequence().unwrap_or_default().iter().map(move |member| {
            let bytes = if let Value::BulkString(bytes) = member { &bytes[..] } else { &[] };
            record::unpack(bytes, now_us, stale_after_us).ok_or_else(|| Error::malformed("a rider's record"))
        })
    }

    /// Those of `ids` who are online.
    pub async fn lookup(&self, ids: &[RiderId]) -> Result<Vec<Rider>> {
        Ok(self.read(ids).await?.into_iter().filter(|rider| rider.live).collect())
    }

    /// Those of `ids` that Redis has a record of.
    pub(in crate::fleet) async fn read(&self, ids: &[RiderId]) -> Result<Vec<Rider>> {
        let records = self.read_fields::<Vec<u8>>(self.keys.records(), ids).await?;
        let members =
            records.into_iter().zip(ids).filter_map(|(record, id)| Some([&record?, id.as_str().as_bytes()].concat()));
        self.riders_in(&Value::Array(members.map(Value::BulkString).collect())).collect()
    }
}
