//! The made-up city's streets: a grid with avenues and one-ways, cut in two by a river that few bridges cross.

use rand::{Rng, RngExt};

use super::City;
use crate::roads::{Map, NodeIndex, Tags};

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
        let blocks = MOST_BLOCKS.min((self.width_m / SHORTEST_BLOCK_M) as usize);
        // The row of junctions on the river's south bank, a little south of the centre.
        let bank = blocks * 2 / 5;
        let mut map = Map::default();
        let mut junction = |column, row| self.add_junction(&mut map, [column, row], blocks, bank, random);
        let rows: Vec<Vec<_>> =
            (0..=blocks).map(|row| (0..=blocks).map(|column| junction(column, row)).collect()).collect();

        let mut ids = 0..;
        let mut add_block = |ends: [NodeIndex; 2], tags: &[(&str, &str)]| {
            let is_missing = tags.contains(&("highway", "residential")) && random.random_bool(MISSING_SHARE);
            if let Some(id) = ids.next().filter(|_| !is_missing) {
                map.add_way(id, ends.to_vec(), Tags(tags));
            }
        };
        for (line, row) in rows.iter().enumerate() {
            let is_embankment = line == bank || line == bank + 1;
            let eastward = if is_embankment { [("highway", "tertiary"), ("oneway", "no")] } else { tags_of(line) };
            for step in 0..blocks {
                add_block([row[step], row[step + 1]], &eastward);
                if step != bank || has_bridge(line) {
                    add_block([rows[step][line], rows[step + 1][line]], &tags_of(line));
                }
            }
        }
        map
    }

    fn add_junction(
        &self,
        map: &mut Map,
        [column, row]: [usize; 2],
        blocks: usize,
        bank: usize,
        random: &mut impl Rng,
    ) -> NodeIndex {
        let [east, north, river] = [column, row, bank].map(|line| line as f64 / blocks as f64 - 0.5);
        let bend = MEANDER * (east * 9.0).sin() * (1.0 - (north - river).abs() / BENT_WITHIN).max(0.0);
        let mut jitter =
            |line| if is_avenue(line) { 0.0 } else { random.random_range(-JITTER..JITTER) / blocks as f64 };
        let east_m = (east + jitter(column)) * self.width_m;
        let north_m = (north + bend + jitter(row)) * self.width_m - if row <= bank { RIVER_WIDTH_M } else { 0.0 };
        let tags: &[_] = if is_avenue(column) && is_avenue(row) { &[("highway", "traffic_signals")] } else { &[] };
        map.add_node((row * (blocks + 1) + column) as i64, self.at(east_m, north_m), Tags(tags))
    }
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
}
