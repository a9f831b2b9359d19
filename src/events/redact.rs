//! Takes the events of an erased order or rider out of the streams. Only one may run at a time for a fleet.

use super::{EventStream, lua_prelude};
use crate::{
    ids::{OrderId, RiderId},
    store::{Lane, Result, keys::FleetKey, script},
};

/// Follows the name of a fleet's streams in an announcement, to say that instances must forget what they have read.
pub(super) const REDACTED: &str = " redacted";

script!(REDACT, "allow-oom", constants = format!("{}local REDACTED = '{REDACTED}'", lua_prelude()), "redact.lua");

impl EventStream {
    /// `other_events` are the ids in the log of further events to take out.
    pub async fn redact_order(&self, order: &OrderId, other_events: &[i64]) -> Result<()> {
        self.redact(FleetKey::OrderEvents, &[("order_id", order.as_str())], other_events).await
    }

    pub async fn redact_rider(&self, rider: &RiderId, other_events: &[i64]) -> Result<()> {
        let [holder, previous_holder] = ["rider_id", "previous_rider_id"].map(|field| (field, rider.as_str()));
        self.redact(FleetKey::OrderEvents, &[holder, previous_holder], other_events).await?;
        self.redact(FleetKey::RiderEvents, &[holder], &[]).await
    }

    /// Takes out each event in which one of `fields` has the value given, and those with these ids.
    async fn redact(&self, stream: FleetKey, fields: &[(&str, &str)], event_ids: &[i64]) -> Result<()> {
        let redis = self.hub.redis().in_lane(Lane::Bulk);
        // An earlier run may have been cut short.
        redis.query::<()>(redis::cmd("UNLINK").arg(self.keys.get(FleetKey::EventsCopy))).await?;
        let mut call = REDACT.call(self.keys.all());
        call.arg(self.keys.get(stream)).arg(fields);
        for id in event_ids {
            call.arg("id").arg(id);
        }
        while !redis.run::<bool>(&REDACT, &call).await? {}
        Ok(())
    }
}
