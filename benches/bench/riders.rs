//! The reference workload: 100,000 riders in one city, beside the textbook `GEOSEARCH` and Tile38.

use std::time::Duration;

use nearhand::spatial::Position;
use serde_json::json;

use crate::{
    harness::{resident_mb, until},
    is_wanted,
    load::Load,
    report::{Contender, compare, contender, heading},
    subject::{FLEET, Subject},
    tile38::Tile38,
    wire::{Target, http, resp},
    world::{World, at, fields},
};

const BATCH: usize = 100;
const PINGS_PER_SEARCH: usize = 10;

struct Bench {
    world: World,
    ours: Subject,
    peer: Option<Tile38>,
}

pub async fn run() {
    let world = World::reference();
    let bench = Bench { ours: Subject::with_riders(&world).await, peer: Tile38::with_riders(&world).await, world };
    bench.check_answers(1).await;
    heading("100,000 riders");
    bench.nearest().await;
    bench.viewport().await;
    bench.ingest().await;
    bench.mixed().await;
    bench.memory();
    // After memory is read, since its huge replies leave their mark on Redis.
    bench.textbook().await;
    bench.zones().await;
    bench.scarce().await;
    bench.sweep().await;
}

impl Bench {
    /// Compares with brute force, among riders whose number is a multiple of `every`.
    async fn check_answers(&self, every: usize) {
        for &place in &self.world.places[..100] {
            let mut distances: Vec<_> =
                self.world.riders.iter().step_by(every).map(|rider| rider.distance_m(place)).collect();
            distances.sort_by(f64::total_cmp);
            let answer = self.ours.service.get(&format!("nearest?{}&limit=10", at(place))).await.ok();
            let found = answer["riders"].as_array().unwrap().iter().map(|rider| rider["distance_m"].as_f64().unwrap());
            assert_eq!(found.len(), distances.iter().take(10).filter(|metres| **metres <= 3000.0).count());
            // Riders may be a step from where they began.
            assert!(
                found
                    .zip(distances)
                    .all(|(found, expected)| (found - expected).abs() < if every == 1 { 1.0 } else { 13.0 })
            );
        }
    }

    fn our_nearest(&self, least: usize) -> Load {
        let paths = self.world.places.iter().map(|&place| format!("{FLEET}/nearest?{}&limit=10", at(place)));
        self.ours.gets(paths, ("distance_m", least))
    }

    fn ours<'a>(&'a self, load: &'a Load) -> Contender<'a> {
        contender("Nearhand", load, &self.ours.pids)
    }

