//! Two accounts of each rider's work: the report's, from the log in SQL, and one that is read off the orders themselves.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    commands::backtest::{ids::at, play::Play},
    dispatch::{Dispatch, OrderLog, PassReason, State, rules::Recorded},
    ids::{FleetId, OrderId},
    records::{
        report::{RiderWork, sum_stints},
        trails::{StintTable, Window},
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
        add_outcome(&mut self.settled, &self.orders.remove(id).unwrap());
        self.counted_passes.retain(|(order, _)| order != id);
        let (orders, mut transaction) = ([id.to_string()], self.sql.begin().await.unwrap());
        self.stints().forget_orders(&mut transaction, &orders).await.unwrap();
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
        self.log().append(&mut transaction, &events, now).await.unwrap();
        transaction.commit().await.unwrap();
        self.stints().follow_log().await.unwrap();
    }

    async fn compare(&self) {
        let always = Window { from_ms: 0, until_ms: at(4_000_000_000).as_millisecond() };
        let as_sums = |RiderWork { rider_id, completed, failed, declined, lapsed, cash_collected, .. }| {
            (rider_id, Sums { completed, failed, declined, lapsed, cash_collected })
        };
        let report = sum_stints(&self.sql, &self.fleet, always, "", 100).await.unwrap().into_iter().map(as_sums);
        assert_eq!(report.filter(|(_, sums)| *sums != Sums::default()).collect::<ByRider>(), self.own_sums());
    }

    fn log(&self) -> OrderLog {
        OrderLog::new(self.sql.clone(), self.fleet.clone())
    }

    fn stints(&self) -> StintTable {
        StintTable::new(self.sql.clone(), self.fleet.clone())
    }
}

fn add_outcome(by_rider: &mut ByRider, order: &Dispatch) {
    let Some(rider) = order.rider_id() else { return };
    let sums = by_rider.entry(rider.to_string()).or_default();
    sums.completed += i64::from(order.state == State::Completed);
    sums.failed += i64::from(order.state == State::Failed);
    sums.cash_collected += order.doorstep.cash_collected.unwrap_or(0);
}
