//! What staff, riders and phones do out of turn. Much of it is refused, which must do no harm either.

use rand::{
    RngExt,
    seq::{IndexedRandom, IteratorRandom},
};

use super::{Done, door, scene};
use crate::{
    commands::backtest::{
        actions,
        day::Day,
        ids::{at, number_of, numbered},
        play::Play,
        scenario::Deadlines,
        world::Random,
    },
    dispatch::{
        Action, Actor, Completion, Consent, Dispatch, DoorCode, Edit, FailureCause, Food, IfVersion, OnFailure, Order,
        PictureKind, Placement, Priority, Reporter, Request, RiderChange, State,
        order::Holder,
        order::{PressedAction, RefusedPress},
        rules::Command,
        seconds::shifted,
    },
    fleet::{ProofKind, RiderProfile, Traits},
    ids::{OrderId, RiderId},
};

/// What an action is made from.
struct Target<'a> {
    order: &'a Dispatch,
    /// Mostly the order's own.
    rider: RiderId,
    /// Any.
    other: RiderId,
    now_s: i64,
    random: &'a mut Random,
}

impl Target<'_> {
    fn one_of<T: Copy>(&mut self, options: &[T]) -> T {
        *options.choose(self.random).unwrap()
    }

    fn food(&mut self) -> Food {
        self.one_of(&[Food::HandedOver, Food::HandedOver, Food::Remade])
    }

    fn rider_or_staff(&mut self) -> Option<RiderId> {
        self.random.random_bool(0.7).then(|| self.rider.clone())
    }
}

