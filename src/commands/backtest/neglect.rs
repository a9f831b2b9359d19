//! Watches for what a mean hides: food that waits while a rider who could have it does nothing.

use jiff::Timestamp;

use super::{courier::Courier, ids::number_of, service::Service};
use crate::{
    commands::simulation::habits::Quirk,
    dispatch::matching::{Candidate, Round, could_have},
};

/// The longest that any order in the backlog has been ready while one of these riders, who answers offers and could
/// have it, has been offered nothing. It is `record_s` if none is longer than that.
pub fn longest_s(record_s: i64, round: &Round, service: &Service, free: &[Candidate], couriers: &[Courier]) -> i64 {
    let now_s = round.now.as_second();
    let mut idle = Vec::new();
    for rider in free {
        let courier = &couriers[number_of(rider.id.as_str())];
        let idle_s = now_s - rider.last_worked_at.map_or(0, Timestamp::as_second).max(courier.shift.on_s);
        if idle_s > record_s && courier.luck.quirk != Some(Quirk::NeverAnswers) {
            idle.push((rider, idle_s));
        }
    }
    if idle.is_empty() {
        return record_s;
    }
    let mut longest_s = record_s;
    for order in service.backlog() {
        let ready_s = now_s - order.when_ready_from(order.created_at).as_second();
        if ready_s > longest_s {
            let able = idle.iter().filter(|(rider, _)| could_have(round, order, rider));
            longest_s = able.map(|(_, idle_s)| ready_s.min(*idle_s)).fold(longest_s, i64::max);
        }
    }
    longest_s
}
