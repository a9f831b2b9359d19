//! Finds addresses, streets and named places by what a person types, and by position. No I/O of its own.
//!
//! A [`Survey`] gathers them from extracts, and `build` sorts them into entries: a street in one town with its doors, or
//! a place. A search takes from the `NameIndex` the names that share most with the query. It then prices each of their
//! entries by what must be forgiven for the query to mean it, and the cheapest comes first.

mod build;
mod clusters;
mod extent;
mod label;
mod name_index;
mod nearby;
mod numbers;
mod search;
mod shapes;
mod survey;
#[cfg(test)]
mod tests;
mod text;
mod texts;
mod towns;
mod water;

use foldhash::HashMap;
use serde::Serialize;
use utoipa::ToSchema;

pub use self::{extent::Extent, survey::Survey, water::Water};
use self::{
    name_index::NameIndex,
    numbers::HouseNumbers,
    shapes::Shapes,
    texts::{Spellings, TextId, Texts},
    water::WaterIndex,
};
use crate::{
    roads::{Lists, Point},
    spatial::{BoundingBox, Position},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = PlaceKind)]
pub enum Kind {
    Address,
    Street,
    Place,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    pub label: String,
    pub kind: Kind,
    pub position: Position,
}

type EntryId = u32;

/// A street within one town, or a named place.
struct Entry {
    sort: Sort,
    name: TextId,
    point: Point,
    town: Option<TextId>,
    /// A place's own address, as far as it is known.
    street: Option<TextId>,
    number: Option<TextId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Sort {
    Street,
    /// A town, a village or a quarter.
    Settlement,
    /// A shop, a building, a park and the like.
    Venue,
    /// A bus stop or a sign, which is usually named after something else.
    Marker,
}

#[derive(Clone, Copy)]
struct Door {
    number: TextId,
    postcode: Option<TextId>,
}

/// An entry that goes by some name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Bearer {
    entry: EntryId,
    is_main_name: bool,
}

/// A town, a district or the like that a query may add to an entry's name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Surrounding {
    name: TextId,
    tie: Tie,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    Within,
    Near,
}

pub struct Places {
    texts: Texts,
    names: NameIndex,
    /// By text.
    bearers: Lists<Bearer>,
    entries: Vec<Entry>,
    /// These four are by entry. `door_points` is in the order of `doors`, and has a place's own point.
    doors: Lists<Door>,
    door_points: Shapes,
    surroundings: Lists<Surrounding>,
    entry_postcodes: Lists<TextId>,
    street_lines: Shapes,
    /// By line.
    line_entries: Vec<EntryId>,
    numbers: HouseNumbers,
    postcodes: Spellings,
    areas: Spellings,
    other_area_names: HashMap<TextId, Vec<TextId>>,
    water: WaterIndex,
    extent: Option<Extent>,
}

impl Places {
    pub fn new(survey: Survey) -> Self {
        build::build(survey)
    }

    /// The best matches first, and among equals the nearest to `near`.
    pub fn search(&self, query: &str, near: Option<Position>, limit: usize) -> Vec<Place> {
        search::search(self, query, near, limit)
    }

    /// What is at a position: the nearest doors, places and streets.
    pub fn at(&self, position: Position, limit: usize) -> Vec<Place> {
        nearby::nearby(self, position, limit)
    }

    /// The water that touches a box, largest first, in as much detail as a screen could show.
    pub fn water(&self, bbox: BoundingBox, max_points: usize) -> Vec<Water> {
        self.water.within(bbox, max_points)
    }

    /// `None` if the survey met neither a road nor an address.
    pub fn extent(&self) -> Option<Extent> {
        self.extent
    }

    fn entry(&self, id: EntryId) -> &Entry {
        &self.entries[id as usize]
    }

    fn point(&self, spot: Spot) -> Point {
        spot.door.map_or(self.entry(spot.entry).point, |door| self.door_points.get(spot.entry)[door])
    }

    fn describe(&self, spot: Spot) -> Place {
        let entry = self.entry(spot.entry);
        let door = spot.door.map(|door| self.doors.get(spot.entry)[door]);
        let kind = match (door, entry.sort) {
            (Some(_), _) => Kind::Address,
            (None, Sort::Street) => Kind::Street,
            (None, Sort::Settlement | Sort::Venue | Sort::Marker) => Kind::Place,
        };
        Place { label: label::label(&self.texts, entry, door), kind, position: Position::from_e7(self.point(spot)) }
    }
}

/// An entry, or one of its doors.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Spot {
    entry: EntryId,
    door: Option<usize>,
}
