//! A day of orders and shifts in Grubhub's format: metres on a plane, and minutes.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, anyhow, ensure};
use jiff::tz::Offset;

use crate::{
    commands::{
        backtest::{
            day::{Day, Meal, StopTimes, Wishes},
            ground::Ground,
            roster::{Ending, Roster, Shift},
        },
        files::{Column, Need, Row, Source, Table},
    },
    fleet::MAX_RADIUS_M,
    spatial::{METRES_PER_DEGREE, Position},
};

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

/// Any courier is in range of any order.
pub fn read_folder(folder: &Path) -> anyhow::Result<(Day, Roster)> {
    let columns = columns!["meters_per_minute", "pickup service minutes", "dropoff service minutes"];
    let parameters = rows(folder, "instance_parameters.txt", columns, |row| {
        let (pickup_s, dropoff_s) = (seconds(row, "pickup service minutes")?, seconds(row, "dropoff service minutes")?);
        Ok((amount(row, "meters_per_minute")?, StopTimes { pickup_s, dropoff_s }))
    })?;
    let &(metres_per_minute, stops) = parameters.first().context("instance_parameters.txt has no values")?;
    ensure!(metres_per_minute >= 6.0, "meters_per_minute must be 6 or more");
    let day = Day {
        orders: read_meals(folder)?,
        ground: Ground::Plane { metres_per_minute },
        stops: Some(stops),
        radius_m: MAX_RADIUS_M,
        offset: Offset::UTC,
    };
    Ok((day, read_couriers(folder)?))
}

fn read_meals(folder: &Path) -> anyhow::Result<Vec<Meal>> {
    let restaurants = rows(folder, "restaurants.txt", columns!["restaurant", "x", "y"], |row| {
        Ok((row.required("restaurant")?.to_owned(), place(row)?))
    })?;
    let restaurants: HashMap<_, _> = restaurants.into_iter().collect();
    let columns = columns!["order", "x", "y", "placement_time", "restaurant", "ready_time"];
    let mut meals = rows(folder, "orders.txt", columns, |row| {
        let restaurant = row.required("restaurant")?;
        Ok(Meal {
            name: row.required("order")?.to_owned(),
            pickup: *restaurants.get(restaurant).ok_or_else(|| format!("restaurants.txt has no `{restaurant}`"))?,
            restaurant: Some(restaurant.parse().map_err(|error| format!("restaurant {error}"))?),
            dropoff: place(row)?,
            placed_s: seconds(row, "placement_time")?,
            ready_s: Some(seconds(row, "ready_time")?),
            wishes: Wishes::default(),
        })
    })?;
    ensure!(!meals.is_empty(), "orders.txt has no orders");
    meals.sort_by_key(|meal| meal.placed_s);
    Ok(meals)
}

fn read_couriers(folder: &Path) -> anyhow::Result<Roster> {
    let couriers = rows(folder, "couriers.txt", columns!["courier", "x", "y", "on_time", "off_time"], |row| {
        let (on_s, off_s) = (seconds(row, "on_time")?, seconds(row, "off_time")?);
        Ok((
            row.required("courier")?.to_owned(),
            Shift { rider: 0, start: place(row)?, on_s, off_s, vehicle: None, max_size: None },
        ))
    })?;
    let numbered = couriers.into_iter().enumerate().map(|(rider, (name, shift))| (name, Shift { rider, ..shift }));
    let (riders, shifts) = numbered.unzip();
    Ok(Roster { riders, shifts, ending: Ending::AsGiven })
}
