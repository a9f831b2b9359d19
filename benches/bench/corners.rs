//! Every route and the awkward cases, one request at a time, at several sizes and in cities other than the reference.

use std::time::Instant;

use nearhand::spatial::Position;
use serde_json::{Value, json};

use crate::{
    is_wanted,
    load::percentile_ms,
    subject::{FLEET, Subject},
    wire::{Connection, http},
    world::{World, at, fields},
};

/// Riders, restaurants and zones, and where.
const SIZES: [(usize, usize, [f64; 2]); 3] =
    [(1_000, 100, [-33.92, 18.42]), (100_000, 100_000, [59.33, 18.07]), (1_000_000, 100, [1.35, 103.82])];
const TRIES: usize = 21;

struct Table {
    ours: Subject,
    column: usize,
    rows: Vec<(&'static str, [String; 3])>,
}

impl Table {
    fn note(&mut self, name: &'static str, cell: String) {
        if self.rows.iter().all(|(known, _)| *known != name) {
            self.rows.push((name, Default::default()));
        }
        self.rows.iter_mut().find(|(known, _)| *known == name).unwrap().1[self.column] = cell;
    }

    /// `request` gives the method and path, and the body.
    async fn time(&mut self, name: &'static str, tries: usize, request: impl Fn(usize) -> (String, String)) {
        if !is_wanted(name) {
            return;
        }
        let (mut connection, mut times) = (Connection::to(&self.ours.target()), Vec::new());
        self.ours.slowest_command_ms();
        for (line, body) in (0..tries).map(request) {
            let (method, path) = line.split_once(' ').unwrap();
            let token = if path.contains("/track/") {
                self.ours.service.as_rider("phone").token
            } else {
                self.ours.service.token.clone()
            };
            let (request, started) = (http(method, &path.replacen('~', FLEET, 1), &token, &body), Instant::now());
            let reply = connection.call(&request).await;
            times.push(started.elapsed());
            assert!(reply.starts_with(b"HTTP/1.1 20"), "{name}: {:.400}", String::from_utf8_lossy(reply));
        }
        let cell = format!("{:.2} ({:.1})", percentile_ms(&mut times, 0.5), self.ours.slowest_command_ms());
        self.note(name, cell);
    }

    async fn get(&mut self, name: &'static str, path: impl Fn(usize) -> String) {
        self.time(name, TRIES, |number| (format!("GET {}", path(number)), String::new())).await;
    }

