//! Each rider's last refused fix, which answers "why is this rider not on the map?".

use std::sync::Arc;

use bytes::Buf;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::redis::FleetRedis;
use crate::{
    ids::RiderId,
    spatial::Position,
    store::{Error, Lane, Result, json, keys::FleetKey},
};

const NOTES_PER_CALL: usize = 200;
const KEPT_S: u32 = 86_400;
/// A parser's complaint may quote its input, which can be long.
const MAX_REASON_BYTES: usize = 300;

/// A fix that did not move its rider. The last is kept for a day.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Refusal {
    /// When it arrived.
    pub at: Timestamp,
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lat: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lon: Option<f64>,
    /// Whether a later fix has been applied, so that this no longer explains anything.
    #[serde(default)]
    #[schema(required = true)]
    pub overtaken: bool,
}

impl Refusal {
    pub fn mark_overtaken(&mut self) {
        if !self.overtaken {
            self.overtaken = true;
            self.reason += "; a later fix was applied";
        }
    }
}

/// A refusal that has yet to be noted.
pub(super) struct Refused {
    pub rider: RiderId,
    pub reason: String,
    pub position: Option<Position>,
    pub overtaken: bool,
}

/// A refusal as Redis holds it.
#[derive(Serialize, Deserialize)]
struct Note {
    #[serde(flatten)]
    refusal: Refusal,
    /// When the fix that the rider had then was taken. Any other shows a later fix, and no ping need touch the note.
    fix_us: Option<i64>,
}

#[derive(Clone)]
pub struct Refusals {
    redis: Arc<FleetRedis>,
}

impl Refusals {
    pub(super) fn new(redis: Arc<FleetRedis>) -> Self {
        Self { redis }
    }

    /// A note is a courtesy: failing to keep one changes no answer.
    pub(super) async fn note(&self, refused: Vec<Refused>) {
        let lane = if refused.len() == 1 { Lane::Quick } else { Lane::Bulk };
        for slice in refused.chunks(NOTES_PER_CALL) {
            if self.store(lane, slice).await.is_err() {
                return;
            }
        }
    }

    async fn store(&self, lane: Lane, refused: &[Refused]) -> Result<()> {
        let fix_times = self.fix_times(lane, refused.iter().map(|refused| &refused.rider)).await?;
        let mut commands = redis::pipe();
        for (Refused { rider, reason, position, overtaken }, fix_us) in refused.iter().zip(fix_times) {
            let mut refusal = Refusal {
                at: self.redis.now(),
                reason: reason[..reason.floor_char_boundary(MAX_REASON_BYTES)].to_owned(),
                lat: position.map(Position::lat),
                lon: position.map(Position::lon),
                overtaken: false,
            };
            if *overtaken {
                refusal.mark_overtaken();
            }
            let note = json(&Note { refusal, fix_us });
            commands.cmd("SET").arg(self.redis.keys().refusal(rider)).arg(note).arg("EX").arg(KEPT_S);
        }
        self.redis.query_all(lane, &commands).await.map(drop)
    }

    pub async fn last(&self, rider: &RiderId) -> Result<Option<Refusal>> {
        let note: Option<String> =
            self.redis.query(Lane::Quick, redis::cmd("GET").arg(self.redis.keys().refusal(rider))).await?;
        let Some(note) = note else { return Ok(None) };
        let Note { mut refusal, fix_us } = serde_json::from_str(&note).map_err(Error::malformed)?;
        let current_fix_us = self.fix_times(Lane::Quick, [rider]).await?.pop().flatten();
        if current_fix_us.is_some() && current_fix_us != fix_us {
            refusal.mark_overtaken();
        }
        Ok(Some(refusal))
    }

    /// When each rider's stored fix was taken, if it has one.
    async fn fix_times(&self, lane: Lane, riders: impl IntoIterator<Item = &RiderId>) -> Result<Vec<Option<i64>>> {
        let mut command = redis::cmd("HMGET");
        command.arg(self.redis.key(FleetKey::Records));
        for rider in riders {
            command.arg(rider.as_str());
        }
        let records: Vec<Option<Vec<u8>>> = self.redis.query(lane, &command).await?;
        // A record starts with that time, which is 0 while the rider is offline.
        let fix_us = |record: Vec<u8>| Some(record.as_slice().try_get_f64_le().ok()? as i64).filter(|&time| time != 0);
        Ok(records.into_iter().map(|record| record.and_then(fix_us)).collect())
    }

    pub(super) async fn forget(&self, rider: &RiderId) -> Result<()> {
        self.redis.query(Lane::Quick, redis::cmd("UNLINK").arg(self.redis.keys().refusal(rider))).await
    }
}
