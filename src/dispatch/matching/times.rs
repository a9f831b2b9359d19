//! The table of seconds that a round is solved from.

use super::{
    Candidate, Round, candidates,
    pairing::{Pairing, is_within_shift},
    point::{Point, closest},
};
use crate::dispatch::order::Dispatch;

/// For each order, the riders that it could have and how long each would take to reach it.
pub struct TravelTimes(Vec<Row>);

struct Row {
    pairings: Vec<Pairing>,
    /// How many free riders go on to be solved for, and how many that are finishing.
    wanted: usize,
}

/// A rider, in the form that is quickest to rank.
struct Located {
    rider: usize,
    point: Point,
    line_mps: f64,
}

impl TravelTimes {
    /// The cells that are worth timing, each filled in by straight line.
    pub fn by_line(round: &Round, orders: &[Dispatch], riders: &[Candidate]) -> Self {
        let without_trip = riders.iter().enumerate().filter(|(_, rider)| rider.trip.is_none());
        let located = without_trip.map(|(index, rider)| Located {
            rider: index,
            point: Point::at(rider.position),
            line_mps: round.speeds.line_mps(round.profile_of(rider)),
        });
        let (free, finishing): (Vec<_>, Vec<_>) = located.partition(|own| riders[own.rider].free_at.is_none());
        let row = |(order, wanted): (&Dispatch, candidates::Wanted)| {
            let count = candidates::worth_timing(round, wanted);
            let pairings =
                [&free, &finishing].into_iter().flat_map(|among| pair_nearest(round, order, riders, among, count));
            Row { pairings: best(pairings, riders, count), wanted: wanted.count }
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
            row.pairings = timed.collect();
        }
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
    let pair = |rider: usize| Pairing::of(round, order, rider, &riders[rider]);
    let rides_s = among.iter().map(|own| (pickup.distance_m(own.point) / own.line_mps, own.rider));
    let nearest: Vec<_> = closest(rides_s.collect(), 2 * count).into_iter().filter_map(pair).collect();
    let has_enough = nearest.iter().filter(|pairing| pairing.is_usual()).count() >= count;
    if has_enough || among.len() <= 2 * count {
        return nearest;
    }
    among.iter().filter_map(|own| pair(own.rider)).collect()
}

/// The best free riders, best first, then the best that are finishing.
fn best(pairings: impl Iterator<Item = Pairing>, riders: &[Candidate], count: usize) -> Vec<Pairing> {
    let (mut free, mut finishing): (Vec<_>, Vec<_>) =
        pairings.partition(|pairing| riders[pairing.rider].free_at.is_none());
    let better = |a: &Pairing, b: &Pairing| {
        let by_time = (a.ride_s + a.risk_s).total_cmp(&(b.ride_s + b.risk_s));
        a.preference.cmp(&b.preference).then(by_time).then(a.rider.cmp(&b.rider))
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