/// An action's name, the states in which it does something, and how to make one.
type OrderMeddling = (&'static str, &'static [State], fn(&mut Target) -> Action);
type RiderMeddling = (&'static str, fn(&mut RiderProfile, &mut Random, i64));

const OPEN: &[State] = &[State::Searching, State::Offered, State::Assigned, State::PickedUp, State::Returning];
const UNDER_WAY: &[State] = &[State::Assigned, State::PickedUp, State::Returning];
const CLOSED: &[State] = &[State::Completed, State::Failed, State::Cancelled, State::Expired];

const OF_ORDERS: &[OrderMeddling] = &[
    ("assign", OPEN, |it| Action::Assign {
        rider: it.other.clone(),
        consent: it.one_of(&[Consent::Asked, Consent::Assumed]),
        food: it.food(),
    }),
    ("reassign", UNDER_WAY, |it| Action::Reassign { rider: it.rider.clone(), food: it.food() }),
    ("accept", &[State::Offered], |it| Action::Accept(it.rider.clone())),
    ("decline", &[State::Offered], |it| Action::Decline(it.rider.clone())),
    ("release", &[State::Assigned], |it| Action::Release(it.rider.clone())),
    ("arrive", UNDER_WAY, |it| Action::Arrive { rider: it.rider_or_staff(), stop: None }),
    ("arrive by a fix", UNDER_WAY, |it| {
        let stop = it.order.next_stop().unwrap_or(it.order.last_stop());
        Action::NoteArrival {
            rider: it.rider.clone(),
            stop,
            position: it.order.place_of(stop).unwrap_or(it.order.order.pickup),
        }
    }),
    ("pickup", &[State::Assigned], |it| Action::Pickup(it.rider_or_staff())),
    ("picture", UNDER_WAY, |it| Action::AddPicture {
        rider: it.rider.clone(),
        picture: door::picture(PictureKind::Photo),
    }),
    ("complete", &[State::PickedUp], |it| {
        let by =
            if it.random.random() { Reporter::Rider(it.rider.clone()) } else { Reporter::Staff(it.rider_or_staff()) };
        Action::Complete(Completion { cash_collected: it.one_of(&[None, Some(700)]), ..Completion::by(by) })
    }),
    ("fail", &[State::PickedUp, State::Returning], |it| Action::Fail {
        rider: it.rider_or_staff(),
        cause: FailureCause::NobodyThere,
        on_failure: it.one_of(&[None, Some(OnFailure::Discard)]),
    }),
    ("return", &[State::Returning], |it| Action::Return(it.rider_or_staff())),
    ("retry", &[State::Returning], |_| Action::Retry),
    ("cancel", &[State::Offered, State::Returning], |_| Action::Cancel),
    ("reopen", CLOSED, |it| Action::Reopen(it.rider_or_staff())),
    ("review", CLOSED, |_| Action::Review),
    ("tell of a refused press", &[State::PickedUp, State::Cancelled], |it| {
        let press = RefusedPress { action: PressedAction::Complete, pressed_at: at(it.now_s), cash_collected: None };
        Action::NoteRefusedPress(press)
    }),
    ("replace the link", OPEN, |it| Action::ReplaceLink(DoorCode::random(it.random))),
    ("move the pickup", OPEN, |it| Action::Edit(Edit { pickup: Some(scene::place(it.random)), ..Edit::default() })),
    ("move the door", OPEN, |it| {
        let dropoff = it.random.random_bool(0.9).then(|| scene::place(it.random));
        Action::Edit(Edit { dropoff: Some(dropoff), ..Edit::default() })
    }),
    ("move ready_at", OPEN, |it| {
        let ready_at = at(it.now_s + it.random.random_range(-300..1200));
        Action::Edit(Edit { ready_at: Some(Some(ready_at)), ..Edit::default() })
    }),
    ("mark ready", OPEN, |_| Action::Ready),
    ("move the window", OPEN, |it| {
        let [after, by] = [0.3, 0.8]
            .map(|chance| it.random.random_bool(chance).then(|| at(it.now_s + it.random.random_range(0..2400))));
        Action::Edit(Edit { deliver_after: Some(after), deliver_by: Some(by), ..Edit::default() })
    }),
    ("change the size and the priority", OPEN, |it| {
        let (size, priority) = (it.random.random_range(0..7), it.one_of(&[Priority::Normal, Priority::High]));
        Action::Edit(Edit { size: Some(Some(size)), priority: Some(priority), ..Edit::default() })
    }),
    ("ask for a vehicle", OPEN, |it| {
        Action::Edit(Edit { vehicle: Some(it.one_of(&["bike", "", ""]).parse().ok()), ..Edit::default() })
    }),
    ("ask for proof and cash", OPEN, |it| {
        Action::Edit(Edit {
            proof_required: Some(vec![it.one_of(&[ProofKind::Code, ProofKind::Code, ProofKind::Photo])]),
            spare_code: Some(DoorCode::random(it.random)),
            cash_due: Some(Some(it.random.random_range(1..5000))),
            on_failure: Some(it.one_of(&[OnFailure::Return, OnFailure::Discard])),
            ..Edit::default()
        })
    }),
];

const OF_RIDERS: &[RiderMeddling] = &[
    ("suspend", |rider, random, _| rider.suspended = random.random_bool(0.3)),
    ("change the vehicle", |rider, random, _| rider.traits = Traits::new(["bike", "car"].choose(random).copied(), [])),
    ("change the capacity", |rider, random, _| {
        rider.capacity = random.random_bool(0.5).then(|| random.random_range(1..4));
    }),
    ("raise the size", |rider, random, _| rider.max_size = rider.max_size.map(|size| size + random.random_range(1..3))),
    ("move the end of a shift", |rider, random, now_s| {
        rider.available_until_ms = Some((now_s + random.random_range(60..7200)) * 1000);
    }),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    let others = ["place by hand", "go silent", "delete a rider", "erase an order"];
    OF_ORDERS.iter().map(|own| own.0).chain(OF_RIDERS.iter().map(|own| own.0)).chain(others)
}

pub fn meddle(play: &mut Play, day: &Day, random: &mut Random, done: &mut Done) {
    let rider: RiderId = numbered(random.random_range(0..play.couriers.len()));
    if !play.service.set.riders.contains_key(&rider) {
        return;
    }
    done.extend(match random.random_range(0..20) {
        0 => place_by_hand(play, day, rider, random),
        1..4 => change_rider(play, rider, random),
        4..7 => change_phone(play, &rider, random),
        _ => act_on_order(play, rider, random),
    });
}

/// In the order of their ids, so that a seed gives one evening.
fn choose_order<'a>(play: &'a Play, states: &[State], random: &mut Random) -> Option<&'a Dispatch> {
    let mut orders: Vec<_> = play.service.set.orders.values().filter(|order| states.contains(&order.state)).collect();
    orders.sort_by_key(|order| &order.order_id);
    orders.choose(random).copied()
}

