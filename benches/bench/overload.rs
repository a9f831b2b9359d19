//! Three times the viewports that the service can answer, beside a health check and other riders' pings.

use std::time::Duration;

use crate::{
    harness::resident_mb,
    load::Timing,
    subject::{FLEET, Subject},
    world::World,
};

const TIME: Duration = Duration::from_secs(8);

pub async fn run() {
    let world = World::reference();
    let ours = Subject::with_riders(&world).await;
    let viewports = |expected| {
        let squares = world.places[..200].iter().map(|&place| world.square_holding(place, 500));
        ours.gets(squares.map(|[w, s, e, n]| format!("{FLEET}/viewport?bbox={w},{s},{e},{n}")), expected)
    };
    let capacity = viewports(("distance_m", 499)).run_for(TIME / 4).await.per_second;
    let mut flood = viewports(("HTTP/1.1", 1)).paced(3.0 * capacity);
    flood.connections = 6_000;
    let (health, pings) =
        (ours.gets(std::iter::once("/health/ready".into()), ("ok", 1)).paced(20.0), ours.pings(&world).paced(1000.0));
    let timings = tokio::join!(flood.run_for(TIME), pings.run_for(TIME), health.run_for(TIME));
    println!(
        "\n3× the {capacity:.0} viewports/s that it can answer; the service then holds {:.0} MB",
        resident_mb(ours.pids[0])
    );
    for (name, timing) in ["viewports", "pings", "health checks"].into_iter().zip(<[_; 3]>::from(timings)) {
        let Timing { per_second, p50_ms, p99_ms, refused } = timing;
        println!(
            "  {name:<14}{per_second:>6.0}/s, {:>3.0}% refused, p50 {p50_ms:.0} ms, p99 {p99_ms:.0} ms",
            refused * 100.0
        );
    }
}
