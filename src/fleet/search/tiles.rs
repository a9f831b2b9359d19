//! A search in many short commands: tiles are sized with `ZCOUNT`, split while they are crowded, and read nearest
//! first until no unread tile could hold a nearer rider.
//!
//! A tile is read as the range of scores that it is. `GEOSEARCH` would scan its neighbours too, and one of those may
//! be a whole city.

use std::{cmp::Reverse, collections::BinaryHeap};

use redis::Value;

use super::{Found, MAX_COUNT, Search};
use crate::{
    fleet::{Reader, Status},
    spatial::Cell,
    store::{Error, Lane, Result},
};

/// Tiles sized or read in one round trip.
const TILES_PER_CALL: usize = 256;

/// One cell of one status's set.
type Place = (Cell, Status);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Tile {
    /// To its nearest point, rounded down.
    distance_m: u32,
    place: Place,
    members: usize,
}

fn places(cells: impl IntoIterator<Item = Cell>, statuses: &[Status]) -> impl Iterator<Item = Place> {
    cells.into_iter().flat_map(move |cell| statuses.iter().map(move |&status| (cell, status)))
}

pub async fn find(reader: &Reader, search: &Search) -> Result<Vec<Found>> {
    metrics::counter!("nearhand_tiled_searches_total").increment(1);
    let (centre, bounds) = (search.region.centre(), search.region.bounds());
    let zone_bounds = search.filter.zone.as_ref().map_or(bounds, |zone| zone.bounds());
    let mut horizon_m = search.region.reach_m();
    let mut unsized_places: Vec<_> = places(Cell::covering(&bounds, 8), search.filter.statuses()).collect();
    let mut frontier = BinaryHeap::new();
    let (mut found, mut listed) = (Vec::<Found>::new(), foldhash::HashSet::default());
    // Small batches first, since the nearest tiles usually settle it.
    let mut batch_size = search.limit.clamp(64, MAX_COUNT);
    loop {
        unsized_places.retain(|(cell, _)| {
            let cell = cell.bounds();
            cell.intersects(&bounds) && cell.intersects(&zone_bounds) && cell.distance_m(centre) <= horizon_m
        });
        let counts = count_places(reader, &unsized_places).await?;
        for (place, members) in unsized_places.drain(..).zip(counts).filter(|(_, members)| *members > 0) {
            frontier.push(Reverse(Tile { distance_m: place.0.bounds().distance_m(centre) as u32, place, members }));
        }

        let (mut to_read, mut taken) = (Vec::new(), 0);
        while taken < batch_size
            && to_read.len().max(unsized_places.len()) < TILES_PER_CALL
            && let Some(Reverse(tile)) = frontier.pop().filter(|tile| f64::from(tile.0.distance_m) <= horizon_m)
        {
            let (cell, status) = tile.place;
            match cell.split().filter(|_| tile.members > batch_size / 2) {
                Some(parts) => unsized_places.extend(parts.map(|part| (part, status))),
                None => to_read.push(tile.place),
            }
            taken += tile.members.min(batch_size / 2);
        }
        if to_read.is_empty() && unsized_places.is_empty() {
            Found::keep_nearest(&mut found, search.limit);
            return Ok(found);
        }
        if to_read.is_empty() {
            continue;
        }

        for rider in
            ask(reader, "ZRANGE", Some("BYSCORE"), &to_read).await?.iter().flat_map(|tile| reader.riders_in(tile))
        {
            let candidate = search.measure(rider?);
            // A rider who moves between two reads can be in both.
            if candidate.distance_m <= horizon_m
                && search.accepts(&candidate)
                && listed.insert(candidate.rider.id.clone())
            {
                found.push(candidate);
            }
        }
        if found.len() < search.limit {
            batch_size = (batch_size * 3 / 2).min(MAX_COUNT);
        } else {
            horizon_m = found.select_nth_unstable_by(search.limit - 1, Found::nearest_first).1.distance_m;
            found.truncate(search.limit);
        }
    }
}

/// For each cell in turn, its members of each status.
pub async fn count_in_cells(reader: &Reader, cells: &[Cell], statuses: &[Status]) -> Result<Vec<usize>> {
    count_places(reader, &places(cells.iter().copied(), statuses).collect::<Vec<_>>()).await
}

async fn count_places(reader: &Reader, places: &[Place]) -> Result<Vec<usize>> {
    let mut counts = Vec::new();
    for slice in places.chunks(TILES_PER_CALL) {
        let replies = Value::Array(ask(reader, "ZCOUNT", None, slice).await?);
        counts.append(&mut redis::from_redis_value(replies).map_err(Error::malformed)?);
    }
    Ok(counts)
}

async fn ask(reader: &Reader, command: &str, option: Option<&str>, places: &[Place]) -> Result<Vec<Value>> {
    reader
        .read(Lane::Bulk, |commands| {
            for (cell, status) in places {
                let (mut ask, scores) = (redis::Cmd::with_capacity(5, 128), cell.scores());
                ask.arg(command).arg(reader.positions_key(*status)).arg(scores.start).arg(scores.end - 1).arg(option);
                commands.add_command(ask);
            }
        })
        .await
}
