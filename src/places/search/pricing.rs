//! Prices an entry and its doors for a query: the name, then the number, then the postcode and town, then what is left.

use foldhash::HashMap;

use super::{
    alignment::{Alignment, align},
    cost::{self, Cost},
    query::Query,
};
use crate::places::{
    Bearer, Door, EntryId, Places, Sort, Spot,
    numbers::Fit,
    text::{Form, Phrase, WordSet, is_syllable, members, word_set},
    texts::TextId,
};

#[derive(Clone, Copy)]
pub struct Priced {
    pub spot: Spot,
    pub cost: Cost,
}

/// Words of the query that something accounts for.
#[derive(Clone, Copy, Default)]
struct Explanation {
    words: WordSet,
    cost: Cost,
}

pub struct Pricing<'a> {
    places: &'a Places,
    query: &'a Query,
    /// How the query says each town, district or street that has been tried as an entry's surrounding.
    mentions: HashMap<TextId, Vec<Explanation>>,
    pub priced: Vec<Priced>,
}

impl<'a> Pricing<'a> {
    pub fn new(places: &'a Places, query: &'a Query) -> Self {
        Self { places, query, mentions: HashMap::default(), priced: Vec::new() }
    }

    /// Prices everything that goes by a name.
    pub fn add(&mut self, name: TextId) {
        let places = self.places;
        let alignments = align(self.query, &Phrase::new(places.texts.get(name)));
        for &bearer in places.bearers.get(name.index()).iter().filter(|_| !alignments.is_empty()) {
            self.add_entry(bearer, &alignments);
        }
    }

    fn add_entry(&mut self, Bearer { entry, is_main_name }: Bearer, alignments: &[Alignment]) {
        let (places, query) = (self.places, self.query);
        // A chain of shops has thousands of entries, and is often asked for by its name alone.
        let is_only_name = alignments[0].words == query.phrase.all() && alignments[0].cost() == 0;
        let whereabouts = if is_only_name { Vec::new() } else { self.whereabouts(entry) };
        let sort = places.entry(entry).sort;
        let base = cost::of_sort(sort) + if is_main_name { 0 } else { cost::OTHER_NAME };
        let price = |number: Explanation| {
            alignments.iter().filter_map(|&name| total(query, name, number, &whereabouts)).min().map(|cost| base + cost)
        };

        let first_door = self.priced.len();
        for (index, door) in places.doors.get(entry).iter().enumerate() {
            let Some(matches) = query.door_numbers.get(&door.number) else { continue };
            let numbers = matches.iter().map(|number| Explanation {
                words: number.words,
                cost: self.door_cost(entry, *door, number.words, number.fit),
            });
            let cost = numbers.filter_map(price).min();
            self.priced.extend(cost.map(|cost| Priced { spot: Spot { entry, door: Some(index) }, cost }));
        }

        let missing_doors = query.numbers.iter().filter(|_| sort == Sort::Street);
        let numbers = missing_doors.map(|&words| Explanation { words, cost: cost::MISSING_DOOR });
        let cost = numbers.chain([Explanation::default()]).filter_map(price).min();
        let beats_its_doors = |cost: &Cost| self.priced[first_door..].iter().all(|door| *cost < door.cost);
        if let Some(cost) = cost.filter(beats_its_doors) {
            self.priced.push(Priced { spot: Spot { entry, door: None }, cost });
        }
    }

    fn door_cost(&self, entry: EntryId, door: Door, number: WordSet, fit: Fit) -> Cost {
        let street = self.places.texts.get(self.places.entry(entry).name);
        let fit = if fit == Fit::InRange && street.chars().any(is_syllable) { Fit::Similar } else { fit };
        let mut postcodes = self.query.postcodes.iter().filter(|(_, words)| words & number == 0).peekable();
        let is_elsewhere =
            postcodes.peek().is_some() && postcodes.all(|(postcode, _)| door.postcode != Some(*postcode));
        cost::of_fit(fit) + if is_elsewhere { cost::OTHER_POSTCODE } else { 0 }
    }

    /// What the query says of where an entry is, the most telling first.
    fn whereabouts(&mut self, entry: EntryId) -> Vec<Explanation> {
        let (places, query) = (self.places, self.query);
        let postcodes =
            query.postcodes.iter().filter(|(postcode, _)| places.entry_postcodes.get(entry).contains(postcode));
        let mut found: Vec<_> = postcodes.map(|&(_, words)| Explanation { words, cost: 0 }).collect();
        for surrounding in places.surroundings.get(entry) {
            let mentions =
                self.mentions.entry(surrounding.name).or_insert_with(|| mentions(places, query, surrounding.name));
            let tie = cost::of_tie(surrounding.tie);
            found.extend(mentions.iter().map(|mention| Explanation { cost: mention.cost + tie, ..*mention }));
        }
        found.sort_by_key(|explanation| explanation.cost - query.worth(explanation.words));
        found
    }
}

fn mentions(places: &Places, query: &Query, area: TextId) -> Vec<Explanation> {
    let names = std::iter::once(&area).chain(places.other_area_names.get(&area).into_iter().flatten());
    let alignments = names.flat_map(|&name| align(query, &Phrase::new(places.texts.get(name))));
    // Triesen is a town, and so not the beginning of Triesenberg.
    let is_meant =
        |alignment: &Alignment| alignment.slips <= cost::ABBREVIATION || alignment.words & query.area_words() == 0;
    let explain = |alignment: Alignment| Explanation {
        words: alignment.words,
        cost: alignment.slips + alignment.omissions.min(cost::PART_OF_AREA),
    };
    alignments.filter(is_meant).map(explain).collect()
}

/// `None` if the name and the number need the same word, or too much of the query is about something else.
fn total(query: &Query, name: Alignment, number: Explanation, whereabouts: &[Explanation]) -> Option<Cost> {
    if name.words & number.words != 0 {
        return None;
    }
    let mut left = query.phrase.all() & !name.words & !number.words;
    let mut cost = name.cost() + number.cost;
    for Explanation { words, cost: own } in whereabouts {
        if words & !left == 0 && own + query.unexplained(left & !words) < query.unexplained(left) {
            left &= !words;
            cost += own;
        }
    }
    let is_particular = name.words.count_ones() > 1 || query.substance(name.words) > 0;
    let is_plainly_named = is_particular && name.cost() < cost::MISSING_DOOR;
    let is_mostly_explained = query.substance(left & !query.area_words()) <= query.substance(name.words);
    (is_plainly_named || is_mostly_explained)
        .then(|| cost + query.unexplained(left) + separation(query, name.words, number.words, left))
}

/// A house number is written next to its street.
fn separation(query: &Query, name: WordSet, number: WordSet, left: WordSet) -> Cost {
    let (Some(name_last), Some(number_last)) = (name.checked_ilog2(), number.checked_ilog2()) else { return 0 };
    let start = name_last.min(number_last) as usize + 1;
    let between = word_set(start..name.trailing_zeros().max(number.trailing_zeros()) as usize);
    let words = &query.phrase.words;
    if members(between & left).any(|word| words[word].form == Form::Number) {
        cost::FARTHER_NUMBER
    } else if members(between).any(|word| !words[word].is_minor()) {
        cost::OUT_OF_ORDER
    } else {
        0
    }
}
