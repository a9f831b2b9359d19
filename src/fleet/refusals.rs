//! Each rider's last refused fix, which answers "why is this rider not on the map?".

use std::{collections::HashMap, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::redis::FleetRedis;
use crate::{
    ids::RiderId,
    spatial::Position,
    store::{Error, Lane, Result, json},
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
    pub(super) async fn note(&self, refused: Vec<(&RiderId, &str, Option<Position>)>) {
        let last: HashMap<_, _> = refused.into_iter().map(|(rider, reason, at)| (rider, (reason, at))).collect();
        let mut notes = Vec::new();
        for (rider, (reason, position)) in last {
            let reason = reason[..reason.floor_char_boundary(MAX_REASON_BYTES)].to_owned();
            let refusal = Refusal {
                at: self.redis.now(),
                reason,
                lat: position.map(Position::lat),
                lon: position.map(Position::lon),
            };
            notes.push(
                redis::cmd("SET")
                    .arg(self.redis.keys().refusal(rider))
                    .arg(json(&refusal))
                    .arg("EX")
                    .arg(KEPT_S)
                    .take(),
            );
        }
        let lane = if notes.len() == 1 { Lane::Quick } else { Lane::Bulk };
        for slice in notes.chunks(NOTES_PER_CALL) {
            let mut commands = redis::pipe();
            for note in slice {
                commands.add_command(note.clone());
            }
            if self.redis.query_all(lane, &commands).await.is_err() {
                return;
            }
        }
    }

    pub async fn last(&self, rider: &RiderId) -> Result<Option<Refusal>> {
        let note: Option<String> =
            self.redis.query(Lane::Quick, redis::cmd("GET").arg(self.redis.keys().refusal(rider))).await?;
        note.map(|note| serde_json::from_str(&note).map_err(Error::malformed)).transpose()
    }

    pub(super) async fn forget(&self, rider: &RiderId) -> Result<()> {
        self.redis.query(Lane::Quick, redis::cmd("UNLINK").arg(self.redis.keys().refusal(rider))).await
    }
}
