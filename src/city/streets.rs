//! The made-up city's streets: a grid with avenues and one-ways, cut in two by a river that few bridges cross.

use rand::{Rng, RngExt};

use super::{
    City,
    addresses::{road_name, street_name},
};
use crate::{
    roads::{Map, NodeIndex, Tags},
    spatial::Position,
};

const SHORTEST_BLOCK_M: f64 = 200.0;
/// Along one side. A wider city has longer blocks.
const MOST_BLOCKS: usize = 48;
/// Every so many streets, one is an avenue, and every other avenue has a bridge.
const AVENUE_SPACING: usize = 6;
const RIVER_WIDTH_M: f64 = 260.0;
/// As shares of the city's width: how far the river swings, and how far from it the streets follow its bends.
const MEANDER: f64 = 0.05;
const BENT_WITHIN: f64 = 0.25;
/// As a share of a block.
const JITTER: f64 = 0.16;
const MISSING_SHARE: f64 = 0.08;

impl City {
    pub fn streets(&self, random: &mut impl Rng) -> Map {
        let (blocks, bank) = (self.blocks(), self.bank());
        let mut map = Map::default();
        let mut junction = |column, row| self.add_junction(&mut map, [column, row], random);
        let rows: Vec<Vec<_>> =
            (0..=blocks).map(|row| (0..=blocks).map(|column| junction(column, row)).collect()).collect();

        let mut ids = 0..;
        let mut add_block = |ends: [NodeIndex; 2], name: &str, tags: &[(&str, &str)]| {
            let is_missing = tags.contains(&("highway", "residential")) && random.random_bool(MISSING_SHARE);
            if let Some(id) = ids.next().filter(|_| !is_missing) {
                map.add_way(id, ends.to_vec(), Tags(&[tags, &[("name", name)]].concat()));
            }
        };
        for (line, row) in rows.iter().enumerate() {
            let is_embankment = line == bank || line == bank + 1;
            let eastward = if is_embankment { [("highway", "tertiary"), ("oneway", "no")] } else { tags_of(line) };
            for step in 0..blocks {
                add_block([row[step], row[step + 1]], &road_name(line), &eastward);
                if step != bank || has_bridge(line) {
                    add_block([rows[step][line], rows[step + 1][line]], &street_name(line), &tags_of(line));
                }
            }
        }
        map
    }

    fn blocks(&self) -> usize {
        MOST_BLOCKS.min((self.width_m / SHORTEST_BLOCK_M) as usize)
    }

    /// The row of junctions on the river's south bank, a little south of the centre.
    fn bank(&self) -> usize {
        self.blocks() * 2 / 5
    }

    /// How far a row or a column is from the centre, as a share of the city's width.
    fn share_of(&self, line: usize) -> f64 {
        line as f64 / self.blocks() as f64 - 0.5
    }

    /// Metres north of the centre: of the river's south shore, and of its north.
    fn shores_m(&self, east_m: f64) -> [f64; 2] {
        let middle = self.share_of(self.bank()) + 0.5 / self.blocks() as f64 + meander(east_m / self.width_m);
        let north_m = middle * self.width_m;
        [north_m - RIVER_WIDTH_M, north_m]
    }

    pub(super) fn is_in_river(&self, east_m: f64, north_m: f64) -> bool {
        let [south, north] = self.shores_m(east_m);
        (south..north).contains(&north_m)
    }

    /// A closed ring.
    pub(super) fn river_shore(&self) -> Vec<Position> {
        let columns = (0..=self.blocks()).map(|column| self.share_of(column) * self.width_m);
        let shore = |side: usize| columns.clone().map(move |east_m| self.at(east_m, self.shores_m(east_m)[side]));
        shore(0).chain(shore(1).rev()).chain(shore(0).take(1)).collect()
    }

    fn add_junction(&self, map: &mut Map, [column, row]: [usize; 2], random: &mut impl Rng) -> NodeIndex {
        let (blocks, bank) = (self.blocks(), self.bank());
        let [east, north, river] = [column, row, bank].map(|line| self.share_of(line));
        let bend = meander(east) * (1.0 - (north - river).abs() / BENT_WITHIN).max(0.0);
        let mut jitter =
            |line| if is_avenue(line) { 0.0 } else { random.random_range(-JITTER..JITTER) / blocks as f64 };
        let east_m = (east + jitter(column)) * self.width_m;
        let north_m = (north + bend + jitter(row)) * self.width_m - if row <= bank { RIVER_WIDTH_M } else { 0.0 };
        let tags: &[_] = if is_avenue(column) && is_avenue(row) { &[("highway", "traffic_signals")] } else { &[] };
        map.add_node((row * (blocks + 1) + column) as i64, self.at(east_m, north_m), Tags(tags))
    }
}

/// How far north the river swings. Both are shares of the city's width.
fn meander(east: f64) -> f64 {
    MEANDER * (east * 9.0).sin()
}

fn is_avenue(line: usize) -> bool {
    line % AVENUE_SPACING == AVENUE_SPACING / 2
}

fn has_bridge(line: usize) -> bool {
    is_avenue(line) && (line / AVENUE_SPACING).is_multiple_of(2)
}

fn tags_of(line: usize) -> [(&'static str, &'static str); 2] {
    let (class, one_way) = match line % AVENUE_SPACING {
        _ if has_bridge(line) => ("primary", "no"),
        _ if is_avenue(line) => ("secondary", "no"),
        1 => ("residential", "yes"),
        5 => ("residential", "-1"),
        _ => ("residential", "no"),
    };
    [("highway", class), ("oneway", one_way)]
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, rngs::StdRng};

    use super::City;
    use crate::{
        places::{Kind, Places},
        roads::{Profile, Roads, Start},
        spatial::Position,
    };

    #[test]
    fn the_far_bank_is_reached_by_a_bridge() {
        let random = &mut StdRng::seed_from_u64(1);
        let city = City::new(Position::new(37.5, 127.0).unwrap(), 4000.0, random);
        let roads = Roads::new(city.streets(random));
        // The banks are 460 m apart here, and the nearest bridge is a kilometre away.
        let route = roads.route(&Start::at_rest(city.at(0.0, -660.0), Profile::Foot), city.at(0.0, -200.0)).unwrap();
        assert!((2400.0..3200.0).contains(&route.metres), "{}", route.metres);
    }

    #[test]
    fn a_door_is_found_by_its_address() {
        let random = &mut StdRng::seed_from_u64(1);
        let city = City::new(Position::new(37.5, 127.0).unwrap(), 4000.0, random);
        let places = Places::new(city.survey(&Roads::new(city.streets(random))));
        let door = places.at(city.at(-1400.0, 1100.0), 1).remove(0);
        assert!(door.kind == Kind::Address && door.label.ends_with(" 4th Street"), "{door:?}");
        assert_eq!(places.search(&door.label.replace("th Street", " st"), None, 1), [door]);
    }
}
