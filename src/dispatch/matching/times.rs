//! The table of seconds that a round is solved from.

use super::{
    Candidate, Round, candidates,
    pairing::{Pairing, is_within_shift},
    point::{Point, closest},
};
use crate::dispatch::order::Dispatch;

/// The nearest of the busy riders are often not those who could come first, so an order considers more of them.
const FINISHING_PER_FREE: usize = 2;

/// For each order, the riders that it could have and how long each would take to reach it.
pub struct TravelTimes(Vec<Row>);

struct Row {
    pairings: Vec<Pairing>,
    /// How many go on to be solved for.
    wanted: Counts,
    /// It had riders, and the roads have ruled them all out.
    is_cut_off: bool,
}

#[derive(Clone, Copy)]
struct Counts {
    free: usize,
    finishing: usize,
}

/// A rider, in the form that is quickest to rank.
struct Located {
    rider: usize,
    point: Point,
    /// The square of the seconds that it takes for a metre.
    pace_squared: f64,
}

impl TravelTimes {
    /// The cells that are worth timing, each filled in by straight line.
    pub fn by_line(round: &Round, orders: &[Dispatch], riders: &[Candidate]) -> Self {
        let without_trip = riders.iter().enumerate().filter(|(_, rider)| rider.trip.is_none());
        let located = without_trip.map(|(index, rider)| Located {
            rider: index,
            point: Point::at(rider.position),
            pace_squared: round.speeds.line_mps(round.profile_of(rider)).powi(-2),
        });
        let (free, finishing): (Vec<_>, Vec<_>) = located.partition(|own| riders[own.rider].free_at.is_none());
        let row = |(order, wanted): (&Dispatch, candidates::Wanted)| {
            let wanted = Counts { free: wanted.count, finishing: FINISHING_PER_FREE * wanted.count };
            let [free_count, finishing_count] =
                [wanted.free, wanted.finishing].map(|count| candidates::worth_timing(round, count));
            let mut pairings = pair_nearest(round, order, riders, &free, free_count);
            pairings.extend(pair_nearest(round, order, riders, &finishing, finishing_count));
            let timed = Counts { free: free_count, finishing: finishing_count };
            Row { pairings: best(pairings.into_iter(), riders, timed), wanted, is_cut_off: false }
        };
        Self(orders.iter().zip(candidates::wanted(orders)).map(row).collect())
    }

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
            let reachable: Vec<_> = timed.collect();
            row.is_cut_off = reachable.is_empty() && !row.pairings.is_empty();
            row.pairings = reachable;
        }
    }

    /// For each order, whether it had riders and none of them can get there.
    pub(super) fn cut_off(&self) -> Vec<bool> {
        self.0.iter().map(|row| row.is_cut_off).collect()
    }

    /// For each order, the best of the riders who can reach it within their shifts.
    pub(super) fn shortlists(&self, round: &Round, orders: &[Dispatch], riders: &[Candidate]) -> Vec<Vec<Pairing>> {
        let shortlist = |(order, row): (&Dispatch, &Row)| {
            let is_in_time = |pairing: &Pairing| is_within_shift(round, order, &riders[pairing.rider], pairing.ride_s);
            best(row.pairings.iter().copied().filter(is_in_time), riders, row.wanted)
        };
        orders.iter().zip(&self.0).map(shortlist).collect()
    }
}

/// Pairings that include the order's best `count` among these riders.
fn pair_nearest(
    round: &Round,
    order: &Dispatch,
    riders: &[Candidate],
    among: &[Located],
    count: usize,
) -> Vec<Pairing> {
    let pickup = Point::at(order.collect_from());
    let (mut pairings, mut usual, mut looked_at) = (Vec::new(), 0, 0);
    while looked_at < among.len() {
        let rides_squared = among.iter().map(|own| (pickup.distance_squared(own.point) * own.pace_squared, own.rider));
        let nearest = closest(rides_squared, (2 * count).max(8 * looked_at));
        for &rider in &nearest[looked_at..] {
            let Some(pairing) = Pairing::of(round, order, rider, &riders[rider]) else { continue };
            pairings.push(pairing);
            usual += usize::from(pairing.is_usual());
            if usual == count {
                return pairings;
            }
        }
        looked_at = nearest.len();
    }
    pairings
}

/// The best free riders, best first, then the best that are finishing.
fn best(pairings: impl Iterator<Item = Pairing>, riders: &[Candidate], counts: Counts) -> Vec<Pairing> {
    let (mut free, mut finishing): (Vec<_>, Vec<_>) =
        pairings.partition(|pairing| riders[pairing.rider].free_at.is_none());
    let better = |a: &Pairing, b: &Pairing| {
        let by_time = (a.ride_s + a.risk_s).total_cmp(&(b.ride_s + b.risk_s));
        a.preference.cmp(&b.preference).then(by_time).then(a.rider.cmp(&b.rider))
    };
    for (list, count) in [(&mut free, counts.free), (&mut finishing, counts.finishing)] {
        if list.len() > count {
            list.select_nth_unstable_by(count, better);
            list.truncate(count);
        }
        list.sort_unstable_by(better);
    }
    [free, finishing].concat()
}
