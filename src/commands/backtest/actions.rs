//! The commands that a day's customers and riders send.

use super::{
    day::{Day, Wishes},
    ids::{at, numbered},
    scenario::Deadlines,
};
use crate::{
    commands::simulation::habits::Reply,
    dispatch::{
        Action, Actor, Completion, Order, Placement, Reporter, Request, StopAction, order::Window, rules::Command,
        trip::Stop,
    },
    ids::{OrderId, RiderId},
};

pub fn placement(day: &Day, number: usize, deadlines: Deadlines) -> Placement {
    let meal = &day.orders[number];
    let Wishes { deliver_after_s, deliver_by_s, priority, size } = meal.wishes;
    let order = Order {
        restaurant_id: meal.restaurant.clone(),
        dropoff: Some(meal.dropoff),
        ready_at: meal.ready_s.map(|_| at(meal.due_s())),
        window: Window {
            after: deliver_after_s.map(at),
            by: deliver_by_s.filter(|_| deadlines == Deadlines::Told).map(at),
        },
        priority,
        size,
        radius_m: day.radius_m,
        ..Order::at(meal.pickup)
    };
    Placement::new(numbered(number), order, Actor::system())
}

pub fn answer(rider: &RiderId, order: &OrderId, reply: Reply) -> Command {
    let action = match reply {
        Reply::Accept => Action::Accept(rider.clone()),
        Reply::Decline => Action::Decline(rider.clone()),
    };
    Command::by_system(order.clone(), action)
}

pub fn arrival(rider: &RiderId, stop: &Stop) -> Command {
    let note = Action::NoteArrival { rider: rider.clone(), stop: stop.action, position: stop.position };
    Command::by_system(stop.order_id.clone(), note)
}

/// The order changed hands at `done_s`.
pub fn report(rider: &RiderId, stop: &Stop, done_s: i64) -> Command {
    let action = match stop.action {
        StopAction::Pickup => Action::Pickup(Some(rider.clone())),
        StopAction::Dropoff => Action::Complete(Completion::by(Reporter::Rider(rider.clone()))),
        StopAction::Return => Action::Return(Some(rider.clone())),
    };
    Command::Act(Request {
        pressed_at: Some(at(done_s)),
        ..Request::new(stop.order_id.clone(), action, Actor::system())
    })
}
