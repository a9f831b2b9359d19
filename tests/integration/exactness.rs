//! Seeded random searches against brute force, in the places where Redis's GEO commands go wrong.

use std::{collections::HashSet, fmt::Write};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::harness::{Api, Stack, until};

const LIMIT_LAT: f64 = 85.051_128_78;
/// Riders closer than this in distance count as tied.
const TIE_M: f64 = 1.0;

struct Rider {
    id: String,
    lat: f64,
    lon: f64,
    available: bool,
    tagged: bool,
}

/// Written out here, so that the service's own formula is not its judge.
fn metres((lat_a, lon_a): (f64, f64), (lat_b, lon_b): (f64, f64)) -> f64 {
    let half_sine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
    let share =
        half_sine(lat_b - lat_a) + lat_a.to_radians().cos() * lat_b.to_radians().cos() * half_sine(lon_b - lon_a);
    2.0 * 6_372_797.560_856 * share.sqrt().asin()
}

fn wrapped(lon: f64) -> f64 {
    if lon.abs() > 180.0 { (lon + 540.0) % 360.0 - 180.0 } else { lon }
}

struct World {
    random: StdRng,
    centre: (f64, f64),
    riders: Vec<Rider>,
}

impl World {
    /// A point at any scale from metres to `degrees` from the centre, now and then exactly on an edge of the map.
    fn point(&mut self, degrees: f64) -> (f64, f64) {
        let scale = degrees * 10_f64.powf(self.random.random_range(-3.5..0.0));
        let [north, east] = [(); 2].map(|()| self.random.random_range(-scale..scale));
        let round = |degrees: f64| (degrees * 1e7).round() / 1e7;
        let lon = round(wrapped(self.centre.1 + east / self.centre.0.to_radians().cos()));
        let on_the_seam = lon.abs() > 179.99 && self.random.random_bool(0.1);
        (
            round(self.centre.0 + north).clamp(-LIMIT_LAT, LIMIT_LAT),
            if on_the_seam { 180_f64.copysign(lon) } else { lon },
        )
    }

    async fn populate(&mut self, api: &Api, count: usize, degrees: f64) {
        for number in 0..count {
            let (lat, lon) = if number % 9 == 0 { (self.centre.0, self.centre.1) } else { self.point(degrees) };
            let (available, tagged) = (self.random.random_bool(0.9), self.random.random_bool(0.01));
            self.riders.push(Rider { id: format!("r{number}"), lat, lon, available, tagged });
        }
        api.configure(json!({"stale_after_s": 3600})).await;
        api.place(self.riders.iter().map(|rider| (rider.id.clone(), rider.lat, rider.lon))).await;
        let profiles = self.riders.iter().filter(|rider| rider.tagged || !rider.available).map(|rider| {
            let status = if rider.available { "available" } else { "unavailable" };
            json!({"id": rider.id, "status": status, "tags": if rider.tagged { vec!["rare"] } else { vec![] }})
        });
        api.patch("riders", json!({"riders": profiles.collect::<Vec<_>>()})).await.ok();
        until("all are counted", async || api.metric("nearhand_riders_online").await == count as f64).await;
    }

    /// Adds a random filter to a query, and returns the riders that pass it.
    fn filter(&mut self, query: &mut String) -> Vec<&Rider> {
        let status = *["available", "unavailable", "any"].choose(&mut self.random).unwrap();
        let (tagged, excluded) = (self.random.random_bool(0.25), format!("r{}", self.random.random_range(0..30)));
        write!(query, "&status={status}&exclude={excluded}{}", if tagged { "&tags=rare" } else { "" }).unwrap();
        let has_status = |rider: &Rider| status == "any" || rider.available == (status == "available");
        self.riders
            .iter()
            .filter(|rider| has_status(rider) && (rider.tagged || !tagged) && rider.id != excluded)
            .collect()
    }

    async fn check_nearest(&mut self, api: &Api, degrees: f64) {
        let from = self.point(degrees * 2.0);
        let radius_m = *[30.0, 700.0, 3000.0, 40_000.0, 200_000.0].choose(&mut self.random).unwrap();
        let limit = *[1, 5, 10, 100].choose(&mut self.random).unwrap();
        let mut query = format!("nearest?lat={}&lon={}&radius_m={radius_m}&limit={limit}", from.0, from.1);
        let mut inside = self.filter(&mut query);
        inside.retain(|rider| metres(from, (rider.lat, rider.lon)) <= radius_m);
        compare(&api.get(&query).await.ok(), &inside, from, limit, &query);
    }

