//! Lists of one fleet's dispatches.

use jiff::Timestamp;
use sqlx::{
    Any, FromRow, SqlStr,
    any::{AnyArguments, AnyRow},
    query::QueryAs,
};

use super::dispatches::BodyRow;
use crate::{
    dispatch::{
        order::{Dispatch, State},
        search,
    },
    ids::{FleetId, RestaurantId, RiderId},
    search_text::Needle,
    store::{Result, Sql, json},
};

/// A place in a list of dispatches: when one was created, in milliseconds, and its id.
pub type ListKey = (i64, String);

#[derive(Debug, Clone, Default)]
pub struct ListQuery {
    pub states: Vec<State>,
    /// Who holds it, or held it when it closed.
    pub rider: Option<RiderId>,
    pub restaurant: Option<RestaurantId>,
    /// In its id or its details, as far as the log has been followed.
    pub text: Option<Needle>,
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
    pub(in crate::dispatch) fn bounds(&self) -> [ListKey; 2] {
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

    /// What to look for in the search index, unless the other filters leave few enough orders to test each one's text.
    fn text_for_index(&self) -> Option<&Needle> {
        let is_flagged = self.needs_attention == Some(true) || self.needs_review == Some(true);
        let leaves_few = self.rider.is_some() || is_flagged || self.states.iter().all(|state| state.is_open());
        self.text.as_ref().filter(|_| !leaves_few)
    }

    pub(in crate::dispatch) fn order(&self) -> &'static str {
        if self.is_newest_first { "created_ms DESC, order_id DESC" } else { "created_ms, order_id" }
    }

    /// The conditions on a dispatch's row but for its state, key and text, each after `AND`. No caller's text is in them.
    pub(in crate::dispatch) fn filters(&self) -> String {
        let by_flag = |column: &str, wanted: bool| format!("AND {column} = {}", u8::from(wanted));
        let filters = [
            self.rider.as_ref().map(|_| "AND rider_id = $7".into()),
            self.restaurant.as_ref().map(|_| "AND restaurant_id = $8".into()),
            self.needs_attention.map(|wanted| by_flag("needs_attention", wanted)),
            self.needs_review.map(|wanted| by_flag("needs_review", wanted)),
        ];
        filters.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// Gives a statement the fleet as `$1`, the bounds as `$2` to `$5`, and then the limit, the rider, the restaurant and
    /// the text. It need not use them all.
    pub(in crate::dispatch) fn bind<'q, Row: for<'r> FromRow<'r, AnyRow>>(
        &'q self,
        statement: SqlStr,
        fleet: &'q FleetId,
        [(lower_ms, lower_id), (upper_ms, upper_id)]: [ListKey; 2],
    ) -> QueryAs<'q, Any, Row, AnyArguments> {
        sqlx::query_as(statement)
            .bind(fleet)
            .bind(lower_ms)
            .bind(lower_id)
            .bind(upper_ms)
            .bind(upper_id)
            .bind(self.limit as i64)
            .bind(self.rider.as_ref().map_or("", RiderId::as_str))
            .bind(self.restaurant.as_ref().map_or("", RestaurantId::as_str))
            .bind(self.text.as_ref().map_or("", Needle::as_str))
    }

    /// It is one statement, so a dispatch that changes state meanwhile is listed once.
    fn statement(&self) -> String {
        let (order, filters) = (self.order(), self.filters());
        let by_text = match self.text {
            Some(_) => {
                "AND (SELECT {position}(haystack, $9) FROM order_texts WHERE fleet = $1
                AND created_ms = dispatches.created_ms AND order_id = dispatches.order_id) > 0"
            }
            None => "",
        };
        // A branch for each state, so that each reads one page of an index and no more.
        let branch = |state: &State| {
            format!(
                "SELECT * FROM (SELECT created_ms, order_id, body FROM dispatches
                WHERE fleet = $1 AND state = '{0}' {filters} {by_text}
                AND (created_ms, order_id) > ($2, $3) AND (created_ms, order_id) < ($4, $5)
                ORDER BY {order} LIMIT $6) AS in_{0}",
                state.name()
            )
        };
        let branches = self.states.iter().map(branch).collect::<Vec<_>>().join(" UNION ALL ");
        format!("SELECT order_id, body FROM ({branches}) AS listed ORDER BY {order} LIMIT $6")
    }

    pub(super) async fn run(&self, sql: &Sql, fleet: &FleetId) -> Result<Vec<BodyRow>> {
        let Some(needle) = self.text_for_index() else {
            return Ok(self.bind(sql.translate(&self.statement()), fleet, self.bounds()).fetch_all(sql.pool()).await?);
        };
        let mut snapshot = sql.snapshot().await?;
        let keys = search::find(sql, &mut snapshot, fleet, self, needle).await?;
        let select = format!(
            "SELECT order_id, body FROM {{rows}} CROSS JOIN {{look up}} dispatches AS found
            WHERE fleet = $2 AND order_id = value ->> 1 {{for each row}} ORDER BY {}",
            self.order()
        );
        Ok(sqlx::query_as(sql.translate(&select)).bind(json(&keys)).bind(fleet).fetch_all(&mut *snapshot).await?)
    }
}
