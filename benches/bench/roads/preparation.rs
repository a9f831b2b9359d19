//! From a file to a map that is ready for long journeys, beside OSRM's partition method.

use std::{path::Path, time::Instant};

use nearhand::roads::{self, Profile, Roads};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{
    harness::{Extract, ExtractFile, Osrm, in_town},
    load::cpu_seconds,
};

const BLOCK_M: f64 = 100.0;
const JITTER_M: f64 = 15.0;

pub async fn run(extract: &Path) {
    println!("\n{:<28}{:>14}{:>14}{:>14}", "Preparation, seconds", "CPU, for a car", "all four", "OSRM, a car");
    for side in [25, 50, 100] {
        compare(&format!("a grid of {side} by {side}"), &grid(side).path).await;
    }
    compare("the extract", extract).await;
}

async fn compare(name: &str, path: &Path) {
    let used_s = || cpu_seconds(&[std::process::id()]);
    let before_s = used_s();
    let roads = Roads::new(roads::read(&[path.to_owned()]).unwrap());
    roads.prepare(Profile::Car);
    let car_s = used_s() - before_s;
    for profile in Profile::ALL {
        roads.prepare(profile);
    }
    let all_s = used_s() - before_s;

    let started = Instant::now();
    Osrm::prepare(path, "car", &["osrm-partition", "osrm-customize"]).await;
    println!("  {name:<26}{car_s:>14.2}{all_s:>14.2}{:>14.2}", started.elapsed().as_secs_f64());
}

/// Streets that are all alike, which is the hardest kind of map to prepare.
fn grid(side: i64) -> ExtractFile {
    let (mut extract, mut random) = (Extract::default(), StdRng::seed_from_u64(1));
    let id = |column: i64, row: i64| row * side + column + 1;
    for (column, row) in (0..side).flat_map(|column| (0..side).map(move |row| (column, row))) {
        let [east_m, north_m] =
            [column, row].map(|line| line as f64 * BLOCK_M + random.random_range(-JITTER_M..JITTER_M));
        let position = in_town(east_m, north_m);
        extract.node(id(column, row), position.lat(), position.lon(), &[]);
    }
    for line in 0..side {
        let (eastward, northward): (Vec<_>, Vec<_>) = (0..side).map(|step| (id(step, line), id(line, step))).unzip();
        extract.way(2 * line + 1, &eastward, &[("highway", "residential")]);
        extract.way(2 * line + 2, &northward, &[("highway", "residential")]);
    }
    extract.save()
}
