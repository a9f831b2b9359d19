//! Reads a fleet's two Redis Streams.

use redis::{
    Cmd, Pipeline, Value,
    streams::{StreamId, StreamRangeReply, StreamReadReply},
};

use super::{Event, EventId, order_data::OrderData};
use crate::store::{
    Error, Lane, Redis, Result,
    keys::{FleetKey, FleetKeys},
};

/// The most events that one command reads from one stream.
const PAGE: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    /// Order events, and the gap that begins each epoch.
    Orders,
    /// Rider and zone events.
    Riders,
}

impl Stream {
    pub const ALL: [Self; 2] = [Self::Orders, Self::Riders];
}

/// What both streams hold just past some id.
pub struct NewEvents {
    /// By [`Stream`], oldest first.
    pub events: [Vec<Event>; 2],
    /// Whether there are no more.
    pub is_all: bool,
}

#[derive(Clone)]
pub struct Streams {
    redis: Redis,
    /// By [`Stream`].
    keys: [String; 2],
    order_data: OrderData,
}

impl Streams {
    pub fn new(redis: &Redis, keys: &FleetKeys) -> Self {
        let order_data = OrderData::new(redis, keys);
        let keys = [FleetKey::OrderEvents, FleetKey::RiderEvents].map(|key| keys.get(key).to_owned());
        Self { redis: redis.in_lane(Lane::Bulk), keys, order_data }
    }

    /// How the scripts name these streams when they announce new events.
    pub fn name(&self) -> &str {
        &self.keys[Stream::Orders as usize]
    }

    /// The id of the newest event in either stream.
    pub async fn last_id(&self) -> Result<EventId> {
        let mut commands = Pipeline::new();
        for stream in Stream::ALL {
            commands.add_command(self.read_backwards(stream, "+", 1));
        }
        let replies = Value::Array(self.redis.query_all(&commands).await?);
        let replies: Vec<StreamRangeReply> = redis::from_redis_value(replies).map_err(Error::malformed)?;
        let ids = replies.iter().flat_map(|reply| &reply.ids).filter_map(|entry| entry.id.parse().ok());
        Ok(ids.max().unwrap_or_default())
    }

    pub async fn after(&self, id: EventId) -> Result<NewEvents> {
        let mut read = redis::cmd("XREAD");
        read.arg("COUNT").arg(PAGE).arg("STREAMS").arg(&self.keys).arg(id.to_string()).arg(id.to_string());
        let reply: StreamReadReply = self.redis.query::<Option<_>>(&read).await?.unwrap_or_default();
        let mut events = [Vec::new(), Vec::new()];
        for (key, events) in self.keys.iter().zip(&mut events) {
            if let Some(stream) = reply.keys.iter().find(|stream| stream.key == *key) {
                *events = self.events_in(&stream.ids).await?;
            }
        }
        // Past the end of a full page, that stream may have events that belong between the other's.
        let first_cut = events.iter().filter_map(|page| page.get(PAGE - 1)).map(|last| last.id).min();
        for page in &mut events {
            page.retain(|event| first_cut.is_none_or(|cut| event.id <= cut));
        }
        Ok(NewEvents { events, is_all: first_cut.is_none() })
    }

    /// A page of one stream's events up to and including an id, newest first.
    pub async fn up_to(&self, stream: Stream, id: EventId) -> Result<Vec<Event>> {
        let reply: StreamRangeReply = self.redis.query(&self.read_backwards(stream, &id.to_string(), PAGE)).await?;
        self.events_in(&reply.ids).await
    }

    async fn events_in(&self, entries: &[StreamId]) -> Result<Vec<Event>> {
        let order_data = self.order_data.of_entries(entries).await?;
        Ok(entries.iter().map(|entry| Event::read(entry, &order_data)).collect())
    }

    fn read_backwards(&self, stream: Stream, from: &str, count: usize) -> Cmd {
        redis::cmd("XREVRANGE").arg(&self.keys[stream as usize]).arg(from).arg("-").arg("COUNT").arg(count).take()
    }
}