    fn theirs<'a>(&'a self, name: &'a str, load: Option<&'a Load>) -> Option<Contender<'a>> {
        Some(contender(name, load?, &self.peer.as_ref()?.pids))
    }

    fn peers(&self, load: impl Fn(&Tile38) -> Load) -> Option<Load> {
        self.peer.as_ref().map(load)
    }

    async fn nearest(&self) {
        if is_wanted("nearest") {
            let (ours, theirs) = (self.our_nearest(10), self.peers(|peer| peer.nearest(&self.world, "")));
            race("nearest 10 within 3 km", [Some(self.ours(&ours)), self.theirs("Tile38 NEARBY", theirs.as_ref())])
                .await;
        }
    }

    async fn textbook(&self) {
        if !is_wanted("textbook") {
            return;
        }
        let search = |at: &Position| {
            let key = "nearhand:v1:{default}:riders:available";
            resp(&format!(
                "GEOSEARCH {key} FROMLONLAT {} {} BYRADIUS 3000 m ASC COUNT 10 WITHDIST WITHCOORD",
                at.lon(),
                at.lat()
            ))
        };
        let textbook = Load::new(
            Target::RespSocket(self.ours.socket.clone()),
            self.world.places.iter().map(search),
            ("rider", 10),
        );
        let textbook = contender("one GEOSEARCH of 3 km, straight to Redis", &textbook, &self.ours.pids);
        compare("nearest, beside the textbook", &[self.ours(&self.our_nearest(10)), textbook]).await;
    }

    async fn viewport(&self) {
        if !is_wanted("viewport") {
            return;
        }
        let squares: Vec<_> =
            self.world.places[..1000].iter().map(|&place| self.world.square_holding(place, 500)).collect();
        let paths = squares.iter().map(|[w, s, e, n]| format!("{FLEET}/viewport?bbox={w},{s},{e},{n}"));
        let within = squares.iter().map(|[w, s, e, n]| format!("WITHIN fleet LIMIT 500 POINTS BOUNDS {s} {w} {n} {e}"));
        let (ours, theirs) = (
            self.ours.gets(paths, ("distance_m", 499)),
            self.peers(|peer| peer.commands(within.clone(), ("rider", 499))),
        );
        race("viewport that holds 500", [Some(self.ours(&ours)), self.theirs("Tile38 WITHIN BOUNDS", theirs.as_ref())])
            .await;

        self.ours.slowest_command_ms();
        for _ in 0..20 {
            assert_eq!(self.ours.service.riders(&format!("viewport?bbox={}", self.world.bounds())).await.len(), 500);
        }
        println!("  over the whole city, no Redis command takes over {:.1} ms", self.ours.slowest_command_ms());
        self.ours.redis::<()>("CONFIG SET slowlog-log-slower-than 10000");
    }

    fn batches(&self, subject: &Subject) -> Load {
        let fixes: Vec<_> =
            self.world.pings().map(|(rider, to)| format!(r#"{{"rider_id":"rider{rider}",{}}}"#, fields(to))).collect();
        let bodies = fixes.chunks(BATCH).map(|batch| format!(r#"{{"locations":[{}]}}"#, batch.join(",")));
        let requests = bodies.map(|body| http("POST", &format!("{FLEET}/locations"), &subject.service.token, &body));
        Load::new(subject.target(), requests, ("applied", BATCH)).carrying(BATCH)
    }

    async fn ingest(&self) {
        let over_resp = self.peers(|peer| peer.pings(&self.world, 1));
        let theirs = || self.theirs("Tile38 SET over RESP", over_resp.as_ref());
        if is_wanted("single ingest") {
            let (ours, over_http) =
                (self.ours.pings(&self.world), self.peers(|peer| peer.pings_over_http(&self.world)));
            race(
                "single ingest",
                [Some(self.ours(&ours)), theirs(), self.theirs("Tile38 SET over HTTP", over_http.as_ref())],
            )
            .await;
        }
        if is_wanted("batch ingest") {
            let (ours, pipelined) = (self.batches(&self.ours), self.peers(|peer| peer.pings(&self.world, BATCH)));
            race(
                "batch ingest, 100 a request, in fixes",
                [Some(self.ours(&ours)), theirs(), self.theirs("Tile38 SET, pipelined by 100", pipelined.as_ref())],
            )
            .await;
        }
    }

    async fn mixed(&self) {
        if !is_wanted("mixed") {
            return;
        }
        let ours = self.ours.pings(&self.world).mixed_with(self.our_nearest(10), PINGS_PER_SEARCH);
        let theirs =
            self.peers(|peer| peer.pings(&self.world, 1).mixed_with(peer.nearest(&self.world, ""), PINGS_PER_SEARCH));
        race(
            "mixed: 10 pings, then a nearest",
            [Some(self.ours(&ours)), self.theirs("Tile38 SET and NEARBY", theirs.as_ref())],
        )
        .await;
    }

    fn memory(&self) {
        let ([service, redis], per_rider) =
            (self.ours.pids.map(resident_mb), self.ours.redis_bytes() / self.world.riders.len() as f64);
        println!(
            "resident memory\n  Nearhand {service:.0} MB and Redis {redis:.0} MB, which uses {per_rider:.0} bytes a rider"
        );
        if let Some(theirs) = self.peer.as_ref().map(|peer| resident_mb(peer.pids[0])) {
            println!("  Tile38 {theirs:.0} MB; ours is {:.2}× that", (service + redis) / theirs);
        }
    }

    async fn zones(&self) {
        if !is_wanted("zones") {
            return;
        }
        let zoned = Subject::with_riders(&self.world).await;
        zoned.store("zones", &self.world.zones(20_000)).await;
        let [with, without] = [&zoned, &self.ours].map(|subject| subject.pings(&self.world));
        // Every rider enters its zone first.
        self.batches(&zoned).run_once(|_| ()).await;
        let both = [
            contender("20,000 zones that tile the city", &with, &zoned.pids),
            contender("no zones", &without, &self.ours.pids),
        ];
        compare("single ingest with zones", &both).await;
    }

    async fn scarce(&self) {
        if !is_wanted("scarce") {
            return;
        }
        let all = 0..self.world.riders.len();
        let away = all
            .clone()
            .filter(|rider| rider % 10 != 0)
            .map(|rider| json!({"id": format!("rider{rider}"), "status": "unavailable"}));
        self.ours.change_riders(away).await;
        self.check_answers(10).await;
        if let Some(peer) = &self.peer {
            peer.commands(all.step_by(10).map(|rider| format!("FSET fleet rider{rider} free 1")), (":1", 1))
                .run_once(|_| ())
                .await;
        }
        let (ours, theirs) = (self.our_nearest(1), self.peers(|peer| peer.nearest(&self.world, "WHERE free 1 1 ")));
        race(
            "nearest with 10% available",
            [Some(self.ours(&ours)), self.theirs("Tile38 NEARBY WHERE", theirs.as_ref())],
        )
        .await;
    }

    async fn sweep(&self) {
        if !is_wanted("sweep") {
            return;
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
        self.ours.slowest_command_ms();
        let started = std::time::Instant::now();
        self.ours.service.configure(json!({"stale_after_s": 1})).await;
        until("all are swept", async || self.ours.redis::<usize>("ZCARD nearhand:v1:{default}:riders:seen") == 0).await;
        let (seconds, slowest_ms) = (started.elapsed().as_secs_f64(), self.ours.slowest_command_ms());
        println!(
            "sweep of every rider at once\n  takes {seconds:.1} s, and its slowest Redis command {slowest_ms:.1} ms"
        );
    }
}

async fn race<const N: usize>(title: &str, contenders: [Option<Contender<'_>>; N]) {
    compare(title, &contenders.into_iter().flatten().collect::<Vec<_>>()).await;
}
