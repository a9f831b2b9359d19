//! Gathers doors, streets, places, towns and water from nodes, ways and areas, in whatever order they come.

mod reading;
pub mod rings;
mod tagging;

use foldhash::HashMap;

use self::rings::{Outline, Rings, is_ring};
use super::{
    Sort, Water,
    extent::Coverage,
    numbers::HouseNumbers,
    shapes::middle,
    text::spelt_without_umlauts,
    texts::{Spellings, TextId, Texts},
};
use crate::{
    extract::{Extract, ReadError, Tags},
    roads::{Lists, Point},
    spatial::Position,
};

/// Which of the survey's `lists` of texts.
pub type ListId = u32;

/// What a thing's `addr:` tags say.
#[derive(Clone, Copy)]
pub struct Address {
    pub number: Option<TextId>,
    pub street: Option<TextId>,
    pub town: Option<TextId>,
    pub postcode: Option<TextId>,
    pub districts: ListId,
    pub other_street_names: ListId,
}

/// What carries an address. Of several with the same, the first of these marks the door best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Carrier {
    Entrance,
    Building,
    Tenant,
    /// Any of those, on a street that is only guessed from its being the nearest.
    Guessed,
}

pub struct SurveyedDoor {
    pub point: Point,
    pub address: Address,
    pub carrier: Carrier,
}

pub struct SurveyedPlace {
    pub point: Point,
    pub sort: Sort,
    pub names: ListId,
    pub address: Address,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    City,
    Village,
    Quarter,
}

pub struct Settlement {
    pub point: Point,
    pub name: TextId,
    pub size: Size,
}

pub struct Boundary {
    pub name: TextId,
    pub level: u8,
    pub polygons: Vec<Rings>,
}

/// Lists of texts, each stored once: a street's ways all have the same names, and its doors the same districts.
#[derive(Default)]
pub struct TextLists {
    all: Lists<TextId>,
    ids: HashMap<Vec<TextId>, ListId>,
}

impl TextLists {
    fn add(&mut self, list: Vec<TextId>) -> ListId {
        *self.ids.entry(list).or_insert_with_key(|list| {
            self.all.push(list.iter().copied());
            self.all.count() - 1
        })
    }

    pub fn get(&self, id: ListId) -> &[TextId] {
        self.all.get(id)
    }
}

#[derive(Default)]
pub struct Survey {
    pub(super) texts: Texts,
    pub(super) lists: TextLists,
    pub(super) doors: Vec<SurveyedDoor>,
    pub(super) places: Vec<SurveyedPlace>,
    pub(super) street_lines: Lists<Point>,
    /// By line, with the main name first.
    pub(super) line_names: Vec<ListId>,
    pub(super) settlements: Vec<Settlement>,
    pub(super) boundaries: Vec<Boundary>,
    pub(super) numbers: HouseNumbers,
    pub(super) postcodes: Spellings,
    pub(super) areas: Spellings,
    pub(super) other_area_names: HashMap<TextId, Vec<TextId>>,
    pub(super) water: Vec<Water<Point>>,
    pub(super) coverage: Coverage,
}

impl Survey {
    pub fn add_extract(&mut self, extract: &Extract) -> Result<(), ReadError> {
        reading::read(self, extract)
    }

    pub fn add_node(&mut self, position: Position, tags: Tags) {
        if Self::wants(tags) {
            self.add_point(position.to_e7(), tags, Carrier::Entrance);
        }
    }

    /// `stretches` are the parts of it that the extract has.
    pub fn add_way(&mut self, stretches: &[Vec<Point>], tags: Tags) {
        let lines = stretches.iter().filter(|stretch| stretch.len() >= 2);
        if tagging::is_road(tags) {
            let names = self.names(tags);
            for line in lines {
                self.coverage.add(line);
                if let Some(names) = names {
                    self.street_lines.push(line.iter().copied());
                    self.line_names.push(names);
                }
            }
        } else if tagging::is_water_line(tags) {
            self.water.extend(lines.cloned().map(Water::Line));
        } else if Self::wants(tags) {
            let (rings, open): (Vec<_>, _) = stretches.iter().cloned().partition(|line| is_ring(line));
            self.add_area(Outline { polygons: rings.into_iter().map(|ring| vec![ring]).collect(), open }, tags);
        }
    }

    /// Whether a thing that is neither a road nor a stream can be of any use.
    fn wants(tags: Tags) -> bool {
        let is_named_or_numbered = |(key, _): &(&str, &str)| key.starts_with("name") || key.starts_with("addr:");
        tags.0.iter().any(is_named_or_numbered) || tagging::is_water_area(tags)
    }

