//! The table of seconds that a round is solved from.

use super::{Candidate, Pairing, Round, candidates};
use crate::dispatch::Dispatch;

/// For each order, the riders that it could have and how long each would take to reach it.
pub struct TravelTimes(Vec<Row>);

struct Row {
    pairings: Vec<Pairing>,
    /// How many free riders go on to be solved for, and how many that are finishing.
    wanted: usize,
}

impl TravelTimes {
    /// Each cell's rider and order, by index.
    pub fn cells(&self) -> Vec<(usize, usize)> {
        let rows = self.0.iter().enumerate();
        rows.flat_map(|(order, row)| row.pairings.iter().map(move |pairing| (pairing.rider, order))).collect()
    }

    /// Takes seconds for each of the [cells](Self::cells), or `None` where the rider cannot get there.
    pub fn fill(&mut self, seconds: impl IntoIterator<Item = Option<f64>>) {
        let mut seconds = seconds.into_iter();
        for row in &mut self.0 {
            let timed =
                row.pairings.iter().filter_map(|pairing| Some(Pairing { ride_s: seconds.next()??, ..*pairing }));
            row.pairings = timed.collect();
        }
    }
}

impl Round<'_> {
    /// The cells that are worth timing, each filled in by straight line.
    pub fn times_by_line(&self, orders: &[Dispatch], riders: &[Candidate]) -> TravelTimes {
        let row = |(order, wanted): (&Dispatch, candidates::Wanted)| {
            let pairings = riders.iter().enumerate().filter_map(|(index, rider)| self.pair(order, index, rider));
            Row { pairings: best(pairings, riders, self.worth_timing(wanted)), wanted: wanted.count }
        };
        TravelTimes(orders.iter().zip(candidates::wanted(orders)).map(row).collect())
    }

    pub(super) fn shortlists(
        &self,
        orders: &[Dispatch],
        riders: &[Candidate],
        times: TravelTimes,
    ) -> Vec<Vec<Pairing>> {
        let shortlist = |(order, row): (&Dispatch, Row)| {
            let is_in_time = |pairing: &Pairing| self.is_within_shift(order, &riders[pairing.rider], pairing.ride_s);
            best(row.pairings.into_iter().filter(is_in_time), riders, row.wanted)
        };
        orders.iter().zip(times.0).map(shortlist).collect()
    }
}

/// The best free riders, best first, then the best that are finishing.
fn best(pairings: impl Iterator<Item = Pairing>, riders: &[Candidate], count: usize) -> Vec<Pairing> {
    let (mut free, mut finishing): (Vec<_>, Vec<_>) =
        pairings.partition(|pairing| riders[pairing.rider].free_at.is_none());
    let better = |a: &Pairing, b: &Pairing| {
        a.preference.cmp(&b.preference).then(a.ride_s.total_cmp(&b.ride_s)).then(a.rider.cmp(&b.rider))
    };
    for list in [&mut free, &mut finishing] {
        if list.len() > count {
            list.select_nth_unstable_by(count, better);
            list.truncate(count);
        }
        list.sort_unstable_by(better);
    }
    [free, finishing].concat()
}
