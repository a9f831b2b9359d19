//! A day of orders and shifts in Grubhub's format: metres on a plane, and minutes.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, anyhow, ensure};

use crate::{
    files::{Column, Need, Row, Source, Table},
    spatial::Position,
};

pub struct Instance {
    pub metres_per_minute: f64,
    /// The whole stop, at the middle of which the order changes hands.
    pub pickup_s: i64,
    pub dropoff_s: i64,
    /// In the order in which they were placed.
    pub orders: Vec<Meal>,
    pub couriers: Vec<Shift>,
}

pub struct Meal {
    pub placed_s: i64,
    pub ready_s: i64,
    pub restaurant: Position,
    pub diner: Position,
}

pub struct Shift {
    pub start: Position,
    pub on_s: i64,
    pub off_s: i64,
}

macro_rules! columns {
    ($($name:literal),+) => { &[$(Column { field: $name, names: &[$name], need: Need::Required }),+] };
}

fn rows<T>(
    folder: &Path,
    name: &str,
    columns: &[Column],
    read: impl Fn(&Row) -> Result<T, String>,
) -> anyhow::Result<Vec<T>> {
    let source = Source::plain(folder.join(name));
    let table = Table::open(&source, columns)?;
    let items = table.rows().map(|(place, row)| {
        let item = row.and_then(|row| read(&row));
        item.map_err(|reason| anyhow!("{}, {place}: {reason}", source.file.display()))
    });
    items.collect()
}

/// Whole metres and minutes reach the thousands, where `1,234` could be read in two ways.
fn amount(row: &Row, field: &str) -> Result<f64, String> {
    let cell = row.required(field)?;
    match cell.rsplit_once(',') {
        Some((_, digits)) if digits.len() == 3 => {
            Err(format!("{field} is `{cell}`: write it with no thousands separator"))
        }
        _ => row.required_number(field),
    }
}

/// The plane is laid on the equator, where a city's worth of it is flat to a few parts in a million.
fn place(row: &Row) -> Result<Position, String> {
    let [east, north] = [amount(row, "x")?, amount(row, "y")?].map(|metres| metres / crate::spatial::METRES_PER_DEGREE);
    Position::new(north, east)
        .ok()
        .filter(|_| north.abs() < 3.0)
        .ok_or_else(|| "x and y must be metres within a city".into())
}

fn seconds(row: &Row, field: &str) -> Result<i64, String> {
    let minutes = Some(amount(row, field)?).filter(|minutes| (0.0..=50_000.0).contains(minutes));
    minutes
        .map(|minutes| (minutes * 60.0).round() as i64)
        .ok_or_else(|| format!("{field} must be from 0 to 50000 minutes"))
}

impl Instance {
    pub fn read(folder: &Path) -> anyhow::Result<Self> {
        let columns = columns!["meters_per_minute", "pickup service minutes", "dropoff service minutes"];
        let parameters = rows(folder, "instance_parameters.txt", columns, |row| {
            Ok((
                amount(row, "meters_per_minute")?,
                seconds(row, "pickup service minutes")?,
                seconds(row, "dropoff service minutes")?,
            ))
        })?;
        let &(metres_per_minute, pickup_s, dropoff_s) =
            parameters.first().context("instance_parameters.txt has no values")?;
        ensure!(metres_per_minute >= 6.0, "meters_per_minute must be 6 or more");

        let restaurants = rows(folder, "restaurants.txt", columns!["restaurant", "x", "y"], |row| {
            Ok((row.required("restaurant")?.to_owned(), place(row)?))
        })?;
        let restaurants: HashMap<_, _> = restaurants.into_iter().collect();
        let mut orders =
            rows(folder, "orders.txt", columns!["x", "y", "placement_time", "restaurant", "ready_time"], |row| {
                let name = row.required("restaurant")?;
                let restaurant = *restaurants.get(name).ok_or_else(|| format!("restaurants.txt has no `{name}`"))?;
                Ok(Meal {
                    placed_s: seconds(row, "placement_time")?,
                    ready_s: seconds(row, "ready_time")?,
                    restaurant,
                    diner: place(row)?,
                })
            })?;
        ensure!(!orders.is_empty(), "orders.txt has no orders");
        orders.sort_by_key(|meal| meal.placed_s);
        let couriers = rows(folder, "couriers.txt", columns!["x", "y", "on_time", "off_time"], |row| {
            Ok(Shift { start: place(row)?, on_s: seconds(row, "on_time")?, off_s: seconds(row, "off_time")? })
        })?;
        Ok(Self { metres_per_minute, pickup_s, dropoff_s, orders, couriers })
    }

    /// Rounded up to whole minutes, as the format has it.
    pub fn travel_s(&self, from: Position, to: Position) -> i64 {
        (from.distance_m(to) / self.metres_per_minute).ceil() as i64 * 60
    }
}
