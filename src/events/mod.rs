//! A fleet's events: one capped Redis Stream, and its fan-out to listeners.

mod event;
mod listener;

use std::sync::Weak;

use redis::streams::StreamRangeReply;
use tokio::sync::Mutex;

pub use self::{
    event::{Draft, Event, EventId, GAP, TYPES},
    listener::Listener,
};
use crate::store::{Redis, Result, keys::FleetKeys, script};

script!(PUBLISH, "allow-oom", "emit.lua", "publish.lua");

pub struct EventStream {
    log: Log,
    publish_keys: [String; 2],
    /// The reader that this instance's listeners share, while there are any.
    reader: Mutex<Weak<listener::Reader>>,
}

impl EventStream {
    pub fn new(redis: Redis, keys: &FleetKeys) -> Self {
        let key = keys.events().to_owned();
        let publish_keys = [key.clone(), keys.published_changes()];
        Self { log: Log { redis, key }, publish_keys, reader: Mutex::default() }
    }

    /// Appends events, given with the ids of their change rows.
    pub async fn publish(&self, drafts: &[(i64, Draft)]) -> Result<()> {
        if drafts.is_empty() {
            return Ok(());
        }
        let mut call = PUBLISH.call(&self.publish_keys);
        for (change, Draft { kind, at_ms, data }) in drafts {
            call.arg(change).arg(kind).arg(at_ms).arg(data);
        }
        self.log.redis.run(&PUBLISH, &call).await
    }
}

/// Reads the stream.
#[derive(Clone)]
struct Log {
    redis: Redis,
    key: String,
}

impl Log {
    const PAGE: usize = 500;

    async fn last_id(&self) -> Result<EventId> {
        let mut last = redis::cmd("XREVRANGE");
        last.arg(&self.key).arg(&["+", "-", "COUNT", "1"]);
        let reply: StreamRangeReply = self.redis.query(&last).await?;
        reply.ids.first().map_or(Ok(EventId::default()), |entry| Event::read(entry).map(|event| event.id))
    }

    /// The next page of events. With `wait_ms`, waits that long for the first.
    async fn after(&self, id: EventId, wait_ms: Option<u64>) -> Result<Vec<Event>> {
        let mut read = redis::cmd("XREAD");
        read.arg(wait_ms.map(|wait_ms| ("BLOCK", wait_ms))).arg("COUNT").arg(Self::PAGE);
        read.arg("STREAMS").arg(&self.key).arg(id.to_string());
        let reply: Option<redis::streams::StreamReadReply> = self.redis.query(&read).await?;
        reply.iter().flat_map(|reply| &reply.keys).flat_map(|stream| &stream.ids).map(Event::read).collect()
    }
}
