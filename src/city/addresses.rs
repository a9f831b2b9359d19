//! The made-up city's street names, doors and river, for the console to search and draw.

use super::City;
use crate::{
    extract::Tags,
    places::Survey,
    roads::{Plane, Roads, Street, between},
    spatial::{BoundingBox, Position},
};

const TREES: [&str; 17] = [
    "Alder", "Birch", "Cedar", "Cherry", "Chestnut", "Elm", "Ginkgo", "Hazel", "Juniper", "Linden", "Magnolia",
    "Maple", "Oak", "Pine", "Rowan", "Walnut", "Willow",
];
const ROAD_TYPES: [&str; 3] = ["Road", "Lane", "Way"];
/// Where a block's doors are, as shares of its length.
const DOORS: [f64; 3] = [0.25, 0.5, 0.75];
const SET_BACK_M: f64 = 15.0;
/// Numbers grow by two in this distance, from the city's west or south edge.
const FRONTAGE_M: f64 = 20.0;

/// Of the road that runs east along a row of junctions.
pub fn road_name(row: usize) -> String {
    format!("{} {}", TREES[row % TREES.len()], ROAD_TYPES[row / TREES.len() % ROAD_TYPES.len()])
}

/// Of the street that runs north along a column of junctions.
pub fn street_name(column: usize) -> String {
    let number = column + 1;
    let ending = match (number % 10, number / 10) {
        (_, 1) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
        _ => "th",
    };
    format!("{number}{ending} Street")
}

impl City {
    /// `roads` are this city's.
    pub fn survey(&self, roads: &Roads) -> Survey {
        let mut survey = Survey::default();
        let to_line = |points: &[Position]| vec![points.iter().map(|point| point.to_e7()).collect()];
        let (streets, _) = roads.streets(BoundingBox::around(self.centre, self.width_m), usize::MAX);
        for Street { name, points, .. } in &streets {
            let Some(name) = name else { continue };
            survey.add_way(&to_line(points), Tags(&[("highway", "road"), ("name", name)]));
            for block in points.windows(2) {
                self.add_doors(&mut survey, name, block[0], block[1]);
            }
        }
        survey.add_way(&to_line(&self.river_shore()), Tags(&[("natural", "water")]));
        survey
    }

    fn add_doors(&self, survey: &mut Survey, street: &str, from: Position, to: Position) {
        let plane = Plane::around(self.centre);
        let ([from_east, from_north], [to_east, to_north]) = (plane.offset(from.to_e7()), plane.offset(to.to_e7()));
        let runs_east = (to_east - from_east).abs() > (to_north - from_north).abs();
        for share in DOORS {
            let [east_m, north_m] = plane.offset(between(from.to_e7(), to.to_e7(), share));
            if self.is_in_river(east_m, north_m) {
                continue;
            }
            let from_edge_m = self.width_m * 0.55 + if runs_east { east_m } else { north_m };
            let even = 2 * (from_edge_m / FRONTAGE_M) as u32;
            for (number, aside_m) in [(even + 1, SET_BACK_M), (even + 2, -SET_BACK_M)] {
                let door =
                    if runs_east { self.at(east_m, north_m + aside_m) } else { self.at(east_m + aside_m, north_m) };
                survey.add_node(door, Tags(&[("addr:street", street), ("addr:housenumber", &number.to_string())]));
            }
        }
    }
}
