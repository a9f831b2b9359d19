//! What OpenStreetMap's tags say of a thing.

use super::Size;
use crate::{extract::Tags, places::Sort};

const OTHER_NAME_KEYS: [&str; 10] = [
    "name",
    "alt_name",
    "short_name",
    "official_name",
    "loc_name",
    "int_name",
    "nat_name",
    "reg_name",
    "old_name",
    "name_1",
];
/// What stands for the street of an address that has none, the best first.
pub const STREET_KEYS: [&str; 6] =
    ["addr:street", "addr:place", "addr:neighbourhood", "addr:quarter", "addr:hamlet", "addr:subdistrict"];
pub const TOWN_KEYS: [&str; 3] = ["addr:city", "addr:town", "addr:village"];
pub const DISTRICT_KEYS: [&str; 10] = [
    "addr:place",
    "addr:hamlet",
    "addr:neighbourhood",
    "addr:quarter",
    "addr:suburb",
    "addr:subdistrict",
    "addr:district",
    "addr:province",
    "addr:state",
    "addr:country",
];
/// A Czech or Slovak door has both, and goes by either.
pub const NUMBER_PART_KEYS: [&str; 2] = ["addr:streetnumber", "addr:conscriptionnumber"];

const VENUE_KEYS: [&str; 17] = [
    "amenity",
    "shop",
    "tourism",
    "leisure",
    "office",
    "craft",
    "healthcare",
    "historic",
    "building",
    "landuse",
    "natural",
    "man_made",
    "aeroway",
    "club",
    "sport",
    "place",
    "addr:housenumber",
];

/// The main name first. Tags such as `name:en` and `alt_name` give the rest.
pub fn names(tags: Tags<'_>) -> Vec<&str> {
    let is_name = |key: &str| {
        let (base, suffix) = key.split_once(':').unwrap_or((key, "left"));
        OTHER_NAME_KEYS.contains(&base) && (is_language(suffix) || ["left", "right"].contains(&suffix))
    };
    let others = tags.0.iter().filter(|(key, _)| is_name(key)).flat_map(|(_, value)| value.split(';'));
    let main = tags.first_of(&["name", "addr:housename"]);
    // Where two languages are official, the main name holds both.
    let halves = main.into_iter().flat_map(|main| main.split(" - ")).flat_map(|half| half.split(" / "));
    let mut names = Vec::new();
    for name in main.into_iter().chain(halves).chain(others).chain(tags.get("addr:housename")).map(str::trim) {
        if !name.is_empty() && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// As in `en`, `ko-Latn` and `ja_kana`, but not `etymology`.
pub fn is_language(suffix: &str) -> bool {
    let code = suffix.split(['-', '_']).next().unwrap_or_default();
    (2..=3).contains(&code.len()) && code.bytes().all(|byte| byte.is_ascii_lowercase()) && !suffix.contains(':')
}

pub fn is_road(tags: Tags) -> bool {
    const NOT_ROADS: [&str; 7] = ["bus_stop", "platform", "proposed", "abandoned", "services", "rest_area", "elevator"];
    tags.get("highway").is_some_and(|class| !NOT_ROADS.contains(&class))
}

pub fn size(tags: Tags) -> Option<Size> {
    match tags.get("place")? {
        "city" => Some(Size::City),
        "town" | "village" => Some(Size::Village),
        "borough" | "suburb" | "quarter" | "neighbourhood" | "hamlet" => Some(Size::Quarter),
        _ => None,
    }
}

/// What sort of place a named thing is, if it is one that an order could go to.
pub fn sort(tags: Tags) -> Option<Sort> {
    let is_station =
        matches!(tags.get("railway"), Some("station" | "halt")) || tags.get("public_transport") == Some("station");
    let is_stop = tags.first_of(&["public_transport", "junction"]).is_some()
        || matches!(tags.first_of(&["highway", "railway"]), Some("bus_stop" | "tram_stop" | "subway_entrance"));
    if size(tags).is_some() {
        Some(Sort::Settlement)
    } else if is_station {
        Some(Sort::Venue)
    } else if is_stop || tags.get("tourism") == Some("information") {
        Some(Sort::Marker)
    } else {
        let is_venue = tags.first_of(&VENUE_KEYS).is_some() || tags.0.iter().all(|(key, _)| key.contains("name"));
        (is_venue && tags.get("natural") != Some("coastline")).then_some(Sort::Venue)
    }
}

/// Of an administrative boundary.
pub fn admin_level(tags: Tags) -> Option<u8> {
    tags.get("admin_level").filter(|_| tags.get("boundary") == Some("administrative"))?.parse().ok()
}

pub fn is_water_area(tags: Tags) -> bool {
    tags.get("natural") == Some("water")
        || matches!(tags.get("waterway"), Some("riverbank" | "dock"))
        || tags.get("landuse") == Some("reservoir")
}

pub fn is_water_line(tags: Tags) -> bool {
    let is_underground = tags.get("tunnel").is_some_and(|tunnel| tunnel != "no");
    let is_waterway = matches!(tags.get("waterway"), Some("river" | "canal" | "stream"));
    (is_waterway && !is_underground) || tags.get("natural") == Some("coastline")
}
