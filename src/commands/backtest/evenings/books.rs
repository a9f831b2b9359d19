//! Two accounts of each rider's work: the report's, from the log in SQL, and one that is read off the orders themselves.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    commands::backtest::{ids::at, play::Play},
    dispatch::{Dispatch, OrderLog, PassReason, State, encode_stored, list_key, rules::Recorded},
    ids::{FleetId, OrderId},
    records::{
        Recorder,
        report::{Report, RiderWork},
        trails::Window,
    },
    store::Sql,
};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Sums {
    completed: i64,
    failed: i64,
    declined: i64,
    lapsed: i64,
    cash_collected: i64,
    on_time: i64,
    late: i64,
}

type ByRider = BTreeMap<String, Sums>;

pub struct Books {
    sql: Sql,
    fleet: FleetId,
    /// Events wait here while they can change no sum, which keeps the test quick.
    unwritten: Vec<Recorded>,
    /// Each order as it was last seen.
    orders: BTreeMap<OrderId, Dispatch>,
    /// An order forgets a pass once that rider has it again, so they are counted as they appear.
    counted_passes: BTreeSet<(OrderId, u32)>,
    /// Offers that were passed, and the outcomes of orders that have been erased.
    settled: ByRider,
}

impl Books {
    pub async fn open(sql: &Sql, seed: u64) -> Self {
        let fleet: FleetId = format!("evening-{seed}").parse().unwrap();
        let create = "INSERT INTO fleets (id, version, scheduled_version, settings) VALUES ($1, 1, 1, '{}')";
        sql.write(sqlx::query(create).bind(fleet.as_str())).await.unwrap();
        let (orders, counted_passes, settled) = Default::default();
        Self { sql: sql.clone(), fleet, unwritten: Vec::new(), orders, counted_passes, settled }
    }

    pub async fn after_step(&mut self, play: &mut Play<'_>) {
        if play.events.is_empty() {
            return;
        }
        let before = self.own_sums();
        for event in &play.events {
            self.see(&play.service.set.orders[&event.step.dispatch.order_id]);
        }
        self.unwritten.append(&mut play.events);
        if self.own_sums() != before {
            self.write_log().await;
            self.compare().await;
        }
    }

    /// The order's rider keeps the credit for it.
    pub async fn erase(&mut self, id: &OrderId) {
        self.write_log().await;
        let order = self.orders.remove(id).unwrap();
        add_outcome(&mut self.settled, &order);
        self.counted_passes.retain(|(order, _)| order != id);
        let (orders, mut transaction) = ([id.to_string()], self.sql.begin().await.unwrap());
        let delete = sqlx::query("DELETE FROM dispatches WHERE fleet = $1 AND order_id = $2");
        delete.bind(&self.fleet).bind(id).execute(&mut *transaction).await.unwrap();
        self.recorder().forget_orders(&mut transaction, &[list_key(&order)]).await.unwrap();
        self.log().delete(&mut transaction, &orders).await.unwrap();
        transaction.commit().await.unwrap();
        self.compare().await;
    }

    fn see(&mut self, order: &Dispatch) {
        for pass in
            order.passed.iter().filter(|pass| self.counted_passes.insert((order.order_id.clone(), pass.version)))
        {
            let sums = self.settled.entry(pass.rider_id.to_string()).or_default();
            sums.declined += i64::from(pass.reason == PassReason::Declined);
            sums.lapsed += i64::from(pass.reason == PassReason::Lapsed);
        }
        self.orders.insert(order.order_id.clone(), order.clone());
    }

    fn own_sums(&self) -> ByRider {
        let mut sums = self.settled.clone();
        self.orders.values().for_each(|order| add_outcome(&mut sums, order));
        sums.retain(|_, sums| *sums != Sums::default());
        sums
    }

    async fn write_log(&mut self) {
        let events = std::mem::take(&mut self.unwritten);
        let now = events.last().map_or(at(0), |last| last.step.at);
        let mut transaction = self.sql.begin().await.unwrap();
        let changed: BTreeSet<_> = events.iter().map(|event| &event.step.dispatch.order_id).collect();
        for order in changed.into_iter().map(|id| &self.orders[id]) {
            let upsert =
                "REPLACE INTO dispatches (fleet, order_id, state, created_ms, body) VALUES ($1, $2, $3, $4, $5)";
            let upsert = sqlx::query(upsert).bind(&self.fleet).bind(&order.order_id).bind(order.state.name());
            let upsert = upsert.bind(order.created_at.as_millisecond()).bind(encode_stored(order));
            upsert.execute(&mut *transaction).await.unwrap();
        }
        self.log().append(&mut transaction, &events, now).await.unwrap();
        transaction.commit().await.unwrap();
        self.recorder().follow_log().await.unwrap();
    }

    async fn compare(&self) {
        let always = Window { from_ms: 0, until_ms: at(4_000_000_000).as_millisecond() };
        let as_sums =
            |RiderWork { rider_id, completed, failed, declined, lapsed, cash_collected, on_time, late, .. }| {
                (rider_id, Sums { completed, failed, declined, lapsed, cash_collected, on_time, late })
            };
        let (report, own) = (Report { sql: &self.sql, fleet: &self.fleet, period: always }, self.own_sums());
        let riders = report.by_rider().await.unwrap().into_iter().map(as_sums);
        assert_eq!(riders.filter(|(_, sums)| *sums != Sums::default()).collect::<ByRider>(), own);

        let restaurants = report.by_restaurant().await.unwrap();
        let of_restaurants =
            restaurants.iter().map(|(_, it)| [it.completed, it.failed, it.cash_collected, it.on_time, it.late]);
        let of_riders = own.values().map(|it| [it.completed, it.failed, it.cash_collected, it.on_time, it.late]);
        assert_eq!(total(of_restaurants), total(of_riders));
    }

    fn log(&self) -> OrderLog {
        OrderLog::new(self.sql.clone(), self.fleet.clone())
    }

    fn recorder(&self) -> Recorder {
        Recorder::new(self.sql.clone(), self.fleet.clone())
    }
}

fn total(rows: impl Iterator<Item = [i64; 5]>) -> [i64; 5] {
    rows.fold([0; 5], |sums, row| std::array::from_fn(|column| sums[column] + row[column]))
}

fn add_outcome(by_rider: &mut ByRider, order: &Dispatch) {
    let Some(rider) = order.rider_id() else { return };
    let sums = by_rider.entry(rider.to_string()).or_default();
    sums.completed += i64::from(order.state == State::Completed);
    let deliver_by = order.order.window.by.filter(|_| order.state == State::Completed);
    sums.on_time += i64::from(deliver_by.is_some_and(|by| order.updated_at <= by));
    sums.late += i64::from(deliver_by.is_some_and(|by| order.updated_at > by));
    sums.failed += i64::from(order.state == State::Failed);
    sums.cash_collected += order.doorstep.cash_collected.unwrap_or(0);
}
