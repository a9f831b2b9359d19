//! What barriers, signals and turn restrictions mean for a profile.

use super::{
    Rules, Tags,
    access::{Access, AccessTag},
    get_joined,
    tables::{self, Barriers},
};

/// What a node does to those who pass it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Control {
    #[default]
    None,
    Signal,
    /// It takes time to open, for those who may pass.
    Gate(Access),
    Closed,
}

impl Control {
    pub fn access(self) -> Access {
        match self {
            Self::None | Self::Signal => Access::Public,
            Self::Gate(access) => access,
            Self::Closed => Access::Refused,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Restriction {
    Banned,
    /// Every other turn is banned.
    Only,
}

pub fn control(rules: &Rules, tags: Tags) -> Control {
    let open = if tags.get("highway") == Some("traffic_signals") { Control::Signal } else { Control::None };
    let Some(barrier) = tags.get("barrier") else { return open };
    let is_gate = tables::GATES.contains(&barrier);
    let is_obstacle = !is_gate && is_stopped_by(rules, barrier);
    match AccessTag::find(tags, rules.access_keys, "").map(|tag| tag.access) {
        Some(Access::Refused) => Control::Closed,
        // Having business behind a bollard or a wall does not move it.
        None | Some(Access::Private) if is_obstacle => Control::Closed,
        Some(Access::Public) => open,
        Some(access) => Control::Gate(access),
        None if is_gate && tags.get("locked") == Some("yes") => Control::Gate(Access::Private),
        None if is_gate => Control::Gate(Access::Public),
        None => open,
    }
}

fn is_stopped_by(rules: &Rules, barrier: &str) -> bool {
    match rules.barriers {
        Barriers::PassesOnly(passable) => !passable.contains(&barrier),
        Barriers::StoppedBy(impassable) => impassable.contains(&barrier),
    }
}

/// What a relation of the type `restriction` says.
pub fn restriction(rules: &Rules, tags: Tags) -> Option<Restriction> {
    let is_excepted = |names: &str| names.split(';').any(|name| rules.access_keys.contains(&name.trim()));
    if !rules.obeys_restrictions || tags.get("except").is_some_and(is_excepted) {
        return None;
    }
    let specific = rules.access_keys.iter().find_map(|key| get_joined(tags, "restriction:", key));
    match specific.or(tags.get("restriction"))?.split_once('_')? {
        // It bans the turn only while the light is red.
        (_, turn) if turn.ends_with("on_red") => None,
        ("no", _) => Some(Restriction::Banned),
        ("only", _) => Some(Restriction::Only),
        _ => None,
    }
}
