//! Groups doors and lines into streets. One name makes a street for each town that it is in, and each far part of a town.

use compact_str::CompactString;
use foldhash::HashMap;

use super::Sources;
use crate::{
    places::{
        clusters::{clusters, square_of},
        shapes::Shapes,
        survey::SurveyedDoor,
        text::{Phrase, accents, spelt_without_umlauts},
        texts::{TextId, Texts},
        towns::Towns,
    },
    roads::Point,
};

/// About 550 m. The parts of a street lie in squares that touch.
const STREET_SQUARE_SIDE: i32 = 50_000;

/// A door or a line of some street.
#[derive(Clone, Copy)]
pub struct Part {
    /// The same for all spellings of its street's name.
    street: u32,
    pub town: Option<TextId>,
    pub point: Point,
    pub what: What,
}

#[derive(Clone, Copy)]
pub enum What {
    Door(u32),
    Line(u32),
}

pub(super) fn streets(sources: &Sources, texts: &Texts, towns: &mut Towns) -> Vec<Vec<Part>> {
    let mut parts = parts(sources, texts, towns);
    parts.sort_by_key(|part| (part.street, part.town));
    let namesakes = parts.chunk_by(|a, b| (a.street, a.town) == (b.street, b.town));
    namesakes.flat_map(|parts| split_by_distance(parts, sources.lines)).collect()
}

fn parts(sources: &Sources, texts: &Texts, towns: &mut Towns) -> Vec<Part> {
    let mut by_key: HashMap<(CompactString, u32), u32> = HashMap::default();
    let mut by_name: HashMap<TextId, u32> = HashMap::default();
    let mut street_named = |name: TextId| {
        *by_name.entry(name).or_insert_with(|| {
            // A map may write one street as both Äulestrasse and Aeulestrasse.
            let name = texts.get(name);
            let phrase = Phrase::new(spelt_without_umlauts(name).as_deref().unwrap_or(name));
            // In Vietnamese, names that differ only in their accents are different names.
            let key = (phrase.letters.iter().collect(), accents(&phrase.words));
            let next = by_key.len() as u32;
            *by_key.entry(key).or_insert(next)
        })
    };
    let mut parts = Vec::with_capacity(sources.doors.len() + sources.line_names.len());
    for (line, &names) in (0..).zip(sources.line_names) {
        let points = sources.lines.get(line);
        let point = points[points.len() / 2];
        let street = street_named(sources.lists.get(names)[0]);
        parts.push(Part { street, town: towns.at(point).town, point, what: What::Line(line) });
    }
    for (index, &SurveyedDoor { point, address, .. }) in (0..).zip(sources.doors) {
        let town = address.town.or_else(|| towns.at(point).town);
        // In a village with no named streets, the houses are numbered as the village's.
        if let Some(name) = address.street.or(address.town) {
            parts.push(Part { street: street_named(name), town, point, what: What::Door(index) });
        }
    }
    parts
}

fn split_by_distance(parts: &[Part], lines: &Shapes) -> Vec<Vec<Part>> {
    let square = |point: &Point| square_of(*point, STREET_SQUARE_SIDE);
    let points = parts.iter().flat_map(|part| match part.what {
        What::Door(_) => std::slice::from_ref(&part.point),
        What::Line(line) => lines.get(line),
    });
    let cluster_of = clusters(points.map(square));
    let mut streets: Vec<Vec<Part>> = Vec::new();
    for part in parts {
        let cluster = cluster_of[&square(&part.point)] as usize;
        streets.resize_with(streets.len().max(cluster + 1), Vec::new);
        streets[cluster].push(*part);
    }
    streets.retain(|street| !street.is_empty());
    streets
}
