//! The clock of a simulated day: it takes whatever happens next to the rules, and has riders follow what comes of it.

use std::collections::BTreeSet;

use super::{
    actions,
    courier::{Courier, Load, Work},
    day::Day,
    ground::Ground,
    ids::{number_of, numbered},
    neglect,
    on_shift::OnShift,
    quoting::Quoting,
    roster::Roster,
    rounds::{Rounds, Turn, at_once},
    scenario::Scenario,
    service::{Applied, Service},
    world::World,
};
use crate::{
    commands::simulation::habits::{Habits, Reply},
    dispatch::{
        Action, Denial, Dispatch, PassReason, Placement, State,
        estimates::route_legs,
        missing_legs,
        quotes::Quote,
        rules::{Command, Named, Recorded, Routes},
        trip::{Stop, Trip},
    },
    events::EventKind,
    fleet::{Readings, Rider, RiderProfile, Status, Traits},
    ids::{RiderId, Tag},
};

/// Whatever is still open this long after the last shift stays so.
const AFTERMATH_S: i64 = 86_400;

/// A day as it went.
pub struct Outcome<'a> {
    pub(super) world: World<'a>,
    pub(super) roster: &'a Roster,
    /// For each shift.
    pub(super) work: Vec<Work>,
    pub(super) tally: Tally,
}

#[derive(Default)]
pub struct Tally {
    /// For each order, when a rider last accepted it.
    pub assigned_s: Vec<i64>,
    /// For each order.
    pub quotes: Vec<Quote>,
    pub declined: usize,
    pub lapsed: usize,
    pub longest_neglect_s: i64,
}

/// Of two at the same time, the one that is listed first comes first. Each has its order's number, or its courier's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Happening {
    ShiftBegins(usize),
    ShiftEnds(usize),
    OrderPlaced(usize),
    Deadline(usize),
    StopReached(usize),
    StopReported(usize),
    OfferAnswered(usize),
    Matching,
}

/// The last offer that a courier has seen, and what it means to do.
#[derive(Clone)]
struct SeenOffer {
    id: String,
    answer: Option<(i64, Reply)>,
}

pub struct Play<'a> {
    pub now_s: i64,
    pub service: Service,
    pub couriers: Vec<Courier<'a>>,
    /// Those that nobody has taken yet.
    pub events: Vec<Recorded>,
    world: &'a World<'a>,
    /// Some of these have been overtaken, and are passed over when their time comes.
    agenda: BTreeSet<(i64, Happening)>,
    on_shift: BTreeSet<usize>,
    offers: Vec<Option<SeenOffer>>,
    rounds: Rounds<'a>,
    quoting: Quoting,
    last_shift_ends_s: i64,
    placed: usize,
    tally: Tally,
}

impl<'a> Outcome<'a> {
    /// `on_orders` is told as orders are placed, with how many.
    pub fn of(day: &'a Day, roster: &'a Roster, scenario: &'a Scenario, on_orders: impl Fn(usize)) -> Self {
        let world = World::new(day, scenario);
        let (mut play, mut told) = (Play::new(&world, roster), 0);
        while play.step() {
            play.events.clear();
            if play.placed > told {
                on_orders(play.placed - std::mem::replace(&mut told, play.placed));
            }
        }
        let Play { couriers, tally, .. } = play;
        let work = couriers.into_iter().map(|courier| courier.work).collect();
        Self { world, roster, work, tally }
    }
}

