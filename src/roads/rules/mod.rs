//! What OpenStreetMap's tags mean for each profile, by the [`tables`].

mod access;
pub mod ferries;
mod junctions;
mod tables;
#[cfg(test)]
mod tests;
mod ways;

use serde::Serialize;
use utoipa::ToSchema;

pub use self::{
    access::Access,
    junctions::{Control, Restriction, control, restriction},
    tables::Rules,
    ways::{Frontage, Passage, highway_of, passages},
};
use super::{Profile, Tags};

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

/// The value of the key that is these two parts end to end.
fn get_joined<'a>(tags: Tags<'a>, first: &str, second: &str) -> Option<&'a str> {
    let is_joined = |key: &str| key.len() == first.len() + second.len() && key.strip_prefix(first) == Some(second);
    tags.0.iter().find(|(key, _)| is_joined(key)).map(|(_, value)| *value)
}
