//! Nearest by road, routes, matching and ETAs, from the embedded graph.

use jiff::{SignedDuration, Timestamp};
use nearhand::{
    roads::{self, Journey, Motion, Profile, Roads, Start},
    spatial::Position,
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::harness::{Extract, ExtractFile, Stack, eventually, in_town, river_town, until};

/// Each rider's id, and the hundreds of metres that it has to ride.
pub fn rides(answer: &Value) -> Vec<(&str, i64)> {
    let hundreds = |rider: &Value| (rider["road_m"].as_f64().unwrap() / 100.0).round() as i64;
    answer["riders"].as_array().unwrap().iter().map(|rider| (rider["id"].as_str().unwrap(), hundreds(rider))).collect()
}

#[tokio::test]
async fn the_rider_across_the_river_is_nearest_and_not_quickest() {
    let (stack, town) = (Stack::new().await, river_town());
    let api = stack.serve_with(&["--roads", town.arg()]).await;
    api.configure(json!({"stale_after_s": 600})).await;
    api.place_with_vehicle("across", "car", in_town(100.0, 100.0)).await;
    api.place_with_vehicle("along", "car", in_town(900.0, 0.0)).await;
    api.place_with_vehicle("cyclist", "bike", in_town(700.0, 0.0)).await;
    api.place_with_vehicle("afield", "car", in_town(100.0, -900.0)).await;
    let pickup = in_town(100.0, 0.0);

    let answer = api.nearest_by_road(pickup, "").await;
    assert_eq!(rides(&answer), [("along", 8), ("cyclist", 6), ("afield", 9), ("across", 39)]);
    assert_eq!((&answer["ordered_by"], &answer["riders"][0]["eta_s"]), (&json!("road"), &json!(115.2)));
    assert_eq!([0, 2].map(|place| answer["riders"][place]["timed_by"].clone()), ["road", "line"]);
    assert_eq!(rides(&api.nearest_by_road(pickup, "&radius_m=500").await), [("across", 39)]);

    let by_line = api.get(&format!("nearest?lat={}&lon={}", pickup.lat(), pickup.lon())).await.ok();
    assert_eq!((&by_line["riders"][0]["id"], by_line.get("ordered_by")), (&json!("across"), None));
    let off_map = api.nearest_by_road(in_town(100.0, -800.0), "").await;
    assert_eq!(
        [&off_map["ordered_by"], &off_map["reason"], &off_map["riders"][0]["id"]],
        ["line", "off_map", "afield"]
    );

    let route = api.route(in_town(100.0, 100.0), pickup, "car").await;
    assert_eq!(route["duration_s"], answer["riders"][3]["eta_s"]);
    assert_eq!(route["geometry"]["coordinates"].as_array().unwrap().len(), 22);
    assert_eq!(api.route(in_town(100.0, -900.0), pickup, "foot").await["reason"], "off_map");
    api.get("/v1/route?from_lat=91&from_lon=0&to_lat=1&to_lon=1").await.refuses("from_lat");

    let streets = api.get("/v1/streets?bbox=-8.1,40.9,-7.9,41.1").await.ok();
    assert_eq!([&streets["streets"][0]["class"], &streets["attribution"]], ["street", "© OpenStreetMap contributors"]);
    assert_eq!(api.get("/v1/streets?bbox=1,1,2,2").await.ok()["streets"], json!([]));
}

#[tokio::test]
async fn a_rider_over_a_tunnel_is_in_it_only_if_moving() {
    let mut extract = Extract::default();
    for (id, east_m, north_m) in [(1, 0.0, 0.0), (2, 2000.0, 0.0), (3, 2000.0, 100.0), (4, 0.0, 100.0)] {
        extract.node(id, in_town(east_m, north_m).lat(), in_town(east_m, north_m).lon(), &[]);
    }
    extract.way(1, &[1, 2, 3], &[("highway", "residential")]);
    extract.way(2, &[3, 4], &[("highway", "residential"), ("tunnel", "yes")]);
    let (stack, town) = (Stack::new().await, extract.save());
    let api = stack.serve_with(&["--roads", town.arg()]).await;
    api.configure(json!({"stale_after_s": 600, "profile": "car"})).await;
    let over = in_town(300.0, 100.0);
    let fix = |id, speed_mps| json!({"rider_id": id, "lat": over.lat(), "lon": over.lon(), "speed_mps": speed_mps});
    api.post("locations", json!({"locations": [fix("parked", 0), fix("driving", 12)]})).await.ok();
    assert_eq!(rides(&api.nearest_by_road(in_town(100.0, 100.0), "").await), [("parked", 4), ("driving", 38)]);
}

#[tokio::test]
async fn without_roads_a_search_by_road_is_refused_and_a_route_is_straight() {
    let (_stack, api) = Stack::with_service().await;
    assert_eq!(api.get("nearest?by=road&lat=1&lon=1").await.is(422)["code"], "no_roads");
    let route = api.route(in_town(0.0, 0.0), in_town(530.0, 0.0), "car").await;
    assert_eq!((&route["reason"], &route["duration_s"]), (&json!("no_roads"), &json!(100.0)));
}

const SIDE: i64 = 24;
const BLOCK_M: f64 = 120.0;

/// A grid with gaps, one-ways, paths, fast roads and banned turns.
fn random_town(random: &mut StdRng) -> ExtractFile {
    let classes = ["residential", "residential", "residential", "primary", "footway", "motorway"];
    let mut extract = Extract::default();
    for id in 0..SIDE * SIDE {
        let position = in_town((id % SIDE) as f64 * BLOCK_M, (id / SIDE) as f64 * BLOCK_M);
        extract.node(id, position.lat(), position.lon(), &[]);
        let neighbours = [(2 * id, id + 1, id % SIDE), (2 * id + 1, id + SIDE, id / SIDE)];
        for (way, to, _) in neighbours.into_iter().filter(|(.., step)| step + 1 < SIDE) {
            let one_way = ["no", "no", "no", "yes", "-1"].choose(random).unwrap();
            if random.random_bool(0.9) {
                extract.way(way, &[id, to], &[("highway", classes.choose(random).unwrap()), ("oneway", one_way)]);
            }
        }
        if random.random_bool(0.2) {
            extract.restriction("no_right_turn", [2 * id, id, 2 * id + 1]);
        }
    }
    extract.save()
}

#[tokio::test]
async fn the_answer_equals_brute_force_with_mixed_vehicles_and_filters() {
    let random = &mut StdRng::seed_from_u64(1);
    let (stack, town) = (Stack::new().await, random_town(random));
    let api = stack.serve_with(&["--roads", town.arg()]).await;
    api.configure(json!({"stale_after_s": 600})).await;
    let roads = Roads::new(roads::read(std::slice::from_ref(&town.path)).unwrap());
    let place = |random: &mut StdRng, margin_m: f64| {
        let [east_m, north_m] = [(); 2].map(|()| random.random_range(-margin_m..SIDE as f64 * BLOCK_M + margin_m));
        Position::from_e7(in_town(east_m, north_m).to_e7())
    };

    // Most are slow, so that the quickest are often far down the list of the nearest.
    let vehicles = ["foot", "foot", "foot", "foot", "foot", "bike", "bike", "rickshaw", "scooter", "car"];
    let (mut starts, mut profiles, mut fixes) = (Vec::new(), Vec::new(), Vec::new());
    for id in 0..900 {
        let (vehicle, position) = (*vehicles.choose(random).unwrap(), place(random, 700.0));
        let heading_deg = random.random_bool(0.5).then(|| f32::from(random.random_range(0..360_u16)));
        let motion = if heading_deg.is_some() { Motion::Moving { heading_deg } } else { Motion::Still };
        starts.push(Start { position, motion, profile: Profile::of_vehicle(vehicle).unwrap_or_default() });
        let tags: &[&str] = if id % 3 == 0 { &["cold"] } else { &[] };
        profiles.push(json!({"id": id.to_string(), "vehicle": vehicle, "tags": tags}));
        fixes.push(json!({"rider_id": id, "lat": position.lat(), "lon": position.lon(), "heading_deg": heading_deg}));
    }
    api.patch("riders", json!({"riders": profiles})).await.ok();
    api.post("locations", json!({"locations": fixes})).await.ok();

    let pairs: Vec<_> = (0..starts.len()).map(|rider| (rider, 0)).collect();
    let mut deepest = 0;
    for _ in 0..40 {
        let (point, limit) = (place(random, 100.0), *[1, 5, 20].choose(random).unwrap());
        let radius_m = *[300.0, 1000.0, 50_000.0].choose(random).unwrap();
        let filter = *["", "", "&tags=cold", "&vehicle=car", "&vehicle=rickshaw"].choose(random).unwrap();
        let distance_m = |rider: usize| starts[rider].position.distance_m(point);
        let passes = |rider: usize| match filter.split_once('=') {
            Some(("&vehicle", vehicle)) => profiles[rider]["vehicle"] == vehicle,
            Some(_) => rider.is_multiple_of(3),
            None => true,
        };
        let timed = roads.journeys(&starts, &[point], &pairs).into_iter().enumerate().filter_map(|(rider, journey)| {
            match journey {
                _ if !passes(rider) || distance_m(rider) > radius_m => None,
                Journey::ByRoad { seconds, .. } => Some((seconds, rider)),
                Journey::OffMap => Some((distance_m(rider) / starts[rider].profile.line_mps(), rider)),
                Journey::NoRoute => None,
            }
        });
        let mut expected: Vec<_> = timed.collect();
        expected.sort_by(|a, b| a.0.total_cmp(&b.0));
        expected.truncate(limit);

        let query = format!("&limit={limit}&radius_m={radius_m}{filter}");
        let answer = api.nearest_by_road(point, &query).await;
        let found: Vec<usize> = rides(&answer).iter().map(|(id, _)| id.parse().unwrap()).collect();
        assert_eq!(found, expected.iter().map(|(_, rider)| *rider).collect::<Vec<_>>(), "{query}");
        let nearer_than =
            |rider| (0..starts.len()).filter(|&other| passes(other) && distance_m(other) < distance_m(rider)).count();
        deepest = found.into_iter().map(|rider| nearer_than(rider) / (4 * limit + 20)).fold(deepest, usize::max);
    }
    assert!(deepest > 0, "no answer needed the search to widen");
}

fn seconds_from_now(time: &Value) -> f64 {
    time.as_str().unwrap().parse::<Timestamp>().unwrap().duration_since(Timestamp::now()).as_secs_f64()
}

#[tokio::test]
async fn an_order_goes_to_the_quickest_rider_and_is_estimated_by_road() {
    let (stack, town) = (Stack::new().await, river_town());
    let api = stack.serve_with(&["--roads", town.arg()]).await;
    api.configure(json!({"stale_after_s": 600, "profile": "car", "handover_s": 0})).await;
    for step in 0..15 {
        api.place_with_vehicle(&format!("across-{step}"), "car", in_town(f64::from(step) * 20.0, 100.0)).await;
    }
    api.place_with_vehicle("along", "tuk-tuk", in_town(900.0, 0.0)).await;
    let order = json!({"pickup": in_town(100.0, 0.0), "dropoff": in_town(100.0, 100.0), "auto_accept": true});
    api.put("dispatches/1", order).await.is(201);

    let dispatch = api.dispatch_in("1", "assigned").await;
    assert_eq!(dispatch["rider_id"], "along");
    // 800 m and then 3,900 m, at 25 km/h.
    let [pickup_s, dropoff_s] = ["pickup_eta", "dropoff_eta"].map(|field| seconds_from_now(&dispatch[field]));
    assert!((100.0..117.0).contains(&pickup_s) && (560.0..564.0).contains(&(dropoff_s - pickup_s)), "{dispatch}");
    assert_eq!(stack.count("trips, dispatches WHERE free_ms - created_ms BETWEEN 670000 AND 720000").await, 1);
}

#[tokio::test]
async fn riders_with_no_route_are_counted_and_do_not_hide_one_who_has() {
    let (stack, town) = (Stack::new().await, river_town());
    // The area leaves out the only bridge.
    let api = stack.serve_with(&["--roads", town.arg(), "--roads-area", "-8.1,40.9,-7.98,41.1"]).await;
    api.configure(json!({"stale_after_s": 600, "profile": "car"})).await;
    let across = |step: u32| in_town(f64::from(step) * 10.0, 100.0);
    api.place((0..40).map(|step| (format!("across-{step}"), across(step).lat(), across(step).lon()))).await;
    api.put("dispatches/1", json!({"pickup": in_town(100.0, 0.0), "auto_accept": true})).await.is(201);
    let counted = async || api.get("dispatches/1").await.ok().get("shortage").filter(|own| own.is_object()).cloned();
    let shortage = eventually("the shortage is counted", counted).await;
    assert_eq!(json!([shortage["near"], shortage["no_route"], shortage["unavailable"]]), json!([40, 40, 0]));

    api.place_with_vehicle("along", "car", in_town(1500.0, 0.0)).await;
    assert_eq!(api.dispatch_in("1", "assigned").await["rider_id"], "along");
}

#[tokio::test]
async fn a_pace_is_learnt_from_finished_legs_and_shared_unless_the_fleet_sets_a_speed() {
    let stack = Stack::new().await;
    let (api, other) = tokio::join!(stack.serve(), stack.serve());
    api.configure(json!({"stale_after_s": 600, "handover_s": 0})).await;
    let (pickup, dropoff) = (in_town(0.0, 0.0), in_town(5300.0, 0.0));
    let pick_up = async |order: &str, rider: &str, vehicle: &str| {
        api.place_with_vehicle(rider, vehicle, pickup).await;
        let body = json!({"pickup": pickup, "dropoff": dropoff, "rider_id": rider, "auto_accept": true});
        api.put(&format!("dispatches/{order}"), body).await.is(201);
        api.post(&format!("dispatches/{order}/pickup"), json!({})).await.ok();
    };
    // Each leg is estimated at 1,000 s, and one rider stops for lunch.
    for (order, taken_s) in [2000, 1900, 9000, 2100, 2000].into_iter().enumerate() {
        pick_up(&order.to_string(), "ann", "bike").await;
        let entered_at = api.get(&format!("dispatches/{order}")).await.ok()["updated_at"].to_string();
        let earlier = json!(Timestamp::now() - SignedDuration::from_secs(taken_s));
        stack.execute(&format!("UPDATE trips SET ride = REPLACE(ride, '{entered_at}', '{earlier}')")).await;
        api.post(&format!("dispatches/{order}/complete"), json!({})).await.ok();
    }
    assert_eq!(api.metric(r#"nearhand_eta_error_seconds_count{profile="bicycle",side="late"}"#).await as u32, 5);

    pick_up("cycled", "ann", "bike").await;
    pick_up("driven", "bob", "car").await;
    let thousands_s = async |order: &str| {
        (seconds_from_now(&other.get(&format!("dispatches/{order}")).await.ok()["dropoff_eta"]) / 1000.0).round() as u32
    };
    until("the other instance has the pace", async || thousands_s("cycled").await == 2).await;
    assert_eq!(thousands_s("driven").await, 1);
    api.configure(json!({"stale_after_s": 600, "speed_mps": 5.3})).await;
    until("the fleet's own speed is used", async || thousands_s("cycled").await == 1).await;
}
