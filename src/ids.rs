//! Names that users choose, checked once into types that cannot be wrong.
//!
//! None holds a comma or a control character, so commas and newlines are safe separators wherever they are stored.

use std::{borrow::Borrow, fmt, str::FromStr};

use compact_str::{CompactString, ToCompactString};
use serde::{Deserialize, Deserializer, Serialize, de};
use utoipa::ToSchema;

const MAX_ID_BYTES: usize = 128;
const MAX_TAG_BYTES: usize = 64;
pub const MAX_TAGS: usize = 32;

/// Why a name was refused, worded to follow the name of its field.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum InvalidName {
    #[error("must be 1 to {0} bytes long")]
    Length(usize),
    #[error("must not hold a comma or a control character")]
    Separator,
    #[error("must be 1 to 64 of the characters a-z, 0-9, _ and -")]
    Fleet,
}

fn check_text(text: &str, max_bytes: usize) -> Result<(), InvalidName> {
    if text.is_empty() || text.len() > max_bytes {
        Err(InvalidName::Length(max_bytes))
    } else if !is_plain_ascii(text) && text.chars().any(|c| c == ',' || c.is_control()) {
        Err(InvalidName::Separator)
    } else {
        Ok(())
    }
}

/// A search checks the id of every rider that it reads, and bytes are quicker to check than characters.
fn is_plain_ascii(text: &str) -> bool {
    text.bytes().all(|byte| (b' '..=b'~').contains(&byte) && byte != b',')
}

fn check_id(text: &str) -> Result<(), InvalidName> {
    check_text(text, MAX_ID_BYTES)
}

fn check_tag(text: &str) -> Result<(), InvalidName> {
    check_text(text, MAX_TAG_BYTES)
}

fn check_fleet(text: &str) -> Result<(), InvalidName> {
    let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-');
    if (1..=64).contains(&text.len()) && text.bytes().all(allowed) { Ok(()) } else { Err(InvalidName::Fleet) }
}

/// Reads text, or an integer as its digits.
struct TextOrInteger;

impl de::Visitor<'_> for TextOrInteger {
    type Value = CompactString;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text or an integer")
    }

    fn visit_str<E>(self, text: &str) -> Result<CompactString, E> {
        Ok(text.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<CompactString, E> {
        Ok(number.to_compact_string())
    }

    fn visit_i64<E>(self, number: i64) -> Result<CompactString, E> {
        Ok(number.to_compact_string())
    }
}

macro_rules! name {
    ($(#[$doc:meta])* $name:ident, $check:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, ToSchema)]
        #[schema(value_type = String)]
        pub struct $name(CompactString);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = InvalidName;

            fn from_str(text: &str) -> Result<Self, InvalidName> {
                $check(text).map(|()| Self(text.into()))
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = deserializer.deserialize_any(TextOrInteger)?;
                $check(&text).map(|()| Self(text)).map_err(de::Error::custom)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }
    };
}

name!(
    /// A city or a tenant: 1 to 64 of `a-z`, `0-9`, `_` and `-`.
    FleetId, check_fleet
);
name!(
    /// A rider within its fleet: 1 to 128 bytes, with no comma or control character. An integer means its digits.
    RiderId, check_id
);
name!(
    /// An order within its fleet, spelt like a rider's id.
    OrderId, check_id
);
name!(
    /// A restaurant, spelt like a rider's id.
    RestaurantId, check_id
);
name!(
    /// A zone, spelt like a rider's id.
    ZoneId, check_id
);
name!(
    /// A tag or a kind of vehicle: 1 to 64 bytes, with no comma or control character.
    Tag, check_tag
);

impl Default for FleetId {
    /// The fleet that exists from the start.
    fn default() -> Self {
        Self("default".into())
    }
}

/// Names as one comma-separated text.
pub fn join<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    names.into_iter().fold(String::new(), |mut text, name| {
        if !text.is_empty() {
            text.push(',');
        }
        text + name.as_ref()
    })
}

/// The names in a comma-separated text.
pub fn split<T: FromStr>(text: &str) -> Result<Vec<T>, T::Err> {
    text.split(',').filter(|name| !name.is_empty()).map(str::parse).collect()
}

/// For `#[serde(with)]`: a list of names as the one text that its column holds.
pub mod comma_separated {
    use super::{Deserialize, Deserializer, FromStr, InvalidName, de};

    pub fn serialize<T: AsRef<str>, S: serde::Serializer>(names: &[T], to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&super::join(names))
    }

    pub fn deserialize<'de, T: FromStr<Err = InvalidName>, D: Deserializer<'de>>(from: D) -> Result<Vec<T>, D::Error> {
        super::split(&String::deserialize(from)?).map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_id_means_its_digits() {
        assert_eq!(serde_json::from_str::<RiderId>("4716").unwrap().as_str(), "4716");
        assert!(serde_json::from_str::<RiderId>("47.5").is_err());
    }

    #[test]
    fn ids_are_measured_in_bytes_and_hold_no_separator() {
        assert!("가".repeat(42).parse::<RiderId>().is_ok());
        assert_eq!("가".repeat(43).parse::<RiderId>(), Err(InvalidName::Length(128)));
        assert_eq!("a,b".parse::<RiderId>(), Err(InvalidName::Separator));
        assert_eq!("a\nb".parse::<Tag>(), Err(InvalidName::Separator));
        assert_eq!("Seoul".parse::<FleetId>(), Err(InvalidName::Fleet));
    }
}
