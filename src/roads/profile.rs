//! The ways of travelling.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantNames};
use utoipa::ToSchema;

/// A way of travelling.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    Display,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schema(as = TravelProfile)]
pub enum Profile {
    Car,
    Scooter,
    #[default]
    Bicycle,
    Foot,
}

/// The names of vehicles that choose each profile.
const VEHICLES: [(Profile, &[&str]); 4] = [
    (Profile::Car, &["car", "van", "truck", "auto", "taxi", "motorcar", "driving"]),
    (Profile::Scooter, &["scooter", "moped", "motorbike", "motorcycle"]),
    (Profile::Bicycle, &["bicycle", "bike", "ebike", "e-bike", "e_bike", "cargo-bike", "cargo_bike", "cycle"]),
    (Profile::Foot, &["foot", "walk", "walker", "walking", "pedestrian"]),
];

impl Profile {
    pub const ALL: [Self; 4] = [Self::Car, Self::Scooter, Self::Bicycle, Self::Foot];

    /// The profile that a vehicle's name stands for, if it is a usual name.
    pub fn of_vehicle(vehicle: &str) -> Option<Self> {
        let is_named = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(vehicle));
        VEHICLES.iter().find(|(_, names)| is_named(names)).map(|(profile, _)| *profile)
    }

    /// A usual speed in a city, as the crow flies.
    pub fn line_mps(self) -> f64 {
        super::rules::of(self).line_mps
    }
}

/// One value for each profile.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct PerProfile<T>([T; 4]);

impl<T> PerProfile<T> {
    pub fn from_fn(value: impl FnMut(Profile) -> T) -> Self {
        Self(Profile::ALL.map(value))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }
}

impl<T> Index<Profile> for PerProfile<T> {
    type Output = T;

    fn index(&self, profile: Profile) -> &T {
        &self.0[profile as usize]
    }
}

impl<T> IndexMut<Profile> for PerProfile<T> {
    fn index_mut(&mut self, profile: Profile) -> &mut T {
        &mut self.0[profile as usize]
    }
}
