//! The stored form of a segment: for each term, the places in the segment of the orders that have it. No I/O.
//!
//! Terms are spread over buckets, a row each. A list rises, so it is stored as differences, mostly of one byte.

use foldhash::HashMap;

use super::terms::Term;
use crate::store::{Error, Result};

/// Stored rows depend on this.
const BUCKETS: u32 = 512;

pub fn bucket_of(term: Term) -> u32 {
    term % BUCKETS
}

/// `numbers` never fall.
pub fn encode_rising(numbers: impl IntoIterator<Item = u64>) -> Vec<u8> {
    let mut last = 0;
    let differences: Vec<_> = numbers.into_iter().map(|number| number - std::mem::replace(&mut last, number)).collect();
    postcard::to_allocvec(&differences).expect("a list of integers cannot fail to serialize")
}

pub fn decode_rising(stored: &[u8]) -> Result<Vec<u64>> {
    let mut numbers: Vec<u64> = postcard::from_bytes(stored).map_err(|_| malformed())?;
    let mut last = 0_u64;
    for number in &mut numbers {
        last = last.wrapping_add(*number);
        *number = last;
    }
    Ok(numbers)
}

fn malformed() -> Error {
    Error::malformed("a segment of the search index")
}

/// Each bucket's row, given each order's terms.
pub fn encode_buckets(orders: impl Iterator<Item = impl Iterator<Item = Term>>) -> Vec<Vec<u8>> {
    let mut places_by_term: HashMap<Term, Vec<u32>> = HashMap::default();
    for (terms, place) in orders.zip(0..) {
        terms.for_each(|term| {
            let places = places_by_term.entry(term).or_default();
            if places.last() != Some(&place) {
                places.push(place);
            }
        });
    }
    let mut buckets = vec![Vec::new(); BUCKETS as usize];
    for (term, places) in places_by_term {
        buckets[bucket_of(term) as usize].push((term, encode_rising(places.into_iter().map(u64::from))));
    }
    buckets.iter().map(|lists| postcard::to_allocvec(lists).expect("bytes cannot fail to serialize")).collect()
}

/// The places of the orders that have a term, from the row of its bucket.
pub fn places_with(term: Term, bucket: &[u8]) -> Result<Vec<u64>> {
    let lists: Vec<(Term, &[u8])> = postcard::from_bytes(bucket).map_err(|_| malformed())?;
    lists.iter().find(|(own, _)| *own == term).map_or(Ok(Vec::new()), |(_, places)| decode_rising(places))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{super::terms, *};
    use crate::{
        dispatch::{ListQuery, State},
        search_text::{Haystack, Needle},
    };

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn an_order_is_suggested_if_it_matches_and_for_a_short_needle_only_then(
            orders in prop::collection::vec(("[ab김1 -]{0,12}", any::<bool>()), 1..20),
            typed in "[ab김1][ab김1 -]{0,4}",
        ) {
            let needle: Needle = typed.parse().unwrap();
            let texts: Vec<_> = orders.iter().map(|(value, _)| Haystack::from_iter([value.as_str()]).into_text()).collect();
            let outcome = |place: usize| if orders[place].1 { "failed" } else { "completed" };
            let buckets = encode_buckets(texts.iter().enumerate().map(|(place, text)| terms::of_order(text, outcome(place), None)));
            let required = terms::required_by(&needle, &ListQuery { states: vec![State::Failed], ..ListQuery::default() });
            for (place, text) in texts.iter().enumerate() {
                let has = |term: &Term| places_with(*term, &buckets[bucket_of(*term) as usize]).unwrap().contains(&(place as u64));
                let is_suggested = required.iter().all(|any_of| any_of.iter().any(has));
                let matches = text.contains(needle.as_str()) && orders[place].1;
                prop_assert!(is_suggested == matches || (is_suggested && needle.as_str().chars().count() > 3));
            }
        }
    }
}
