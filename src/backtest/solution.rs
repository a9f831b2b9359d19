//! Writes a day of fixed trips as the three files that Grubhub's evaluator reads. Their times are in minutes.

use std::{fs, path::Path};

use anyhow::{Context, ensure};

use super::{Day, courier::Call, instance::Shift};
use crate::dispatch::StopAction;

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

impl Day<'_> {
    pub fn write_solution(&self, folder: &Path) -> anyhow::Result<()> {
        for name in self.instance.names() {
            ensure!(!name.contains(char::is_whitespace), "a solution cannot hold the name {name:?}, which has a space");
        }
        let mut tables = Tables {
            assignments: vec!["assignment_time pickup_time courier orders".into()],
            orders: vec!["order placement_time ready_time pickup_time dropoff_time courier".into()],
            moves: vec!["courier departure_time origin destination".into()],
        };
        for (shift, calls) in self.instance.couriers.iter().zip(&self.calls) {
            let is_same_trip = |a: &Call, b: &Call| (a.action, b.action) != (StopAction::Dropoff, StopAction::Pickup);
            for trip in calls.chunk_by(is_same_trip) {
                self.add_trip(&mut tables, shift, trip);
            }
            self.add_moves(&mut tables, shift, calls);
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

    fn add_trip(&self, tables: &mut Tables, shift: &Shift, trip: &[Call]) {
        let (pickups, dropoffs) = trip.split_at(trip.len() / 2);
        // The format has one time for them all.
        let pickup = minutes(pickups.last().map_or(0, |call| call.done_s));
        let (assigned, courier) = (minutes(self.assigned_s[trip[0].order]), &shift.name);
        let names: Vec<_> = dropoffs.iter().map(|call| self.instance.orders[call.order].name.as_str()).collect();
        tables.assignments.push(format!("{assigned} {pickup} {courier} {}", names.join(" ")));
        for call in dropoffs {
            let meal = &self.instance.orders[call.order];
            let [placed, ready, dropoff] = [meal.placed_s, meal.ready_s, call.done_s].map(minutes);
            tables.orders.push(format!("{} {placed} {ready} {pickup} {dropoff} {courier}", meal.name));
        }
    }

    fn add_moves(&self, tables: &mut Tables, shift: &Shift, calls: &[Call]) {
        let mut origin = START_OF_SHIFT;
        for call in calls {
            let Some(set_off_s) = call.set_off_s else { continue };
            let meal = &self.instance.orders[call.order];
            let destination = match call.action {
                StopAction::Pickup | StopAction::Return => &self.instance.restaurants[meal.restaurant].name,
                StopAction::Dropoff => &meal.name,
            };
            tables.moves.push(format!("{} {} {origin} {destination}", shift.name, minutes(set_off_s)));
            origin = destination;
        }
    }
}
