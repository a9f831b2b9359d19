//! How many orders a second are placed, offered, accepted, picked up and delivered, with every event sent to a webhook.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use tokio::sync::oneshot;

use crate::{
    harness::{EventStream, PostgresServer, until},
    is_wanted,
    subject::{FLEET, Subject},
    webhooks::receiver::Receiver,
    wire::{Connection, http},
    world::{World, fields},
};

/// Each has a connection, and sees one order through at a time.
const CUSTOMERS: usize = 512;
const TIME: Duration = Duration::from_secs(10);
/// Searching, offered, assigned, picked up and completed.
const EVENTS_PER_ORDER: usize = 5;

struct Evening<'a> {
    ours: &'a Subject,
    world: &'a World,
    placed: Cell<usize>,
    /// By order, where to send the id of the rider who is offered it.
    awaiting_offer: RefCell<HashMap<usize, oneshot::Sender<String>>>,
}

impl Evening<'_> {
    async fn deliver_until(&self, end: Instant) {
        let mut connection = Connection::to(&self.ours.target());
        while Instant::now() < end {
            self.deliver_one(&mut connection).await;
        }
    }

    async fn deliver_one(&self, connection: &mut Connection) {
        let number = self.placed.replace(self.placed.get() + 1);
        let mut call = async |method: &str, action: &str, body: &str| {
            let request = http(method, &format!("{FLEET}/dispatches/{number}{action}"), &self.ours.service.token, body);
            let reply = connection.call(&request).await;
            assert!(reply.starts_with(b"HTTP/1.1 20"), "{:.500}", String::from_utf8_lossy(reply));
        };
        let (tell_of_offer, offer) = oneshot::channel();
        self.awaiting_offer.borrow_mut().insert(number, tell_of_offer);
        let [pickup, dropoff] = [number, number + 1].map(|at| fields(self.world.places[at % self.world.places.len()]));
        call("PUT", "", &format!(r#"{{"pickup":{{{pickup}}},"dropoff":{{{dropoff}}},"radius_m":20000}}"#)).await;
        let as_rider = format!(r#"{{"rider_id":"{}"}}"#, offer.await.unwrap());
        for action in ["/accept", "/pickup", "/complete"] {
            call("POST", action, &as_rider).await;
        }
    }

    async fn pass_on_offers(&self, mut offers: EventStream) {
        while let Some(offer) = offers.next().await {
            let number: usize = offer["order_id"].as_str().unwrap().parse().unwrap();
            let customer = self.awaiting_offer.borrow_mut().remove(&number).unwrap();
            customer.send(offer["rider_id"].as_str().unwrap().to_owned()).unwrap();
        }
    }
}

async fn measure(name: &str, world: &World, database_args: &[&str]) {
    let receiver = Receiver::start().await;
    let ours = Subject::with_webhook(&receiver, database_args).await;
    ours.place_riders(world).await;
    let offers = ours.service.events("events?types=dispatch.offered", "").await;

    let evening = Evening { ours: &ours, world, placed: Cell::new(0), awaiting_offer: RefCell::default() };
    let started = Instant::now();
    tokio::select! {
        _ = join_all((0..CUSTOMERS).map(|_| evening.deliver_until(started + TIME))) => (),
        () = evening.pass_on_offers(offers) => panic!("the stream of offers ended"),
    }
    let (delivered, delivering_s) = (evening.placed.get(), started.elapsed().as_secs_f64());
    let has_heard_all = async || receiver.record.lock().accepted.len() >= delivered * EVENTS_PER_ORDER;
    until("the webhook has every event", has_heard_all).await;
    let all_s = started.elapsed().as_secs_f64();
    println!(
        "  {name}: {:.0}, counting {:.1} s for the webhook to catch up",
        delivered as f64 / all_s,
        all_s - delivering_s
    );
}

pub async fn run() {
    let world = World::reference();
    println!("\norders delivered a second, among 100,000 riders");
    if is_wanted("SQLite") {
        measure("SQLite", &world, &[]).await;
    }
    if is_wanted("PostgreSQL") {
        let postgres = PostgresServer::start(&[]);
        measure("PostgreSQL", &world, &["--database", &postgres.new_database().await]).await;
    }
}
