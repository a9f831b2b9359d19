//! Every distinct name, number and postcode, stored once.

use std::num::NonZeroU32;

use compact_str::CompactString;
use foldhash::HashMap;

use super::text::Phrase;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextId(NonZeroU32);

impl TextId {
    pub fn index(self) -> u32 {
        self.0.get() - 1
    }
}

#[derive(Default)]
pub struct Texts {
    all: Vec<CompactString>,
    ids: HashMap<CompactString, TextId>,
}

impl Texts {
    pub fn add(&mut self, text: &str) -> TextId {
        if let Some(&id) = self.ids.get(text) {
            return id;
        }
        let id = TextId(NonZeroU32::MIN.saturating_add(self.count()));
        self.all.push(text.into());
        self.ids.insert(text.into(), id);
        id
    }

    pub fn get(&self, id: TextId) -> &str {
        &self.all[id.index() as usize]
    }

    pub fn count(&self) -> u32 {
        self.all.len() as u32
    }

    /// Frees what only `add` needs.
    pub fn finish(&mut self) {
        self.ids = HashMap::default();
        self.all.shrink_to_fit();
    }
}

/// Names that are the same whatever their case, accents and spaces. The first spelling met stands for them all.
#[derive(Default)]
pub struct Spellings {
    by_key: HashMap<CompactString, TextId>,
    /// A town is met once for each of its doors, and this spares folding it each time.
    by_spelling: HashMap<TextId, TextId>,
}

impl Spellings {
    pub fn add(&mut self, texts: &mut Texts, text: &str) -> TextId {
        let id = texts.add(text);
        *self.by_spelling.entry(id).or_insert_with(|| {
            let phrase = Phrase::new(text);
            *self.by_key.entry(phrase.key(0..phrase.words.len())).or_insert(id)
        })
    }

    pub fn get(&self, key: &str) -> Option<TextId> {
        self.by_key.get(key).copied()
    }
}
