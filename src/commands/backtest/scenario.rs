//! The settings and habits by which a day is played.

use anyhow::{anyhow, bail};
use serde_json::Value;
use validator::Validate;

use super::{day::Day, ground::Ground};
use crate::{commands::simulation::habits::Habits, fleet::Settings};

#[derive(Debug, Clone)]
pub struct Scenario {
    pub settings: Settings,
    pub habits: Habits,
    pub seed: u64,
    /// Between rounds of matching.
    pub round_s: i64,
    pub trips: Trips,
    pub deadlines: Deadlines,
}

/// Whether orders are placed with their `deliver_by`. They are judged by it either way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Deadlines {
    Told,
    Hidden,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trips {
    AsInTheService,
    /// Grubhub's own rules: a trip is from one restaurant, and does not change once it has been accepted.
    Fixed,
}

impl Scenario {
    /// A new fleet's, which learns how long things take, but for what the day's own rules fix.
    pub fn usual_settings(day: &Day, habits: Habits) -> Settings {
        let fixed_stop_s = day.stops.map(|stops| (stops.pickup_s + stops.dropoff_s) as u32 / 2);
        let stop_s = fixed_stop_s.or((habits == Habits::Ideal).then_some(0));
        let settings = Settings { handover_s: stop_s.map(|stop_s| stop_s / 2), ..Settings::default() };
        match day.ground {
            // There an order searches all day.
            Ground::Plane { metres_per_minute } => {
                Settings { speed_mps: Some(metres_per_minute / 60.0), search_timeout_s: 86_400, ..settings }
            }
            Ground::StraightLines | Ground::Roads(_) => settings,
        }
    }
}

/// The settings with one changed. Its value is JSON, or else text.
pub fn with_setting(settings: &Settings, name: &str, text: &str) -> anyhow::Result<Settings> {
    let mut fields = serde_json::to_value(settings)?;
    let Some(field) = fields.get_mut(name) else {
        let names: Vec<_> = fields.as_object().into_iter().flatten().map(|(name, _)| name.as_str()).collect();
        bail!("--set takes one of {}, not `{name}`", names.join(", "));
    };
    *field = serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
    let changed: Settings = serde_json::from_value(fields).map_err(|error| anyhow!("--set {name}={text}: {error}"))?;
    if let Err(errors) = changed.validate() {
        let errors = errors.field_errors();
        let limit = |end: &str| Some(format!("{end} {}", errors.get(name)?.first()?.params.get(end)?));
        bail!(
            "--set {name}={text} is out of range: {}",
            ["min", "max"].map(limit).into_iter().flatten().collect::<Vec<_>>().join(", ")
        );
    }
    Ok(changed)
}
