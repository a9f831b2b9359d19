//! One `GEOSEARCH` per status, with the records of the riders it finds.

use redis::{Cmd, Value};

use super::{MAX_RADIUS_M, Region};
use crate::{
    fleet::{Fleet, Rider, Status, record},
    ids::RiderId,
    spatial::{BoundingBox, Cell, Position},
    store::{Error, Result, Script, script},
};

script!(PROBE, "no-writes", "../lua/prelude.lua", "../lua/read.lua", "../lua/probe.lua");
script!(LOOKUP, "no-writes", "../lua/prelude.lua", "../lua/read.lua", "../lua/lookup.lua");

/// Enough to spread a script's fixed cost, and few enough that a call of the slowest stays short.
pub const PROBES_PER_CALL: usize = 8;
/// The most members that one `GEOSEARCH` may have to look at, which takes about 2 ms.
const MAX_SCAN: usize = 12_000;
/// Redis measures to the centre of a member's cell, up to 0.4 m from where the rider is.
const PADDING_M: f64 = 1.0;

#[derive(Debug, Clone, Copy)]
pub enum Shape {
    Circle { radius_m: f64 },
    Rectangle(BoundingBox),
}

impl Shape {
    /// A shape that holds the region out to `radius_m` from its centre, and whether it holds all of it.
    /// `None` if that is too large for `GEOSEARCH`.
    pub fn within(region: &Region, radius_m: f64) -> Option<(Self, bool)> {
        let (shape, is_whole) = match *region {
            Region::Circle { radius_m: whole_m, .. } => {
                (Self::Circle { radius_m: radius_m.min(whole_m) }, radius_m >= whole_m)
            }
            Region::Rectangle(bbox) => {
                let (width_m, height_m) = bbox.covering_size_m();
                let is_smaller = width_m * height_m <= 4.0 * radius_m * radius_m || radius_m > width_m.min(height_m);
                (if is_smaller { Self::Rectangle(bbox) } else { Self::Circle { radius_m } }, is_smaller)
            }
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

/// Riders as a script returns them, still packed: ids, then records, for each set that was read.
pub struct Sightings {
    now_us: i64,
    stale_after_us: i64,
    parts: Vec<Vec<u8>>,
}

impl Sightings {
    pub fn sets(&self) -> impl Iterator<Item = Result<impl Iterator<Item = Result<Rider>>>> {
        let pairs = self.parts.as_chunks::<2>().0.iter();
        pairs.map(|[ids, records]| record::unpack(ids, records, self.now_us, self.stale_after_us))
    }

    pub fn riders(&self) -> Result<Vec<Rider>> {
        self.sets().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect()
    }
}

impl Fleet {
    /// `None` if Redis would have to look at too many members.
    pub(super) async fn probe(&self, probe: Probe) -> Result<Option<Sightings>> {
        let members: usize = probe.statuses.iter().map(|&status| self.online(status)).sum();
        let radius_m = probe.shape.radius_m() + PADDING_M;
        // Sizing a probe costs a round trip. It is skipped where even a city's densest quarter, with about 1% of the
        // riders to a square kilometre, would be quick to scan.
        let is_small = members <= MAX_SCAN / 8 || radius_m * radius_m * members as f64 <= 610.0 * 610.0 * 1e5;
        if is_small && probe.count <= 128 {
            return self.probes.submit(probe).await.map(Some);
        }
        if !is_small && members > MAX_SCAN {
            let bounds = match probe.shape {
                Shape::Circle { .. } => BoundingBox::around(probe.centre, radius_m),
                Shape::Rectangle(bbox) => bbox,
            };
            if self.count(&Cell::scanned(&bounds, radius_m), probe.statuses).await?.iter().sum::<usize>() > MAX_SCAN {
                return Ok(None);
            }
        }
        Ok(self.send_probes(&[probe]).await?.pop())
    }

    pub(in crate::fleet) async fn send_probes(&self, probes: &[Probe]) -> Result<Vec<Sightings>> {
        let mut call = PROBE.call(self.keys.searchable());
        for Probe { centre, shape, count, statuses } in probes {
            for status in *statuses {
                call.arg(status.number()).arg(centre.for_redis()).arg(count);
                let padded = |size_m: f64| (size_m + PADDING_M).ceil() as u32;
                match shape {
                    Shape::Circle { radius_m } => call.arg(padded(*radius_m)).arg(""),
                    Shape::Rectangle(bbox) => {
                        let (width_m, height_m) = bbox.covering_size_m();
                        call.arg(padded(width_m + PADDING_M)).arg(padded(height_m + PADDING_M))
                    }
                };
            }
        }
        let all = self.sight(&PROBE, &call).await?;
        let mut parts = all.parts.into_iter();
        let share = |probe: &Probe| Sightings { parts: parts.by_ref().take(2 * probe.statuses.len()).collect(), ..all };
        Ok(probes.iter().map(share).collect())
    }

    /// Those of `ids` who are online.
    pub async fn lookup(&self, ids: &[RiderId]) -> Result<Vec<Rider>> {
        Ok(self.read(ids).await?.into_iter().filter(|rider| rider.live).collect())
    }

    /// The record of each id, which is blank for one that Redis does not have.
    pub(in crate::fleet) async fn read(&self, ids: &[RiderId]) -> Result<Vec<Rider>> {
        let mut riders = Vec::new();
        for slice in ids.chunks(super::MAX_COUNT) {
            let mut call = LOOKUP.call(self.keys.searchable());
            for id in slice {
                call.arg(id.as_str());
            }
            riders.append(&mut self.sight(&LOOKUP, &call).await?.riders()?);
        }
        Ok(riders)
    }

    /// Runs a script that builds its reply with `add_riders`.
    pub(super) async fn sight(&self, script: &Script, call: &Cmd) -> Result<Sightings> {
        let mut reply = self.run::<Value>(script, call).await?.into_sequence().unwrap_or_default().into_iter();
        let Some(Value::Int(now_us)) = reply.next() else { return Err(Error::malformed("a search's reply")) };
        let parts = reply.map(redis::from_redis_value).collect::<Result<_, _>>().map_err(Error::malformed)?;
        Ok(Sightings { now_us, stale_after_us: self.settings().stale_after_us(), parts })
    }
}
