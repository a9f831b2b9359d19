//! Web Push: tells a rider's phone of an offer or a change while its page is not in front.
//!
//! It runs behind the order log, so no order waits for it. A push is only a prompt to open the page, which reads what
//! has happened for itself, so one that is lost with its instance is not sent again.

mod encryption;
mod hosts;
mod message;
mod sender;
mod subscriptions;
mod vapid;

use std::{collections::HashMap, sync::Arc, time::Duration};

use jiff::Timestamp;
use url::Url;

pub use self::{
    encryption::{BrowserKeys, InvalidKeys},
    subscriptions::{Subscription, Subscriptions},
};
use self::{
    hosts::Hosts,
    message::{KEPT_FOR, Message},
    sender::Sender,
    vapid::Vapid,
};
use crate::{
    auth::Revocations,
    dispatch::{BareEvents, OrderLog},
    fleet::Fleet,
    ids::FleetId,
    store::{Lease, Result, Sql, deployment::Deployment},
};

const LEASE: Duration = Duration::from_secs(5);
const STEP_TIMEOUT: Duration = Duration::from_secs(5);
const EVENTS_AT_ONCE: usize = 1_000;

pub struct Push {
    pub subscriptions: Subscriptions,
    deployment: Deployment,
    hosts: Hosts,
    vapid: Arc<Vapid>,
    /// One for each push service, by its place in `hosts`, so that one that is slow holds up no other.
    senders: Vec<Arc<Sender>>,
}

impl Push {
    /// `extra_origins` are accepted beside the major browsers' push services.
    pub async fn open(deployment: Deployment, extra_origins: Vec<Url>) -> anyhow::Result<Self> {
        let subscriptions = Subscriptions::new(deployment.sql().clone());
        let vapid = Arc::new(Vapid::load_or_create(deployment.sql()).await?);
        let hosts = Hosts::new(extra_origins);
        let sender =
            || Arc::new(Sender::new(Arc::clone(&vapid), subscriptions.clone(), Arc::clone(deployment.clock())));
        let senders = std::iter::repeat_with(sender).take(hosts.count()).collect();
        Ok(Self { subscriptions, deployment, hosts, vapid, senders })
    }

    /// What a browser subscribes with, as its `applicationServerKey`.
    pub fn public_key(&self) -> &str {
        self.vapid.public_key()
    }

    pub fn accepts(&self, endpoint: &Url) -> bool {
        self.hosts.service_of(endpoint).is_some()
    }

    /// Starts the pushes for a fleet's latest order events, unless another instance is doing so.
    pub async fn follow_log(&self, fleet: &Fleet, revocations: &Revocations) -> Result<()> {
        let Some(lease) = Lease::acquire(self.deployment.redis(), fleet.keys().lease("push"), LEASE).await? else {
            return Ok(());
        };
        let catch_up = async {
            while !Sql::within(STEP_TIMEOUT, self.follow_some(fleet.id(), fleet.now(), revocations)).await? {}
            Ok(())
        };
        lease.hold_during(catch_up).await
    }

    /// Returns whether it reached the end of the log.
    async fn follow_some(&self, fleet: &FleetId, now: Timestamp, revocations: &Revocations) -> Result<bool> {
        let Some(followed_id) = self.subscriptions.followed_id(fleet).await? else { return Ok(true) };
        // An event's id is never below its time in microseconds, so this skips only what has expired.
        let after_id = followed_id.max((now - KEPT_FOR).as_microsecond());
        let log = OrderLog::new(self.deployment.sql().clone(), fleet.clone());
        let next = log.follow(after_id, EVENTS_AT_ONCE, BareEvents::Skip).await?;
        let messages = Message::for_events(&next.events);
        let riders: Vec<_> = messages.iter().map(|message| &message.rider).collect();
        let subscriptions = self.subscriptions.of_riders(fleet, &riders).await?;
        let by_rider: HashMap<_, _> = subscriptions.iter().map(|own| (&own.rider, own)).collect();
        if !self.subscriptions.advance(fleet, followed_id, next.reached_id).await? {
            return Ok(true);
        }
        for message in messages {
            let Some(&subscription) = by_rider.get(&message.rider) else { continue };
            let is_signed_in = revocations.admits_rider(fleet, &subscription.rider, subscription.lifetime);
            // The host is judged again, since a `--push-host` may have been taken away.
            let service = self.hosts.service_of(&subscription.endpoint);
            if let Some(service) = service.filter(|_| is_signed_in && message.event_id > subscription.after_id) {
                self.senders[service].start(subscription.clone(), message);
            }
        }
        Ok(next.is_caught_up)
    }

    pub async fn forget_expired(&self) -> Result<()> {
        self.subscriptions.delete_expired(self.deployment.clock().now()).await
    }
}
