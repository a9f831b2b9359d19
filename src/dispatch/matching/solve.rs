//! The `optimal` policy: the assignment of riders to orders that costs least in all.

use std::collections::BTreeMap;

use pathfinding::{kuhn_munkres::kuhn_munkres_min, matrix::Matrix};

use super::{Candidate, Pairing, Preference, Round, timing::approach_s};
use crate::dispatch::Dispatch;

/// A second of empty riding costs this much beside a second of delay, since it delays the rider's next order.
const EMPTY_RIDE_SHARE: f64 = 0.5;
/// When riders are scarce, the order that has waited longest goes first, even if it is farther. After this long, its
/// wait counts for more than the seconds that it has lasted.
const PATIENCE_S: f64 = 600.0;

/// Each of these costs more than any ride, and less than going without a rider.
const UNRESPONSIVE_S: f64 = 1e6;
const LAST_RESORT_S: f64 = 2e6;
const EACH_TURN_S: f64 = 2e4;

const UNSERVED_S: f64 = 1e7;
const FORBIDDEN: i64 = 1 << 50;

impl Round<'_> {
    /// A pairing from each shortlist, or none. Each order has a spare column, which stands for going without.
    pub(super) fn solve(
        &self,
        shortlists: &[Vec<Pairing>],
        orders: &[Dispatch],
        riders: &[Candidate],
    ) -> Vec<Option<Pairing>> {
        let mut columns = BTreeMap::new();
        for pairing in shortlists.iter().flatten() {
            let next = columns.len();
            columns.entry(pairing.rider).or_insert(next);
        }
        let mut chosen = vec![None; orders.len()];
        let rows: Vec<usize> = (0..orders.len()).filter(|&order| !shortlists[order].is_empty()).collect();
        if rows.is_empty() {
            return chosen;
        }
        let in_ms = |seconds: f64| (seconds * 1000.0) as i64;
        let mut costs = Matrix::new(rows.len(), columns.len() + rows.len(), FORBIDDEN);
        for (row, &order) in rows.iter().enumerate() {
            let (dispatch, shortlist) = (&orders[order], &shortlists[order]);
            for pairing in shortlist {
                costs[(row, columns[&pairing.rider])] = in_ms(self.cost_s(dispatch, &riders[pairing.rider], pairing));
            }
            // An order that can still wait keeps no rider from one that cannot.
            let is_pressing = self.must_leave(dispatch, shortlist[0].ride_s);
            let unserved_s = if is_pressing { UNSERVED_S + self.urgency_s(dispatch) } else { UNSERVED_S / 2.0 };
            costs[(row, columns.len() + row)] = in_ms(unserved_s);
        }
        for (order, column) in rows.into_iter().zip(kuhn_munkres_min(&costs).1) {
            chosen[order] = shortlists[order].iter().find(|pairing| columns[&pairing.rider] == column).copied();
        }
        chosen
    }

    fn cost_s(&self, dispatch: &Dispatch, rider: &Candidate, pairing: &Pairing) -> f64 {
        let until_there_s = self.busy_s(rider) + approach_s(pairing.ride_s, self.settings);
        let until_pickup_s = until_there_s.max(self.seconds_until(dispatch.ready_at()));
        let reluctance_s = match pairing.preference {
            Preference::Usual => 0.0,
            Preference::Unresponsive => UNRESPONSIVE_S,
            Preference::LastResort { turn } => LAST_RESORT_S + turn as f64 * EACH_TURN_S,
        };
        until_pickup_s + EMPTY_RIDE_SHARE * pairing.ride_s + reluctance_s
    }

    fn urgency_s(&self, dispatch: &Dispatch) -> f64 {
        let since = dispatch.when_ready_from(dispatch.created_at);
        let waited_s = self.now.duration_since(since).as_secs_f64().max(0.0);
        (waited_s + waited_s * waited_s / PATIENCE_S).min(UNSERVED_S)
    }
}
