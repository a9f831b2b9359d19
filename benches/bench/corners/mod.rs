//! Every route and the awkward cases, one request at a time, at several sizes and in cities other than the reference.

mod catalogs;
mod doors;
mod orders;
mod searches;
mod writes;

use std::time::{Duration, Instant};

use nearhand::spatial::Position;

use crate::{
    is_wanted,
    load::percentile_ms,
    subject::{FLEET, Subject},
    wire::{Connection, http},
    world::World,
};

struct Size {
    riders: usize,
    /// Restaurants, and as many zones.
    catalog: usize,
    delivered_orders: usize,
    centre: [f64; 2],
}

const SIZES: [Size; 3] = [
    Size { riders: 1_000, catalog: 100, delivered_orders: 200, centre: [-33.92, 18.42] },
    Size { riders: 100_000, catalog: 100_000, delivered_orders: 2_000, centre: [59.33, 18.07] },
    Size { riders: 1_000_000, catalog: 100, delivered_orders: 20_000, centre: [1.35, 103.82] },
];
const TRIES: usize = 21;

struct Table {
    ours: Subject,
    link_token: String,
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

    /// `request` gives the method and path, and the body. It is sent whatever `ROWS` says, as later rows may need it.
    async fn time(&mut self, name: &'static str, tries: usize, request: impl Fn(usize) -> (String, String)) {
        let (mut connection, mut times) = (Connection::to(&self.ours.target()), Vec::new());
        self.ours.slowest_command_ms();
        for (line, body) in (0..tries).map(request) {
            let (method, path) = line.split_once(' ').unwrap();
            let token = match path {
                _ if path.contains("/track/") => self.ours.service.as_rider("phone").token,
                "/v1/follow" => self.link_token.clone(),
                _ => self.ours.service.token.clone(),
            };
            let (request, started) = (http(method, &path.replacen('~', FLEET, 1), &token, &body), Instant::now());
            let reply = connection.call(&request).await;
            times.push(started.elapsed());
            assert!(reply.starts_with(b"HTTP/1.1 20"), "{name}: {:.400}", String::from_utf8_lossy(reply));
        }
        self.note_times(name, times);
    }

    /// For what is not one request with a body of text.
    async fn time_work(&mut self, name: &'static str, tries: usize, work: impl AsyncFn(usize)) {
        let mut times = Vec::new();
        self.ours.slowest_command_ms();
        for number in 0..tries {
            let started = Instant::now();
            work(number).await;
            times.push(started.elapsed());
        }
        self.note_times(name, times);
    }

    fn note_times(&mut self, name: &'static str, mut times: Vec<Duration>) {
        let cell = format!("{:.2} ({:.1})", percentile_ms(&mut times, 0.5), self.ours.slowest_command_ms());
        self.note(name, cell);
    }

    async fn get(&mut self, name: &'static str, path: impl Fn(usize) -> String) {
        if is_wanted(name) {
            self.time(name, TRIES, |number| (format!("GET {}", path(number)), String::new())).await;
        }
    }

    async fn command(&mut self, name: &'static str, args: &[&str]) {
        let started = Instant::now();
        let (succeeded, output) = self.ours.service.run(args).await;
        assert!(succeeded, "{output}");
        self.note(name, format!("{:.0}", started.elapsed().as_secs_f64() * 1e3));
    }
}

pub async fn run() {
    let mut rows = Vec::new();
    for (column, Size { riders, catalog, delivered_orders, centre: [lat, lon] }) in SIZES.into_iter().enumerate() {
        let world = World::new(riders, Position::new(lat, lon).unwrap(), 10 + column as u64);
        let mut table = Table { ours: Subject::with_riders(&world).await, link_token: String::new(), column, rows };
        searches::run(&mut table, &world).await;
        writes::run(&mut table, &world).await;
        Box::pin(orders::run(&mut table, &world, delivered_orders)).await;
        Box::pin(doors::run(&mut table, &world)).await;
        Box::pin(catalogs::run(&mut table, &world, catalog)).await;
        rows = table.rows;
    }
    println!(
        "\nmedian ms (and the slowest Redis command)\n{:<44}{:>18}{:>18}{:>18}",
        "riders", "1,000", "100,000", "1,000,000"
    );
    println!("{:<44}{:>18}{:>18}{:>18}", "restaurants, and zones", "100", "100,000", "100");
    println!("{:<44}{:>18}{:>18}{:>18}", "delivered orders", "200", "2,000", "20,000");
    for (name, [small, medium, large]) in rows.into_iter().filter(|(name, _)| is_wanted(name)) {
        println!("{name:<44}{small:>18}{medium:>18}{large:>18}");
    }
}
