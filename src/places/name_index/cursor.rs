//! A place in the transducer, some letters from its root. The crate's own automaton for typos counts an exchange of two
//! letters as two, and is slow to build.

use std::ops::Range;

use fst::raw::{Fst, Node};

use crate::places::text::can_be_mistyped;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    keys: &'a Fst<Vec<u8>>,
    node: Node<'a>,
    output: u64,
}

impl<'a> Cursor<'a> {
    pub fn root(keys: &'a Fst<Vec<u8>>) -> Self {
        Self { keys, node: keys.root(), output: 0 }
    }

    fn by_transition(self, index: usize) -> Self {
        let transition = self.node.transition(index);
        Self { keys: self.keys, node: self.keys.node(transition.addr), output: self.output + transition.out.value() }
    }

    pub fn along(mut self, letters: &[char]) -> Option<Self> {
        for letter in letters {
            for byte in letter.encode_utf8(&mut [0; 4]).bytes() {
                self = self.by_transition(self.node.find_input(byte)?);
            }
        }
        Some(self)
    }

    pub fn after_any_letter(self) -> Vec<Self> {
        let mut cursors = Vec::with_capacity(self.node.len());
        for (index, transition) in self.node.transitions().enumerate() {
            // In UTF-8, the first byte tells how many follow.
            let following = transition.inp.leading_ones().saturating_sub(1);
            if can_be_mistyped(transition.inp.into()) {
                self.by_transition(index).after_any_bytes(following, &mut cursors);
            }
        }
        cursors
    }

    fn after_any_bytes(self, count: u32, cursors: &mut Vec<Self>) {
        match count {
            0 => cursors.push(self),
            _ => (0..self.node.len()).for_each(|index| self.by_transition(index).after_any_bytes(count - 1, cursors)),
        }
    }

    /// Of the key that ends here, if one does.
    pub fn rank(self) -> Option<usize> {
        self.node.is_final().then(|| (self.output + self.node.final_output().value()) as usize)
    }

    /// Of all the keys that begin with what has been read.
    pub fn ranks(self) -> Range<usize> {
        let (mut first, mut last) = (self, self);
        while !first.node.is_final() && !first.node.is_empty() {
            first = first.by_transition(0);
        }
        while !last.node.is_empty() {
            last = last.by_transition(last.node.len() - 1);
        }
        first.rank().zip(last.rank()).map_or(0..0, |(first, last)| first..last + 1)
    }
}
