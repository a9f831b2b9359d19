//! What every fleet script starts with, so that Rust and Lua agree on keys, statuses and the record's layout.

use std::fmt::Write;

use strum::IntoEnumIterator;

use super::{Status, Traits, record};
use crate::{events, spatial::MAX_FINDABLE_LATITUDE};

/// Declares a script that has the constants, the shared functions in `lua/`, and then these files.
macro_rules! fleet_script {
    ($name:ident, $flags:literal, $($file:literal),+) => {
        $crate::store::script!($name, $flags, constants = $crate::fleet::scripts::prelude(), $($file),+);
    };
}
pub(super) use fleet_script;

pub fn prelude() -> String {
    let mut lua = events::lua_prelude();
    let mut define = |name: &str, value: &dyn std::fmt::Display| _ = writeln!(lua, "local {name} = {value}");
    for status in Status::iter() {
        define(&status.name().to_uppercase(), &status.number());
    }
    let sets: Vec<_> = Status::iter().map(|status| status.positions_key().to_string()).collect();
    define("RIDERS_BY_STATUS", &format_args!("{{ {} }}", sets.join(", ")));

    // Lua counts from 1.
    define("SEEN_AT", &(record::SEEN_OFFSET + 1));
    define("POSITION_AT", &(record::POSITION_OFFSET + 1));
    define("READINGS_AT", &(record::READINGS_OFFSET + 1));
    define("FIX_BYTES", &record::FIX_BYTES);
    define("PROFILE_AT", &(record::FIX_BYTES + 1));
    define("TRAITS_IN_PROFILE_AT", &(record::PROFILE_HEAD_BYTES + 1));
    define("NO_FIX", &string_literal(&[0; record::FIX_BYTES]));
    define("NO_PROFILE", &string_literal(&record::pack_profile(Status::Available, 0, &Traits::default())));
    define("MAX_FINDABLE_LATITUDE", &MAX_FINDABLE_LATITUDE);
    define("LONGEST_TRAIT_LIST", &super::copies::LONGEST_TRAIT_LIST);
    lua + include_str!("lua/prelude.lua") + include_str!("lua/zones.lua")
}

fn string_literal(bytes: &[u8]) -> String {
    bytes.iter().fold(String::from("'"), |literal, byte| format!("{literal}\\{byte}")) + "'"
}