fn act_on_order(play: &mut Play, other: RiderId, random: &mut Random) -> Option<&'static str> {
    let (name, states, make) = *OF_ORDERS.choose(random)?;
    let states = if random.random_bool(0.8) { states } else { [OPEN, CLOSED].choose(random)? };
    let (order, now_s) = (choose_order(play, states, random)?.clone(), play.now_s);
    let rider = order.rider_id().filter(|_| random.random_bool(0.9)).unwrap_or(&other).clone();
    let action = make(&mut Target { order: &order, rider, other, now_s, random });
    let request = Request {
        reason: random.random_bool(0.3).then(|| "a reason".into()),
        if_version: random.random_bool(0.2).then(|| IfVersion {
            version: order.version.saturating_sub(random.random_range(0..3)).max(1),
            digest: random.random::<u64>().to_string(),
        }),
        // It was pressed with no signal, and comes late.
        pressed_at: (matches!(action.needs().holder, Holder::Acts(_)) && random.random_bool(0.3))
            .then(|| at(now_s - random.random_range(0..300))),
        ..Request::new(order.order_id.clone(), action, Actor::system())
    };
    let trips = play.service.set.trips.clone();
    let command = Command::Act(request);
    if play.apply(&command).is_err() {
        assert_eq!(play.service.set.trips, trips, "{name} was refused, and changed a trip");
        return None;
    }
    // A phone that gets no answer sends it again.
    let once = play.service.set.orders[&order.order_id].clone();
    let _ = play.apply(&command);
    let is_repeatable = name != "replace the link";
    assert!(!is_repeatable || play.service.set.orders[&order.order_id] == once, "a repeat of {name} changed the order");
    (once != order).then_some(name)
}

/// One of the day's orders comes early, or comes again after it was erased.
fn place_by_hand(play: &mut Play, day: &Day, rider: RiderId, random: &mut Random) -> Option<&'static str> {
    let is_unknown = |number: &usize| !play.service.set.orders.contains_key(&numbered::<OrderId>(*number));
    let usual = actions::placement(day, (0..day.orders.len()).filter(is_unknown).choose(random)?, Deadlines::Told);
    let order = Order { auto_accept: random.random(), solo: random.random(), ready_at: None, ..usual.order };
    let placement = Placement { order, rider: random.random_bool(0.5).then_some(rider), ..usual };
    play.apply(&Command::Place(placement)).ok().map(|()| "place by hand")
}

fn change_rider(play: &mut Play, rider: RiderId, random: &mut Random) -> Option<&'static str> {
    let (name, change) = *OF_RIDERS.choose(random)?;
    let profile = play.service.set.riders.get_mut(&rider)?;
    let before = profile.clone();
    change(profile, random, play.now_s);
    let shift_end = profile.available_until().filter(|end| Some(*end) != before.available_until());
    let (has_new_traits, has_new_size) = (profile.traits != before.traits, profile.max_size != before.max_size);
    play.insist(&Command::ReviewRider(RiderChange {
        rider,
        shift_end,
        has_new_traits,
        has_new_size,
        actor: Actor::system(),
    }));
    Some(name)
}

/// A phone goes quiet, so that what is known of its place grows old, or is heard again. A fix undoes a deletion.
fn change_phone(play: &mut Play, rider: &RiderId, random: &mut Random) -> Option<&'static str> {
    let is_silent = random.random_bool(0.3);
    play.couriers[number_of(rider.as_str())].is_silent = is_silent;
    let set = &mut play.service.set;
    let profile = set.riders.get_mut(rider)?;
    let is_deleted = is_silent && !set.trips.contains_key(rider) && profile.handing_over.is_empty() && random.random();
    profile.deleted_at_ms = is_deleted.then_some(play.now_s * 1000);
    is_silent.then_some(if is_deleted { "delete a rider" } else { "go silent" })
}

pub fn erase_now_and_then(play: &mut Play, random: &mut Random, done: &mut Done) -> Option<OrderId> {
    let id = choose_order(play, CLOSED, random).filter(|_| random.random_bool(0.03))?.order_id.clone();
    play.service.set.orders.remove(&id);
    done.insert("erase an order");
    Some(id)
}

/// What the service's job tells orders of their riders' phones.
pub fn check_on_riders(play: &mut Play) {
    let mut notes = Vec::new();
    for courier in &play.couriers {
        for order in play.service.set.orders_of(&courier.id) {
            let offline_since = order.assignment.as_ref().and_then(|assignment| assignment.offline_since);
            let limit = offline_since.zip(play.service.settings.release_after_s);
            let is_given_up = limit.is_some_and(|(since, limit_s)| shifted(since, limit_s) <= at(play.now_s));
            if courier.is_silent != offline_since.is_some() || (is_given_up && order.state == State::Assigned) {
                let note = Action::NoteRider { rider: courier.id.clone(), is_online: !courier.is_silent };
                notes.push(Command::by_system(order.order_id.clone(), note));
            }
        }
    }
    for note in &notes {
        play.insist(note);
    }
}
