//! A day of orders and shifts in Grubhub's format: metres on a plane, and minutes.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, anyhow, ensure};

use crate::{
    files::{Column, Need, Row, Source, Table},
    spatial::{METRES_PER_DEGREE, Position},
};

pub struct Instance {
    pub metres_per_minute: f64,
    /// The whole stop, at the middle of which the order changes hands.
    pub pickup_s: i64,
    pub dropoff_s: i64,
    pub restaurants: Vec<Restaurant>,
    /// In the order in which they were placed.
    pub orders: Vec<Meal>,
    pub couriers: Vec<Shift>,
}

pub struct Restaurant {
    pub name: String,
    pub position: Position,
}

pub struct Meal {
    pub name: String,
    pub placed_s: i64,
    pub ready_s: i64,
    /// By its index.
    pub restaurant: usize,
    pub diner: Position,
}

pub struct Shift {
    pub name: String,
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
    let [east, north] = [amount(row, "x")?, amount(row, "y")?].map(|metres| metres / METRES_PER_DEGREE);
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
            Ok(Restaurant { name: row.required("restaurant")?.to_owned(), position: place(row)? })
        })?;
        let by_name: HashMap<_, _> = restaurants.iter().map(|restaurant| restaurant.name.as_str()).zip(0..).collect();
        let mut orders = rows(
            folder,
            "orders.txt",
            columns!["order", "x", "y", "placement_time", "restaurant", "ready_time"],
            |row| {
                let name = row.required("restaurant")?;
                let restaurant = *by_name.get(name).ok_or_else(|| format!("restaurants.txt has no `{name}`"))?;
                Ok(Meal {
                    name: row.required("order")?.to_owned(),
                    placed_s: seconds(row, "placement_time")?,
                    ready_s: seconds(row, "ready_time")?,
                    restaurant,
                    diner: place(row)?,
                })
            },
        )?;
        ensure!(!orders.is_empty(), "orders.txt has no orders");
        orders.sort_by_key(|meal| meal.placed_s);
        let couriers = rows(folder, "couriers.txt", columns!["courier", "x", "y", "on_time", "off_time"], |row| {
            Ok(Shift {
                name: row.required("courier")?.to_owned(),
                start: place(row)?,
                on_s: seconds(row, "on_time")?,
                off_s: seconds(row, "off_time")?,
            })
        })?;
        Ok(Self { metres_per_minute, pickup_s, dropoff_s, restaurants, orders, couriers })
    }

    /// Keeps this share of the couriers, spread evenly through the file.
    pub fn keep_couriers(&mut self, share: f64) {
        let kept_of = |count: usize| (count as f64 * share).floor();
        let mut is_kept = (0..).map(|number| kept_of(number + 1) > kept_of(number));
        self.couriers.retain(|_| is_kept.next() == Some(true));
    }

    /// Of its restaurants, orders and couriers.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        let restaurants = self.restaurants.iter().map(|restaurant| &restaurant.name);
        let orders = self.orders.iter().map(|meal| &meal.name);
        restaurants.chain(orders).chain(self.couriers.iter().map(|shift| &shift.name))
    }

    /// Rounded up to whole minutes, as the format has it.
    pub fn travel_s(&self, from: Position, to: Position) -> i64 {
        // Metres that have been through degrees may be out by a little, which must not add a minute.
        const ROUNDING_M: f64 = 1e-6;
        ((distance_m(from, to) - ROUNDING_M) / self.metres_per_minute).ceil() as i64 * 60
    }
}

/// On the plane.
pub fn distance_m(from: Position, to: Position) -> f64 {
    ((to.lat() - from.lat()).powi(2) + (to.lon() - from.lon()).powi(2)).sqrt() * METRES_PER_DEGREE
}

/// The place that is this share of the way from one to another.
pub fn part_way(from: Position, to: Position, share: f64) -> Position {
    let (lat, lon) = (from.lat() + share * (to.lat() - from.lat()), from.lon() + share * (to.lon() - from.lon()));
    Position::new(lat, lon).unwrap_or(to)
}
