//! What is at a position.

use super::{Place, Places, Sort, Spot};
use crate::{roads::Plane, spatial::Position};

/// A door's position is the middle of its building, and a click may be on the far corner.
const DOOR_WITHIN_M: f64 = 75.0;
const STREET_WITHIN_M: f64 = 250.0;
/// A rider is better served by a door's address, so the others count as this much farther off.
const PLACE_HANDICAP_M: f64 = 25.0;
const STREET_HANDICAP_M: f64 = 40.0;

struct Near {
    spot: Spot,
    position: Position,
    rank_m: f64,
}

pub fn nearby(places: &Places, position: Position, limit: usize) -> Vec<Place> {
    let plane = Plane::around(position);
    let mut found = Vec::new();
    for entry in places.door_points.touching(plane.square(DOOR_WITHIN_M)) {
        let is_street = places.entry(entry).sort == Sort::Street;
        for (index, &point) in places.door_points.get(entry).iter().enumerate() {
            let distance_m = plane.distance_m(point);
            if distance_m <= DOOR_WITHIN_M {
                let spot = Spot { entry, door: is_street.then_some(index) };
                let rank_m = if is_street { distance_m } else { distance_m + PLACE_HANDICAP_M };
                found.push(Near { spot, position: Position::from_e7(point), rank_m });
            }
        }
    }
    found.extend(places.street_lines.lines_near(position.to_e7(), STREET_WITHIN_M).map(|approach| Near {
        spot: Spot { entry: places.line_entries[approach.shape as usize], door: None },
        position: Position::from_e7(approach.point),
        rank_m: approach.distance_m + STREET_HANDICAP_M,
    }));

    found.sort_by(|a, b| a.spot.cmp(&b.spot).then(a.rank_m.total_cmp(&b.rank_m)));
    found.dedup_by_key(|near| near.spot);
    found.sort_by(|a, b| a.rank_m.total_cmp(&b.rank_m));
    found.iter().take(limit).map(|near| Place { position: near.position, ..places.describe(near.spot) }).collect()
}
