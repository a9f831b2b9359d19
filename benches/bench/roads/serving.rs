//! Searches and routes over HTTP.

use std::time::{Duration, Instant};

use nearhand::{city::City, spatial::Position};
use rand::{SeedableRng, rngs::StdRng};
use serde_json::json;

use super::{Place, coordinates};
use crate::{
    harness::{Osrm, resident_mb},
    load::Load,
    report::{compare, contender, heading},
    subject::{FLEET, Subject},
    wire::{Connection, Target, http},
    world::{World, at},
};

pub async fn run(place: &Place, osrm: &Osrm) {
    let started = Instant::now();
    let graph = Subject::start(&["--roads", place.path.to_str().unwrap()]).await;
    while !graph.service.get("/metrics").await.ok().as_str().unwrap().contains("nearhand_road_profiles_prepared 4") {
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    let (prepared_s, prepared_mb) = (started.elapsed().as_secs_f64(), resident_mb(graph.pids[0]));
    println!("\nAll four profiles are prepared after {prepared_s:.1} s, in {prepared_mb:.0} MB");

    let through_osrm = Subject::start(&["--osrm", &format!("car={}", osrm.url)]).await;
    let osrm_pids = [through_osrm.pids[0], through_osrm.pids[1], osrm.pid().as_raw_pid() as u32];
    for subject in [&graph, &through_osrm] {
        subject.service.patch(FLEET, json!({"profile": "car"})).await.ok();
    }
    heading("By road");
    compare_routes(place, &graph, osrm).await;
    for count in [30, 3_000, 100_000] {
        for subject in [&graph, &through_osrm] {
            add_riders(subject, &place.riders[..count]).await;
        }
        let path = |pickup: &Position| format!("{FLEET}/nearest?by=road&radius_m=50000&{}", at(*pickup));
        let quickest = |subject: &Subject| subject.gets(place.pickups.iter().map(path), ("\"id\"", 5));
        let (ours, theirs, mut gentler) = (quickest(&graph), quickest(&through_osrm), quickest(&graph));
        gentler.connections = 16;
        let mut contenders = vec![contender("--roads", &ours, &graph.pids), contender("--osrm", &theirs, &osrm_pids)];
        contenders.extend((count == 3_000).then(|| contender("--roads, 16 connections", &gentler, &graph.pids)));
        compare(&format!("the 5 quickest of {count} riders"), &contenders).await;
        let failed = through_osrm.service.metric("nearhand_osrm_requests_total{outcome=\"failed\"}").await;
        if failed > 0.0 {
            println!("  {failed} requests to OSRM have failed, and the straight lines that stood in flatter its rate");
        }
        let slowest_ms = slowest_ms(&graph, place.pickups[..1000].iter().map(path)).await;
        println!("  the slowest of 1,000 alone, with --roads: {slowest_ms:.1} ms");
        if count == 3_000 {
            println!("  memory after that load: {:.0} MB", resident_mb(graph.pids[0]));
        }
    }
    // Nothing but `by=road` reaches OSRM, so this instance stands for one with no graph.
    compare_the_rest(place, [&graph, &through_osrm]).await;
}

async fn add_riders(subject: &Subject, riders: &[Position]) {
    let numbered = riders.iter().zip(0..).map(|(rider, number)| (format!("rider{number}"), rider.lat(), rider.lon()));
    for batch in numbered.collect::<Vec<_>>().chunks(1000) {
        subject.service.place(batch.iter().cloned()).await;
    }
}

/// From request to answer, so the CPU time is no more.
async fn slowest_ms(subject: &Subject, paths: impl Iterator<Item = String>) -> f64 {
    let (mut connection, mut slowest) = (Connection::to(&subject.target()), Duration::ZERO);
    for request in paths.map(|path| http("GET", &path, &subject.service.token, "")) {
        let sent = Instant::now();
        assert!(connection.call(&request).await.starts_with(b"HTTP/1.1 200"));
        slowest = slowest.max(sent.elapsed());
    }
    slowest.as_secs_f64() * 1e3
}

async fn compare_routes(place: &Place, graph: &Subject, osrm: &Osrm) {
    let mut ends: Vec<_> = place.pickups.as_chunks::<2>().0.iter().collect();
    ends.sort_by(|a, b| b[0].distance_m(b[1]).total_cmp(&a[0].distance_m(a[1])));
    ends.truncate(ends.len() / 4);
    let path = |[from, to]: &&[Position; 2]| {
        let [from, to] =
            [("from", from), ("to", to)].map(|(end, at)| format!("{end}_lat={}&{end}_lon={}", at.lat(), at.lon()));
        format!("/v1/route?profile=car&{from}&{to}")
    };
    let mut ours = graph.gets(ends.iter().map(path), ("LineString", 1));
    let request = |ends: &&[Position; 2]| {
        http("GET", &format!("/route/v1/x/{}?overview=full&geometries=geojson", coordinates(*ends)), "", "")
    };
    // OSRM closes a connection that has been kept for some hundreds of requests.
    let target = Target::HttpOnce(osrm.url.trim_start_matches("http://").into());
    let mut theirs = Load::new(target, ends.iter().map(request), ("LineString", 1));
    (ours.connections, theirs.connections) = (1, 1);
    let title =
        format!("a route of over {:.0} km, one at a time", ends.last().map_or(0.0, |[a, b]| a.distance_m(*b) / 1e3));
    compare(
        &title,
        &[
            contender("--roads", &ours, &graph.pids),
            contender("OSRM itself", &theirs, &[osrm.pid().as_raw_pid() as u32]),
        ],
    )
    .await;
}

async fn compare_the_rest(place: &Place, subjects: [&Subject; 2]) {
    let city = City::new(place.riders[0], 1.0, &mut StdRng::seed_from_u64(1));
    let world = World { city, riders: place.riders.clone(), places: place.pickups.clone() };
    let path = |pickup: &Position| format!("{FLEET}/nearest?radius_m=50000&{}", at(*pickup));
    let by_line = subjects.map(|subject| subject.gets(world.places.iter().map(path), ("\"id\"", 5)));
    for (title, [with, without]) in [("by=line", by_line), ("pings", subjects.map(|subject| subject.pings(&world)))] {
        let contenders =
            [contender("with a graph", &with, &subjects[0].pids), contender("without", &without, &subjects[1].pids)];
        compare(title, &contenders).await;
    }
}
