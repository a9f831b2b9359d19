//! A search in many short commands: tiles are sized with `ZCOUNT`, split while they are crowded, and read nearest
//! first until no unread tile could hold a nearer rider.
//!
//! A tile is read as the range of scores that it is. `GEOSEARCH` would scan its neighbours too, and one of those may
//! be a whole city.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashSet},
};

use redis::Cmd;

use super::{Found, MAX_COUNT, Search};
use crate::{
    fleet::{Fleet, Status},
    spatial::Cell,
    store::{Result, Script, script},
};

script!(COUNT, "no-writes", "../lua/prelude.lua", "../lua/read.lua", "../lua/count.lua");
script!(TILES, "no-writes", "../lua/prelude.lua", "../lua/read.lua", "../lua/tiles.lua");

/// Tiles sized or read by one command.
const TILES_PER_CALL: usize = 192;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Tile {
    /// To its nearest point, rounded down.
    distance_m: u32,
    cell: Cell,
    members: usize,
}

impl Fleet {
    pub(super) async fn search_tiles(&self, search: &Search) -> Result<Vec<Found>> {
        metrics::counter!("nearhand_tiled_searches_total").increment(1);
        let (centre, bounds, statuses) = (search.region.centre(), search.region.bounds(), search.filter.statuses());
        let zone_bounds = search.filter.zone.as_ref().map_or(bounds, |zone| zone.bounds());
        let mut horizon_m = search.region.reach_m();
        let mut unsized_cells = Cell::covering(&bounds, 4);
        let mut frontier = BinaryHeap::new();
        let (mut found, mut listed) = (Vec::<Found>::new(), HashSet::new());
        // Small bites first, since the nearest tile usually settles it.
        let mut appetite = (search.limit / 2).clamp(64, MAX_COUNT / 2);
        loop {
            unsized_cells.retain(|cell| {
                let cell = cell.bounds();
                cell.intersects(&bounds) && cell.intersects(&zone_bounds) && cell.distance_m(centre) <= horizon_m
            });
            let counts = self.count(&unsized_cells, statuses).await?;
            for (cell, counts) in unsized_cells.drain(..).zip(counts.chunks(statuses.len())) {
                let tile =
                    Tile { distance_m: cell.bounds().distance_m(centre) as u32, cell, members: counts.iter().sum() };
                frontier.extend((tile.members > 0).then_some(Reverse(tile)));
            }

            let (mut ripe, mut taken) = (Vec::new(), 0);
            while taken < appetite
                && ripe.len().max(unsized_cells.len()) < TILES_PER_CALL
                && let Some(Reverse(tile)) = frontier.pop().filter(|tile| f64::from(tile.0.distance_m) <= horizon_m)
            {
                match tile.cell.split().filter(|_| tile.members > appetite) {
                    Some(parts) => unsized_cells.extend(parts),
                    None => ripe.push(tile.cell),
                }
                taken += if tile.members > appetite { appetite / 2 } else { tile.members };
            }
            if ripe.is_empty() && unsized_cells.is_empty() {
                return Ok(found);
            }
            if ripe.is_empty() {
                continue;
            }

            for rider in self.sight(&TILES, &self.tile_call(&TILES, &ripe, statuses)).await?.riders()? {
                let candidate = search.measure(rider);
                // A rider who moves between two reads can be in both.
                if candidate.distance_m <= horizon_m
                    && search.accepts(&candidate)
                    && listed.insert(candidate.rider.id.clone())
                {
                    found.push(candidate);
                }
            }
            Found::keep_nearest(&mut found, search.limit);
            match found.get(search.limit.saturating_sub(1)) {
                Some(last) => horizon_m = last.distance_m,
                None => appetite = (appetite * 3 / 2).min(MAX_COUNT),
            }
        }
    }

    /// For each cell in turn, its members of each status.
    pub(in crate::fleet) async fn count(&self, cells: &[Cell], statuses: &[Status]) -> Result<Vec<usize>> {
        let mut counts = Vec::new();
        for slice in cells.chunks(TILES_PER_CALL) {
            counts.append(&mut self.run(&COUNT, &self.tile_call(&COUNT, slice, statuses)).await?);
        }
        Ok(counts)
    }

    fn tile_call(&self, script: &Script, cells: &[Cell], statuses: &[Status]) -> Cmd {
        let mut call = script.call(self.keys.searchable());
        for scores in cells.iter().map(|cell| cell.scores()) {
            for status in statuses {
                call.arg(status.number()).arg(scores.start).arg(scores.end - 1);
            }
        }
        call
    }
}
