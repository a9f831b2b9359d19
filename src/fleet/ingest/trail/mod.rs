//! Where the fixes of trails wait for SQL: a stream in Redis, each entry of which holds the fixes of one script.

mod accuracy;
mod fix;
mod source;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use redis::streams::{StreamId, StreamRangeReply};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::{accuracy::Accuracy, fix::TrailFix, source::FixSource};
use crate::{
    fleet::{redis::FleetRedis, scripts::fleet_script},
    ids::RiderId,
    store::{Error, Lane, Result, keys::FleetKey},
};

fleet_script!(APPEND, "", "../../lua/trail.lua", "append.lua");
// Freeing memory must go on when Redis is full.
fleet_script!(REMOVE, "allow-oom", "remove.lua");

const FIXES_PER_ENTRY: usize = 200;
const ENTRIES_PER_READ: usize = 250;
/// About what one transaction takes to SQL.
const BYTES_AT_ONCE: usize = 2 << 20;
/// Some thousands of fixes, which take about a millisecond to read.
const SMALL_BYTES: u64 = 128 << 10;
/// How often a buffer that this instance has not written to is read, in case the one that did has stopped.
const IDLE_READ_PERIOD: Duration = Duration::from_secs(10);

/// When riders' positions are recorded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum TrailMode {
    /// While a rider holds an order.
    #[default]
    Orders,
    Always,
    Off,
}

/// The bytes that a script buffered, and those that it dropped.
pub(super) type Written = (u64, u64);

/// Some entries in a row.
#[derive(Default)]
pub struct Buffered {
    /// As [`TrailFix::unpack_all`] reads them.
    pub packed: Vec<u8>,
    /// Whether the buffer had no more.
    pub is_all: bool,
    last: Option<StreamId>,
}

pub struct TrailBuffer {
    redis: Arc<FleetRedis>,
    may_have_fixes: AtomicBool,
    found_empty_at: Mutex<Instant>,
}

impl TrailBuffer {
    pub(super) fn new(redis: Arc<FleetRedis>) -> Self {
        Self { redis, may_have_fixes: AtomicBool::new(false), found_empty_at: Mutex::new(Instant::now()) }
    }

    /// Buffers fixes that the ingest script is not given.
    pub(super) async fn append(&self, fixes: &[(&RiderId, TrailFix)]) -> Result<()> {
        for entry in fixes.chunks(FIXES_PER_ENTRY) {
            let mut packed = Vec::new();
            for (rider, fix) in entry {
                self.on_steady_time(*fix).pack(rider.as_str(), &mut packed);
            }
            self.note(self.redis.run(Lane::Bulk, &APPEND, self.redis.call(&APPEND).arg(packed)).await?);
        }
        Ok(())
    }

    /// Every fix goes through this on its way into the buffer.
    pub(super) fn on_steady_time(&self, fix: TrailFix) -> TrailFix {
        TrailFix { at_ms: self.redis.clock().steady_ms(fix.at_ms), ..fix }
    }

    pub(super) fn note(&self, (buffered, dropped): Written) {
        if buffered + dropped > 0 {
            self.may_have_fixes.store(true, SeqCst);
        }
        if dropped > 0 {
            metrics::counter!("nearhand_trail_dropped_bytes_total").increment(dropped);
        }
    }

    /// Whether [`Self::oldest`] is worth a round trip.
    pub fn is_due(&self) -> bool {
        self.may_have_fixes.load(SeqCst) || self.found_empty_at.lock().elapsed() > IDLE_READ_PERIOD
    }

    /// The fixes to move next. They stay until they are [removed](Self::remove).
    pub async fn oldest(&self) -> Result<Buffered> {
        self.may_have_fixes.store(false, SeqCst);
        let oldest = self.read(None).await;
        if oldest.as_ref().is_ok_and(|oldest| oldest.last.is_none()) {
            *self.found_empty_at.lock() = Instant::now();
        } else {
            self.may_have_fixes.store(true, SeqCst);
        }
        oldest
    }

    pub async fn remove(&self, moved: &Buffered) -> Result<()> {
        let Some(last) = &moved.last else { return Ok(()) };
        let after_last = last.id.split_once('-').and_then(|(ms, number)| Some((ms, number.parse::<u64>().ok()? + 1)));
        let (ms, number) = after_last.ok_or_else(|| Error::malformed("the id of a trail's entry"))?;
        let mut call = self.redis.call(&REMOVE);
        call.arg(format!("{ms}-{number}")).arg(last.get::<u64>("written").unwrap_or_default());
        self.redis.run::<i64>(Lane::Bulk, &REMOVE, &call).await.map(drop)
    }

    /// In the order in which they came.
    pub async fn of_rider(&self, rider: &str) -> Result<Vec<TrailFix>> {
        let (mut fixes, mut buffered) = (Vec::new(), Buffered::default());
        while !buffered.is_all {
            buffered = self.read(buffered.last).await?;
            fixes.extend(TrailFix::unpack_of(rider, &buffered.packed));
        }
        Ok(fixes)
    }

    /// Whether [`Self::of_rider`] would be quick, since it reads every rider's fixes.
    pub async fn is_small(&self) -> Result<bool> {
        let mut counts = redis::cmd("HMGET");
        counts.arg(self.redis.key(FleetKey::TrailBytes)).arg("written").arg("removed");
        let (written, removed): (Option<u64>, Option<u64>) = self.redis.query(Lane::Quick, &counts).await?;
        Ok(written.unwrap_or(0).saturating_sub(removed.unwrap_or(0)) <= SMALL_BYTES)
    }

    async fn read(&self, after: Option<StreamId>) -> Result<Buffered> {
        let mut buffered = Buffered { last: after, ..Buffered::default() };
        while !buffered.is_all && buffered.packed.len() < BYTES_AT_ONCE {
            let from = buffered.last.as_ref().map_or("-".into(), |last| format!("({}", last.id));
            let mut range = redis::cmd("XRANGE");
            range.arg(self.redis.key(FleetKey::Trail)).arg(from).arg("+").arg("COUNT").arg(ENTRIES_PER_READ);
            let StreamRangeReply { ids: entries } = self.redis.query(Lane::Bulk, &range).await?;
            buffered.is_all = entries.len() < ENTRIES_PER_READ;
            for entry in entries {
                buffered.packed.extend(entry.get::<Vec<u8>>("fixes").unwrap_or_default());
                buffered.last = Some(entry);
            }
        }
        Ok(buffered)
    }
}
