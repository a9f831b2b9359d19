//! What OpenStreetMap's tags mean for each profile, by the [`tables`].

mod tables;
#[cfg(test)]
mod tests;

use serde::Serialize;
use utoipa::ToSchema;

pub use self::tables::Rules;
use self::tables::{Barriers, OneWays};
use super::{Profile, Tags};

const REFUSALS: [&str; 10] =
    ["no", "private", "agricultural", "forestry", "emergency", "psv", "bus", "military", "permit", "use_sidepath"];
const KMH_PER_MPH: f32 = 1.609;

pub fn of(profile: Profile) -> &'static Rules {
    match profile {
        Profile::Car => &tables::CAR,
        Profile::Scooter => &tables::SCOOTER,
        Profile::Bicycle => &tables::BICYCLE,
        Profile::Foot => &tables::FOOT,
    }
}

/// How prominent a street is on a map.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum RoadClass {
    Major,
    Main,
    Street,
    Path,
}

impl RoadClass {
    pub const ALL: [Self; 4] = [Self::Major, Self::Main, Self::Street, Self::Path];

    pub(super) fn of(highway: &str) -> Self {
        match highway.trim_end_matches("_link") {
            "motorway" | "trunk" | "primary" => Self::Major,
            "secondary" | "tertiary" => Self::Main,
            "residential" | "unclassified" | "living_street" | "road" | "pedestrian" => Self::Street,
            _ => Self::Path,
        }
    }
}

/// What a node does to those who pass it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Control {
    #[default]
    None,
    Signal,
    Gate,
    Closed,
}

fn look_up(table: &[(&str, u8)], key: Option<&str>) -> Option<u8> {
    table.iter().find(|(own, _)| Some(*own) == key).map(|(_, speed)| *speed)
}

/// Reads `50` and `30 mph`. Words such as `signals` or `PT:urban` leave the class's speed in force.
fn limit_kmh(maxspeed: &str) -> Option<f32> {
    let (number, unit) = match maxspeed.strip_suffix("mph") {
        Some(number) => (number, KMH_PER_MPH),
        None => (maxspeed.trim_end_matches("km/h"), 1.0),
    };
    number.trim().parse::<f32>().ok().map(|limit| limit * unit).filter(|limit| *limit >= 1.0)
}

impl Rules {
    /// In km/h, along a way and against it. Zero is closed.
    pub fn speeds(&self, tags: Tags) -> [u8; 2] {
        let is_open = self.open_directions(tags);
        let pushing_speed = self.pushing_speed(tags);
        [(0, "maxspeed:forward"), (1, "maxspeed:backward")].map(|(direction, limit_key)| {
            let riding_speed = self.riding_speed(tags, limit_key).filter(|_| is_open[direction]);
            riding_speed.or(pushing_speed).unwrap_or(0)
        })
    }

    fn riding_speed(&self, tags: Tags, limit_key: &str) -> Option<u8> {
        let is_refused = |value: &str| REFUSALS.contains(&value) || value == "dismount";
        let is_open_area = tags.get("area") == Some("yes") && self.uses_motorroads;
        let is_barred_motorroad = tags.get("motorroad") == Some("yes") && !self.uses_motorroads;
        if tags.first_of(self.access_keys).is_some_and(is_refused) || is_open_area || is_barred_motorroad {
            return None;
        }
        let highway = tags.get("highway").filter(|class| !matches!(*class, "construction" | "proposed"))?;
        let is_permitted =
            highway != "steps" && matches!(tags.get(self.access_keys[0]), Some("yes" | "designated" | "permissive"));
        let class_speed = look_up(self.speeds, Some(highway)).or(is_permitted.then_some(self.permitted_speed))?;
        let limit = tags.first_of(&[limit_key, "maxspeed"]).and_then(limit_kmh);
        let speed = limit.zip(self.share_of_limit).map_or(class_speed, |(limit, share)| (limit * share).round() as u8);
        let surface_speed = look_up(self.surfaces, tags.get("surface")).unwrap_or(u8::MAX);
        Some(speed.min(surface_speed).min(self.top_speed))
    }

    fn pushing_speed(&self, tags: Tags) -> Option<u8> {
        if !self.can_be_pushed || tags.get("bicycle") == Some("no") || is_roundabout(tags) {
            return None;
        }
        tables::FOOT.riding_speed(tags, "maxspeed").map(|speed| speed.min(tables::PUSHING_SPEED))
    }

    fn open_directions(&self, tags: Tags) -> [bool; 2] {
        let has_contraflow_lane = ["cycleway", "cycleway:left", "cycleway:right"]
            .iter()
            .any(|key| tags.get(key).is_some_and(|lane| lane.starts_with("opposite")));
        let one_way = match self.one_ways {
            OneWays::Ignored => Some("no"),
            OneWays::ObeyedByBicycles if has_contraflow_lane => Some("no"),
            OneWays::ObeyedByBicycles => tags.first_of(&["oneway:bicycle", "oneway"]),
            OneWays::Obeyed => tags.get("oneway"),
        };
        match one_way {
            Some("yes" | "true" | "1") => [true, false],
            Some("-1" | "reverse") => [false, true],
            // Its direction depends on the hour.
            Some("reversible") => [false, false],
            None if is_roundabout(tags) || tags.get("highway") == Some("motorway") => [true, false],
            _ => [true, true],
        }
    }

    pub fn control(&self, tags: Tags) -> Control {
        let barrier = tags.get("barrier");
        match (barrier, tags.first_of(self.access_keys)) {
            (Some(_), Some(access)) if REFUSALS.contains(&access) => Control::Closed,
            (Some(barrier), None) if tables::GATES.contains(&barrier) => Control::Gate,
            (Some(barrier), None) if self.is_stopped_by(barrier) => Control::Closed,
            _ if tags.get("highway") == Some("traffic_signals") => Control::Signal,
            _ => Control::None,
        }
    }

    fn is_stopped_by(&self, barrier: &str) -> bool {
        match self.barriers {
            Barriers::PassesOnly(passable) => !passable.contains(&barrier),
            Barriers::StoppedBy(impassable) => impassable.contains(&barrier),
        }
    }

    /// What a relation of the type `restriction` says to this profile.
    pub fn restriction(&self, tags: Tags) -> Option<Restriction> {
        let is_excepted = |names: &str| names.split(';').any(|name| self.access_keys.contains(&name.trim()));
        if !self.obeys_restrictions || tags.get("except").is_some_and(is_excepted) {
            return None;
        }
        let specific = self.access_keys.iter().find_map(|key| tags.get(&format!("restriction:{key}")));
        match specific.or(tags.get("restriction"))?.split_once('_')? {
            // It bans the turn only while the light is red.
            (_, turn) if turn.ends_with("on_red") => None,
            ("no", _) => Some(Restriction::Banned),
            ("only", _) => Some(Restriction::Only),
            _ => None,
        }
    }
}

fn is_roundabout(tags: Tags) -> bool {
    matches!(tags.get("junction"), Some("roundabout" | "circular"))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Restriction {
    Banned,
    /// Every other turn is banned.
    Only,
}
