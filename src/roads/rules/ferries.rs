//! Ferries, and trains that carry cars.

use super::{
    Rules, Tags,
    access::{Access, AccessTag, Scope},
};

/// For a crossing with no `duration`. It is low, since it stands for the wait too.
const USUAL_MPS: f64 = 1.4;
/// A `duration` that implies more than this is a mistake.
const TOP_MPS: f64 = 40.0;
/// Or less than this.
const LOWEST_MPS: f64 = 0.005;

pub fn is_ferry(tags: Tags) -> bool {
    matches!(tags.get("route"), Some("ferry" | "shuttle_train")) && tags.get("highway").is_none()
}

pub fn access(rules: &Rules, tags: Tags, direction: &str) -> Access {
    // One that names only walkers or cyclists carries no motor vehicles.
    let is_for_passengers = tags.first_of(&["foot", "bicycle"]).is_some_and(|value| value != "no")
        || matches!(tags.get("ferry"), Some("footway" | "pedestrian" | "path" | "cycleway"));
    match AccessTag::find(tags, rules.access_keys, direction) {
        Some(tag) if tag.scope != Scope::Everyone => tag.access,
        _ if rules.has_motor && is_for_passengers => Access::Refused,
        tag => tag.map_or(Access::Public, |tag| tag.access),
    }
}

/// Over the whole way, which is so long.
pub fn speed_mps(tags: Tags, length_m: f64) -> f64 {
    let timetabled = tags.get("duration").and_then(duration_s).map(|seconds| length_m / seconds);
    timetabled.filter(|speed_mps| (LOWEST_MPS..=TOP_MPS).contains(speed_mps)).unwrap_or(USUAL_MPS)
}

/// Reads `20` (minutes), `00:20`, `00:20:00`, `20 min` and `PT20M`.
pub(super) fn duration_s(text: &str) -> Option<f64> {
    let numbers: Option<Vec<f64>> = text.split(':').map(|number| number.trim().parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[minutes]) => Some(60.0 * minutes),
        Some(&[hours, minutes]) => Some(3600.0 * hours + 60.0 * minutes),
        Some(&[hours, minutes, seconds]) => Some(3600.0 * hours + 60.0 * minutes + seconds),
        _ => text.parse::<jiff::SignedDuration>().ok().map(|duration| duration.as_secs_f64()),
    }
}