    async fn check_viewport(&mut self, api: &Api, degrees: f64) {
        // Corners on riders test the edges.
        let on_rider = self.riders.choose(&mut self.random).map(|rider| (rider.lat, rider.lon)).unwrap();
        let (a, b) = (self.point(degrees * 4.0), if self.random.random() { on_rider } else { self.point(degrees) });
        let short_way = wrapped(b.1 - a.1) >= 0.0;
        let (west, east) = if short_way == self.random.random_bool(0.9) { (a.1, b.1) } else { (b.1, a.1) };
        let (south, north) = (a.0.min(b.0), if self.random.random_bool(0.1) { 90.0 } else { a.0.max(b.0) });
        let limit = *[3, 500, 10_000].choose(&mut self.random).unwrap();
        let mut query = format!("viewport?bbox={west},{south},{east},{north}&limit={limit}");
        let spans = |lon: f64| if west <= east { west <= lon && lon <= east } else { west <= lon || lon <= east };
        let mut inside = self.filter(&mut query);
        inside.retain(|rider| {
            (south..=north).contains(&rider.lat)
                && (spans(rider.lon) || (rider.lon.abs() == 180.0 && spans(-rider.lon)))
        });
        let width = east - west + if west > east { 360.0 } else { 0.0 };
        let centre = (f64::midpoint(south, north).min(LIMIT_LAT), wrapped(west + width / 2.0));
        let answer = api.get(&query).await.ok();
        compare(&answer, &inside, centre, limit, &query);
        assert_eq!(answer["truncated"], inside.len() > limit, "{query}");
    }
}

fn compare(answer: &Value, matching: &[&Rider], from: (f64, f64), limit: usize, query: &str) {
    let listed = answer["riders"].as_array().unwrap();
    let mut expected: Vec<_> = matching.iter().map(|rider| metres(from, (rider.lat, rider.lon))).collect();
    expected.sort_by(f64::total_cmp);
    assert_eq!(listed.len(), expected.len().min(limit), "{query}");
    let mut unlisted: HashSet<_> = matching.iter().map(|rider| rider.id.as_str()).collect();
    for (rider, expected_m) in listed.iter().zip(expected) {
        assert!(unlisted.remove(rider["id"].as_str().unwrap()), "{query}: {rider} does not match, or is listed twice");
        let distance_m = rider["distance_m"].as_f64().unwrap();
        assert!(
            (distance_m - expected_m).abs() < TIE_M,
            "{query}: {rider} is listed in place of one at {expected_m} m"
        );
        let true_m = metres(from, (rider["lat"].as_f64().unwrap(), rider["lon"].as_f64().unwrap()));
        assert!((distance_m - true_m).abs() < 0.05, "{query}: {rider} is {true_m} m away");
    }
    assert!(listed.is_sorted_by_key(|rider| rider["distance_m"].as_f64()), "{query}");
}

async fn check(seed: u64, centre: (f64, f64), riders: usize, degrees: f64, queries: usize) -> f64 {
    let (_stack, api) = Stack::with_service().await;
    let mut world = World { random: StdRng::seed_from_u64(seed), centre, riders: Vec::new() };
    world.populate(&api, riders, degrees).await;
    for _ in 0..queries {
        world.check_nearest(&api, degrees).await;
        world.check_viewport(&api, degrees).await;
    }
    api.metric("nearhand_tiled_searches_total").await
}

#[tokio::test]
async fn in_a_town() {
    check(1, (37.5665, 126.978), 800, 0.3, 120).await;
}

#[tokio::test]
async fn across_180_degrees() {
    check(2, (-16.8, 180.0), 800, 1.0, 120).await;
}

#[tokio::test]
async fn at_high_latitude() {
    check(3, (79.9, -179.9), 800, 2.0, 120).await;
}

#[tokio::test]
async fn on_the_northern_and_southern_edges() {
    check(4, (LIMIT_LAT, 15.0), 500, 2.0, 80).await;
    check(5, (-LIMIT_LAT, -180.0), 500, 2.0, 80).await;
}

#[tokio::test]
async fn on_the_equator_and_the_prime_meridian() {
    check(6, (0.0, 0.000_01), 800, 40.0, 120).await;
}

#[tokio::test]
async fn in_a_crowd_too_big_for_one_command() {
    assert!(check(7, (-33.45, -70.66), 20_000, 0.5, 40).await > 10.0);
}