impl<'a> Play<'a> {
    pub fn new(world: &'a World<'a>, roster: &'a Roster) -> Self {
        let orders = &world.day.orders;
        let mut agenda = BTreeSet::new();
        agenda.extend(orders.iter().enumerate().map(|(number, meal)| (meal.placed_s, Happening::OrderPlaced(number))));
        for (number, shift) in roster.shifts.iter().enumerate().filter(|(_, shift)| shift.on_s < shift.off_s) {
            agenda.extend([(shift.on_s, Happening::ShiftBegins(number)), (shift.off_s, Happening::ShiftEnds(number))]);
        }
        Self {
            now_s: agenda.first().map_or(0, |(time_s, _)| *time_s),
            service: Service::new(world.scenario.settings.clone(), world.rides.speeds.clone(), orders.len()),
            couriers: roster
                .shifts
                .iter()
                .enumerate()
                .map(|(number, shift)| Courier::new(number, shift, world))
                .collect(),
            events: Vec::new(),
            world,
            agenda,
            on_shift: BTreeSet::new(),
            offers: vec![None; roster.shifts.len()],
            rounds: Rounds::new(world),
            quoting: Quoting::default(),
            last_shift_ends_s: roster.span_s()[1],
            placed: 0,
            tally: Tally {
                assigned_s: vec![0; orders.len()],
                quotes: vec![Quote::default(); orders.len()],
                ..Tally::default()
            },
        }
    }

    /// Lets the next thing happen. Returns whether there was one.
    pub fn step(&mut self) -> bool {
        self.step_with(|play, rider, stop| {
            let calls = &play.couriers[number_of(rider.as_str())].work.calls;
            let done_s = calls.last().map_or(play.now_s, |call| call.done_s);
            play.insist(&actions::report(rider, stop, done_s));
        })
    }

    /// The same, where `at_stop` does what a rider does at a stop. It must leave the rider done with that stop.
    pub fn step_with(&mut self, at_stop: impl FnOnce(&mut Self, &RiderId, &Stop)) -> bool {
        let Some((time_s, happening)) = self.next() else { return false };
        self.agenda.remove(&(time_s, happening));
        self.now_s = self.now_s.max(time_s);
        match happening {
            Happening::ShiftBegins(courier) => self.begin_shift(courier),
            Happening::ShiftEnds(courier) => drop(self.on_shift.remove(&courier)),
            Happening::OrderPlaced(order) => self.place_order(order),
            Happening::Deadline(order) => self.insist(&Command::by_system(numbered(order), Action::Tick)),
            Happening::StopReached(courier) => self.report_arrival(courier),
            Happening::StopReported(courier) => self.report_stop(courier, at_stop),
            Happening::OfferAnswered(courier) => self.answer_offer(courier),
            Happening::Matching => self.match_orders(),
        }
        true
    }

    fn next(&self) -> Option<(i64, Happening)> {
        let deadline = self.service.next_deadline().map(|(time_s, order)| (time_s, Happening::Deadline(order)));
        let turn_s =
            self.rounds.next_turn_s(&self.service, self.now_s).filter(|turn_s| *turn_s < self.last_shift_ends_s);
        let candidates = [self.agenda.first().copied(), deadline, turn_s.map(|turn_s| (turn_s, Happening::Matching))];
        candidates.into_iter().flatten().min().filter(|(time_s, _)| *time_s <= self.last_shift_ends_s + AFTERMATH_S)
    }

    /// It is placed whatever its quote says, since the day shows that it was.
    fn place_order(&mut self, number: usize) {
        let placement = actions::placement(self.world.day, number, self.world.scenario.deadlines);
        let couriers = self.on_shift.iter().map(|&number| &self.couriers[number]);
        let quote = self.quoting.quote(&placement.order, couriers, &self.service, &self.world.rides, self.now_s);
        self.insist(&Command::Place(Placement { forecast: quote.forecast, ..placement }));
        self.tally.quotes[number] = quote;
        self.placed += 1;
    }

    fn begin_shift(&mut self, number: usize) {
        let Courier { id, shift, .. } = &self.couriers[number];
        let mut profile = RiderProfile::blank(id.clone());
        profile.available_until_ms = Some(shift.off_s * 1000);
        profile.max_size = shift.max_size;
        profile.traits = Traits::new(shift.vehicle.as_ref().map(Tag::as_str), []);
        self.service.set.riders.insert(id.clone(), profile);
        self.on_shift.insert(number);
    }

