//! Seeded evenings in which every feature is used at once, and what must always hold is checked after each step.
//!
//! A new action joins `meddling` or `door`, and a new rule joins `checks`. `EVENINGS=1000..2000` chooses other seeds.

mod books;
mod checks;
mod door;
mod meddling;
mod scene;

use std::{collections::BTreeSet, ops::Range};

use rand::{RngExt, SeedableRng};

use self::{books::Books, checks::Checks};
use super::{
    play::Play,
    world::{Random, World},
};
use crate::store::Sql;

const USUAL_SEEDS: Range<u64> = 0..12;
/// After each step, while riders are on shift.
const MEDDLING_CHANCE: f64 = 0.3;

/// The names of the things that have been done, and that the rules have allowed.
type Done = BTreeSet<&'static str>;

/// Names an evening that fails.
struct Seed(u64);

impl Drop for Seed {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("to play this evening alone: EVENINGS={}..{} cargo test --lib evenings", self.0, self.0 + 1);
        }
    }
}

async fn play_evening(seed: u64, sql: &Sql, done: &mut Done) {
    let _seed = Seed(seed);
    let random = &mut Random::seed_from_u64(seed);
    let (day, roster, scenario) = scene::draw(random);
    let world = World::new(&day, &scenario);
    let mut play = Play::new(&world, &roster);
    let (mut checks, mut books) = (Checks::new(&roster), Books::open(sql, seed).await);
    while play.step_with(|play, rider, stop| door::make_stop(play, rider, stop, random, done)) {
        checks.after_step(&play);
        books.after_step(&mut play).await;
        if play.now_s < roster.span_s()[1] && random.random_bool(MEDDLING_CHANCE) {
            meddling::meddle(&mut play, &day, random, done);
            checks.after_step(&play);
            books.after_step(&mut play).await;
            if let Some(order) = meddling::erase_now_and_then(&mut play, random, done) {
                books.erase(&order).await;
            }
        }
        meddling::check_on_riders(&mut play);
        checks::silent_riders_are_flagged(&play);
        books.after_step(&mut play).await;
    }
}

#[tokio::test]
async fn whatever_is_done_on_an_evening_the_guarantees_hold() {
    let chosen = std::env::var("EVENINGS").ok().map(|seeds| {
        let (first, end) = seeds.split_once("..").expect("EVENINGS is a range, such as 0..100");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let folder = tempfile::tempdir().unwrap();
    let url = format!("sqlite://{}", folder.path().join("evenings.db").display());
    let sql = Sql::open(&url.parse().unwrap()).await.unwrap();
    let mut done = Done::new();
    for seed in chosen.clone().unwrap_or(USUAL_SEEDS) {
        Box::pin(play_evening(seed, &sql, &mut done)).await;
    }
    let never_done: Vec<_> = meddling::names().chain(door::NAMES).filter(|name| !done.contains(name)).collect();
    assert!(chosen.is_some() || never_done.is_empty(), "no evening had {never_done:?}");
}
