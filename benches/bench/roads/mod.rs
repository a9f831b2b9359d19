//! The embedded road graph beside a real OSRM server, on the extract that `ROADS` names.

mod accuracy;
mod preparation;
mod round;
mod serving;
mod size;

use std::path::PathBuf;

use nearhand::{
    roads::{self, Profile, RoadClass, Roads},
    spatial::{BoundingBox, Position},
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::Value;

use crate::{harness::Osrm, is_wanted};

const OSRM_OPTIONS: [&str; 2] = ["--max-table-size", "1000"];

/// A real city, and points on its streets.
pub struct Place {
    pub path: PathBuf,
    pub roads: Roads,
    pub riders: Vec<Position>,
    pub pickups: Vec<Position>,
}

impl Place {
    fn read(path: PathBuf) -> Self {
        let roads = Roads::new(roads::read(std::slice::from_ref(&path)).unwrap());
        let (streets, _) = roads.streets("-180,-85,180,85".parse::<BoundingBox>().unwrap(), usize::MAX);
        let in_town = streets.iter().filter(|street| matches!(street.class, RoadClass::Main | RoadClass::Street));
        let pieces: Vec<_> = in_town.flat_map(|street| street.points.windows(2)).collect();
        let mut random = StdRng::seed_from_u64(1);
        let mut point = || {
            let [from, to] = **pieces.choose(&mut random).unwrap() else { unreachable!("a window holds two points") };
            from.travel(from.bearing_deg(to), from.distance_m(to) * random.random_range(0.0..1.0))
        };
        let [riders, pickups] = [100_000, 5_000].map(|count| (0..count).map(|_| point()).collect());
        Self { path, roads, riders, pickups }
    }
}

pub async fn run() {
    let Some(path) = std::env::var_os("ROADS").filter(|path| !path.is_empty()) else {
        return println!("\nRoads: skipped for want of an extract. Give ROADS=/path/to/city.osm.pbf");
    };
    let place = Place::read(std::fs::canonicalize(path).unwrap());
    println!("\nRoads: {}", place.path.display());
    if is_wanted("start-up") {
        size::run(&place).await;
    }
    if is_wanted("preparation") {
        preparation::run(&place.path).await;
    }
    if !["accuracy", "round", "serving"].into_iter().any(is_wanted) {
        return;
    }
    let osrm = Osrm::start(&place.path, "car", &OSRM_OPTIONS).await;
    place.roads.prepare(Profile::Car);
    if is_wanted("accuracy") {
        accuracy::heading();
        accuracy::run(&place, Profile::Car, &osrm).await;
        place.roads.prepare(Profile::Bicycle);
        accuracy::run(&place, Profile::Bicycle, &Osrm::start(&place.path, "bicycle", &OSRM_OPTIONS).await).await;
    }
    if is_wanted("round") {
        round::run(&place, &osrm).await;
    }
    if is_wanted("serving") {
        serving::run(&place, &osrm).await;
    }
}

fn coordinates<'a>(points: impl IntoIterator<Item = &'a Position>) -> String {
    let pairs: Vec<_> = points.into_iter().map(|point| format!("{:.6},{:.6}", point.lon(), point.lat())).collect();
    pairs.join(";")
}

/// OSRM's answer, unparsed.
async fn osrm_table(osrm: &Osrm, starts: &[Position], ends: &[Position]) -> bytes::Bytes {
    let list = |range: std::ops::Range<usize>| range.map(|index| index.to_string()).collect::<Vec<_>>().join(";");
    let (sources, destinations) = (list(0..starts.len()), list(starts.len()..starts.len() + ends.len()));
    let points = coordinates(starts.iter().chain(ends));
    let url =
        format!("{}/table/v1/x/{points}?sources={sources}&destinations={destinations}&skip_waypoints=true", osrm.url);
    reqwest::get(url).await.unwrap().error_for_status().unwrap().bytes().await.unwrap()
}

/// By start, and then by end.
fn durations(table: &[u8]) -> Vec<Vec<Option<f64>>> {
    serde_json::from_value(serde_json::from_slice::<Value>(table).unwrap()["durations"].take()).unwrap()
}

fn every_pair(starts: usize, ends: usize) -> Vec<(usize, usize)> {
    (0..starts).flat_map(|start| (0..ends).map(move |end| (start, end))).collect()
}
