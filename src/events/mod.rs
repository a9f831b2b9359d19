//! A fleet's events: two capped Redis Streams, and their fan-out to listeners.
//!
//! ```text
//! script ─ XADD ─▶ streams ◀─ XREAD ─ feed ─▶ buffer ─▶ listeners
//!    └──── PUBLISH ─▶ hub ─── wakes ───┘
//! ```

mod buffer;
mod event;
mod expire;
mod feed;
mod hub;
mod kind;
mod listener;
mod order_data;
mod redact;
mod streams;

use std::{fmt::Write, sync::Arc};

use tokio::sync::Mutex;

pub use self::{
    event::{Draft, Event, EventId},
    expire::expire_order_events,
    hub::EventHub,
    kind::{EventKind, KindFilter, State, UnknownKind},
    listener::{Listener, Scope},
};
use self::{order_data::OrderData, streams::Streams};
use crate::store::{
    Result,
    keys::{EVENTS_CHANNEL, FleetKey, FleetKeys},
    script,
};

script!(PUBLISH, "allow-oom", constants = lua_prelude(), "publish.lua");

/// Lua that names a fleet's keys and the types of event that scripts write, and defines `emit` and `begin_epoch`.
pub fn lua_prelude() -> String {
    let mut lua = FleetKey::lua_constants();
    _ = writeln!(lua, "local EVENTS_CHANNEL = '{EVENTS_CHANNEL}'");
    for name in EventKind::all().filter(|kind| !kind.is_about_an_order()).map(|kind| kind.to_string()) {
        _ = writeln!(lua, "local {} = '{name}'", name.replace('.', "_").to_uppercase());
    }
    lua + include_str!("emit.lua")
}

pub struct EventStream {
    hub: Arc<EventHub>,
    keys: FleetKeys,
    streams: Streams,
    order_data: OrderData,
    /// Held while a feed starts, so that listeners who arrive together share one.
    starting: Mutex<()>,
}

impl EventStream {
    pub fn new(hub: Arc<EventHub>, keys: FleetKeys) -> Self {
        let (streams, order_data) = (Streams::new(hub.redis(), &keys), OrderData::new(hub.redis(), &keys));
        Self { streams, order_data, hub, keys, starting: Mutex::default() }
    }

    /// Appends order events, given with the ids of their change rows.
    pub async fn publish(&self, drafts: &[(i64, Draft)]) -> Result<()> {
        if drafts.is_empty() {
            return Ok(());
        }
        let mut call = PUBLISH.call(self.keys.all());
        for (change, Draft { kind, at_ms, data }) in drafts {
            call.arg(change).arg(kind).arg(at_ms).arg(data);
        }
        self.hub.redis().run(&PUBLISH, &call).await
    }

    /// Listens from just after an event, or from now.
    pub async fn listen(&self, scope: Scope, after: Option<EventId>) -> Result<Listener> {
        let turn = self.starting.lock().await;
        let running = match self.hub.running(self.streams.name()) {
            Some(running) => running,
            None => self.hub.start(&self.streams).await?,
        };
        drop(turn);
        // Another instance may have given out an id that this one has yet to read.
        running.feed.catch_up().await?;
        Ok(Listener::new(running, scope, after))
    }
}
