//! Where riders have been, and how far they rode with each order.
//!
//! ```text
//! ping ─▶ buffer in Redis ─ each second ─▶ trail_batches ─ after 5 minutes ─▶ trail_hours
//! order log ─▶ stints, which say which fixes are kept and whose they are ─▶ measured ─▶ the report
//! ```
//!
//! Fixes are written to the next place before they leave the last, and a read goes through the places in the same
//! order. So it misses none, and any step may be repeated: a fix that is found twice counts once.
//! Fixes and stints are on the fleet's [steady time](crate::store::RedisClock).
//!
//! | Pure | With I/O |
//! | --- | --- |
//! | `window`: spans of time | `batches`, `hours`, `stints`, `erased_times`: the tables |
//! | `series`: one rider's fixes, and their stored form | `writer`, `jobs`: what moves fixes along |
//! | `distance`, `page` | `reader`, `erase`, `steady_time` |

mod batches;
mod distance;
mod erase;
mod erased_times;
mod hours;
mod jobs;
mod page;
mod reader;
mod series;
mod steady_time;
mod stints;
mod window;
mod writer;

use std::{sync::Arc, time::Duration};

use self::{batches::BatchTable, erased_times::ErasedTimeTable, hours::HourTable};
pub use self::{
    erase::Visit,
    jobs::{empty_buffers, fleets_due},
    page::{PageKey, TrailPage},
    steady_time::resume_steady_time,
    stints::StintTable,
    window::Window,
};
use crate::{
    fleet::Fleet,
    records::Recorder,
    store::{Lease, Redis, Result, Sql, deployment::Deployment},
};

/// Short, since a fleet's fixes stay in Redis for this long if its holder dies.
const LEASE: Duration = Duration::from_secs(3);
const STEP_TIMEOUT: Duration = Duration::from_secs(10);

/// One fleet's trails. It holds handles only.
pub struct Trails {
    fleet: Arc<Fleet>,
    sql: Sql,
    redis: Redis,
    recorder: Recorder,
    stints: StintTable,
    batches: BatchTable,
    hours: HourTable,
    erased_times: ErasedTimeTable,
}

impl Trails {
    pub fn new(deployment: &Deployment, fleet: &Arc<Fleet>) -> Self {
        let (sql, id) = (deployment.sql(), fleet.id());
        Self {
            fleet: Arc::clone(fleet),
            sql: sql.clone(),
            redis: deployment.redis().clone(),
            recorder: Recorder::new(sql.clone(), id.clone()),
            stints: StintTable::new(sql.clone(), id.clone()),
            batches: BatchTable { sql: sql.clone(), fleet: id.clone() },
            hours: HourTable { sql: sql.clone(), fleet: id.clone() },
            erased_times: ErasedTimeTable { sql: sql.clone(), fleet: id.clone() },
        }
    }

    /// Waits until no other instance is moving the fleet's fixes or erasing any, and keeps it so during `work`.
    pub async fn exclusively<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        Lease::wait_for(&self.redis, self.lease_key(), LEASE).await?.hold_during(work).await
    }

    async fn try_lease(&self) -> Result<Option<Lease>> {
        Lease::acquire(&self.redis, self.lease_key(), LEASE).await
    }

    fn lease_key(&self) -> String {
        self.fleet.keys().lease("trails")
    }

    fn now_ms(&self) -> i64 {
        self.fleet.clock().steady_now_ms()
    }
}
