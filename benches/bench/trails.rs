//! What trails cost ingest, what a stored fix takes, and how fast a day of them is read.

use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

use crate::{
    harness::{Api, Stack, until},
    is_wanted,
    load::{Load, percentile_ms},
    setting,
    subject::{FLEET, Subject},
    wire::{Connection, Target, http},
    world::{World, fields},
};

const MODES: [&str; 3] = ["off", "orders", "always"];
const ROUND: Duration = Duration::from_secs(3);
const BATCH: usize = 100;
/// A fix every 4 s.
const FIXES_IN_A_DAY: usize = 21_600;
/// The riders whose days go through the API. The rest are copies of them, made in SQL.
const ORIGINALS: usize = 10;

pub async fn run() {
    if is_wanted("ingest") {
        ingest().await;
    }
    if is_wanted("stored") {
        stored(setting("FIXES", 50_000_000)).await;
    }
}

async fn ingest() {
    let world = World::reference();
    let ours = Subject::with_riders(&world).await;
    let locations: Vec<_> =
        world.pings().map(|(rider, to)| format!(r#"{{"rider_id":"rider{rider}",{}}}"#, fields(to))).collect();
    let batch = |locations: &[String]| {
        let body = format!(r#"{{"locations":[{}]}}"#, locations.join(","));
        http("POST", &format!("{FLEET}/locations"), &ours.service.token, &body)
    };
    let batches = Load::new(ours.target(), locations.chunks(BATCH).map(batch), ("\"applied\"", 1)).carrying(BATCH);

    println!("\ningest from 100,000 free riders, by the setting `trails`");
    for (name, load) in [("one fix a request", ours.pings(&world)), ("100 fixes a request", batches)] {
        load.run_for(Duration::from_secs(1)).await;
        let mut rates = MODES.map(|_| Vec::new());
        for _ in 0..setting("ROUNDS", 3) {
            for (mode, rates) in MODES.iter().zip(&mut rates) {
                ours.service.patch(FLEET, json!({"trails": mode})).await.ok();
                rates.push(load.run_for(ROUND).await.per_second);
                // So that no round pays for the one before.
                until("the buffer is empty", async || ours.redis::<u64>("XLEN nearhand:v1:{default}:trail") == 0).await;
            }
        }
        let medians = rates.map(|mut rates| *rates.select_nth_unstable_by(setting("ROUNDS", 3) / 2, f64::total_cmp).1);
        println!("{name}");
        for (mode, rate) in MODES.iter().zip(medians) {
            println!("  {mode:<8}{rate:>10.0} fixes/s {:>5.0}% of off", 100.0 * rate / medians[0]);
        }
    }
    assert!(ours.service.metric("nearhand_trail_dropped_bytes_total").await < 1.0, "the buffer overflowed");
}

async fn stored(wanted_fixes: usize) {
    let (stack, api) = Stack::with_service().await;
    api.configure(json!({"trails": "always"})).await;
    let world = World::new(ORIGINALS, World::reference().city.at(0.0, 0.0), 1);
    for rider in 0..ORIGINALS {
        upload_day(&api, &world, rider).await;
    }
    until("the buffer is empty", async || stack.redis.call::<u64>("XLEN nearhand:v1:{default}:trail") == 0).await;
    let copies = wanted_fixes.div_ceil(ORIGINALS * FIXES_IN_A_DAY).max(2) - 1;
    // Hour by hour, as a fleet writes them, so that a rider's rows lie far apart.
    stack
        .execute(&format!(
            "WITH RECURSIVE copies(number) AS (SELECT 1 UNION ALL SELECT number + 1 FROM copies WHERE number < {copies})
            INSERT INTO trail_hours (fleet, rider_id, hour_ms, last_ms, fixes)
            SELECT fleet, rider_id || '-' || number, hour_ms, last_ms, fixes
            FROM (SELECT * FROM trail_hours ORDER BY hour_ms LIMIT 1000000) AS originals CROSS JOIN copies"
        ))
        .await;
    let fixes = (copies + 1) * ORIGINALS * FIXES_IN_A_DAY;
    let size = if stack.database.starts_with("sqlite") {
        "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    } else {
        "SELECT pg_total_relation_size('trail_hours')"
    };
    let bytes: i64 = sqlx::query_scalar(size).fetch_one(stack.connect().await.pool()).await.unwrap();
    println!(
        "\n{fixes} stored fixes, one every 4 s\n  a fix: {:.1} bytes of SQL, with indexes",
        bytes as f64 / fixes as f64
    );

    let (mut connection, mut times) = (Connection::to(&Target::Http(api.address().into())), Vec::new());
    for turn in 0..200 {
        let path = format!("{FLEET}/riders/rider{}-{}/trail", turn % ORIGINALS, 1 + turn * 7 % copies);
        let (request, started) = (http("GET", &path, &api.token, ""), Instant::now());
        let reply = connection.call(&request).await;
        times.push(started.elapsed());
        assert_eq!(String::from_utf8_lossy(reply).matches("\"lat\"").count(), FIXES_IN_A_DAY);
    }
    let [p50_ms, p99_ms] = [0.5, 0.99].map(|share| percentile_ms(&mut times, share));
    println!("  one rider's day of {FIXES_IN_A_DAY} fixes, with its distance: p50 {p50_ms:.1} ms, p99 {p99_ms:.1} ms");
}

/// A wandering ride, with a phone's uneven timing.
async fn upload_day(api: &Api, world: &World, rider: usize) {
    let mut random = StdRng::seed_from_u64(rider as u64);
    let (mut position, mut bearing_deg) = (world.riders[rider], 0.0);
    let start = Timestamp::now() - SignedDuration::from_hours(26);
    let location = |step: usize| {
        bearing_deg += random.random_range(-30.0..30.0);
        position = position.travel(bearing_deg, random.random_range(0.0..40.0));
        let at = start + SignedDuration::from_millis(step as i64 * 4000 + random.random_range(0..500));
        json!({"rider_id": format!("rider{rider}"), "lat": position.lat(), "lon": position.lon(), "recorded_at": at})
    };
    for locations in (0..FIXES_IN_A_DAY).map(location).collect::<Vec<_>>().chunks(10_000) {
        api.post("locations", json!({"locations": locations})).await.ok();
    }
}
