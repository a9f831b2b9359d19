//! A list of dispatches as one CSV file, which `nearhand backtest` reads.

use axum::{
    body::Body,
    http::header::CONTENT_TYPE,
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;

use crate::{
    dispatch::{Dispatch, DispatchTable, ListQuery, State, list_key},
    spreadsheet::{self, as_text},
    store::Result,
};

/// No more than this many are in memory, however long the file.
const PAGE: usize = 500;

/// A heading, and what an order has under it. `details` are left out, since files get passed around.
type Column = (&'static str, fn(&Dispatch) -> Option<String>);

const COLUMNS: [Column; 19] = [
    ("order_id", |own| Some(as_text(own.order_id.as_str()))),
    ("state", |own| Some(own.state.name().into())),
    ("created_at", |own| time(Some(own.created_at))),
    ("ready_at", |own| time(own.order.ready_at)),
    ("restaurant_id", |own| Some(as_text(own.order.restaurant_id.as_ref()?.as_str()))),
    ("pickup_lat", |own| Some(own.order.pickup.lat().to_string())),
    ("pickup_lon", |own| Some(own.order.pickup.lon().to_string())),
    ("dropoff_lat", |own| Some(own.order.dropoff?.lat().to_string())),
    ("dropoff_lon", |own| Some(own.order.dropoff?.lon().to_string())),
    ("rider_id", |own| Some(as_text(own.rider_id()?.as_str()))),
    ("picked_up_at", |own| time(own.picked_up_at)),
    ("completed_at", |own| time(own.closed_at().filter(|_| own.state == State::Completed))),
    ("arrived_at_pickup", |own| time(own.doorstep.arrivals.pickup)),
    ("arrived_at_dropoff", |own| time(own.doorstep.arrivals.dropoff)),
    ("deliver_after", |own| time(own.order.window.after)),
    ("deliver_by", |own| time(own.order.window.by)),
    ("priority", |own| Some(<&str>::from(own.order.priority).into())),
    ("size", |own| Some(own.order.size?.to_string())),
    ("delivery_m", |own| Some(own.delivery_m()?.to_string())),
];

fn time(time: Option<Timestamp>) -> Option<String> {
    time.as_ref().map(Timestamp::to_string)
}

/// What is left to write.
struct Rest {
    table: DispatchTable,
    /// Its `limit` is for all the pages together.
    wanted: ListQuery,
}

impl Rest {
    /// `None` at the end. A short page is not the end, since it lacks any row that cannot be read.
    async fn next_page(mut self) -> Result<Option<(Vec<u8>, Self)>> {
        let page = self.table.list(&ListQuery { limit: self.wanted.limit.min(PAGE), ..self.wanted.clone() }).await?;
        let Some(last) = page.last() else { return Ok(None) };
        self.wanted.after = Some(list_key(last));
        self.wanted.limit -= page.len();
        let rows = page.iter().map(|order| COLUMNS.map(|(_, cell_of)| cell_of(order).unwrap_or_default()));
        Ok(Some((lines(rows), self)))
    }
}

fn lines(rows: impl IntoIterator<Item = [String; COLUMNS.len()]>) -> Vec<u8> {
    let mut csv = spreadsheet::writer();
    for row in rows {
        csv.write_record(row).expect("writing to memory cannot fail");
    }
    csv.into_inner().expect("writing to memory cannot fail")
}

/// A failure after the first page breaks the connection, so that a part is not taken for the whole.
pub async fn as_csv(table: DispatchTable, wanted: ListQuery) -> Result<Response> {
    let mut pages = Box::pin(stream::try_unfold(Rest { table, wanted }, Rest::next_page).fuse());
    let first_page = pages.try_next().await?.unwrap_or_default();
    let start = [lines([COLUMNS.map(|(heading, _)| heading.to_owned())]), first_page].concat();
    let body = Body::from_stream(stream::iter([Ok(start)]).chain(pages));
    Ok(([(CONTENT_TYPE, spreadsheet::CONTENT_TYPE)], body).into_response())
}
