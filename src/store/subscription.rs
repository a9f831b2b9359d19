//! Listening to a Redis channel.

use std::time::Duration;

use futures_util::StreamExt;
use redis::aio::{PubSubSink, PubSubStream};
use tokio::time::{sleep, timeout};

use super::{Error, Redis, Result};

/// A link that has died in silence looks like one with no messages, until it is pinged.
const PING_PERIOD: Duration = Duration::from_secs(1);

/// A connection of its own to one channel. What was said before it was opened, or after it is lost, is not heard.
pub struct Subscription {
    commands: PubSubSink,
    messages: PubSubStream,
}

impl Subscription {
    pub async fn open(redis: &Redis, channel: &str) -> Result<Self> {
        let (mut commands, messages) = redis.subscriber().await?.split();
        timeout(Redis::TIMEOUT, commands.subscribe(channel)).await.map_err(|_| Error::Timeout("Redis"))??;
        Ok(Self { commands, messages })
    }

    /// Hands over each message, until the connection is lost.
    pub async fn listen(mut self, hear: impl Fn(&str)) -> Error {
        let receive = async {
            while let Some(message) = self.messages.next().await {
                hear(str::from_utf8(message.get_payload_bytes()).unwrap_or_default());
            }
        };
        let ping = async {
            while let Ok(Ok(_)) = timeout(Redis::TIMEOUT, self.commands.ping::<redis::Value>()).await {
                sleep(PING_PERIOD).await;
            }
        };
        tokio::select! { () = receive => (), () = ping => () }
        Error::RedisUnreachable
    }
}
