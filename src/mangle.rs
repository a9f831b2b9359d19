//! Fuzzing for the decoders: valid samples, damaged. `PROPTEST_CASES` makes a run longer.

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

const SPLINTERS: [&str; 30] = [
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

/// One of the samples, with a few stretches replaced by splinters or by other parts of itself.
pub fn mangled(samples: &'static [&'static str]) -> impl Strategy<Value = String> {
    let edits = prop::collection::vec((any::<[Index; 2]>(), 0_usize..6, 0..SPLINTERS.len() + 10), 0..5);
    (prop::sample::select(samples), edits).prop_map(|(sample, edits)| {
        let mut text: Vec<char> = sample.chars().collect();
        for ([at, from], length, splinter) in edits {
            let (at, from) = (at.index(text.len() + 1), from.index(text.len() + 1));
            let patch: Vec<_> = match SPLINTERS.get(splinter) {
                Some(splinter) => splinter.chars().collect(),
                None => text[from..].iter().take(12).copied().collect(),
            };
            text.splice(at..text.len().min(at + length), patch);
        }
        text.into_iter().collect()
    })
}
