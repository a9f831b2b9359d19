//! How often `/v1/places` puts the right door first, how fast it is, and what its index costs.

mod country;
mod real;
mod typing;

use std::{collections::HashMap, time::Instant};

use nearhand::spatial::Position;
use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};

use self::country::Script;
use crate::{
    harness::{ExtractFile, Service, resident_mb},
    is_wanted,
    load::cpu_seconds,
};

const QUERIES: usize = 1000;
/// A building and the shop in it may both carry an address, and either is right.
const RIGHT_WITHIN_M: f64 = 50.0;

pub struct Door {
    street: String,
    number: String,
    town: Option<String>,
    postcode: Option<String>,
    position: Position,
}

pub async fn run() {
    if let Ok(paths) = std::env::var("ADDRESSES") {
        for path in paths.split(',') {
            measure(path, &[path], &real::doors(path.as_ref())).await;
        }
        return;
    }
    for (name, script) in [("made up, Latin", Script::Latin), ("made up, Korean", Script::Korean)] {
        if is_wanted(name) {
            let (files, doors) = country::make(script);
            measure(name, &files.iter().map(ExtractFile::arg).collect::<Vec<_>>(), &doors).await;
        }
    }
}

async fn measure(name: &str, paths: &[&str], doors: &[Door]) {
    let args: Vec<_> = paths.iter().flat_map(|path| ["--roads", path]).collect();
    let service = Service::start(&args).await;
    let (cpu_s, mb) = (cpu_seconds(&[service.pid()]), resident_mb(service.pid()));
    println!("\nPlaces, {name}: {} addresses, serving after {cpu_s:.1} s of CPU in {mb:.0} MB", doors.len());
    println!("{:<16}{:>12}{:>9}{:>9}{:>9}", "", "right first", "p50 ms", "p99 ms", "CPU ms");

    let mut namesakes: HashMap<_, Vec<_>> = HashMap::new();
    for door in doors {
        namesakes.entry((&door.street, &door.number)).or_default().push(door);
    }
    let random = &mut StdRng::seed_from_u64(1);
    let sample: Vec<_> = doors.sample(random, QUERIES).collect();
    for (row, is_careless) in [("as written", false), ("careless", true)] {
        let (mut right, mut times_ms, cpu_before) = (0, Vec::new(), cpu_seconds(&[service.pid()]));
        for door in &sample {
            let query = if is_careless { typing::careless(door, random) } else { typing::as_written(door) };
            let started = Instant::now();
            let found = first_door(&service, &query.text).await;
            times_ms.push(started.elapsed().as_secs_f64() * 1e3);
            // With no town, nothing tells one town's 12 High Street from another's.
            let mut meant = namesakes[&(&door.street, &door.number)]
                .iter()
                .filter(|other| !query.has_town || other.town == door.town);
            if found.is_some_and(|found| meant.any(|door| door.position.distance_m(found) <= RIGHT_WITHIN_M)) {
                right += 1;
            } else if std::env::var_os("MISSES").is_some() {
                println!("    missed {} {}: {}", door.street, door.number, query.text);
            }
        }
        times_ms.sort_by(f64::total_cmp);
        let count = sample.len();
        let (p50, p99) = (times_ms[count / 2], times_ms[count * 99 / 100]);
        let cpu_ms = (cpu_seconds(&[service.pid()]) - cpu_before) * 1e3 / count as f64;
        println!("  {row:<14}{:>11.1}%{p50:>9.2}{p99:>9.2}{cpu_ms:>9.2}", f64::from(right) * 100.0 / count as f64);
    }
}

/// `None` unless the first answer is an address.
async fn first_door(service: &Service, text: &str) -> Option<Position> {
    let query = serde_urlencoded::to_string([("q", text)]).unwrap();
    let first = service.get(&format!("/v1/places?{query}")).await.ok()["places"].get(0)?.clone();
    (first["kind"] == "address").then(|| Position::new(first["lat"].as_f64()?, first["lon"].as_f64()?).ok())?
}
