//! From a file and the options to the times that its day is to be played.

use std::{path::PathBuf, sync::Arc};

use anyhow::{bail, ensure};

use super::args::Options;
use crate::{
    cli::output::{report_notes, report_refusals},
    commands::{
        backtest::{
            Day, Deadlines, Ground, Roster, Scenario, Trips, read_folder, read_orders, read_shifts, with_setting,
        },
        files::{Remarks, Source},
        simulation::habits::Habits,
    },
    fleet::{Policy, Settings},
    roads::{Profile, Roads},
};

const TABLE_ROUNDS_S: [i64; 1] = [10];
const FOLDER_ROUNDS_S: [i64; 2] = [60, 5];

/// What was read.
pub struct Input {
    pub path: PathBuf,
    pub day: Day,
    /// A folder's own.
    roster: Option<Roster>,
    /// The error to end with, if some rows were refused. They have been named.
    pub refusals: anyhow::Result<()>,
}

/// The day is played with each roster under each scenario.
pub struct Plan {
    pub rosters: Vec<Roster>,
    pub scenarios: Vec<Scenario>,
}

pub fn report(source: &Source, remarks: Remarks) -> anyhow::Result<()> {
    report_notes(&source.file, &remarks.notes);
    report_refusals(&source.file, remarks.refusals)
}

impl Input {
    pub fn read(source: &Source, options: &Options, roads: Option<&Arc<Roads>>) -> anyhow::Result<Self> {
        let path = source.file.clone();
        if path.is_dir() {
            ensure!(roads.is_none(), "--roads is for a table: the places in {} are on no map", path.display());
            ensure!(options.shifts.is_none(), "--shifts is for a table: {} has its own", path.display());
            let (day, roster) = read_folder(&path)?;
            return Ok(Self { path, day, roster: Some(roster), refusals: Ok(()) });
        }
        let ground = roads.cloned().map_or(Ground::StraightLines, Ground::Roads);
        let (day, mut remarks) = read_orders(source, options.time_format.as_deref(), ground)?;
        if let Some(roads) = roads {
            let is_off_map = |place| roads.nearest_road(place, Profile::Foot).is_none();
            let count = day.orders.iter().filter(|meal| is_off_map(meal.pickup) || is_off_map(meal.dropoff)).count();
            let note = format!("{count} of {} orders are off the map, and go by straight line", day.orders.len());
            remarks.notes.extend((count > 0).then_some(note));
        }
        let refusals = report(source, remarks);
        ensure!(!day.orders.is_empty(), "{} has no orders", path.display());
        Ok(Self { path, day, roster: None, refusals })
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.day.ground, Ground::Plane { .. })
    }

    pub fn plan(&mut self, source: &Source, options: &Options) -> anyhow::Result<Plan> {
        let scenarios = self.scenarios(options)?;
        if let Some(area) = scenarios[0].settings.service_area {
            let count = self.day.orders.extract_if(.., |meal| !area.contains(meal.pickup)).count();
            ensure!(!self.day.orders.is_empty(), "{} has no order in the service_area", self.path.display());
            report_notes(&self.path, &[format!("orders from outside the service_area are left out: {count}")]);
        }
        Ok(Plan { rosters: self.rosters(source, options)?, scenarios })
    }

    fn rosters(&mut self, source: &Source, options: &Options) -> anyhow::Result<Vec<Roster>> {
        if !options.riders.is_empty() {
            return Ok(options.riders.iter().map(|&riders| Roster::planned(&self.day, riders as usize)).collect());
        }
        let mut roster = match (self.roster.take(), &options.shifts) {
            (Some(roster), _) => roster,
            (None, Some(file)) => {
                let source =
                    Source { encoding: source.encoding, swap_axes: source.swap_axes, ..Source::plain(file.clone()) };
                self.read_shifts(&source, options)?
            }
            (None, None) => {
                bail!("say who rides: --riders 30,40,50 tries those numbers, and --shifts FILE has your own")
            }
        };
        roster.keep(options.couriers);
        Ok(vec![roster])
    }

    fn read_shifts(&mut self, source: &Source, options: &Options) -> anyhow::Result<Roster> {
        let (roster, remarks) = read_shifts(source, options.time_format.as_deref())?;
        if let Err(refusals) = report(source, remarks) {
            self.refusals = Err(refusals);
        }
        ensure!(!roster.shifts.is_empty(), "{} has no shifts", source.file.display());
        let ([on_s, off_s], orders) = (roster.span_s(), &self.day.orders);
        let show = |time_s| self.day.show(time_s, "%-d %b %Y %H:%M");
        ensure!(
            orders.iter().any(|meal| meal.placed_s < off_s && on_s <= meal.needs_rider_s() + 3600),
            "the shifts are from {} to {}, and the orders from {} to {}: write the times of both in one way",
            show(on_s),
            show(off_s),
            show(orders[0].placed_s),
            show(orders[orders.len() - 1].placed_s),
        );
        Ok(roster)
    }

    /// For each time between rounds, each policy.
    fn scenarios(&self, options: &Options) -> anyhow::Result<Vec<Scenario>> {
        let habits = options.habits.unwrap_or(if self.is_folder() { Habits::Ideal } else { Habits::Real });
        let mut settings = Scenario::usual_settings(&self.day, habits);
        settings.max_orders = options.max_orders.unwrap_or(settings.max_orders);
        for (name, value) in &options.settings {
            settings = with_setting(&settings, name, value)?;
        }
        let compares_policies = self.is_folder() && options.settings.iter().all(|(name, _)| name != "matching");
        let policies = if compares_policies { vec![Policy::Nearest, Policy::Optimal] } else { vec![settings.matching] };
        let rounds_s = match &options.round[..] {
            [] if options.solution.is_some() => &FOLDER_ROUNDS_S[..1],
            [] if self.is_folder() => &FOLDER_ROUNDS_S,
            [] => &TABLE_ROUNDS_S,
            given => given,
        };
        if options.solution.is_some() {
            ensure!(self.is_folder() && habits == Habits::Ideal, "--solution takes a folder, with ideal habits");
            ensure!(
                matches!(rounds_s, [round_s] if round_s % 60 == 0),
                "--solution takes one --round, of whole minutes"
            );
        }
        let trips = if options.solution.is_some() { Trips::Fixed } else { Trips::AsInTheService };
        let deadlines = if options.hide_deadlines { Deadlines::Hidden } else { Deadlines::Told };
        let mut scenarios = Vec::new();
        for &round_s in rounds_s {
            for &matching in &policies {
                let settings = Settings { matching, ..settings.clone() };
                scenarios.push(Scenario { settings, habits, seed: options.seed, round_s, trips, deadlines });
            }
        }
        Ok(scenarios)
    }
}
