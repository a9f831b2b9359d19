//! One whole round: from the orders that wait, to the commands that offer them.

use std::{collections::HashMap, sync::Arc};

use super::{
    Candidate, Decision, RiderSource, Round, TravelTimes,
    candidates::{self, Candidates},
    plan, plan_sharing,
};
use crate::{
    dispatch::{
        estimates::{self, LegsToRoute, RideTimes, Router, route_legs},
        order::{Action, Dispatch, Priority, Shortage, Waiting},
        rules::Command,
        trip::{Leg, Proposal, RoutedLeg, SeenOrder, Way, legs_along, legs_among, stops_of},
    },
    spatial::Position,
    store::{Result, off_thread},
    travel::{Profile, Start, moving_start},
};

pub struct RoundResult {
    /// The offers to make, and the ends of searches that have run out.
    pub commands: Vec<Command>,
    pub waiting: Vec<StillWaiting>,
}

/// An order that a round has not offered.
pub struct StillWaiting {
    pub order: Dispatch,
    pub why: Waiting,
    /// Its search showed that there is no free rider whom it could have.
    pub found_nobody: bool,
    /// It found some, and no road leads from any of them.
    pub is_cut_off: bool,
}

/// Where a round does its solving.
#[derive(Clone, Copy)]
pub enum Thread {
    Callers,
    /// One that holds up no async work.
    Blocking,
}

/// What a round solves.
struct Problem {
    round: Round,
    orders: Vec<Dispatch>,
    riders: Vec<Candidate>,
}

/// What the roads have said of shared trips' legs, by the index of each trip's rider.
type RoutedTrips = HashMap<usize, Vec<RoutedLeg>>;

impl StillWaiting {
    /// `None` if the order says all this already.
    pub fn into_command(self, shortage: Option<Shortage>) -> Option<Command> {
        let Self { order, why, .. } = self;
        let is_known = order.is_in_backlog && order.waiting.as_ref() == Some(&why) && order.shortage == shortage;
        let wait = Action::Wait { waiting: why, shortage, version: order.version };
        (!is_known).then(|| Command::by_system(order.order_id, wait))
    }
}

impl Thread {
    async fn solve<T: Send + 'static>(
        self,
        problem: &Arc<Problem>,
        work: impl FnOnce(&Problem) -> T + Send + 'static,
    ) -> T {
        let problem = Arc::clone(problem);
        match self {
            Self::Callers => work(&problem),
            Self::Blocking => off_thread(move || work(&problem)).await,
        }
    }
}

impl Problem {
    fn start_of(&self, rider: usize) -> Start {
        let rider = &self.riders[rider];
        moving_start(rider.position, rider.readings, self.round.profile_of(rider))
    }
}

/// `orders` are oldest first.
pub async fn run(
    round: &Round,
    orders: Vec<Dispatch>,
    source: &mut impl RiderSource,
    router: &impl Router,
    thread: Thread,
) -> Result<RoundResult> {
    let (overdue, orders): (Vec<_>, Vec<_>) = orders.into_iter().partition(|order| order.is_overdue(round.now));
    let Candidates { riders, found_nobody } = candidates::gather(round, &orders, source).await?;
    let has_high_priority = orders.iter().any(|order| order.order.priority == Priority::High);
    let problem = Arc::new(Problem { round: Round { has_high_priority, ..round.clone() }, orders, riders });

    let times = time_approaches(&problem, router, thread).await;
    let is_cut_off = times.cut_off();
    let (decisions, routed_trips) = if round.may_share() {
        plan_and_check_trips(&problem, times, router, thread).await
    } else {
        let decisions = thread.solve(&problem, move |it| plan(&it.round, &it.orders, &it.riders, &times)).await;
        (decisions, RoutedTrips::new())
    };
    let proposals = propose(&problem, &decisions, routed_trips, router).await;

    let expiries = overdue.into_iter().map(|order| Command::by_system(order.order_id, Action::Tick));
    let commands = expiries.chain(proposals.into_iter().map(Command::Propose)).collect();
    let orders = Arc::try_unwrap(problem).map_or_else(|shared| shared.orders.clone(), |problem| problem.orders);
    let mut waiting = Vec::new();
    for (index, (order, decision)) in orders.into_iter().zip(decisions).enumerate() {
        if let Decision::Wait(why) = decision {
            let is_cut_off = is_cut_off[index];
            waiting.push(StillWaiting { order, why, found_nobody: found_nobody[index] || is_cut_off, is_cut_off });
        }
    }
    Ok(RoundResult { commands, waiting })
}

/// Straight lines choose the riders who are worth timing for each order, and the roads then time them.
async fn time_approaches(problem: &Arc<Problem>, router: &impl Router, thread: Thread) -> TravelTimes {
    let mut times = thread.solve(problem, |it| TravelTimes::by_line(&it.round, &it.orders, &it.riders)).await;
    let speeds = &problem.round.speeds;
    if !speeds.has_any_roads() {
        return times;
    }
    let starts: Vec<_> = (0..problem.riders.len()).map(|rider| problem.start_of(rider)).collect();
    let ends: Vec<_> = problem.orders.iter().map(Dispatch::collect_from).collect();
    let cells = times.cells();
    let answers = router.route_pairs(&starts, &ends, &cells).await;
    times.fill(cells.into_iter().zip(answers).map(|((rider, order), answer)| {
        let (profile, leg) = (starts[rider].profile, Leg { from: starts[rider].position, to: ends[order] });
        let usual_s = match estimates::way_of(&answer) {
            Some(Way::NoRoute) => return None,
            Some(way) => speeds.seconds(profile, &RoutedLeg { leg, way }),
            None => speeds.line_s(profile, leg),
        };
        Some(usual_s * problem.riders[rider].pace.ride)
    }));
    times
}

