//! Takes old order events out of the stream. It is capped by length, so a quiet fleet's would outlast their orders.

use redis::streams::{StreamId, StreamRangeReply};

use super::order_data::{OrderData, log_id_in};
use crate::store::{
    Lane, Redis, Result,
    keys::{FleetKey, FleetKeys},
};

const PAGE: usize = 250;

/// The newest entry stays whatever its age, since the next follows on from its id. Its data goes, so it reads as a gap.
pub async fn expire_order_events(redis: &Redis, keys: &FleetKeys, before_ms: i64) -> Result<()> {
    let (redis, stream) = (redis.in_lane(Lane::Bulk), keys.get(FleetKey::OrderEvents));
    loop {
        let page: StreamRangeReply =
            redis.query(redis::cmd("XRANGE").arg(stream).arg("-").arg("+").arg("COUNT").arg(PAGE)).await?;
        let is_recent = |entry: &&StreamId| entry.get::<i64>("at_ms").is_some_and(|at_ms| at_ms >= before_ms);
        let first_recent = page.ids.iter().find(is_recent);
        let Some(first_kept) = first_recent.or(page.ids.last()) else { return Ok(()) };
        let expired = page.ids.iter().take_while(|entry| !is_recent(entry));
        if let Some(last_expired_id) = expired.filter_map(log_id_in).max() {
            OrderData::new(&redis, keys).remove(&[0..=last_expired_id]).await?;
        }
        redis.query::<()>(redis::cmd("XTRIM").arg(stream).arg("MINID").arg(&first_kept.id)).await?;
        if first_recent.is_some() || page.ids.len() < PAGE {
            return Ok(());
        }
    }
}
