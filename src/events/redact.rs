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
    pub async fn redact_order(&self, order: &OrderId) -> Result<()> {
        self.redact(FleetKey::OrderEvents, order.as_str(), &["order_id"]).await
    }

    pub async fn redact_rider(&self, rider: &RiderId) -> Result<()> {
        self.redact(FleetKey::OrderEvents, rider.as_str(), &["rider_id", "previous_rider_id"]).await?;
        self.redact(FleetKey::RiderEvents, rider.as_str(), &["rider_id"]).await
    }

    async fn redact(&self, stream: FleetKey, id: &str, fields: &[&str]) -> Result<()> {
        let redis = self.hub.redis().in_lane(Lane::Bulk);
        // An earlier run may have been cut short.
        redis.query::<()>(redis::cmd("UNLINK").arg(self.keys.get(FleetKey::EventsCopy))).await?;
        let mut call = REDACT.call(self.keys.all());
        call.arg(self.keys.get(stream)).arg(id).arg(fields);
        while !redis.run::<bool>(&REDACT, &call).await? {}
        Ok(())
    }
}
