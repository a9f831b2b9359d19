//! Nearhand as `serve` runs it with no flags, and the loads that several benchmarks put on it.

use std::path::PathBuf;

use nearhand::auth::Role;
use redis::FromRedisValue;
use serde_json::{Value, json};

use crate::{
    harness::{Service, SlowCommand, token},
    load::Load,
    webhooks::receiver::{Receiver, WEBHOOK_SECRET},
    wire::{Target, http},
    world::{World, fields},
};

pub const FLEET: &str = "/v1/fleets/default";

pub struct Subject {
    pub service: Service,
    /// The service, then its Redis.
    pub pids: [u32; 2],
    pub socket: PathBuf,
}

impl Subject {
    pub async fn start(args: &[&str]) -> Self {
        Self::of(Service::start(args).await).await
    }

    /// It sends every order event to `receiver`.
    pub async fn with_webhook(receiver: &Receiver, args: &[&str]) -> Self {
        let service = Service::try_start(|command| {
            command.args(["serve", "--webhook", &receiver.url]).args(args);
            command.env("NEARHAND_WEBHOOK_SECRET", WEBHOOK_SECRET).env("NO_PROXY", "*")
        });
        Self::of(service.await.unwrap()).await
    }

    async fn of(service: Service) -> Self {
        service.configure(json!({"stale_after_s": 3600, "offer_ttl_s": 3600})).await;
        Self {
            pids: [service.pid(), service.logged("pid").parse().unwrap()],
            socket: service.logged("socket").into(),
            service,
        }
    }

    pub async fn with_riders(world: &World) -> Self {
        let subject = Self::start(&[]).await;
        subject.place_riders(world).await;
        subject
    }

    pub async fn place_riders(&self, world: &World) {
        for (batch, riders) in world.riders.chunks(1000).enumerate() {
            let numbered = riders.iter().zip(batch * 1000..);
            self.service
                .place(numbered.map(|(rider, number)| (format!("rider{number}"), rider.lat(), rider.lon())))
                .await;
        }
    }

    pub async fn store(&self, list: &str, items: &[Value]) {
        for batch in items.chunks(1000) {
            self.service.post(&format!("/v1/{list}"), json!({list: batch})).await.ok();
        }
    }

    pub async fn change_riders(&self, changes: impl Iterator<Item = Value>) {
        for batch in changes.collect::<Vec<_>>().chunks(1000) {
            self.service.patch("riders", json!({"riders": batch})).await.ok();
        }
    }

    pub fn target(&self) -> Target {
        Target::Http(self.service.address().into())
    }

    pub fn gets(&self, paths: impl Iterator<Item = String>, expected: (&'static str, usize)) -> Load {
        Load::new(self.target(), paths.map(|path| http("GET", &path, &self.service.token, "")), expected)
    }

    /// Each rider pings with its own token.
    pub fn pings(&self, world: &World) -> Load {
        let tokens: Vec<_> = (0..world.riders.len())
            .map(|rider| token(Role::Rider, Some("default"), Some(&format!("rider{rider}"))))
            .collect();
        let ping = |(rider, to): (usize, _)| {
            http(
                "POST",
                &format!("{FLEET}/riders/rider{rider}/location"),
                tokens[rider].as_str(),
                &format!("{{{}}}", fields(to)),
            )
        };
        Load::new(self.target(), world.pings().map(ping), ("\"applied\"", 1))
    }

    pub fn redis<T: FromRedisValue>(&self, words: &str) -> T {
        let client = redis::Client::open(format!("redis+unix://{}", self.socket.display())).unwrap();
        redis::Cmd::new()
            .arg(words.split(' ').collect::<Vec<_>>())
            .query(&mut client.get_connection().unwrap())
            .unwrap()
    }

    pub fn redis_bytes(&self) -> f64 {
        self.redis::<redis::InfoDict>("INFO memory").get("used_memory").unwrap()
    }

    /// The longest that one command has held Redis since the last call, in milliseconds, or else 0.2.
    pub fn slowest_command_ms(&self) -> f64 {
        let log: Vec<SlowCommand> = self.redis("SLOWLOG GET -1");
        self.redis::<()>("CONFIG SET slowlog-log-slower-than 200 slowlog-max-len 10000");
        self.redis::<()>("SLOWLOG RESET");
        log.iter().filter(|command| command.3[0] != b"SLOWLOG").map(|command| command.2).max().unwrap_or(200) as f64
            / 1e3
    }
}