/// There are too many possible trips to route them all. So straight lines choose some, and with roads the round is
/// solved again among only those, once every leg of them has been routed.
async fn plan_and_check_trips(
    problem: &Arc<Problem>,
    times: TravelTimes,
    router: &impl Router,
    thread: Thread,
) -> (Vec<Decision>, RoutedTrips) {
    let by_line = move |it: &Problem| {
        let line_s = |profile, leg| it.round.shared_line_s(profile, leg);
        (plan_sharing(&it.round, &it.orders, &it.riders, &times, &line_s), times)
    };
    let (plan, times) = thread.solve(problem, by_line).await;
    if !problem.round.speeds.has_any_roads() || plan.trips.is_empty() {
        return (plan.decisions, RoutedTrips::new());
    }
    let mut wanted = Vec::new();
    for trip in &plan.trips {
        let rider = problem.start_of(trip.rider);
        wanted.push(LegsToRoute { rider, legs: legs_among(rider.position, &trip.stops) });
    }
    let routed = route_legs(router, &wanted).await;
    let checked = CheckedLegs::new(&problem.round, &wanted, &routed);
    let by_road = move |it: &Problem| {
        let road_s = |profile, leg| checked.seconds(profile, leg);
        plan_sharing(&it.round, &it.orders, &it.riders, &times, &road_s).decisions
    };
    let decisions = thread.solve(problem, by_road).await;
    (decisions, plan.trips.iter().map(|trip| trip.rider).zip(routed).collect())
}

/// The times of the legs that a second solving may use.
struct CheckedLegs(HashMap<(Profile, [[i32; 2]; 2]), f64>);

impl CheckedLegs {
    /// A leg that the roads did not answer for keeps its time by straight line.
    fn new(round: &Round, wanted: &[LegsToRoute], routed: &[Vec<RoutedLeg>]) -> Self {
        let mut seconds = HashMap::new();
        for (LegsToRoute { rider, legs }, routed) in wanted.iter().zip(routed) {
            let profile = rider.profile;
            seconds.extend(legs.iter().map(|leg| (Self::key(profile, *leg), round.speeds.line_s(profile, *leg))));
            for routed in routed {
                let ride_s =
                    if routed.way == Way::NoRoute { f64::INFINITY } else { round.speeds.seconds(profile, routed) };
                seconds.insert(Self::key(profile, routed.leg), ride_s);
            }
        }
        Self(seconds)
    }

    fn seconds(&self, profile: Profile, leg: Leg) -> f64 {
        if leg.from == leg.to { 0.0 } else { self.0.get(&Self::key(profile, leg)).copied().unwrap_or(f64::INFINITY) }
    }

    fn key(profile: Profile, leg: Leg) -> (Profile, [[i32; 2]; 2]) {
        (profile, [leg.from, leg.to].map(Position::to_e7))
    }
}

/// The offers that the decisions make, each with the routes of its whole trip.
async fn propose(
    problem: &Problem,
    decisions: &[Decision],
    mut routed_trips: RoutedTrips,
    router: &impl Router,
) -> Vec<Proposal> {
    let (mut proposals, mut missing) = (Vec::new(), Vec::new());
    for (order, decision) in problem.orders.iter().zip(decisions) {
        let Some((rider, mut proposal)) = proposal_led_by(order, decision, &problem.riders) else { continue };
        let start = problem.start_of(rider);
        proposal.routed = routed_trips.remove(&rider).unwrap_or_default();
        let known = RideTimes::new(&problem.round.speeds, start.profile, &proposal.routed);
        missing.push(LegsToRoute { rider: start, legs: known.unrouted(legs_along(start.position, &proposal.stops)) });
        proposals.push(proposal);
    }
    for (proposal, routed) in proposals.iter_mut().zip(route_legs(router, &missing).await) {
        proposal.routed.extend(routed);
    }
    proposals
}

/// The offer in which this order is the first, with its rider's index.
fn proposal_led_by(order: &Dispatch, decision: &Decision, riders: &[Candidate]) -> Option<(usize, Proposal)> {
    match decision {
        Decision::Offer(rider) => {
            let (orders, stops) = (vec![SeenOrder::of(order)], stops_of(order).collect());
            Some((
                *rider,
                Proposal { rider: riders[*rider].id.clone(), orders, trip_version: None, stops, routed: Vec::new() },
            ))
        }
        Decision::Share(proposal) if proposal.orders[0].id == order.order_id => {
            let rider = riders.iter().position(|rider| rider.id == proposal.rider && rider.can_be_asked())?;
            Some((rider, Proposal::clone(proposal)))
        }
        Decision::Share(_) | Decision::Wait(_) => None,
    }
}
