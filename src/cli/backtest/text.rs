//! What the command says, in words and tables.

use super::{args::Options, plan::Plan};
use crate::{
    commands::{
        backtest::{Day, FIGURE_COLUMNS, Figures, Ground, Roster, Run, Scenario},
        simulation::habits::Habits,
    },
    fleet::{Policy, Settings},
};

/// What sets one run apart from the others in the plan.
pub fn name_of(plan: &Plan, roster: &Roster, scenario: &Scenario) -> String {
    let others = || plan.scenarios.iter();
    let mut parts = vec![format!("{} riders", roster.riders.len())];
    if others().any(|other| other.settings.matching != scenario.settings.matching) {
        parts.push(if scenario.settings.matching == Policy::Optimal { "optimal" } else { "nearest" }.into());
    }
    if others().any(|other| other.round_s != scenario.round_s) {
        parts.push(format!("{} s", scenario.round_s));
    }
    parts.join(", ")
}

/// A sentence or two on each thing that the file does not say.
pub fn assumptions(day: &Day, plan: &Plan, options: &Options, figures: &Figures) -> Vec<String> {
    let Scenario { settings, habits, seed, .. } = &plan.scenarios[0];
    let shifts = match options.riders.is_empty() {
        true => "Shifts and starting places are as listed.".into(),
        false => planned_shifts(day, &plan.rosters[0]),
    };
    let rides = match day.ground {
        Ground::Plane { metres_per_minute } => format!("Rides are straight, at {metres_per_minute} m a minute."),
        Ground::StraightLines => {
            let speed_mps = settings.speed_mps.unwrap_or(Settings::USUAL_SPEED_MPS);
            format!("Rides are straight, at {speed_mps} m/s: see --roads, and --set speed_mps.")
        }
        Ground::Roads(_) => format!("Rides are by road, by {} unless a shift has a vehicle.", settings.profile),
    };
    let luck = format!(
        "Rides vary, stops take 2 to 6 minutes, and one order in three is ready late, which with seed {seed} is {:.1} \
        minutes of the mean delay.",
        figures.unavoidable_min
    );
    let habits = match habits {
        Habits::Real => {
            format!("Riders decline one offer in 10 and miss one in 20, and one in 40 never answers. {luck}")
        }
        Habits::Willing => format!("Riders accept at once. {luck}"),
        Habits::Ideal => "Riders accept at once, and every kitchen and ride is on time.".into(),
    };
    let stops =
        settings.handover_s.map_or("learns how long stops take".into(), |seconds| format!("handover_s={seconds}"));
    let fleet = format!(
        "The fleet has max_orders={} and {stops}, and an order is undelivered after search_timeout_s={}.",
        settings.max_orders, settings.search_timeout_s
    );
    let credit = if let Ground::Roads(roads) = &day.ground { roads.attribution() } else { None };
    [shifts, rides, habits, fleet].into_iter().chain(credit.map(|credit| format!("Roads: {credit}."))).collect()
}

fn planned_shifts(day: &Day, roster: &Roster) -> String {
    let when = match roster.shifts.len() / roster.riders.len() {
        1 => format!("from {} until the last order is delivered", day.show(roster.span_s()[0], "%H:%M")),
        periods => format!("for each of the {periods} periods that have orders, until its last is delivered"),
    };
    format!("Every rider works {when}. They start at the restaurants, more of them at the busier ones.")
}

/// A row for each run.
pub fn print_runs(runs: &[(String, Figures)]) {
    let mut rows = vec![
        FIGURE_COLUMNS.map(|column| column.heading.to_owned()),
        FIGURE_COLUMNS.map(|column| column.unit.to_owned()),
    ];
    for (name, figures) in runs {
        let mut row = FIGURE_COLUMNS.map(|column| (column.show)(figures));
        // The heading says what the number is of.
        row[0] = name.replace(" riders", "");
        rows.push(row);
    }
    let width_of = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0) + 2;
    for row in &rows {
        let cells: Vec<_> =
            row.iter().enumerate().map(|(column, cell)| format!("{cell:>0$}", width_of(column))).collect();
        println!("{}", cells.concat());
    }
    println!();
}

/// How well each run's quotes held.
pub fn print_quotes<'a>(runs: impl Iterator<Item = &'a Run>) {
    for Run { name, figures, .. } in runs {
        if let Some((kept, error_min)) = figures.quote_kept.zip(figures.quote_error_min) {
            println!("  {name}: {:.0}% of quotes were kept, and half were within {error_min:.1} min", kept * 100.0);
        }
    }
    println!();
}

/// Nearest and optimal, side by side.
pub fn print_policies(scenario: &Scenario, figures: [&Figures; 2]) {
    let (round_s, is_ideal) = (scenario.round_s, scenario.habits == Habits::Ideal);
    println!("  {:<26}{:>9}{:>9}{:>9}", format!("deciding every {round_s} s"), "nearest", "optimal", "change");
    for (name, decimals, [before, after]) in [
        (if is_ideal { "avoidable delay, min" } else { "delay, min" }, 2, figures.map(|day| day.delay_min)),
        ("its 99th percentile", 1, figures.map(|day| day.delay_p99_min)),
        ("ride for an order, m", 0, figures.map(|day| day.ridden_m)),
        ("empty ride, m", 0, figures.map(|day| day.ridden_empty_m)),
        ("undelivered", 0, figures.map(|day| day.undelivered as f64)),
    ] {
        let change = if before > 0.0 { format!("{:+.0}%", (after / before - 1.0) * 100.0) } else { String::new() };
        println!("  {name:<26}{before:>9.decimals$}{after:>9.decimals$}{change:>9}");
    }
    println!();
}
