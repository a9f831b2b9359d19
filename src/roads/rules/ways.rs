//! How a profile passes along a way.

use super::{
    Rules, Tags,
    access::{Access, AccessTag, Scope},
    ferries, get_joined,
    tables::{self, OneWays},
};

const DIRECTIONS: [&str; 2] = [":forward", ":backward"];
const KMH_PER_MPH: f32 = 1.609;
/// The classes that a tag can open to a profile that does not use them anyway.
const GRANTABLE: [&str; 9] =
    ["pedestrian", "footway", "path", "cycleway", "track", "bridleway", "busway", "corridor", "platform"];
/// A one-way trunk road with this limit is one side of an expressway.
const EXPRESSWAY_KMH: f32 = 70.0;

/// One direction of a way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Passage {
    /// Zero if it is closed. On a ferry, the ferry's own speed applies instead.
    pub kmh: u8,
    pub access: Access,
}

impl Passage {
    const CLOSED: Self = Self { kmh: 0, access: Access::Refused };

    pub fn is_open(self) -> bool {
        self.access != Access::Refused
    }
}

/// How likely a way is to be the one that a door beside it, or above it, opens onto.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Frontage {
    Street,
    /// A driveway, an aisle of a car park or a nameless service road, which may be fenced off from the door.
    Yard,
    /// A bridge, or a road in a cutting.
    OtherLevel,
    /// A motorway or a tunnel.
    NoStopping,
    Ferry,
}

impl Frontage {
    pub fn of(tags: Tags) -> Self {
        let is = |key| tags.get(key).is_some_and(|value| value != "no");
        let is_tunnel = is("tunnel") && tags.get("tunnel") != Some("building_passage");
        let is_below_ground = tags.get("layer").is_some_and(|layer| layer.starts_with('-'));
        let is_fast_road = match highway_of(tags) {
            Some("motorway" | "motorway_link" | "trunk_link") => true,
            Some("trunk") if is("oneway") && tags.get("maxspeed").and_then(limit_kmh) >= Some(EXPRESSWAY_KMH) => true,
            _ => is("motorroad") || is("expressway"),
        };
        if ferries::is_ferry(tags) {
            Self::Ferry
        } else if is_fast_road || is_tunnel || tags.get("location") == Some("underground") {
            Self::NoStopping
        } else if is("bridge") || is_below_ground {
            Self::OtherLevel
        } else if is_yard(tags) {
            Self::Yard
        } else {
            Self::Street
        }
    }
}

fn is_yard(tags: Tags) -> bool {
    match tags.get("service") {
        Some("driveway" | "parking_aisle" | "drive-through") => true,
        Some("alley") => false,
        _ => tags.get("highway") == Some("service") && tags.get("name").is_none(),
    }
}

/// A way's class. A pier counts as a footway, since it is often all that leads to a ferry.
pub fn highway_of(tags: Tags<'_>) -> Option<&str> {
    tags.get("highway").or_else(|| (tags.get("man_made") == Some("pier")).then_some("footway"))
}

/// Along the way and against it.
pub fn passages(rules: &Rules, tags: Tags) -> [Passage; 2] {
    let is_open = open_directions(rules, tags);
    [0, 1].map(|side| {
        let riding = riding(rules, tags, DIRECTIONS[side]).filter(|_| is_open[side]);
        let pushing = || pushing(rules, tags, DIRECTIONS[side]);
        let best = match riding {
            Some(riding) if riding.access == Access::Private => {
                pushing().filter(|pushing| pushing.access < Access::Private).or(Some(riding))
            }
            _ => riding.or_else(pushing),
        };
        best.unwrap_or(Passage::CLOSED)
    })
}

fn riding(rules: &Rules, tags: Tags, direction: &str) -> Option<Passage> {
    let passage = if ferries::is_ferry(tags) {
        Passage { kmh: rules.top_speed, access: ferries::access(rules, tags, direction) }
    } else {
        let tag = AccessTag::find(tags, rules.access_keys, direction);
        let class_kmh = class_kmh(rules, tags, tag.filter(|tag| tag.is_grant()).map(|grant| grant.scope))?;
        let limit = get_joined(tags, "maxspeed", direction).or_else(|| tags.get("maxspeed")).and_then(limit_kmh);
        let kmh = limit.zip(rules.share_of_limit).map_or(class_kmh, |(limit, share)| (limit * share).round() as u8);
        let surface_kmh = look_up(rules.surfaces, tags.get("surface")).unwrap_or(u8::MAX);
        Passage { kmh: kmh.min(surface_kmh).min(rules.top_speed), access: tag.map_or(Access::Public, |tag| tag.access) }
    };
    passage.is_open().then_some(passage)
}

/// `None` if the way is not of a kind for the profile, and no tag says otherwise. `grant` is whom such a tag speaks to.
fn class_kmh(rules: &Rules, tags: Tags, grant: Option<Scope>) -> Option<u8> {
    let highway = highway_of(tags)?;
    let is_named = matches!(grant, Some(Scope::Own | Scope::Group));
    let is_barred = (tags.get("motorroad") == Some("yes") && !rules.uses_motorroads && grant != Some(Scope::Own))
        || (tags.get("service") == Some("emergency_access") && rules.has_motor && !is_named)
        || (tags.get("area") == Some("yes") && rules.uses_motorroads && !is_named);
    let is_granted = match highway {
        "motorway" | "motorway_link" => grant == Some(Scope::Own),
        // On any other class, `access=yes` speaks only of those whom the class is for.
        "track" => grant.is_some(),
        _ => is_named && GRANTABLE.contains(&highway),
    };
    look_up(rules.speeds, Some(highway)).or(is_granted.then_some(rules.permitted_speed)).filter(|_| !is_barred)
}

fn pushing(rules: &Rules, tags: Tags, direction: &str) -> Option<Passage> {
    if !rules.can_be_pushed || tags.get("bicycle") == Some("no") || is_roundabout(tags) {
        return None;
    }
    let walking = riding(&tables::FOOT, tags, direction).filter(|_| !ferries::is_ferry(tags))?;
    Some(Passage { kmh: walking.kmh.min(tables::PUSHING_SPEED), ..walking })
}

fn open_directions(rules: &Rules, tags: Tags) -> [bool; 2] {
    let has_contraflow_lane = || {
        let keys = ["cycleway", "cycleway:left", "cycleway:right"];
        keys.into_iter().filter_map(|key| tags.get(key)).any(|lane| lane.starts_with("opposite"))
    };
    let own = rules.access_keys.iter().find_map(|key| get_joined(tags, "oneway:", key));
    let one_way = own.or_else(|| match rules.one_ways {
        OneWays::Ignored => Some("no"),
        OneWays::ObeyedByBicycles if has_contraflow_lane() => Some("no"),
        OneWays::ObeyedByBicycles | OneWays::Obeyed => tags.get("oneway"),
    });
    let is_open = match one_way {
        Some("yes" | "true" | "1") => [true, false],
        Some("-1" | "reverse") => [false, true],
        // Its direction depends on the hour.
        Some("reversible") => [false, false],
        None if is_roundabout(tags) || tags.get("highway") == Some("motorway") => [true, false],
        _ => [true, true],
    };
    // As `bicycle:backward=yes` does on a one-way street.
    let is_excepted = |side: usize| {
        matches!(get_joined(tags, rules.access_keys[0], DIRECTIONS[side]), Some("yes" | "designated" | "permissive"))
    };
    [0, 1].map(|side| is_open[side] || is_excepted(side))
}

fn is_roundabout(tags: Tags) -> bool {
    matches!(tags.get("junction"), Some("roundabout" | "circular"))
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
