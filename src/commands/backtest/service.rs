//! The service as a simulated day has it: its own rules, with memory in place of SQL.

use std::{collections::BTreeSet, sync::Arc};

use jiff::Timestamp;

use super::ids::{at, number_of, numbered};
use crate::{
    dispatch::{
        Denial, Dispatch, State,
        estimates::{Conditions, Speeds},
        matching::{OrderSource, pressing_ms},
        order::{asking, deadlines},
        rules::{self, Changes, Command, WorkingSet},
    },
    fleet::Settings,
    ids::OrderId,
    store,
    travel::pace::OrderLesson,
};

pub struct Service {
    pub settings: Arc<Settings>,
    pub speeds: Speeds,
    pub set: WorkingSet,
    // These stand in for SQL's indexes. Orders are numbered oldest first.
    new_to_matcher: Timetable,
    deadlines: Timetable,
    backlog: BTreeSet<usize>,
    pressing: Timetable,
}

pub struct Applied {
    pub outcome: Result<(), Denial>,
    /// Even a command that is denied may have some, as when it counts a wrong code.
    pub changes: Changes,
}

/// Orders by when they are due, in whole seconds.
struct Timetable {
    by_time: BTreeSet<(i64, usize)>,
    by_order: Vec<Option<i64>>,
}

impl Timetable {
    fn new(orders: usize) -> Self {
        Self { by_time: BTreeSet::new(), by_order: vec![None; orders] }
    }

    fn set(&mut self, order: usize, time: Option<Timestamp>) {
        let due_s = time.map(|time| time.as_second() + i64::from(time.subsec_nanosecond() > 0));
        if let Some(old_s) = std::mem::replace(&mut self.by_order[order], due_s) {
            self.by_time.remove(&(old_s, order));
        }
        self.by_time.extend(due_s.map(|due_s| (due_s, order)));
    }

    fn due_by(&self, now_s: i64) -> impl Iterator<Item = usize> {
        self.by_time.range(..(now_s + 1, 0)).map(|(_, order)| *order)
    }
}

impl Service {
    pub fn new(settings: Settings, speeds: Speeds, orders: usize) -> Self {
        Self {
            settings: Arc::new(settings),
            speeds,
            set: WorkingSet::default(),
            new_to_matcher: Timetable::new(orders),
            deadlines: Timetable::new(orders),
            backlog: BTreeSet::new(),
            pressing: Timetable::new(orders),
        }
    }

    pub fn apply(&mut self, command: &Command, now_s: i64) -> Applied {
        let conditions = Conditions { now: at(now_s), settings: &self.settings, speeds: &self.speeds };
        let outcome = rules::apply(&mut self.set, command, &conditions);
        let changes = std::mem::take(&mut self.set.changes);
        for id in &changes.orders {
            self.index(id);
        }
        for OrderLesson { lesson, .. } in &changes.lessons {
            self.speeds.learn(lesson);
        }
        Applied { outcome, changes }
    }

    fn index(&mut self, id: &OrderId) {
        let (number, order) = (number_of(id.as_str()), &self.set.orders[id]);
        let is_searching = order.state == State::Searching;
        let is_new = is_searching && !order.is_in_backlog;
        self.new_to_matcher.set(number, is_new.then(|| asking::first_look_at(order, &self.settings)));
        self.deadlines.set(number, deadlines::next_deadline(order, &self.settings));
        self.pressing.set(number, pressing_ms(order).and_then(|ms| Timestamp::from_millisecond(ms).ok()));
        if is_searching && !is_new {
            self.backlog.insert(number);
        } else {
            self.backlog.remove(&number);
        }
    }

    pub fn order(&self, number: usize) -> &Dispatch {
        &self.set.orders[&numbered::<OrderId>(number)]
    }

    /// When time alone will next change an order, and which.
    pub fn next_deadline(&self) -> Option<(i64, usize)> {
        self.deadlines.by_time.first().copied()
    }

    /// When the matcher must first look at an order that is not in its backlog.
    pub fn next_first_look_s(&self) -> Option<i64> {
        self.new_to_matcher.by_time.first().map(|(due_s, _)| *due_s)
    }

    pub fn count_new(&self, now_s: i64) -> usize {
        self.new_to_matcher.due_by(now_s).count()
    }

    /// Those that the matcher is looking at, in the backlog or not.
    pub fn searching(&self, now_s: i64) -> impl Iterator<Item = &Dispatch> {
        self.backlog().chain(self.new_to_matcher.due_by(now_s).map(|number| self.order(number)))
    }

    pub fn backlog(&self) -> impl ExactSizeIterator<Item = &Dispatch> {
        self.backlog.iter().map(|&number| self.order(number))
    }
}

impl OrderSource for Service {
    type Cursor = usize;

    async fn new_orders(&self, now: Timestamp, limit: usize) -> store::Result<Vec<Dispatch>> {
        Ok(self.new_to_matcher.due_by(now.as_second()).take(limit).map(|number| self.order(number).clone()).collect())
    }

    async fn backlog_page(&self, cursor: &mut usize, limit: usize) -> store::Result<Vec<Dispatch>> {
        let mut numbers = self.backlog.range(*cursor..).copied();
        let page = numbers.by_ref().take(limit).map(|number| self.order(number).clone()).collect();
        *cursor = numbers.next().unwrap_or_default();
        Ok(page)
    }

    async fn pressing(&self, now: Timestamp, limit: usize) -> store::Result<Vec<Dispatch>> {
        let by_deadline = self.pressing.by_time.range((now.as_second() + 1, 0)..).map(|(_, number)| *number);
        let numbers = self.pressing.due_by(0).take(limit).chain(by_deadline.take(limit));
        Ok(numbers.map(|number| self.order(number).clone()).collect())
    }
}
