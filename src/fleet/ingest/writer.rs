//! Stores fixes with the ingest script.

use std::{collections::HashMap, sync::Arc, time::Duration};

use redis::Cmd;
use serde_json::value::RawValue;
use strum::IntoStaticStr;

use super::{
    Outcome, Receipt, TrailBuffer, TrailMode,
    report::{Fix, renewable_us},
    trail::Written,
};
use crate::{
    fleet::{
        SharedSettings,
        copies::{Copier, Readiness},
        redis::FleetRedis,
        scripts::fleet_script,
    },
    ids::{self, RiderId},
    spatial::{Position, SharedZones},
    store::{Error, Lane, Result, Sql},
};

fleet_script!(INGEST, "", "../lua/trail.lua", "ingest.lua");

/// Leaves time to store the fixes before their requests give up.
const COPY_TIMEOUT: Duration = Duration::from_millis(500);

/// What is known of the profiles of the riders in a call.
#[derive(Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Profiles {
    Unchecked,
    /// They have just been copied from SQL.
    Copied,
    /// They needed copying, and SQL did not answer.
    Unreachable,
}

/// A letter for each fix; the dispatches by rider; the riders whose profiles must be copied first; and what went
/// to the trail.
type Reply = (Vec<u8>, HashMap<String, Option<String>>, Vec<String>, Written);

pub struct FixWriter {
    pub redis: Arc<FleetRedis>,
    pub settings: SharedSettings,
    pub zones: SharedZones,
    pub copier: Copier,
    pub readiness: Arc<Readiness>,
    pub trail: TrailBuffer,
}

impl FixWriter {
    /// A receipt for each fix. Only those of the quick lane, which go to phones, carry dispatches.
    pub async fn write(&self, lane: Lane, fixes: &[Fix]) -> Result<Vec<Receipt>> {
        if fixes.is_empty() {
            return Ok(Vec::new());
        }
        self.readiness.note_use();
        let mut reply: Reply = self.redis.run(lane, &INGEST, &self.call(lane, fixes, Profiles::Unchecked)).await?;
        if !reply.2.is_empty() {
            reply = Box::pin(self.write_after_copying(lane, fixes, &reply.2)).await?;
        }
        let (letters, dispatches, _, written) = reply;
        self.trail.note(written);
        let dispatch_of = |rider: &RiderId| RawValue::from_string(dispatches.get(rider.as_str())?.clone()?).ok();
        let receipts = fixes.iter().zip(letters).map(|(fix, letter)| Receipt {
            outcome: match letter {
                b'a' => Outcome::Applied,
                b's' => Outcome::Superseded,
                b'x' => Outcome::HeartbeatWhileOffline,
                b'o' => Outcome::OutsideServiceArea { swapped: false },
                _ => Outcome::Heartbeat,
            },
            dispatch: dispatch_of(&fix.rider),
        });
        Ok(receipts.collect())
    }

    /// Redis is being rebuilt, and may not have reached these riders, who are about to come online.
    async fn write_after_copying(&self, lane: Lane, fixes: &[Fix], riders: &[String]) -> Result<Reply> {
        let riders: Result<Vec<RiderId>, _> = riders.iter().map(|id| id.parse()).collect();
        let riders = riders.map_err(Error::malformed)?;
        self.readiness.note_unready();
        let profiles = match Sql::within(COPY_TIMEOUT, self.copier.copy_riders(&riders)).await {
            Ok(()) => Profiles::Copied,
            Err(_) => Profiles::Unreachable,
        };
        self.redis.run(lane, &INGEST, &self.call(lane, fixes, profiles)).await
    }

    fn call(&self, lane: Lane, fixes: &[Fix], profiles: Profiles) -> Cmd {
        let settings = self.settings.get();
        let mut call = self.redis.call(&INGEST);
        call.arg(renewable_us(&settings))
            .arg(settings.stale_after_us() / 2)
            .arg(lane == Lane::Quick)
            .arg(<&str>::from(profiles));
        let trail_heads = if settings.trails == TrailMode::Orders { self.trail_heads(fixes) } else { Vec::new() };
        call.arg(only_if_busy(fixes)).arg(self.packed_trail(fixes)).arg(trail_heads);
        call.arg(fixes.len());
        for fix in fixes {
            call.arg(fix.rider.as_str());
        }
        for fix in fixes {
            call.arg(&fix.packed[..]);
        }
        let coordinates = || fixes.iter().map(|fix| fix.position.map(Position::for_redis));
        let longitudes = coordinates().map(|pair| pair.map(|(lon, _)| lon));
        let latitudes = coordinates().map(|pair| pair.map(|(_, lat)| lat));
        for degrees in longitudes.chain(latitudes) {
            match degrees {
                Some(degrees) => call.arg(degrees),
                None => call.arg(""),
            };
        }
        let zones = self.zones.read();
        let zones_at = |position| ids::join(zones.covering(position).iter().map(|zone| &zone.id));
        let zone_lists: Vec<_> = fixes.iter().map(|fix| fix.position.map(zones_at).unwrap_or_default()).collect();
        if zone_lists.iter().any(|list| !list.is_empty()) {
            call.arg(zone_lists);
        }
        call
    }

    fn packed_trail(&self, fixes: &[Fix]) -> Vec<u8> {
        let mut packed = Vec::new();
        for fix in fixes {
            if let Some(trail) = fix.trail {
                self.trail.on_steady_time(trail).pack(fix.rider.as_str(), &mut packed);
            }
        }
        packed
    }

    /// A heartbeat has one too, which only keeps the others in their places.
    fn trail_heads(&self, fixes: &[Fix]) -> Vec<u8> {
        let mut heads = Vec::new();
        for fix in fixes {
            self.trail.on_steady_time(fix.trail_if_busy.unwrap_or_default()).pack_head(&mut heads);
        }
        heads
    }
}

/// A byte for each fix, up to the last that is outside the service area. It is usually empty.
fn only_if_busy(fixes: &[Fix]) -> Vec<u8> {
    let needed = fixes.iter().rposition(|fix| fix.only_if_busy).map_or(0, |last| last + 1);
    fixes[..needed].iter().map(|fix| u8::from(fix.only_if_busy)).collect()
}
