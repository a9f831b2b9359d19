//! Tells which town and districts a point is in. Many addresses do not say, and no street does.

use foldhash::HashMap;
use geo::{Contains, MultiPolygon, Orient, indexed::IntervalTreeMultiPolygon, orient::Direction};
use rstar::{RTree, primitives::GeomWithData};

use super::{
    Surrounding, Tie,
    clusters::{Square, square_of, squares_around},
    shapes::Shapes,
    survey::{
        Boundary, Settlement, Size,
        rings::{to_coordinate, to_polygon},
    },
    texts::TextId,
};
use crate::{
    roads::{Lists, Point},
    spatial::Position,
};

/// About 100 m. All points in a square get one answer.
const SQUARE_SIDE: i32 = 10_000;
/// In most countries, a boundary at this `admin_level` is a town's.
const TOWN_LEVEL: u8 = 8;
/// About 500 m.
const WIDE_SQUARE_SIDE: i32 = 50_000;
const OWN_SQUARE_WEIGHT: u32 = 4;
const QUARTER_WITHIN_M: f64 = 1500.0;
const VILLAGE_WITHIN_M: f64 = 3000.0;
const CITY_WITHIN_M: f64 = 15_000.0;

#[derive(Default)]
pub struct Locality {
    pub town: Option<TextId>,
    pub surroundings: Vec<Surrounding>,
}

/// Names at points, found by distance.
struct Marks(RTree<GeomWithData<[f64; 3], TextId>>);

impl Marks {
    fn new(marks: impl Iterator<Item = (Point, TextId)>) -> Self {
        Self(RTree::bulk_load(
            marks.map(|(point, name)| GeomWithData::new(Position::from_e7(point).in_space(), name)).collect(),
        ))
    }

    fn nearest(&self, point: Point, radius_m: f64) -> Option<TextId> {
        let (mark, squared_m) = self.0.nearest_neighbor_with_distance_2(Position::from_e7(point).in_space())?;
        (squared_m <= radius_m * radius_m).then_some(mark.data)
    }
}

/// How many doors name each town, in each square of a grid.
struct Votes {
    side: i32,
    by_square: HashMap<Square, Vec<(TextId, u32)>>,
}

impl Votes {
    fn new(side: i32, doors: impl Iterator<Item = (Point, TextId)>) -> Self {
        let mut by_square: HashMap<_, Vec<_>> = HashMap::default();
        for (point, town) in doors {
            add_votes(by_square.entry(square_of(point, side)).or_default(), town, 1);
        }
        Self { side, by_square }
    }

    /// The town that most doors around a point name, so that one that is misspelt does not spread.
    fn winner(&self, point: Point) -> Option<TextId> {
        let own = square_of(point, self.side);
        let mut totals = Vec::new();
        for square in squares_around(own) {
            for &(town, doors) in self.by_square.get(&square).into_iter().flatten() {
                add_votes(&mut totals, town, if square == own { doors * OWN_SQUARE_WEIGHT } else { doors });
            }
        }
        totals.into_iter().max_by_key(|(_, votes)| *votes).map(|(town, _)| town)
    }
}

fn add_votes(totals: &mut Vec<(TextId, u32)>, town: TextId, votes: u32) {
    match totals.iter_mut().find(|(own, _)| *own == town) {
        Some((_, total)) => *total += votes,
        None => totals.push((town, votes)),
    }
}

struct Region {
    name: TextId,
    level: u8,
    area: IntervalTreeMultiPolygon<f64>,
}

pub struct Towns {
    neighbours: Votes,
    vicinity: Votes,
    cities: Marks,
    villages: Marks,
    quarters: Marks,
    regions: Vec<Region>,
    region_outlines: Shapes,
    known: HashMap<Square, Locality>,
}

impl Towns {
    /// `addressed` are the doors that name their town.
    pub fn new(
        addressed: impl Iterator<Item = (Point, TextId)> + Clone,
        settlements: &[Settlement],
        boundaries: &[Boundary],
    ) -> Self {
        let of_size = |sizes: &[Size]| {
            let wanted = settlements.iter().filter(|settlement| sizes.contains(&settlement.size));
            Marks::new(wanted.map(|settlement| (settlement.point, settlement.name)))
        };
        let (mut regions, mut outlines) = (Vec::new(), Lists::default());
        for boundary in boundaries {
            let polygons: MultiPolygon = boundary.polygons.iter().map(|rings| to_polygon(rings)).collect();
            let area = IntervalTreeMultiPolygon::new(&polygons.orient(Direction::Default));
            regions.push(Region { name: boundary.name, level: boundary.level, area });
            outlines.push(boundary.polygons.iter().flatten().flatten().copied());
        }
        Self {
            neighbours: Votes::new(SQUARE_SIDE, addressed.clone()),
            vicinity: Votes::new(WIDE_SQUARE_SIDE, addressed),
            cities: of_size(&[Size::City]),
            villages: of_size(&[Size::City, Size::Village]),
            quarters: of_size(&[Size::Quarter]),
            regions,
            region_outlines: Shapes::new(outlines),
            known: HashMap::default(),
        }
    }

    pub fn at(&mut self, point: Point) -> &Locality {
        let square = square_of(point, SQUARE_SIDE);
        if !self.known.contains_key(&square) {
            let locality = self.work_out(point);
            self.known.insert(square, locality);
        }
        &self.known[&square]
    }

    fn work_out(&self, point: Point) -> Locality {
        let coordinate = to_coordinate(point);
        let touching = self.region_outlines.touching([point, point]).map(|index| &self.regions[index as usize]);
        let regions: Vec<_> = touching.filter(|region| region.area.contains(&coordinate)).collect();
        let village = self.villages.nearest(point, VILLAGE_WITHIN_M);
        let city = self.cities.nearest(point, CITY_WITHIN_M);
        let quarter = self.quarters.nearest(point, QUARTER_WITHIN_M);
        let town = self
            .neighbours
            .winner(point)
            .or_else(|| regions.iter().find(|region| region.level == TOWN_LEVEL).map(|region| region.name))
            .or_else(|| self.vicinity.winner(point))
            .or(village)
            .or(city);
        let within = regions.iter().map(|region| Surrounding { name: region.name, tie: Tie::Within });
        let near = [village, city, quarter].into_iter().flatten().map(|name| Surrounding { name, tie: Tie::Near });
        Locality { town, surroundings: within.chain(near).collect() }
    }
}
