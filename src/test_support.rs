//! For property tests: a fixed seed, and damaged copies of valid input. `PROPTEST_CASES` makes a run longer.

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

const FRAGMENTS: [&str; 30] = [
    "",
    ",",
    ";",
    "\t",
    "\n",
    "\"",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "&",
    "=",
    "%",
    ":",
    "-",
    ".",
    "0",
    "180",
    "1e308",
    "-1e308",
    "NaN",
    "inf",
    "null",
    "99999999999999999999",
    "é",
    "\u{feff}",
    "\0",
    " ",
];

pub fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() }
}

/// One of the samples, with a few stretches replaced by fragments or by other parts of itself.
pub fn damaged(samples: &'static [&'static str]) -> impl Strategy<Value = String> {
    let edits = prop::collection::vec((any::<[Index; 2]>(), 0_usize..6, 0..FRAGMENTS.len() + 10), 0..5);
    (prop::sample::select(samples), edits).prop_map(|(sample, edits)| {
        let mut text: Vec<char> = sample.chars().collect();
        for ([at, from], length, fragment) in edits {
            let (at, from) = (at.index(text.len() + 1), from.index(text.len() + 1));
            let patch: Vec<_> = match FRAGMENTS.get(fragment) {
                Some(fragment) => fragment.chars().collect(),
                None => text[from..].iter().take(12).copied().collect(),
            };
            text.splice(at..text.len().min(at + length), patch);
        }
        text.into_iter().collect()
    })
}
