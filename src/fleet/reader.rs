//! Reads a fleet's keys, and only while their copies of the profiles can be trusted.

use std::sync::Arc;

use redis::{FromRedisValue, Pipeline, Value};

use super::{Rider, SharedSettings, Status, copies::Readiness, record, redis::FleetRedis};
use crate::{
    ids::RiderId,
    store::{Error, Lane, Result, keys::FleetKey},
};

const FIELDS_PER_CALL: usize = 1_000;
/// More fields than this go in the bulk lane.
const FEW_FIELDS: usize = 128;

#[derive(Clone)]
pub struct Reader {
    pub(super) redis: Arc<FleetRedis>,
    pub(super) readiness: Arc<Readiness>,
    pub(super) settings: SharedSettings,
}

impl Reader {
    /// Those of `ids` who are online.
    pub async fn online(&self, ids: &[RiderId]) -> Result<Vec<Rider>> {
        Ok(self.last_known(ids).await?.into_iter().filter(|rider| rider.live).collect())
    }

    /// Those of `ids` whose last fix Redis has: they are online, or have yet to be swept.
    pub async fn last_known(&self, ids: &[RiderId]) -> Result<Vec<Rider>> {
        let records = self.fields::<Vec<u8>>(FleetKey::Records, ids).await?;
        let as_member = |(record, id): (Option<Vec<u8>>, &RiderId)| Some([&record?, id.as_str().as_bytes()].concat());
        let members = records.into_iter().zip(ids).filter_map(as_member).map(Value::BulkString).collect();
        let mut riders = self.riders_in(&Value::Array(members)).collect::<Result<Vec<_>>>()?;
        riders.retain(|rider| rider.seen_ms > 0);
        Ok(riders)
    }

    /// Goes through the ids of all the riders whose last fix Redis has, in no order. One may come twice.
    pub(super) async fn for_each_seen(&self, mut visit: impl FnMut(RiderId)) -> Result<()> {
        let (key, mut cursor) = (self.redis.key(FleetKey::Seen), 0_u64);
        loop {
            let scan = |commands: &mut Pipeline| {
                commands.cmd("ZSCAN").arg(key).arg(cursor).arg("COUNT").arg(FIELDS_PER_CALL);
            };
            let reply = self.read(Lane::Bulk, scan).await?.pop().unwrap_or(Value::Nil);
            let (next, ids_and_scores): (u64, Vec<String>) =
                redis::from_redis_value(reply).map_err(Error::malformed)?;
            for id in ids_and_scores.iter().step_by(2) {
                visit(id.parse().map_err(Error::malformed)?);
            }
            if next == 0 {
                return Ok(());
            }
            cursor = next;
        }
    }

    /// Every vehicle and tag that any rider has, unless there are many.
    pub async fn traits_in_use(&self) -> Result<Option<Vec<String>>> {
        // Asked for more fields than a hash has, `HRANDFIELD` gives them all. Unlike `HKEYS`, it is bounded.
        let key = self.redis.key(FleetKey::Traits);
        let reply =
            self.read(Lane::Quick, |commands| _ = commands.cmd("HRANDFIELD").arg(key).arg(FEW_FIELDS)).await?.pop();
        let names: Vec<String> = redis::from_redis_value(reply.unwrap_or(Value::Nil)).map_err(Error::malformed)?;
        Ok((names.len() < FEW_FIELDS).then_some(names))
    }

    pub(super) fn positions_key(&self, status: Status) -> &str {
        self.redis.key(status.positions_key())
    }

    /// The riders in a reply that lists members of a GEO set.
    pub(super) fn riders_in<'a>(&self, reply: &'a Value) -> impl ExactSizeIterator<Item = Result<Rider>> + use<'a> {
        let (now_us, stale_after_us) = (self.redis.now_us(), self.settings.get().stale_after_us());
        reply.as_sequence().unwrap_or_default().iter().map(move |member| {
            let bytes = if let Value::BulkString(bytes) = member { &bytes[..] } else { &[] };
            record::unpack(bytes, now_us, stale_after_us).ok_or_else(|| Error::malformed("a rider's record"))
        })
    }

    /// One value for each field of a hash.
    pub(super) async fn fields<T: FromRedisValue>(
        &self,
        key: FleetKey,
        fields: &[impl AsRef<str>],
    ) -> Result<Vec<Option<T>>> {
        let lane = if fields.len() > FEW_FIELDS { Lane::Bulk } else { Lane::Quick };
        let mut values = Vec::new();
        for slice in fields.chunks(FIELDS_PER_CALL) {
            let names: Vec<_> = slice.iter().map(AsRef::as_ref).collect();
            for reply in
                self.read(lane, |commands| _ = commands.cmd("HMGET").arg(self.redis.key(key)).arg(names)).await?
            {
                values.append(&mut redis::from_redis_value(reply).map_err(Error::malformed)?);
            }
        }
        Ok(values)
    }

    /// Sends the commands that `add` queues, and returns their replies. Reads need no script, which saves Redis a
    /// fifth of its time.
    pub(super) async fn read(&self, lane: Lane, add: impl FnOnce(&mut Pipeline)) -> Result<Vec<Value>> {
        // Until the copies are back, riders on a break or with an order would look available.
        let mut commands = Pipeline::new();
        commands.add_command(self.readiness.ask_if_ready());
        add(&mut commands);
        commands.add_command(self.readiness.ask_if_ready());
        if let Some(replies) = self.read_if_ready(lane, &commands).await? {
            return Ok(replies);
        }
        // A small fleet is rebuilt in a moment, which is better waited for than refused.
        Box::pin(async {
            self.readiness.wait_briefly().await;
            self.read_if_ready(lane, &commands).await?.ok_or(Error::Rebuilding)
        })
        .await
    }

    async fn read_if_ready(&self, lane: Lane, commands: &Pipeline) -> Result<Option<Vec<Value>>> {
        self.readiness.check_unless_recent().await?;
        let mut replies = self.redis.query_all(lane, commands).await?;
        let was_ready = replies.pop() == Some(Value::Int(1)) && replies.remove(0) == Value::Int(1);
        Ok((was_ready && self.readiness.is_same_redis()).then_some(replies))
    }
}
