//! Makes an entry of each street and place, with its names, doors and surroundings.

use super::{
    Sources, nearest_street, sort_distinct,
    streets::{Part, What},
};
use crate::{
    places::{
        Bearer, Door, Entry, EntryId, Sort, Surrounding, Tie,
        shapes::middle_one,
        survey::{Carrier, SurveyedDoor, SurveyedPlace},
        texts::TextId,
        towns::Towns,
    },
    roads::{Lists, Plane, Point},
};

/// One address on two things this near is one door, such as a building and the shop in it.
const SAME_DOOR_M: f64 = 30.0;

/// One entry, while it is put together.
#[derive(Default)]
struct Draft {
    /// The main one first.
    names: Vec<TextId>,
    doors: Vec<(Door, Point)>,
    surroundings: Vec<Surrounding>,
    postcodes: Vec<TextId>,
}

#[derive(Default)]
pub struct Entries {
    pub all: Vec<Entry>,
    pub bearers: Vec<(TextId, Bearer)>,
    pub doors: Lists<Door>,
    pub door_points: Lists<Point>,
    pub surroundings: Lists<Surrounding>,
    pub postcodes: Lists<TextId>,
    pub of_lines: Vec<EntryId>,
}

impl Entries {
    pub(super) fn add_street(&mut self, parts: &[Part], sources: &Sources, towns: &mut Towns) {
        let (mut draft, mut doors, mut line_points) = (Draft::default(), Vec::new(), Vec::new());
        for part in parts {
            draft.surroundings.extend(&towns.at(part.point).surroundings);
            match part.what {
                What::Line(line) => {
                    self.of_lines[line as usize] = self.all.len() as EntryId;
                    draft.names.extend(sources.lists.get(sources.line_names[line as usize]));
                    line_points.extend(sources.lines.get(line));
                }
                What::Door(index) => {
                    let door = &sources.doors[index as usize];
                    draft.names.extend(door.address.street.or(door.address.town));
                    draft.names.extend(sources.lists.get(door.address.other_street_names));
                    draft.add_within(sources.lists.get(door.address.districts).iter().copied());
                    draft.postcodes.extend(door.address.postcode);
                    doors.push(door);
                }
            }
        }
        draft.doors = distinct_doors(doors);
        let point = middle_one(&line_points)
            .or_else(|| middle_one(&parts.iter().map(|part| part.point).collect::<Vec<_>>()))
            .unwrap_or(parts[0].point);
        let (name, town) = (draft.names[0], parts[0].town);
        self.add(Entry { sort: Sort::Street, name, point, town, street: None, number: None }, draft);
    }

    pub(super) fn add_place(&mut self, place: &SurveyedPlace, sources: &Sources, towns: &mut Towns) {
        let SurveyedPlace { point, sort, names, address } = *place;
        let locality = towns.at(point);
        let nearest =
            || nearest_street(sources.lines, point).map(|line| sources.lists.get(sources.line_names[line])[0]);
        let street = address.street.or_else(|| (sort != Sort::Settlement).then(nearest).flatten());
        let number = address.number.filter(|_| street.is_some());
        let mut draft = Draft {
            names: sources.lists.get(names).to_vec(),
            surroundings: locality.surroundings.clone(),
            postcodes: address.postcode.into_iter().collect(),
            doors: Vec::new(),
        };
        draft.add_within(sources.lists.get(address.districts).iter().copied().chain(street).chain(number));
        self.add(
            Entry { sort, name: draft.names[0], point, town: address.town.or(locality.town), street, number },
            draft,
        );
    }

    fn add(&mut self, entry: Entry, mut draft: Draft) {
        let id = self.all.len() as EntryId;
        draft.add_within(entry.town.into_iter());
        sort_distinct(&mut draft.names);
        sort_distinct(&mut draft.postcodes);
        sort_distinct(&mut draft.surroundings);
        draft.surroundings.dedup_by_key(|surrounding| surrounding.name);

        self.bearers
            .extend(draft.names.iter().map(|&name| (name, Bearer { entry: id, is_main_name: name == entry.name })));
        self.doors.push(draft.doors.iter().map(|(door, _)| *door));
        let own_point = (entry.sort == Sort::Venue).then_some(entry.point);
        self.door_points.push(draft.doors.iter().map(|(_, point)| *point).chain(own_point));
        self.surroundings.push(draft.surroundings);
        self.postcodes.push(draft.postcodes);
        self.all.push(entry);
    }
}

impl Draft {
    fn add_within(&mut self, names: impl Iterator<Item = TextId>) {
        self.surroundings.extend(names.map(|name| Surrounding { name, tie: Tie::Within }));
    }
}

fn distinct_doors(mut surveyed: Vec<&SurveyedDoor>) -> Vec<(Door, Point)> {
    surveyed.sort_by_key(|door| (door.address.number, door.carrier));
    let mut doors: Vec<(Door, Point)> = Vec::with_capacity(surveyed.len());
    for SurveyedDoor { point, address, carrier } in surveyed {
        let Some(number) = address.number else { continue };
        let mut same_number = doors.iter().rev().take_while(|(door, _)| door.number == number);
        // A guess must not rival a door that names this street.
        let is_repeat = same_number
            .any(|(_, other)| *carrier == Carrier::Guessed || Plane::at(*point).distance_m(*other) <= SAME_DOOR_M);
        if !is_repeat {
            doors.push((Door { number, postcode: address.postcode }, *point));
        }
    }
    doors
}
