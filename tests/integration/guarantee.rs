//! No rider ever holds more than `max_orders` or has two open offers, and no order is lost, while instances are killed
//! and Redis is emptied or restarted. A trigger of the test's own records the history.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
};

use futures_util::{StreamExt, stream};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::harness::{Api, RedisServers, Reply, Stack, pause_ms, until};

/// Each transaction that moves an order then moves the fleet's `log_head`, so that tells one commit's rows from the next's.
const HISTORY: [&str; 2] = [
    "CREATE TABLE history (step INTEGER PRIMARY KEY, log_head BIGINT, order_id TEXT, holder TEXT, offer_id TEXT);
    CREATE TRIGGER keep_first_holders AFTER INSERT ON dispatches BEGIN
        INSERT INTO history (log_head, order_id, holder, offer_id)
        SELECT log_head, NEW.order_id, NEW.holder, NEW.body ->> 'offer_id' FROM fleets;
    END;
    CREATE TRIGGER keep_history AFTER UPDATE ON dispatches BEGIN
        INSERT INTO history (log_head, order_id, holder, offer_id)
        SELECT log_head, NEW.order_id, NEW.holder, NEW.body ->> 'offer_id' FROM fleets;
    END",
    "CREATE TABLE history (step BIGSERIAL, log_head BIGINT, order_id TEXT, holder TEXT, offer_id TEXT);
    CREATE FUNCTION keep_history() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO history (log_head, order_id, holder, offer_id)
        SELECT log_head, NEW.order_id, NEW.holder, NEW.body::jsonb ->> 'offer_id' FROM fleets;
        RETURN NULL;
    END $$;
    CREATE TRIGGER keep_history AFTER INSERT OR UPDATE ON dispatches FOR EACH ROW EXECUTE FUNCTION keep_history()",
];
const RIDERS: u32 = 120;

struct Clients {
    max_orders: usize,
    instances: RefCell<Vec<Api>>,
    random: RefCell<StdRng>,
    /// The rider whose completion of each order was acknowledged.
    completed_by: RefCell<HashMap<String, String>>,
}

impl Clients {
    fn below(&self, bound: usize) -> usize {
        self.random.borrow_mut().random_range(0..bound)
    }

    /// Tries instances at random until one answers.
    async fn insist(&self, send: impl AsyncFn(Api) -> Reply) -> Reply {
        loop {
            let api = self.instances.borrow()[self.below(3)].clone();
            match send(api).await {
                Reply { status: 0 | 503, .. } => pause_ms(30).await,
                reply => return reply,
            }
        }
    }

    async fn ping_all(&self) {
        let fixes =
            (0..RIDERS).map(|number| json!({"rider_id": number, "lat": 1.0 + f64::from(number) * 1e-4, "lon": 1}));
        let body = json!({"locations": fixes.collect::<Vec<_>>()});
        self.insist(async |api| api.post("locations", body.clone()).await).await.ok();
    }

    async fn place(&self, number: usize) {
        let mut order = json!({"pickup": {"lat": 1.0 + (number % 97) as f64 * 1e-4, "lon": 1}, "auto_accept": number.is_multiple_of(2)});
        if self.max_orders > 1 && !number.is_multiple_of(7) {
            order["dropoff"] = json!({"lat": 1.01, "lon": 1.0 + (number % 13) as f64 * 1e-4});
        }
        if number.is_multiple_of(10) {
            let mut for_rider = order.clone();
            for_rider["rider_id"] = json!(self.below(RIDERS as usize));
            let reply =
                self.insist(async |api| api.put(&format!("dispatches/{number}"), for_rider.clone()).await).await;
            // Unless that rider is busy.
            if reply.status != 409 {
                return assert!([200, 201].contains(&reply.status), "{reply:?}");
            }
        }
        let send = || self.insist(async |api| api.put(&format!("dispatches/{number}"), order.clone()).await);
        let (first, second) = tokio::join!(send(), send());
        assert!([(201, 200), (200, 201), (200, 200)].contains(&(first.status, second.status)), "{first:?} {second:?}");
    }

