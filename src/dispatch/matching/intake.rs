//! Which orders a round takes.
//!
//! An order that a round has looked at, and not offered, joins the backlog. Each round takes the orders that are new,
//! and fills up with the next page of the backlog, so a long backlog delays no new order. Its most pressing orders are in
//! every round, whichever page they are on.

use jiff::Timestamp;

use crate::{
    dispatch::order::{Dispatch, Priority},
    store::Result,
};

/// The most orders in one round, which bounds the time that it takes.
pub const ORDERS_PER_ROUND: usize = 200;
/// Beside those, a round takes this many of high priority from the backlog, and as many with a deadline.
const PRESSING_PER_ROUND: usize = 25;

/// What the backlog's pressing orders are found by: 0 for high priority, and otherwise the deadline.
pub fn pressing_ms(order: &Dispatch) -> Option<i64> {
    let deadline_ms = order.order.window.by.map(Timestamp::as_millisecond);
    (order.order.priority == Priority::High).then_some(0).or(deadline_ms).filter(|_| order.is_in_backlog)
}

/// Where the orders that are searching are kept.
pub trait OrderSource {
    /// A place in the backlog. The default is its start.
    type Cursor: Default + PartialEq;

    /// Those whose time to be looked at has come, and that are not in the backlog.
    fn new_orders(&self, now: Timestamp, limit: usize) -> impl Future<Output = Result<Vec<Dispatch>>> + Send;

    /// The next orders of the backlog, oldest first. It moves the cursor past them, or to the start after the last.
    fn backlog_page(
        &self,
        cursor: &mut Self::Cursor,
        limit: usize,
    ) -> impl Future<Output = Result<Vec<Dispatch>>> + Send;

    /// From the backlog, up to so many of high priority, oldest first, and as many of the next deadlines after `now`.
    fn pressing(&self, now: Timestamp, limit: usize) -> impl Future<Output = Result<Vec<Dispatch>>> + Send;
}

/// Whether the backlog is worth a round of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backlog {
    Due,
    NotDue,
}

/// Oldest first. The backlog is read with any new order, so that this cannot take a rider from an older one.
pub async fn next_orders<Source: OrderSource>(
    source: &Source,
    cursor: &mut Source::Cursor,
    now: Timestamp,
    backlog: Backlog,
) -> Result<Vec<Dispatch>> {
    let mut orders = source.new_orders(now, ORDERS_PER_ROUND).await?;
    let room = ORDERS_PER_ROUND - orders.len();
    if backlog == Backlog::NotDue && orders.is_empty() {
        return Ok(orders);
    }
    let is_at_start = |cursor: &Source::Cursor| *cursor == Source::Cursor::default();
    let mut has_whole_backlog = false;
    if room > 0 {
        let began_at_start = is_at_start(cursor);
        orders.extend(source.backlog_page(cursor, room).await?);
        has_whole_backlog = began_at_start && is_at_start(cursor);
    }
    if !has_whole_backlog {
        orders.extend(source.pressing(now, PRESSING_PER_ROUND).await?);
    }
    // Each may have moved between the reads, or be in two of them.
    orders.sort_by(|a, b| (a.created_at, &a.order_id).cmp(&(b.created_at, &b.order_id)));
    orders.dedup_by(|a, b| a.order_id == b.order_id);
    Ok(orders)
}