    fn add_area(&mut self, outline: Outline, tags: Tags) {
        if let Some(level) = tagging::admin_level(tags) {
            // Its name is worth knowing even if the extract has only some of its outline.
            let name = self.area_name(tags);
            let polygons = Some(outline.polygons).filter(|polygons| !polygons.is_empty());
            return self.boundaries.extend(name.zip(polygons).map(|(name, polygons)| Boundary {
                name,
                level,
                polygons,
            }));
        }
        let lines = outline.polygons.iter().map(|rings| &rings[0]).chain(&outline.open);
        if let Some(point) = lines.max_by_key(|line| line.len()).and_then(|line| middle(line)) {
            self.add_point(point, tags, Carrier::Building);
        }
        if tagging::is_water_area(tags) {
            self.water.extend(outline.polygons.into_iter().map(Water::Area));
            self.water.extend(outline.open.into_iter().filter(|line| line.len() >= 2).map(Water::Line));
        }
    }

    fn add_point(&mut self, point: Point, tags: Tags, carrier: Carrier) {
        let address = self.address(tags);
        if address.number.is_some() {
            let is_tenant = tags.get("name").is_some() && tags.get("building").is_none();
            self.doors.push(SurveyedDoor {
                point,
                address,
                carrier: if is_tenant { Carrier::Tenant } else { carrier },
            });
            self.coverage.add(&[point]);
        }
        if let Some((size, name)) = tagging::size(tags).and_then(|size| Some((size, self.area_name(tags)?))) {
            self.settlements.push(Settlement { point, name, size });
        }
        let is_named = tags.first_of(&["name", "addr:housename"]).is_some();
        if let Some(sort) = is_named.then(|| tagging::sort(tags)).flatten()
            && let Some(names) = self.names(tags)
        {
            self.places.push(SurveyedPlace { point, sort, names, address });
        }
    }

    fn names(&mut self, tags: Tags) -> Option<ListId> {
        let names: Vec<_> = tagging::names(tags).into_iter().map(|name| self.texts.add(name)).collect();
        (!names.is_empty()).then(|| self.lists.add(names))
    }

    fn area_name(&mut self, tags: Tags) -> Option<TextId> {
        let names = tagging::names(tags);
        let (main, others) = names.split_first()?;
        let id = self.areas.add(&mut self.texts, main);
        for other in others.iter().copied().chain(spelt_without_umlauts(main).as_deref()) {
            let other = self.areas.add(&mut self.texts, other);
            let known = self.other_area_names.entry(id).or_default();
            if other != id && !known.contains(&other) {
                known.push(other);
            }
        }
        Some(id)
    }

    fn address(&mut self, tags: Tags) -> Address {
        let own: Vec<_> = tags
            .0
            .iter()
            .copied()
            .filter(|(key, value)| key.starts_with("addr:") && !value.trim().is_empty())
            .collect();
        let tags = Tags(&own);
        let districts = tagging::DISTRICT_KEYS.iter().filter_map(|key| tags.get(key));
        let districts = districts.map(|name| self.areas.add(&mut self.texts, name)).collect();
        let is_translation = |key: &str| key.strip_prefix("addr:street:").is_some_and(tagging::is_language);
        let translations =
            own.iter().filter(|(key, _)| is_translation(key)).map(|(_, name)| self.texts.add(name)).collect();
        Address {
            number: self.number(tags),
            street: tags.first_of(&tagging::STREET_KEYS).map(|street| self.texts.add(street.trim())),
            town: tags.first_of(&tagging::TOWN_KEYS).map(|town| self.areas.add(&mut self.texts, town.trim())),
            postcode: tags.get("addr:postcode").map(|postcode| self.postcodes.add(&mut self.texts, postcode)),
            districts: self.lists.add(districts),
            other_street_names: self.lists.add(translations),
        }
    }

    fn number(&mut self, tags: Tags) -> Option<TextId> {
        let number = tags.get("addr:housenumber").or_else(|| tags.first_of(&tagging::NUMBER_PART_KEYS))?.trim();
        // Japan numbers blocks, and then the houses of each.
        let in_block = tags.get("addr:block_number").map(|block| format!("{block}-{number}"));
        let number = in_block.as_deref().unwrap_or(number);
        let parts: Vec<_> = tagging::NUMBER_PART_KEYS.iter().filter_map(|key| tags.get(key)).collect();
        let id = self.texts.add(number);
        self.numbers.add(id, number, &parts);
        Some(id)
    }
}