    /// Each action races a rival, on another instance as often as not.
    async fn answer(&self, dispatch: &Value) {
        let [order, rider] = ["order_id", "rider_id"].map(|field| dispatch[field].as_str().unwrap());
        let post = async |action: &str, body: Value| {
            let reply =
                self.insist(async |api| api.post(&format!("dispatches/{order}/{action}"), body.clone()).await).await;
            assert!([200, 409].contains(&reply.status), "{reply:?}");
            if action == "complete" && reply.status == 200 {
                let earlier = self.completed_by.borrow_mut().insert(order.into(), rider.into());
                assert!(earlier.is_none_or(|earlier| earlier == rider), "two riders delivered {order}");
            }
        };
        let act = |action| post(action, json!({"rider_id": rider}));
        let assign = |ask: bool| post("assign", json!({"rider_id": self.below(RIDERS as usize), "ask": ask}));
        // So narrow a search withdraws most offers, until it is widened again.
        let edit = async || {
            for radius_m in [1, 10_000] {
                let reply = self
                    .insist(async |api| api.patch(&format!("dispatches/{order}"), json!({"radius_m": radius_m})).await)
                    .await;
                assert!([200, 409].contains(&reply.status), "{reply:?}");
            }
        };
        let suspend = async || {
            for suspended in [true, false] {
                self.insist(async |api| api.patch(&format!("riders/{rider}"), json!({"suspended": suspended})).await)
                    .await
                    .ok();
            }
        };
        let fail = |on_failure| post("fail", json!({"rider_id": rider, "cause": "other", "on_failure": on_failure}));
        let retry = || post("retry", json!({}));
        let reopen_if_failed = async || {
            let now = self.insist(async |api| api.get(&format!("dispatches/{order}")).await).await.ok();
            if now["state"] == "failed" {
                let reopen =
                    |rider: Option<&str>| post("reopen", json!({"rider_id": rider, "if_version": now["version"]}));
                tokio::join!(reopen(Some(rider)), reopen(None));
            }
        };
        if dispatch["state"] != "offered" && !dispatch["failure"].is_null() {
            match self.below(3) {
                0 => drop(tokio::join!(act("return"), retry())),
                1 => drop(tokio::join!(act("return"), act("reassign"))),
                _ => drop(tokio::join!(retry(), act("arrive"))),
            }
            return reopen_if_failed().await;
        }
        match (dispatch["state"] == "offered", self.below(24)) {
            (true, 0) => drop(tokio::join!(act("accept"), act("decline"))),
            (true, 1) => drop(tokio::join!(act("accept"), assign(false))),
            (true, 2) => drop(tokio::join!(act("accept"), edit())),
            (true, 3) => drop(tokio::join!(act("accept"), suspend())),
            (true, _) => act("accept").await,
            (false, 0) => drop(tokio::join!(act("complete"), act("reassign"))),
            (false, 1) => drop(tokio::join!(act("pickup"), act("release"))),
            (false, 2) => drop(tokio::join!(act("pickup"), act("reassign"))),
            (false, 3) => drop(tokio::join!(act("complete"), assign(true))),
            (false, 4) => drop(tokio::join!(assign(false), assign(true))),
            (false, kind @ 5..=7) => {
                act("pickup").await;
                tokio::join!(fail(if kind == 5 { "discard" } else { "return" }), act("complete"));
                reopen_if_failed().await;
            }
            (false, _) => act("complete").await,
        }
    }
}

