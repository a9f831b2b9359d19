//! Takes the events of an erased order or rider out of the streams. Only one may run at a time for a fleet.

use redis::streams::{StreamId, StreamRangeReply};
use serde_json::Value;

use super::{EventKind, EventStream, lua_prelude, order_data::log_id_in};
use crate::{
    ids::{OrderId, RiderId},
    store::{
        Lane, Redis, Result,
        keys::{EVENTS_CHANNEL, FleetKey},
        script,
    },
};

/// Follows the name of a fleet's streams in an announcement, to say that instances must forget what they have read.
pub(super) const REDACTED: &str = " redacted";
/// How many of the stream's oldest entries are looked through for one that is not a gap.
const OLDEST_ENTRIES: usize = 50;

script!(REWRITE, "allow-oom", constants = lua_prelude(), "redact.lua");

/// The name of a field of an event, and a value that it must not have.
type Unwanted<'a> = (&'a str, &'a str);

impl EventStream {
    /// `log_ids` are those of the order's events, and of any others to take out.
    pub async fn redact_order(&self, order: &OrderId, log_ids: &[i64]) -> Result<()> {
        self.redact_order_events(&[("order_id", order.as_str())], log_ids).await?;
        self.announce_redaction().await
    }

    /// `other_events` are the ids in the log of further events to take out.
    pub async fn redact_rider(&self, rider: &RiderId, other_events: &[i64]) -> Result<()> {
        let [holder, previous_holder] = ["rider_id", "previous_rider_id"].map(|field| (field, rider.as_str()));
        let names_it = |data: &str| {
            let event: Value = serde_json::from_str(data).unwrap_or_default();
            [holder, previous_holder].iter().any(|(field, value)| event[field] == *value)
        };
        let mut log_ids = self.order_data.find(names_it).await?;
        log_ids.extend(other_events);
        self.redact_order_events(&[holder, previous_holder], &log_ids).await?;
        self.rewrite(FleetKey::RiderEvents, &[holder], &[]).await?;
        self.announce_redaction().await
    }

    async fn redact_order_events(&self, fields: &[Unwanted<'_>], log_ids: &[i64]) -> Result<()> {
        self.order_data.remove(&log_ids.iter().map(|&id| id..=id).collect::<Vec<_>>()).await?;
        if self.may_have_data_in_stream().await? {
            self.rewrite(FleetKey::OrderEvents, fields, log_ids).await?;
        }
        Ok(())
    }

    /// Earlier releases wrote an order event's data into its entry. Any such entries are the stream's oldest.
    async fn may_have_data_in_stream(&self) -> Result<bool> {
        let mut read = redis::cmd("XRANGE");
        read.arg(self.keys.get(FleetKey::OrderEvents)).arg("-").arg("+").arg("COUNT").arg(OLDEST_ENTRIES);
        let oldest = self.redis().query::<StreamRangeReply>(&read).await?.ids;
        let is_gap = |entry: &StreamId| entry.get("type") == Some(EventKind::Gap.to_string());
        Ok(match oldest.iter().find(|entry| !is_gap(entry)) {
            Some(entry) => log_id_in(entry).is_none(),
            None => oldest.len() == OLDEST_ENTRIES,
        })
    }

    /// Takes out each entry whose data has one of `fields`, or one of these ids.
    async fn rewrite(&self, stream: FleetKey, fields: &[Unwanted<'_>], log_ids: &[i64]) -> Result<()> {
        let redis = self.redis();
        // An earlier run may have been cut short.
        redis.query::<()>(redis::cmd("UNLINK").arg(self.keys.get(FleetKey::EventsCopy))).await?;
        let mut call = REWRITE.call(self.keys.all());
        call.arg(self.keys.get(stream)).arg(fields);
        for id in log_ids {
            call.arg("id").arg(id);
        }
        while !redis.run::<bool>(&REWRITE, &call).await? {}
        Ok(())
    }

    async fn announce_redaction(&self) -> Result<()> {
        let message = format!("{}{REDACTED}", self.streams.name());
        self.redis().query(redis::cmd("PUBLISH").arg(EVENTS_CHANNEL).arg(message)).await
    }

    fn redis(&self) -> Redis {
        self.hub.redis().in_lane(Lane::Bulk)
    }
}
