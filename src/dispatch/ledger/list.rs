//! Lists of one fleet's dispatches.

use jiff::Timestamp;

use super::dispatches::BodyRow;
use crate::{
    dispatch::order::{Dispatch, State},
    ids::{FleetId, RestaurantId, RiderId},
    store::{Result, Sql},
};

/// A place in a list of dispatches: when one was created, in milliseconds, and its id.
pub type ListKey = (i64, String);

#[derive(Debug, Clone, Default)]
pub struct ListQuery {
    pub states: Vec<State>,
    /// Who holds it, or held it when it closed.
    pub rider: Option<RiderId>,
    pub restaurant: Option<RestaurantId>,
    pub needs_attention: Option<bool>,
    pub needs_review: Option<bool>,
    /// Created at or after this.
    pub since: Option<Timestamp>,
    /// Created before this.
    pub until: Option<Timestamp>,
    pub is_newest_first: bool,
    /// The last of the page before.
    pub after: Option<ListKey>,
    pub limit: usize,
}

pub fn list_key(dispatch: &Dispatch) -> ListKey {
    (dispatch.created_at.as_millisecond(), dispatch.order_id.to_string())
}

impl ListQuery {
    /// The keys that every listed dispatch lies strictly between. No id is empty, so that sorts before them all.
    fn bounds(&self) -> [ListKey; 2] {
        // Dispatches are created at whole milliseconds.
        let round_up_ms = |time: Timestamp| time.as_millisecond() + i64::from(time.subsec_nanosecond() % 1_000_000 > 0);
        let lower = (self.since.map_or(i64::MIN, round_up_ms), String::new());
        let upper = (self.until.map_or(i64::MAX, round_up_ms), String::new());
        match self.after.clone() {
            Some(after) if self.is_newest_first => [lower, upper.min(after)],
            Some(after) => [lower.max(after), upper],
            None => [lower, upper],
        }
    }

    /// The columns that must hold a given id.
    fn ids(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let rider = self.rider.as_ref().map(|id| ("rider_id", id.as_str()));
        rider.into_iter().chain(self.restaurant.as_ref().map(|id| ("restaurant_id", id.as_str())))
    }

    /// It is one statement, so a dispatch that changes state meanwhile is listed once. No caller's text is in it.
    fn statement(&self) -> String {
        let order = if self.is_newest_first { "created_ms DESC, order_id DESC" } else { "created_ms, order_id" };
        let is_equal = |((column, _), number)| format!("AND {column} = ${number}");
        let by_ids = self.ids().zip(7..).map(is_equal).collect::<Vec<_>>().join(" ");
        let by_flag = |column: &str, wanted: Option<bool>| {
            wanted.map_or_else(String::new, |wanted| format!("AND {column} = {}", u8::from(wanted)))
        };
        let (by_attention, by_review) =
            (by_flag("needs_attention", self.needs_attention), by_flag("needs_review", self.needs_review));
        // A branch for each state, so that each reads one page of an index and no more.
        let branch = |state: &State| {
            format!(
                "SELECT * FROM (SELECT created_ms, order_id, body FROM dispatches
                WHERE fleet = $1 AND state = '{0}' {by_ids} {by_attention} {by_review}
                AND (created_ms, order_id) > ($2, $3) AND (created_ms, order_id) < ($4, $5)
                ORDER BY {order} LIMIT $6) AS in_{0}",
                state.name()
            )
        };
        let branches = self.states.iter().map(branch).collect::<Vec<_>>().join(" UNION ALL ");
        format!("SELECT order_id, body FROM ({branches}) AS listed ORDER BY {order} LIMIT $6")
    }

    pub(super) async fn run(&self, sql: &Sql, fleet: &FleetId) -> Result<Vec<BodyRow>> {
        let [(lower_ms, lower_id), (upper_ms, upper_id)] = self.bounds();
        let mut select = sqlx::query_as(sqlx::AssertSqlSafe(self.statement())).bind(fleet);
        select = select.bind(lower_ms).bind(lower_id).bind(upper_ms).bind(upper_id).bind(self.limit as i64);
        for (_, id) in self.ids() {
            select = select.bind(id);
        }
        Ok(select.fetch_all(sql.pool()).await?)
    }
}