    /// What the service tells from the rider's fixes.
    fn report_arrival(&mut self, number: usize) {
        let courier = &self.couriers[number];
        let due = courier.next_arrival().filter(|(arrives_s, _)| *arrives_s == self.now_s && !courier.is_silent);
        if let Some((_, stop)) = due {
            self.insist(&actions::arrival(&courier.id, stop));
        }
    }

    fn report_stop(&mut self, number: usize, at_stop: impl FnOnce(&mut Self, &RiderId, &Stop)) {
        let courier = &mut self.couriers[number];
        if courier.reports_s().is_some_and(|reports_s| reports_s <= self.now_s)
            && let Some(stop) = courier.make_stop(self.now_s)
        {
            let rider = courier.id.clone();
            at_stop(self, &rider, &stop);
        }
    }

    fn answer_offer(&mut self, number: usize) {
        let (courier, set) = (&self.couriers[number], &self.service.set);
        let Some(SeenOffer { id, answer: Some((due_s, reply)) }) = &self.offers[number] else { return };
        let is_that_offer = |order: &&Dispatch| order.offer_id() == Some(id) && *due_s == self.now_s;
        let Some(order) = set.offer_to(&courier.id).into_iter().find(is_that_offer) else { return };
        // The matcher knows when shifts end, but not that Grubhub's rides take whole minutes.
        let is_too_late = matches!(self.world.day.ground, Ground::Plane { .. })
            && !courier.can_collect_in_shift(set.trips[&courier.id].stops(), self.now_s);
        let answer = actions::answer(&courier.id, &order.order_id, if is_too_late { Reply::Decline } else { *reply });
        self.insist(&answer);
    }

    fn match_orders(&mut self) {
        let Turn { round, pages, covers_all_orders } = self.rounds.begin_turn(&self.service, self.now_s);
        let mut has_offered = false;
        for _ in 0..pages {
            let couriers = self.on_shift.iter().map(|&number| &self.couriers[number]);
            let mut riders = OnShift::new(couriers, &self.service, &round, self.rounds.adds_to_trips(&round));
            let record_s = self.tally.longest_neglect_s;
            self.tally.longest_neglect_s =
                neglect::longest_s(record_s, &round, &self.service, &riders.free, &self.couriers);
            for command in self.rounds.run(&round, &self.service, &mut riders) {
                has_offered |= self.apply(&command).is_ok() && matches!(command, Command::Propose(_));
            }
        }
        // Offers that are accepted at once change what is best for the rest.
        if has_offered && covers_all_orders && self.world.scenario.habits != Habits::Real {
            self.rounds.add_turn(self.now_s, self.now_s);
        }
    }

    pub fn insist(&mut self, command: &Command) {
        if let Err(denial) = self.apply(command) {
            panic!("the rules refused what a simulated day must be allowed: {denial:?}, of {command:?}");
        }
    }

    /// Takes a command to the rules, as the ledger would, and tells the riders whom it concerns.
    pub fn apply(&mut self, command: &Command) -> Result<(), Denial> {
        let named = Named::by(std::slice::from_ref(command));
        let holders = named.orders.iter().filter_map(|id| self.service.set.orders.get(*id)?.holder());
        let riders: Vec<_> = named.riders.into_iter().chain(named.supposed_holders).chain(holders).cloned().collect();
        for rider in &riders {
            self.locate(rider);
        }
        let Applied { outcome, changes } = self.service.apply(command, self.now_s);
        for event in changes.events {
            self.notice(&event);
            self.events.push(event);
        }
        for rider in &changes.trips {
            self.follow_trip(rider);
            if !matches!(command, Command::AddRoutes(_)) {
                self.route_trip(rider);
            }
        }
        outcome
    }