    async fn command(&mut self, name: &'static str, args: &[&str]) {
        if is_wanted(name) {
            let started = Instant::now();
            let (succeeded, output) = self.ours.service.run(args).await;
            assert!(succeeded, "{output}");
            self.note(name, format!("{:.0}", started.elapsed().as_secs_f64() * 1e3));
        }
    }
}

pub async fn run() {
    let mut rows = Vec::new();
    for (column, (riders, catalog, [lat, lon])) in SIZES.into_iter().enumerate() {
        let world = World::new(riders, Position::new(lat, lon).unwrap(), 10 + column as u64);
        let mut table = Table { ours: Subject::with_riders(&world).await, column, rows };
        searches(&mut table, &world).await;
        writes(&mut table, &world).await;
        Box::pin(catalogs(&mut table, &world, catalog)).await;
        rows = table.rows;
    }
    println!(
        "\nmedian ms (and the slowest Redis command)\n{:<44}{:>18}{:>18}{:>18}",
        "riders", "1,000", "100,000", "1,000,000"
    );
    println!("{:<44}{:>18}{:>18}{:>18}", "restaurants, and zones", "100", "100,000", "100");
    for (name, [small, medium, large]) in rows {
        println!("{name:<44}{small:>18}{medium:>18}{large:>18}");
    }
}

async fn searches(table: &mut Table, world: &World) {
    let change = |rider: usize| json!({"id": format!("rider{rider}"), "vehicle": "bike", "tags": if rider.is_multiple_of(10_000) { vec!["rare"] } else { vec![] }});
    table.ours.change_riders((0..world.riders.len()).step_by(10).map(change)).await;
    let nearest = |rest: &'static str| move |number: usize| format!("~/nearest?{}&{rest}", at(world.places[number]));
    table.get("nearest, nothing learnt", nearest("limit=10")).await;
    table.time("nearest", 2001, |number| (format!("GET {}", nearest("limit=10")(number % 200)), String::new())).await;
    table.get("nearest 100 of any status", nearest("limit=100&status=any")).await;
    table.get("nearest, a vehicle that 1 in 10 has", nearest("vehicle=bike")).await;
    table.get("nearest, a tag that 1 in 10,000 has", nearest("tags=rare")).await;
    table.get("the same within 200 km", nearest("tags=rare&radius_m=200000")).await;
    table.get("nearest, a tag nobody has, within 200 km", nearest("tags=none&radius_m=200000")).await;
    table
        .get("nearest from 100 km outside the city", |number| {
            format!("~/nearest?{}&radius_m=200000", at(world.city.at(1e5, 1e3 * number as f64)))
        })
        .await;
    table.get("viewport of the city", |_| format!("~/viewport?bbox={}", world.bounds())).await;
    table
        .get("viewport of the city, 10,000 as GeoJSON", |_| {
            format!("~/viewport?bbox={}&limit=10000&format=geojson", world.bounds())
        })
        .await;
    table.get("viewport of the world", |_| "~/viewport?bbox=-180,-90,180,90".into()).await;
    table.get("density of the city", |_| format!("~/density?bbox={}", world.bounds())).await;
    let depot = world.city.at(40_000.0, 0.0);
    table.ours.service.place((0..5000).map(|number| (format!("parked{number}"), depot.lat(), depot.lon()))).await;
    table.get("nearest at a depot of 5,000", |_| format!("~/nearest?{}", at(depot))).await;
}

async fn writes(table: &mut Table, world: &World) {
    let place = |number: usize| world.places[number];
    let list = |count: usize, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<Vec<_>>().join(",");
    table
        .time("post a position", 201, |number| {
            (format!("POST ~/riders/rider{number}/location"), format!("{{{}}}", fields(place(number))))
        })
        .await;
    let fixes = format!(
        r#"{{"locations":[{}]}}"#,
        list(10_000, &|number| format!(r#"{{"rider_id":"rider{}",{}}}"#, number % 1000, fields(place(number))))
    );
    table.time("post 10,000 positions", 5, |_| ("POST ~/locations".into(), fixes.clone())).await;
    table.get("track: OsmAnd", |number| format!("/v1/track/osmand?{}", at(place(number)))).await;
    table
        .time("track: OwnTracks", TRIES, |number| {
            ("POST /v1/track/owntracks".into(), format!(r#"{{"_type":"location",{}}}"#, fields(place(number))))
        })
        .await;
    let now_ms = jiff::Timestamp::now().as_millisecond();
    let located = |number: usize| {
        json!({"timestamp": now_ms - 5000 * number as i64, "coords": {"latitude": place(number).lat(), "longitude": place(number).lon()}}).to_string()
    };
    let backlog = format!(r#"{{"location":[{}]}}"#, list(17_280, &located));
    table
        .time("track: a day's backlog of 17,280", 5, |_| {
            ("POST /v1/track/background-geolocation".into(), backlog.clone())
        })
        .await;
    table.get("read a rider", |number| format!("~/riders/rider{number}")).await;
    table
        .time("change a rider", TRIES, |number| {
            (format!("PATCH ~/riders/rider{number}"), r#"{"vehicle":"car"}"#.into())
        })
        .await;
    let changes =
        format!(r#"{{"riders":[{}]}}"#, list(10_000, &|number| format!(r#"{{"id":"rider{number}","vehicle":"car"}}"#)));
    table.time("change 10,000 riders", 3, |_| ("PATCH ~/riders".into(), changes.clone())).await;
    table.time("issue a token", TRIES, |number| (format!("POST ~/riders/rider{number}/tokens"), String::new())).await;
    table.time("delete a rider", TRIES, |number| (format!("DELETE ~/riders/rider{number}"), String::new())).await;
    table
        .time("place an order", 201, |number| {
            (format!("PUT ~/dispatches/{number}"), format!(r#"{{"pickup":{{{}}}}}"#, fields(place(number))))
        })
        .await;
    table.get("list dispatches", |_| "~/dispatches?limit=1000".into()).await;
    table.get("fleet summary", |_| "~/summary".into()).await;
    if is_wanted("place an order") {
        table
            .time("cancel an order", TRIES, |number| (format!("POST ~/dispatches/{number}/cancel"), String::new()))
            .await;
    }
    let trace = (0..10_000).map(|number| {
        format!("rider{},{},{},{}", number % 1000, 1_700_000_000 + number, place(number).lat(), place(number).lon())
    });
    let trace =
        table.ours.service.file("trace.csv", format!("id,time,lat,lon\n{}", trace.collect::<Vec<_>>().join("\n")));
    table.command("replay 10,000 fixes", &["replay", &trace, "--speed", "1e9", "--move-real-riders"]).await;
}

async fn catalogs(table: &mut Table, world: &World, count: usize) {
    let place = |number: usize| world.places[number % world.places.len()];
    let feature = |zone: &Value| {
        json!({"type": "Feature", "properties": {"id": zone["id"], "name": zone["name"]}, "geometry": zone["geometry"]})
            .to_string()
    };
    let zones =
        table.ours.service.file("zones.geojson", world.zones(count).iter().map(feature).collect::<Vec<_>>().join("\n"));
    table.command("catalog: import the zones", &["import", "zones", &zones]).await;
    let row = |number: usize| {
        format!(
            "{number},Kitchen {number},{},{},{},all|z{number}",
            place(number).lat(),
            place(number).lon(),
            number % 6
        )
    };
    let restaurants = table
        .ours
        .service
        .file("r.csv", format!("id,name,lat,lon,rating,zones\n{}", (0..count).map(row).collect::<Vec<_>>().join("\n")));
    table.command("catalog: import the restaurants", &["import", "restaurants", &restaurants]).await;

    let ring = (0..=100_000).map(|step| {
        world.city.at(0.0, 0.0).travel(f64::from(step % 100_000) * 0.0036, 14_000.0 + f64::from(step % 2) * 30.0)
    });
    let ring: Vec<_> = ring.map(|corner| [corner.lon(), corner.lat()]).collect();
    let huge = json!({"name": "All", "geometry": {"type": "Polygon", "coordinates": [ring]}}).to_string();
    table.time("catalog: put a zone of 100,000 vertices", 1, |_| ("PUT /v1/zones/all".into(), huge.clone())).await;
    table.get("catalog: read it", |_| "/v1/zones/all".into()).await;
    table.time("catalog: read it as WKT", 3, |_| ("GET /v1/zones/all?format=wkt".into(), String::new())).await;
    table.get("catalog: nearest riders in it", |number| format!("~/nearest?{}&zone=all", at(place(number)))).await;
    table.get("catalog: zones at a point", |number| format!("/v1/zones?{}", at(place(number)))).await;
    table.get("catalog: zones in the city's box", |_| format!("/v1/zones?bbox={}", world.bounds())).await;
    table.get("catalog: supply in 1,000 zones", |_| "~/supply?limit=1000".into()).await;
    table.get("catalog: read a restaurant, uncached", |number| format!("/v1/restaurants/{number}")).await;
    let restaurant =
        |number| (format!("PUT /v1/restaurants/{number}"), format!(r#"{{"name":"New",{}}}"#, fields(place(number))));
    table.time("catalog: put a restaurant", TRIES, restaurant).await;
    table
        .get("catalog: open, rated 4.5, delivering here", |number| {
            format!("/v1/restaurants?{}&open=true&min_rating=4.5&delivers=true", at(place(number)))
        })
        .await;
    table
        .get("catalog: a name that none has", |number| format!("/v1/restaurants?{}&q=nothing", at(place(number))))
        .await;
    let (first, mut cursor) = (format!("/v1/restaurants?{}&limit=1000", at(place(0))), String::new());
    while let Some(next) = table.ours.service.get(&format!("{first}{cursor}")).await.ok()["next_cursor"].as_str() {
        cursor = format!("&cursor={next}");
    }
    table.get("catalog: the last page of 1,000 by distance", |_| format!("{first}{cursor}")).await;
}