async fn run(on_postgres: bool, orders: usize, max_orders: usize) {
    let mut stack = Stack::of(RedisServers::single().await, on_postgres).await;
    let mut services: [_; 3] = tokio::join!(stack.serve(), stack.serve(), stack.serve()).into();
    stack.execute(HISTORY[usize::from(on_postgres)]).await;
    services[0].configure(json!({"offer_ttl_s": 2, "stale_after_s": 600, "max_orders": max_orders})).await;
    services[0]
        .patch("riders", json!({"riders": (0..RIDERS).map(|id| json!({"id": id})).collect::<Vec<_>>()}))
        .await
        .ok();
    let clients = Clients {
        max_orders,
        instances: RefCell::new(services.iter().map(|service| Api::clone(service)).collect()),
        random: RefCell::new(StdRng::seed_from_u64(1)),
        completed_by: RefCell::default(),
    };

    let done = || clients.completed_by.borrow().len();
    let place = stream::iter(0..orders).for_each_concurrent(8, async |number| {
        until("there is room for another order", async || number < done() + 300).await;
        clients.place(number).await;
    });
    let deliver = async {
        while done() < orders {
            let before = done();
            until("another order is delivered", async || {
                clients.ping_all().await;
                let held = clients
                    .insist(async |api| {
                        api.get("dispatches?state=offered,assigned,picked_up,returning&limit=1000").await
                    })
                    .await
                    .ok();
                stream::iter(held["dispatches"].as_array().unwrap())
                    .for_each_concurrent(48, |one| clients.answer(one))
                    .await;
                done() > before
            })
            .await;
        }
    };
    let disrupt = async {
        for turn in 0..8 {
            while done() < orders * turn / 8 {
                let so_far = done();
                until("another is delivered", async || done() > so_far).await;
            }
            pause_ms(clients.below(200) as u64).await;
            match turn % 4 {
                1 => stack.redis.empty(),
                3 => stack.redis.nodes[0].rewind().await,
                _ => stack.redis.call::<()>("SAVE"),
            }
            services[turn % 3].signal(rustix::process::Signal::KILL);
            services[turn % 3] = stack.serve().await;
            clients.instances.borrow_mut()[turn % 3] = Api::clone(&services[turn % 3]);
        }
    };
    tokio::join!(place, deliver, disrupt);

    check_history(&stack, &clients.completed_by.take(), max_orders).await;
    assert_eq!(stack.count("dispatches WHERE state = 'completed'").await, orders as i64);
    assert_eq!([stack.count("trips").await, stack.count("riders WHERE dispatch IS NOT NULL").await], [0, 0]);
    until("Redis has every rider free", async || {
        clients.ping_all().await;
        let free = clients.insist(async |api| api.get("viewport?bbox=0,0,2,2&status=available").await).await;
        free.each("riders", "id").len() == RIDERS as usize
    })
    .await;
}

async fn check_history(stack: &Stack, completed_by: &HashMap<String, String>, max_orders: usize) {
    let select = sqlx::query_as("SELECT log_head, order_id, holder, offer_id FROM history ORDER BY step");
    let steps: Vec<(i64, String, Option<String>, Option<String>)> =
        select.fetch_all(stack.connect().await.pool()).await.unwrap();
    // Each rider's orders, with the offer that each is in.
    let mut trips = HashMap::<String, HashMap<String, Option<String>>>::new();
    let (mut last_holders, mut most_held) = (HashMap::<String, String>::new(), 0);
    for commit in steps.chunk_by(|one, next| one.0 == next.0) {
        for (_, order, holder, offer_id) in commit {
            // One commit can take it from one rider and give it to another.
            if let Some(trip) = last_holders.get(order).and_then(|rider| trips.get_mut(rider)) {
                trip.remove(order);
            }
            let Some(rider) = holder else { continue };
            trips.entry(rider.clone()).or_default().insert(order.clone(), offer_id.clone());
            last_holders.insert(order.clone(), rider.clone());
        }
        for (rider, trip) in &trips {
            assert!(trip.len() <= max_orders, "rider {rider} holds {trip:?}");
            assert!(
                trip.values().flatten().collect::<HashSet<_>>().len() <= 1,
                "rider {rider} has two offers: {trip:?}"
            );
            most_held = most_held.max(trip.len());
        }
    }
    assert!(most_held >= max_orders.min(2), "no trip was shared");
    assert!(trips.values().all(HashMap::is_empty));
    assert_eq!(last_holders, *completed_by);
}

#[tokio::test]
async fn on_postgres() {
    Box::pin(run(true, 2000, 1)).await;
}

#[tokio::test]
async fn on_sqlite() {
    Box::pin(run(false, 400, 1)).await;
}

#[tokio::test]
async fn on_postgres_with_three_orders_a_trip() {
    Box::pin(run(true, 600, 3)).await;
}

#[tokio::test]
async fn on_sqlite_with_three_orders_a_trip() {
    Box::pin(run(false, 400, 3)).await;
}
