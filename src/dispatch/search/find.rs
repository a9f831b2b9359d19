//! One search. It goes through the segments in the order of the list, and stops once none can add to its page.

use std::collections::{BTreeSet, HashMap};

use sqlx::AnyConnection;

use super::{
    SegmentTable,
    postings::{bucket_of, places_with},
    segments::Segment,
    terms::{self, Requirement},
};
use crate::{
    dispatch::{ListKey, ListQuery},
    ids::FleetId,
    search_text::Needle,
    store::{Error, Result, Sql, json},
};

const MOST_SEGMENTS_AT_ONCE: usize = 64;
const TIMES_AT_ONCE: usize = 256;
/// Once the first segment has shown which requirements few orders meet, only so many are looked up.
const REQUIREMENTS_KEPT: usize = 8;

/// The keys of a page of the list, in its order.
pub async fn find(
    sql: &Sql,
    snapshot: &mut AnyConnection,
    fleet: &FleetId,
    query: &ListQuery,
    needle: &Needle,
) -> Result<Vec<ListKey>> {
    let table = SegmentTable::new(sql.clone(), fleet.clone());
    let mut segments = table.all(snapshot).await?;
    segments.sort_by_key(|segment| if query.is_newest_first { -segment.last_ms } else { segment.first_ms });
    let required = terms::required_by(needle, query);
    let mut search = Search { sql, snapshot, fleet, table, query, required, page: Vec::new() };

    search.test_texts(None).await?;
    let mut at_once = 1;
    loop {
        segments.retain(|segment| search.may_reach(segment.first_ms, segment.last_ms));
        if segments.is_empty() {
            return Ok(search.page);
        }
        let next: Vec<_> = segments.drain(..at_once.min(segments.len())).collect();
        search.go_through(&next).await?;
        at_once = (at_once * 4).min(MOST_SEGMENTS_AT_ONCE);
    }
}

struct Search<'a> {
    sql: &'a Sql,
    snapshot: &'a mut AnyConnection,
    fleet: &'a FleetId,
    table: SegmentTable,
    query: &'a ListQuery,
    required: Vec<Requirement>,
    /// The best so far, in the order of the list.
    page: Vec<ListKey>,
}

impl Search<'_> {
    /// The keys that an order must lie strictly between, to have a place on the page.
    fn bounds(&self) -> [ListKey; 2] {
        let [lower, upper] = self.query.bounds();
        match self.page.last().filter(|_| self.page.len() >= self.query.limit).cloned() {
            Some(last) if self.query.is_newest_first => [last, upper],
            Some(last) => [lower, last],
            None => [lower, upper],
        }
    }

    fn may_reach(&self, first_ms: i64, last_ms: i64) -> bool {
        let [(lower_ms, _), (upper_ms, _)] = self.bounds();
        lower_ms <= last_ms && first_ms <= upper_ms
    }

    async fn go_through(&mut self, segments: &[Segment]) -> Result<()> {
        let places = self.suggested_places(segments).await?;
        let mut times = self.table.times_at(self.snapshot, &places).await?;
        let [(lower_ms, _), (upper_ms, _)] = self.bounds();
        times.retain(|created_ms| (lower_ms..=upper_ms).contains(created_ms));
        times.sort_unstable();
        times.dedup();
        if self.query.is_newest_first {
            times.reverse();
        }
        for some in times.chunks(TIMES_AT_ONCE) {
            if !self.may_reach(some[0], some[0]) {
                break;
            }
            self.test_texts(Some(some)).await?;
        }
        Ok(())
    }

    /// By segment, the places of the orders that meet every requirement.
    async fn suggested_places(&mut self, segments: &[Segment]) -> Result<HashMap<i64, Vec<u64>>> {
        let buckets: BTreeSet<_> = self.required.iter().flatten().map(|term| i64::from(bucket_of(*term))).collect();
        let keys_in = |segment: &Segment| buckets.iter().map(|bucket| (segment.id, *bucket)).collect::<Vec<_>>();
        let keys: Vec<_> = segments.iter().flat_map(keys_in).collect();
        let rows = self.table.buckets(self.snapshot, &keys).await?;
        let meeting = |segment: &Segment, requirement: &Requirement| -> Result<Vec<u64>> {
            let mut places = Vec::new();
            for &term in requirement {
                let row = rows.get(&(segment.id, bucket_of(term).into()));
                places.extend(places_with(term, row.ok_or_else(|| Error::malformed("a segment lacks a bucket"))?)?);
            }
            places.sort_unstable();
            Ok(places)
        };
        if let [only] = segments {
            self.required.sort_by_cached_key(|requirement| meeting(only, requirement).map_or(0, |places| places.len()));
            self.required.truncate(REQUIREMENTS_KEPT);
        }

        let mut suggested = HashMap::new();
        for segment in segments {
            let mut places = meeting(segment, &self.required[0])?;
            for requirement in &self.required[1..] {
                if !places.is_empty() {
                    let others = meeting(segment, requirement)?;
                    places.retain(|place| others.binary_search(place).is_ok());
                }
            }
            suggested.extend((!places.is_empty()).then_some((segment.id, places)));
        }
        Ok(suggested)
    }

    /// Adds what matches, among the orders that were created at these times or else among those in no segment.
    async fn test_texts(&mut self, created_ms: Option<&[i64]>) -> Result<()> {
        let texts = match created_ms {
            None => {
                "SELECT * FROM order_texts {by index} order_texts_unindexed {and no other} WHERE fleet = $1 AND segment = 0"
            }
            Some(_) => {
                // The time comes from the list, or SQLite would read the whole range between the bounds for each.
                "SELECT CAST(value AS BIGINT) AS created_ms, order_id, outcome, restaurant_id, haystack
                FROM {items of}(CAST($10 AS {json})) CROSS JOIN {look up} order_texts AS found
                WHERE fleet = $1 AND CAST(value AS BIGINT) = created_ms {for each row}"
            }
        };
        let states: Vec<_> = self.query.states.iter().map(|state| format!("'{}'", state.name())).collect();
        // The text's own columns spare most look-ups of the order. Its filters are in the subquery's result, so that
        // it is looked up by its key alone.
        let select = format!(
            "SELECT created_ms, order_id FROM ({texts}) AS texts
            WHERE (created_ms, order_id) > ($2, $3) AND (created_ms, order_id) < ($4, $5) AND {{position}}(haystack, $9) > 0
                AND (outcome IS NULL OR outcome IN ({states})) AND ($8 = '' OR restaurant_id = $8)
                AND (SELECT state IN ({states}) {filters} FROM dispatches WHERE fleet = $1 AND order_id = texts.order_id)
            ORDER BY {order} LIMIT $6",
            states = states.join(", "),
            filters = self.query.filters(),
            order = self.query.order(),
        );
        let select = self.query.bind(self.sql.translate(&select), self.fleet, self.bounds());
        let select = if let Some(times) = created_ms { select.bind(json(times)) } else { select };
        let found: Vec<ListKey> = select.fetch_all(&mut *self.snapshot).await?;

        self.page.extend(found);
        self.page.sort();
        self.page.dedup();
        if self.query.is_newest_first {
            self.page.reverse();
        }
        self.page.truncate(self.query.limit);
        Ok(())
    }
}
