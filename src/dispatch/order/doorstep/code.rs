//! The four digits that a customer tells the rider.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use utoipa::ToSchema;

const CODES: u16 = 10_000;
const COMPLAINT: &str = "must be four digits";

/// Four digits, as text.
#[derive(Clone, Copy, PartialEq, Eq, ToSchema)]
#[schema(value_type = String, pattern = "^[0-9]{4}$")]
pub struct DoorCode(u16);

impl DoorCode {
    pub fn random(random: &mut impl rand::RngExt) -> Self {
        Self(random.random_range(0..CODES))
    }

    /// This code, or the next if it is the same as `old`.
    #[must_use]
    pub(super) fn other_than(self, old: Option<Self>) -> Self {
        if old == Some(self) { Self((self.0 + 1) % CODES) } else { self }
    }
}

impl FromStr for DoorCode {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = Some(text.trim()).filter(|text| text.len() == 4 && text.bytes().all(|byte| byte.is_ascii_digit()));
        digits.and_then(|digits| digits.parse().ok()).map(Self).ok_or(COMPLAINT)
    }
}

impl Serialize for DoorCode {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&format_args!("{:04}", self.0))
    }
}

/// A number means its digits, with any zeros that it has lost in front.
impl<'de> Deserialize<'de> for DoorCode {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Written {
            Text(String),
            Number(u16),
        }
        let text = match Written::deserialize(from).map_err(|_| de::Error::custom(COMPLAINT))? {
            Written::Text(text) => text,
            Written::Number(number) => format!("{number:04}"),
        };
        text.parse().map_err(de::Error::custom)
    }
}

/// Shows nothing, so that no log line can.
impl fmt::Debug for DoorCode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("DoorCode").finish_non_exhaustive()
    }
}
