//! Measures rivals in turn, and prints them side by side.

use std::time::Duration;

use crate::load::{Load, Timing, cpu_seconds};

const ROUND: Duration = Duration::from_secs(2);
const WARM_UP: Duration = Duration::from_secs(1);

pub struct Contender<'a> {
    pub name: &'a str,
    pub load: &'a Load,
    /// The processes whose CPU time it is charged.
    pub pids: &'a [u32],
}

pub fn contender<'a>(name: &'a str, load: &'a Load, pids: &'a [u32]) -> Contender<'a> {
    Contender { name, load, pids }
}

#[derive(Clone, Copy)]
struct Figures {
    timing: Timing,
    cpu_us: f64,
}

impl Contender<'_> {
    async fn measure(&self, time: Duration) -> Figures {
        let (before, started) = (cpu_seconds(self.pids), std::time::Instant::now());
        let timing = self.load.run_for(time).await;
        let cpu_us = (cpu_seconds(self.pids) - before) * 1e6 / (timing.per_second * started.elapsed().as_secs_f64());
        Figures { timing, cpu_us }
    }
}

pub fn heading(title: &str) {
    println!("\n{title:<44}{:>10}{:>9}{:>9}{:>9}  the first against it", "a second", "p50 ms", "p99 ms", "CPU µs");
}

/// Prints each contender's round of median throughput.
pub async fn compare(title: &str, contenders: &[Contender<'_>]) {
    let mut rounds = vec![Vec::new(); contenders.len()];
    for round in 0..=crate::setting("ROUNDS", 3) {
        for (contender, rounds) in contenders.iter().zip(&mut rounds) {
            let figures = contender.measure(if round == 0 { WARM_UP } else { ROUND }).await;
            rounds.extend((round > 0).then_some(figures));
        }
    }
    print(title, contenders.iter().map(|contender| contender.name).zip(rounds));
}

fn print<'a>(title: &str, rows: impl IntoIterator<Item = (&'a str, Vec<Figures>)>) {
    println!("{title}");
    let mut first: Option<Timing> = None;
    for (name, mut rounds) in rows {
        rounds.sort_by(|a, b| a.timing.per_second.total_cmp(&b.timing.per_second));
        let Figures { timing, cpu_us } = rounds[rounds.len() / 2];
        let Timing { per_second, p50_ms, p99_ms, refused } = timing;
        assert!(refused == 0.0, "{name} refused requests");
        print!("  {name:<42}{per_second:>10.0}{p50_ms:>9.2}{p99_ms:>9.2}{cpu_us:>9.1}");
        if let Some(first) = first {
            print!("  {:.2}× the rate, {:.2}× the p99", first.per_second / per_second, first.p99_ms / p99_ms);
        }
        println!();
        first = first.or(Some(timing));
    }
}
