//! Who may use a way, or pass a barrier.

use super::Tags;

const REFUSALS: [&str; 12] = [
    "no",
    "agricultural",
    "forestry",
    "emergency",
    "psv",
    "bus",
    "taxi",
    "military",
    "restricted",
    "use_sidepath",
    "dismount",
    "closed",
];

/// From the most open to the least. A road that is not public is for starting and ending, never for passing through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Public,
    /// For anyone with business there.
    Destination,
    Private,
    Refused,
}

/// What the most specific tag says to a profile.
#[derive(Clone, Copy)]
pub struct AccessTag {
    pub access: Access,
    pub scope: Scope,
    /// False for a value that is not understood, which closes nothing and opens nothing.
    is_understood: bool,
}

/// Whom a tag speaks to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The profile itself, as `moped` does.
    Own,
    /// A group that it is in, as `motor_vehicle` does.
    Group,
    /// The key `access`.
    Everyone,
}

impl AccessTag {
    /// `keys` has the most specific first. One that ends in the `direction`, such as `:forward`, beats the plain one.
    pub fn find(tags: Tags, keys: &[&str], direction: &str) -> Option<Self> {
        keys.iter().enumerate().find_map(|(place, key)| {
            let list = super::get_joined(tags, key, direction).or_else(|| tags.get(key))?;
            let scope = match (place, *key) {
                (0, _) => Scope::Own,
                (_, "access") => Scope::Everyone,
                _ => Scope::Group,
            };
            // In a list such as `agricultural;delivery`, one fitting purpose is enough.
            let access = list.split(';').filter_map(|value| access_of(value.trim())).min();
            Some(Self { access: access.unwrap_or(Access::Public), scope, is_understood: access.is_some() })
        })
    }

    /// Whether it opens a way that would be closed without it.
    pub fn is_grant(self) -> bool {
        self.is_understood && self.access <= Access::Destination
    }
}

fn access_of(value: &str) -> Option<Access> {
    match value {
        "yes" | "designated" | "permissive" | "official" => Some(Access::Public),
        "destination" | "delivery" | "customers" => Some(Access::Destination),
        "private" | "permit" | "residents" => Some(Access::Private),
        _ => REFUSALS.contains(&value).then_some(Access::Refused),
    }
}
