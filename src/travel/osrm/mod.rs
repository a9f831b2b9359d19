//! Travel times from an OSRM server, which holds one profile.

mod client;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use tokio::time::timeout;

use self::client::{Client, Failure};
use super::Fallback;
use crate::{
    roads::{Journey, MAX_SNAP_M, Profile, Route, Start},
    spatial::Position,
    store::SecretUrl,
};

/// By default, OSRM takes a table of up to 100 by 100.
const USUAL_TABLE_SIDE: usize = 100;
const TABLES_AT_ONCE: usize = 4;
/// A server that is slow, and never quite times out, must not use up a matching round's time.
const ALL_TABLES_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Osrm {
    client: Client,
    profile: Profile,
    /// It shrinks to fit a server with a lower limit.
    table_side: AtomicUsize,
}

/// Some of a table's starts and ends, by index.
struct Block {
    starts: Vec<usize>,
    ends: Vec<usize>,
}

#[derive(Deserialize)]
struct Waypoint {
    /// From the point asked about to the road. OSRM snaps from any distance, even from another continent.
    distance: f64,
}

#[derive(Deserialize)]
struct TableAnswer {
    sources: Vec<Waypoint>,
    destinations: Vec<Waypoint>,
    durations: Vec<Vec<Option<f64>>>,
    distances: Vec<Vec<Option<f64>>>,
}

#[derive(Deserialize)]
struct RouteAnswer {
    waypoints: [Waypoint; 2],
    routes: [FoundRoute; 1],
}

#[derive(Deserialize)]
struct FoundRoute {
    duration: f64,
    distance: f64,
    geometry: Line,
}

#[derive(Deserialize)]
struct Line {
    coordinates: Vec<[f64; 2]>,
}

impl Osrm {
    pub fn new(profile: Profile, url: SecretUrl) -> anyhow::Result<Self> {
        Ok(Self { client: Client::new(profile, url)?, profile, table_side: AtomicUsize::new(USUAL_TABLE_SIDE) })
    }

    pub async fn journeys(
        &self,
        starts: &[Start],
        ends: &[Position],
        pairs: &[(usize, usize)],
    ) -> Result<Vec<Journey>, Fallback> {
        timeout(ALL_TABLES_TIMEOUT, self.tables(starts, ends, pairs)).await.unwrap_or(Err(Fallback::OsrmUnavailable))
    }

    async fn tables(
        &self,
        starts: &[Start],
        ends: &[Position],
        pairs: &[(usize, usize)],
    ) -> Result<Vec<Journey>, Fallback> {
        loop {
            let side = self.table_side.load(Relaxed);
            let blocks = blocks(pairs, side);
            let asking: Vec<_> = blocks.iter().map(|block| self.table(starts, ends, block)).collect();
            match stream::iter(asking).buffered(TABLES_AT_ONCE).try_collect::<Vec<_>>().await {
                Ok(answers) => return self.cells(&blocks, &answers, pairs).ok_or(Fallback::OsrmUnavailable),
                Err(Failure::TooBig) if side > 1 => self.table_side.fetch_min(side / 2, Relaxed),
                Err(_) => return Err(Fallback::OsrmUnavailable),
            };
        }
    }

    async fn table(&self, starts: &[Start], ends: &[Position], block: &Block) -> Result<TableAnswer, Failure> {
        let sources = block.starts.iter().map(|&start| starts[start].position);
        let points: Vec<_> = sources.chain(block.ends.iter().map(|&end| ends[end])).collect();
        let list = |range: std::ops::Range<usize>| range.map(|index| index.to_string()).collect::<Vec<_>>().join(";");
        let (sources, destinations) = (list(0..block.starts.len()), list(block.starts.len()..points.len()));
        let options = format!("sources={sources}&destinations={destinations}&annotations=duration,distance");
        self.client.get("table", &points, &options).await
    }

    /// `None` if an answer is not of the size that was asked for.
    fn cells(&self, blocks: &[Block], answers: &[TableAnswer], pairs: &[(usize, usize)]) -> Option<Vec<Journey>> {
        let cell = |(start, end): &(usize, usize)| {
            let first = blocks.partition_point(|block| block.ends.last() < Some(end));
            let (answer, row, column) = blocks.iter().zip(answers).skip(first).find_map(|(block, answer)| {
                Some((answer, block.starts.binary_search(start).ok()?, block.ends.binary_search(end).ok()?))
            })?;
            let on_road = answer.durations.get(row)?.get(column)?.zip(*answer.distances.get(row)?.get(column)?);
            Some(self.journey([answer.sources.get(row)?, answer.destinations.get(column)?], on_road))
        };
        pairs.iter().map(cell).collect()
    }

    /// Adds the straight stretches to the road and from it, as the embedded graph does.
    fn journey(&self, [from, to]: [&Waypoint; 2], on_road: Option<(f64, f64)>) -> Journey {
        let off_road_m = from.distance + to.distance;
        match on_road {
            _ if from.distance.max(to.distance) > MAX_SNAP_M => Journey::OffMap,
            Some((seconds, metres)) => Journey::ByRoad {
                seconds: seconds.max(0.0) + off_road_m / self.profile.line_mps(),
                metres: metres.max(0.0) + off_road_m,
            },
            None => Journey::NoRoute,
        }
    }

    pub async fn route(&self, from: Position, to: Position) -> Result<Route, Fallback> {
        let answer = self.client.get("route", &[from, to], "overview=full&geometries=geojson").await;
        let RouteAnswer { waypoints, routes: [route] } = answer.map_err(|failure| match failure {
            Failure::NoRoute => Fallback::NoRoute,
            _ => Fallback::OsrmUnavailable,
        })?;
        match self.journey(waypoints.each_ref(), Some((route.duration, route.distance))) {
            Journey::ByRoad { seconds, metres } => {
                let on_road = route.geometry.coordinates.iter().filter_map(|&[lon, lat]| Position::new(lat, lon).ok());
                Ok(Route { seconds, metres, points: [from].into_iter().chain(on_road).chain([to]).collect() })
            }
            journey => Err(Fallback::of(journey)),
        }
    }
}

/// Tables of at most `side` by `side` that cover the pairs, in the order of their ends.
fn blocks(pairs: &[(usize, usize)], side: usize) -> Vec<Block> {
    let mut starts_by_end = BTreeMap::<usize, Vec<usize>>::new();
    for &(start, end) in pairs {
        starts_by_end.entry(end).or_default().push(start);
    }
    let mut blocks = Vec::new();
    for ends in starts_by_end.keys().copied().collect::<Vec<_>>().chunks(side) {
        let starts: BTreeSet<_> = ends.iter().flat_map(|end| &starts_by_end[end]).copied().collect();
        let starts: Vec<_> = starts.into_iter().collect();
        blocks.extend(starts.chunks(side).map(|starts| Block { starts: starts.to_vec(), ends: ends.to_vec() }));
    }
    blocks
}
