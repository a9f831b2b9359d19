//! Turns a survey into an index.

mod entries;
mod streets;

use self::{entries::Entries, streets::streets};
use super::{
    Bearer, Places, Sort, Survey,
    name_index::NameIndex,
    shapes::Shapes,
    survey::{Carrier, ListId, SurveyedDoor, TextLists},
    text::spelt_without_umlauts,
    texts::{TextId, Texts},
    towns::Towns,
    water::WaterIndex,
};
use crate::roads::{Lists, Point};

/// A door or a place that names no street is taken to be on the nearest, if there is one this near.
const ON_STREET_M: f64 = 50.0;

/// What the entries are made from.
struct Sources<'a> {
    lists: &'a TextLists,
    doors: &'a [SurveyedDoor],
    lines: &'a Shapes,
    line_names: &'a [ListId],
}

pub fn build(survey: Survey) -> Places {
    let Survey { mut texts, lists, mut doors, line_names, .. } = survey;
    let lines = Shapes::new(survey.street_lines);
    let addressed = doors.iter().filter_map(|door| Some((door.point, door.address.town?)));
    let mut towns = Towns::new(addressed, &survey.settlements, &survey.boundaries);
    for door in doors.iter_mut().filter(|door| door.address.street.is_none()) {
        door.address.street = nearest_street(&lines, door.point).map(|line| lists.get(line_names[line])[0]);
        door.carrier = Carrier::Guessed;
    }

    let sources = Sources { lists: &lists, doors: &doors, lines: &lines, line_names: &line_names };
    let mut made = Entries { of_lines: vec![0; line_names.len()], ..Entries::default() };
    for street in streets(&sources, &texts, &mut towns) {
        made.add_street(&street, &sources, &mut towns);
    }
    for place in &survey.places {
        made.add_place(place, &sources, &mut towns);
    }

    let bearers = with_plain_spellings(made.bearers, &mut texts);
    texts.finish();
    let is_street = |(_, bearer): &(TextId, Bearer)| made.all[bearer.entry as usize].sort == Sort::Street;
    let names = bearers.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().any(is_street)));
    made.doors.shrink_to_fit();
    made.surroundings.shrink_to_fit();
    Places {
        names: NameIndex::new(&texts, names),
        bearers: by_name(&bearers, texts.count()),
        texts,
        entries: made.all,
        doors: made.doors,
        door_points: Shapes::new(made.door_points),
        surroundings: made.surroundings,
        entry_postcodes: made.postcodes,
        street_lines: lines,
        line_entries: made.of_lines,
        numbers: survey.numbers,
        postcodes: survey.postcodes,
        areas: survey.areas,
        other_area_names: survey.other_area_names,
        water: WaterIndex::new(survey.water),
        extent: survey.coverage.extent(),
    }
}

fn nearest_street(lines: &Shapes, point: Point) -> Option<usize> {
    let nearest = lines.lines_near(point, ON_STREET_M).min_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
    nearest.map(|approach| approach.shape as usize)
}

/// Adds Muehle for Mühle, and 종로 for 종로 (Jongno), and sorts by name.
fn with_plain_spellings(mut bearers: Vec<(TextId, Bearer)>, texts: &mut Texts) -> Vec<(TextId, Bearer)> {
    for index in 0..bearers.len() {
        let (name, bearer) = bearers[index];
        let without_aside = texts.get(name).split_once('(').map(|(before, _)| before.to_owned());
        for plain in [spelt_without_umlauts(texts.get(name)), without_aside].into_iter().flatten() {
            bearers.push((texts.add(&plain), Bearer { is_main_name: false, ..bearer }));
        }
    }
    sort_distinct(&mut bearers);
    bearers
}

/// `bearers` are sorted by name.
fn by_name(mut bearers: &[(TextId, Bearer)], text_count: u32) -> Lists<Bearer> {
    let mut lists = Lists::default();
    for text in 0..text_count {
        let (own, later) = bearers.split_at(bearers.iter().take_while(|(name, _)| name.index() == text).count());
        lists.push(own.iter().map(|(_, bearer)| *bearer));
        bearers = later;
    }
    lists
}

fn sort_distinct<T: Ord>(items: &mut Vec<T>) {
    items.sort_unstable();
    items.dedup();
}
