//! `nearhand backtest`

mod args;
mod etas;
mod plan;
mod text;

use std::{num::NonZero, panic::resume_unwind, path::Path, thread};

use anyhow::{Context, ensure};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

pub use self::args::Args;
use self::{
    args::Options,
    plan::{Input, Plan},
};
use super::output::{print_json_lines, printable, progress_bar, with_printable_error};
use crate::{
    commands::{
        backtest::{Day, Figures, Outcome, Roster, Run, Scenario, page},
        files::Source,
        simulation::habits::Habits,
    },
    fleet::Policy,
};

/// One playing of a day.
struct Played<'a> {
    scenario: &'a Scenario,
    run: Run,
}

#[derive(Serialize)]
struct Line {
    /// Or file.
    folder: String,
    round_s: i64,
    policy: Policy,
    max_orders: u8,
    habits: Habits,
    seed: u64,
    #[serde(flatten)]
    figures: Figures,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        with_printable_error(self.play_each())
    }

    fn play_each(self) -> anyhow::Result<()> {
        let (mut source, options) = (Source::from(self.source), self.options);
        ensure!(options.solution.is_none() || self.more.is_empty(), "--solution takes one folder");
        let (roads, mut refusals) = (options.roads.load()?, Ok(()));
        for file in [source.file.clone()].into_iter().chain(self.more) {
            source.file = file;
            if options.etas {
                refusals = refusals.and(etas::run(&source, &options, roads.as_ref())?);
                continue;
            }
            let mut input = Input::read(&source, &options, roads.as_ref())?;
            if options.dry_run {
                print_orders(&input.day)?;
            } else {
                let plan = input.plan(&source, &options)?;
                report(&input, &plan, play(&input.day, &plan, options.solution.as_deref())?, &options)?;
            }
            refusals = refusals.and(input.refusals);
        }
        refusals
    }
}

fn print_orders(day: &Day) -> std::io::Result<()> {
    let time = |seconds: Option<i64>| Timestamp::from_second(seconds?).ok();
    print_json_lines(day.orders.iter().map(|meal| {
        json!({
            "order_id": meal.name, "restaurant_id": meal.restaurant, "pickup": meal.pickup, "dropoff": meal.dropoff,
            "created_at": time(Some(meal.placed_s)), "ready_at": time(meal.ready_s),
            "deliver_after": time(meal.wishes.deliver_after_s), "deliver_by": time(meal.wishes.deliver_by_s),
            "priority": meal.wishes.priority, "size": meal.wishes.size,
        })
    }))
}

/// As many at once as there are cores.
fn play<'a>(day: &Day, plan: &'a Plan, solution: Option<&Path>) -> anyhow::Result<Vec<Played<'a>>> {
    let with_each_scenario = |roster| plan.scenarios.iter().map(move |scenario| (roster, scenario));
    let wanted: Vec<_> = plan.rosters.iter().flat_map(with_each_scenario).collect();
    let progress = progress_bar(wanted.len() * day.orders.len(), "orders");
    let play_one = |(roster, scenario): (&Roster, &'a Scenario)| {
        let outcome = Outcome::of(day, roster, scenario, |orders| progress.inc(orders as u64));
        if let Some(folder) = solution.filter(|_| scenario.settings.matching == Policy::Optimal) {
            outcome.write_solution(folder)?;
        }
        let run =
            Run { name: text::name_of(plan, roster, scenario), figures: outcome.figures(), hours: outcome.hours() };
        anyhow::Ok(Played { scenario, run })
    };
    let mut played = Vec::new();
    for some in wanted.chunks(thread::available_parallelism().map_or(1, NonZero::get)) {
        thread::scope(|scope| {
            let threads: Vec<_> = some.iter().map(|own| scope.spawn(|| play_one(*own))).collect();
            played.extend(threads.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic))));
        });
    }
    progress.finish_and_clear();
    played.into_iter().collect()
}

fn report(input: &Input, plan: &Plan, played: Vec<Played>, options: &Options) -> anyhow::Result<()> {
    let fullest = played.iter().map(|own| &own.run.figures).min_by_key(|figures| figures.undelivered);
    let assumptions = text::assumptions(&input.day, plan, options, fullest.context("nothing was played")?);
    let name = input.path.display().to_string();
    if options.json {
        for Played { scenario, run } in &played {
            let &&Scenario { ref settings, habits, seed, round_s, .. } = scenario;
            let (policy, max_orders) = (settings.matching, settings.max_orders);
            let line = Line { folder: name.clone(), round_s, policy, max_orders, habits, seed, figures: run.figures };
            println!("{}", serde_json::to_string(&line)?);
        }
    } else {
        print_tables(&printable(&name), plan, &played);
        text::print_quotes(played.iter().map(|own| &own.run));
        println!("{}", assumptions.join("\n"));
    }
    if let Some(file) = &options.html {
        let title = input.path.file_name().map_or(name, |name| name.to_string_lossy().into_owned());
        let runs: Vec<_> = played.into_iter().map(|own| own.run).collect();
        let page = page(&title, &input.day, &runs, &assumptions);
        std::fs::write(file, page).with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(())
}

fn print_tables(name: &str, plan: &Plan, played: &[Played]) {
    let Figures { orders, riders, .. } = played[0].run.figures;
    let compares_policies =
        played.iter().any(|own| own.scenario.settings.matching != plan.scenarios[0].settings.matching);
    if compares_policies && plan.rosters.len() == 1 {
        println!("{name}: {orders} orders, {riders} couriers\n");
        for [nearest, optimal] in played.as_chunks().0 {
            text::print_policies(optimal.scenario, [&nearest.run.figures, &optimal.run.figures]);
        }
    } else {
        println!("{name}: {orders} orders\n");
        text::print_runs(&played.iter().map(|own| (own.run.name.clone(), own.run.figures)).collect::<Vec<_>>());
    }
}