    /// A courier who is silent is where it was last seen.
    fn locate(&mut self, id: &RiderId) {
        let (courier, now_ms) = (&self.couriers[number_of(id.as_str())], self.now_s * 1000);
        let sighting = self.service.set.sightings.entry(id.clone()).or_default();
        if !courier.is_silent {
            *sighting = Some(Rider {
                id: id.clone(),
                position: courier.position_at(self.now_s),
                age_ms: 0,
                recorded_ms: now_ms,
                seen_ms: now_ms,
                readings: Readings::default(),
                status: Status::Busy,
                traits: Traits::default(),
                live: true,
            });
        } else if let Some(last_seen) = sighting {
            last_seen.live = false;
        }
    }

    fn notice(&mut self, Recorded { step, .. }: &Recorded) {
        let order = &step.dispatch;
        if step.kind == EventKind::OrderState(State::Assigned) {
            self.tally.assigned_s[number_of(order.order_id.as_str())] = self.now_s;
        }
        if let Some(pass) = step.pass() {
            self.tally.declined += usize::from(pass.reason == PassReason::Declined);
            self.tally.lapsed += usize::from(pass.reason == PassReason::Lapsed);
            self.rounds.wake(self.now_s);
        }
        if let Some((rider, offer_id)) = order.holder().zip(order.offer_id()) {
            self.see_offer(number_of(rider.as_str()), offer_id);
        }
    }

    fn see_offer(&mut self, number: usize, id: &str) {
        if self.offers[number].as_ref().is_some_and(|seen| seen.id == id) {
            return;
        }
        let luck = &mut self.couriers[number].luck;
        let answer = self.world.scenario.habits.answer(luck.quirk, &mut luck.random);
        let answer = answer.map(|answer| (self.now_s + answer.after_s.round() as i64, answer.reply));
        self.agenda.extend(answer.map(|(due_s, _)| (due_s, Happening::OfferAnswered(number))));
        self.offers[number] = Some(SeenOffer { id: id.to_owned(), answer });
    }

    fn follow_trip(&mut self, rider: &RiderId) {
        let (set, number) = (&self.service.set, number_of(rider.as_str()));
        let is_agreed = |stop: &&Stop| set.orders[&stop.order_id].state != State::Offered;
        let stops: Vec<_> = set.trips.get(rider).into_iter().flat_map(Trip::stops).filter(is_agreed).collect();
        let is_empty = set.orders_of(rider).iter().all(|order| order.is_yet_to_be_collected());
        let courier = &mut self.couriers[number];
        courier.follow(&stops, if is_empty { Load::Empty } else { Load::Carrying }, self.now_s);
        let arrival_to_come = courier.next_arrival().filter(|(arrives_s, _)| *arrives_s >= self.now_s);
        let is_news = |stop: &Stop| set.orders[&stop.order_id].doorstep.arrivals.at(stop.action).is_none();
        let arrives_s = arrival_to_come.filter(|(_, stop)| is_news(stop)).map(|(arrives_s, _)| arrives_s);
        self.agenda.extend(arrives_s.map(|arrives_s| (arrives_s, Happening::StopReached(number))));
        self.agenda
            .extend(courier.reports_s().map(|reports_s| (reports_s.max(self.now_s), Happening::StopReported(number))));
    }

    /// What the service's job does for a trip that was timed by straight line.
    fn route_trip(&mut self, rider: &RiderId) {
        let set = &self.service.set;
        let unrouted = set.trips.get(rider).filter(|trip| trip.unrouted.is_some());
        let Some((trip, seen)) = unrouted.zip(set.sighting_of(rider)) else { return };
        let wanted = [missing_legs(trip, seen, &self.service.speeds)];
        let legs = at_once(route_legs(&self.world.rides, &wanted)).concat();
        self.insist(&Command::AddRoutes(Routes { rider: rider.clone(), profile: wanted[0].rider.profile, legs }));
    }
}
