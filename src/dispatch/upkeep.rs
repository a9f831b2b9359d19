//! What happens to a fleet's orders with nobody asking: deadlines pass, phones die, and settings change.

use std::{collections::HashSet, time::Duration};

use strum::IntoEnumIterator;

use super::{Action, Dispatcher, ListQuery, Request, State, model::shifted, table::Held};
use crate::store::{Result, Sql};

const ORDERS_PER_TRANSACTION: usize = 200;
const RIDERS_PER_LOOKUP: usize = 1_000;
const PAGE_TIMEOUT: Duration = Duration::from_secs(10);

impl Dispatcher {
    /// Lapses offers, expires searches and raises attention, for one page of the orders that are due.
    pub(super) async fn pass_deadlines(&self) -> Result<()> {
        Sql::within(PAGE_TIMEOUT, async {
            let due = self.table.past_deadline(self.fleet.now(), ORDERS_PER_TRANSACTION).await?;
            self.change_all(due.into_iter().map(|id| Request::by_system(id, Action::Tick)).collect()).await
        })
        .await
    }

    /// Works out again when each open order is next due, and what attention it needs, from the current settings.
    pub(super) async fn reschedule(&self) -> Result<()> {
        let states = State::iter().filter(|state| state.is_open()).collect();
        let mut query = ListQuery { states, limit: ORDERS_PER_TRANSACTION, ..ListQuery::default() };
        loop {
            let page = Sql::within(PAGE_TIMEOUT, self.table.list(&query)).await?;
            let Some(last) = page.last() else { return Ok(()) };
            query.after = Some(last.list_key());
            let ticks = page.into_iter().map(|order| Request::by_system(order.order_id, Action::Tick)).collect();
            Sql::within(PAGE_TIMEOUT, self.change_all(ticks)).await?;
        }
    }

    /// Tells each order whose rider has gone offline, has come back, or has been away for too long.
    pub(super) async fn check_on_riders(&self) -> Result<()> {
        let mut after = (String::new(), 0);
        loop {
            let page = Sql::within(PAGE_TIMEOUT, self.table.held(&after, RIDERS_PER_LOOKUP)).await?;
            let holders: Vec<_> = page.iter().map(|held| held.rider_id.clone()).collect();
            let online = self.fleet.positions.online(&holders).await?;
            let online: HashSet<_> = online.iter().map(|rider| &rider.id).collect();
            let notes = page.iter().filter_map(|held| self.note_for(held, online.contains(&held.rider_id)));
            for notes in notes.collect::<Vec<_>>().chunks(ORDERS_PER_TRANSACTION) {
                Sql::within(PAGE_TIMEOUT, self.change_all(notes.to_vec())).await?;
            }
            match page.get(RIDERS_PER_LOOKUP - 1) {
                Some(last) => after = (last.rider_id.to_string(), last.slot),
                None => return Ok(()),
            }
        }
    }

    fn note_for(&self, held: &Held, is_online: bool) -> Option<Request> {
        let (now, settings) = (self.fleet.now(), self.fleet.settings());
        // After an outage every rider looks silent, until its phone has had time to be heard.
        let is_silence_its_own = shifted(self.fleet.rebuilder.steady_since(), settings.stale_after_s) <= now;
        let is_news = match held.offline_since {
            Some(_) if is_online => true,
            Some(since) => {
                let is_given_up = settings.release_after_s.is_some_and(|limit_s| shifted(since, limit_s) <= now);
                held.is_assigned && is_given_up && is_silence_its_own
            }
            None => !is_online && is_silence_its_own,
        };
        let note = Action::NoteRider { rider: held.rider_id.clone(), is_online };
        is_news.then(|| Request::by_system(held.order_id.clone(), note))
    }

    async fn change_all(&self, requests: Vec<Request>) -> Result<()> {
        if !requests.is_empty() {
            self.ledger.look_up_and_change(&requests).await?;
            self.work_available.notify_one();
        }
        Ok(())
    }
}
