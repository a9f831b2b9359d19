//! Learns each fleet's pace from the legs that its riders finish. Instances pool their legs in SQL.

use std::{collections::HashMap, ops::RangeInclusive};

use parking_lot::{Mutex, RwLock};

use super::{Profile, Source};
use crate::{
    ids::FleetId,
    store::{Result, Sql, parse_or_report},
};

const LEGS_KEPT: usize = 100;
const FEWEST_LEGS: usize = 5;
const DIGITS_PER_LEG: usize = 4;
/// A shorter leg is mostly parking and stairs.
const SHORTEST_LEG_S: f64 = 10.0;
/// A leg beyond these multiples of its estimate was not reported as it was ridden.
const BELIEVABLE: RangeInclusive<f64> = 0.1..=10.0;
const FACTORS: RangeInclusive<f64> = 0.25..=5.0;

type Key = (FleetId, Profile, Source);

pub struct Paces {
    sql: Sql,
    factors: RwLock<HashMap<Key, f64>>,
    /// Oldest first, in per cent of their estimates.
    unsaved: Mutex<HashMap<Key, Vec<u32>>>,
}

impl Paces {
    pub(super) fn new(sql: Sql) -> Self {
        Self { sql, factors: RwLock::default(), unsaved: Mutex::default() }
    }

    pub(super) fn factor(&self, fleet: &FleetId, profile: Profile, source: Source) -> f64 {
        self.factors.read().get(&(fleet.clone(), profile, source)).copied().unwrap_or(1.0)
    }

    /// `estimate_s` is the source's own, before any pace.
    pub fn note_leg(&self, key: Key, estimate_s: f64, taken_s: f64) {
        let ratio = taken_s / estimate_s;
        if estimate_s >= SHORTEST_LEG_S && BELIEVABLE.contains(&ratio) {
            let mut unsaved = self.unsaved.lock();
            let legs = unsaved.entry(key).or_default();
            legs.push((ratio * 100.0).round() as u32);
            legs.drain(..legs.len().saturating_sub(LEGS_KEPT));
        }
    }

    /// Saves this instance's legs, and reads everyone's. Legs that fail to be saved are dropped, as others will follow.
    pub async fn exchange(&self) -> Result<()> {
        let prepend = "INSERT INTO paces (fleet, profile, source, legs) VALUES ($1, $2, $3, $4)
            ON CONFLICT (fleet, profile, source) DO UPDATE SET legs = SUBSTR(excluded.legs || paces.legs, 1, $5)";
        let unsaved = std::mem::take(&mut *self.unsaved.lock());
        for ((fleet, profile, source), legs) in unsaved {
            let legs: Vec<_> = legs.iter().rev().map(|per_cent| format!("{per_cent:0DIGITS_PER_LEG$}")).collect();
            let key = sqlx::query(prepend).bind(fleet.as_str()).bind(<&str>::from(profile)).bind(<&str>::from(source));
            self.sql.write(key.bind(legs.concat()).bind((LEGS_KEPT * DIGITS_PER_LEG) as i32)).await?;
        }

        let select = sqlx::query_as("SELECT fleet, profile, source, legs FROM paces");
        let rows: Vec<(String, String, String, String)> = select.fetch_all(self.sql.pool()).await?;
        let factors = rows.iter().filter_map(|(fleet, profile, source, legs)| {
            let key = (
                parse_or_report("paces", fleet)?,
                parse_or_report("paces", profile)?,
                parse_or_report("paces", source)?,
            );
            Some((key, factor_of(legs)?))
        });
        let factors = factors.collect();
        *self.factors.write() = factors;
        Ok(())
    }
}

/// The median, which a rider who stops for lunch does not move.
fn factor_of(legs: &str) -> Option<f64> {
    let per_cent = |digits| str::from_utf8(digits).ok()?.parse::<u32>().ok();
    let mut legs: Vec<_> = legs.as_bytes().chunks(DIGITS_PER_LEG).filter_map(per_cent).collect();
    legs.sort_unstable();
    let median = || f64::from(legs[legs.len() / 2]) / 100.0;
    (legs.len() >= FEWEST_LEGS).then(|| median().clamp(*FACTORS.start(), *FACTORS.end()))
}

#[cfg(test)]
mod tests {
    use super::factor_of;

    #[test]
    fn a_pace_needs_five_legs_and_takes_no_notice_of_lunch() {
        assert_eq!(factor_of("0150014001600150"), None);
        assert_eq!(factor_of("01500140090001600150"), Some(1.5));
    }
}
