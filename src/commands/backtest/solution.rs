//! Writes a day of fixed trips as the three files that Grubhub's evaluator reads. Their times are in minutes.

use std::{fs, path::Path};

use anyhow::{Context, ensure};

use super::{
    courier::{Call, Work},
    day::Meal,
    play::Outcome,
};
use crate::{dispatch::StopAction, ids::RestaurantId};

/// Stands for where a courier's shift begins.
const START_OF_SHIFT: &str = "0";

struct Tables {
    assignments: Vec<String>,
    orders: Vec<String>,
    moves: Vec<String>,
}

fn minutes(seconds: i64) -> f64 {
    seconds as f64 / 60.0
}

fn restaurant_of(meal: &Meal) -> &str {
    meal.restaurant.as_ref().map_or("", RestaurantId::as_str)
}

impl Outcome<'_> {
    pub fn write_solution(&self, folder: &Path) -> anyhow::Result<()> {
        let of_orders = self.world.day.orders.iter().flat_map(|meal| [meal.name.as_str(), restaurant_of(meal)]);
        for name in of_orders.chain(self.roster.riders.iter().map(String::as_str)) {
            ensure!(!name.contains(char::is_whitespace), "a solution cannot hold the name {name:?}, which has a space");
        }
        let mut tables = Tables {
            assignments: vec!["assignment_time pickup_time courier orders".into()],
            orders: vec!["order placement_time ready_time pickup_time dropoff_time courier".into()],
            moves: vec!["courier departure_time origin destination".into()],
        };
        for (shift, Work { calls, .. }) in self.roster.shifts.iter().zip(&self.work) {
            let courier = &self.roster.riders[shift.rider];
            let is_same_trip = |a: &Call, b: &Call| (a.action, b.action) != (StopAction::Dropoff, StopAction::Pickup);
            for trip in calls.chunk_by(is_same_trip) {
                self.add_trip(&mut tables, courier, trip);
            }
            self.add_moves(&mut tables, courier, calls);
        }
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        for (name, lines) in
            [("assignments", tables.assignments), ("orders", tables.orders), ("couriers", tables.moves)]
        {
            let file = folder.join(format!("solution_info_{name}.txt"));
            fs::write(&file, lines.join("\n") + "\n").with_context(|| format!("cannot write {}", file.display()))?;
        }
        Ok(())
    }

    fn add_trip(&self, tables: &mut Tables, courier: &str, trip: &[Call]) {
        let (pickups, dropoffs) = trip.split_at(trip.len() / 2);
        // The format has one time for them all.
        let pickup = minutes(pickups.last().map_or(0, |call| call.done_s));
        let assigned = minutes(self.tally.assigned_s[trip[0].order]);
        let names: Vec<_> = dropoffs.iter().map(|call| self.world.day.orders[call.order].name.as_str()).collect();
        tables.assignments.push(format!("{assigned} {pickup} {courier} {}", names.join(" ")));
        for call in dropoffs {
            let meal = &self.world.day.orders[call.order];
            let [placed, ready, dropoff] =
                [meal.placed_s, meal.ready_s.unwrap_or(meal.placed_s), call.done_s].map(minutes);
            tables.orders.push(format!("{} {placed} {ready} {pickup} {dropoff} {courier}", meal.name));
        }
    }

    fn add_moves(&self, tables: &mut Tables, courier: &str, calls: &[Call]) {
        let mut origin = START_OF_SHIFT;
        for call in calls {
            let Some(set_off_s) = call.set_off_s else { continue };
            let meal = &self.world.day.orders[call.order];
            let destination = match call.action {
                StopAction::Pickup | StopAction::Return => restaurant_of(meal),
                StopAction::Dropoff => meal.name.as_str(),
            };
            tables.moves.push(format!("{courier} {} {origin} {destination}", minutes(set_off_s)));
            origin = destination;
        }
    }
}
