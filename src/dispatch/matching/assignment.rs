//! The cheapest way to give each of some takers its own rider, or none.
//!
//! It is Jonker and Volgenant's method of shortest augmenting paths. Each taker could have only a few of a round's
//! riders, so this visits just those pairs, where the crates that solve it read a whole matrix for each step.

use std::{cmp::Reverse, collections::BinaryHeap};

/// The riders that an order, or a bundle of orders, could have.
#[derive(Debug)]
pub(super) struct Options {
    /// Each rider once, with its cost.
    pub costs_s: Vec<(usize, f64)>,
    /// The cost of having none.
    pub unserved_s: f64,
}

/// One of a taker's options. Costs are whole milliseconds, so that sums of them are exact.
#[derive(Clone, Copy)]
struct Choice {
    taker: usize,
    /// A rider, or past the riders the taker's own place for going without.
    column: usize,
    cost_ms: i64,
}

#[derive(Clone, Copy, Default)]
struct Column {
    taken_by: Option<Choice>,
    /// What is added to its costs, so that every taker has its cheapest choice.
    price_ms: i64,
    /// In the search that is under way: the least that it costs to take this, and the last step of that way.
    reached: Option<(i64, Choice)>,
}

struct Assignment {
    choices: Vec<Vec<Choice>>,
    columns: Vec<Column>,
    column_of: Vec<Option<usize>>,
    queue: BinaryHeap<Reverse<(i64, usize)>>,
    reached: Vec<usize>,
    /// The least at which the search has reached a free column. Nothing dearer need be looked at.
    bound_ms: i64,
}

/// For each, the place in `costs_s` of the rider that it gets.
pub(super) fn cheapest(options: &[Options]) -> Vec<Option<usize>> {
    let mut assignment = Assignment::new(options);
    for taker in 0..options.len() {
        assignment.add(taker);
    }
    let place_of = |(options, column): (&Options, Option<usize>)| {
        options.costs_s.iter().position(|(rider, _)| Some(*rider) == column)
    };
    options.iter().zip(assignment.column_of).map(place_of).collect()
}

impl Assignment {
    fn new(options: &[Options]) -> Self {
        let riders = options.iter().flat_map(|own| &own.costs_s).map(|(rider, _)| rider + 1).max().unwrap_or(0);
        let choices_of = |(taker, own): (usize, &Options)| {
            let costs_s = own.costs_s.iter().copied().chain([(riders + taker, own.unserved_s)]);
            costs_s.map(|(column, cost_s)| Choice { taker, column, cost_ms: (cost_s * 1000.0) as i64 }).collect()
        };
        Self {
            choices: options.iter().enumerate().map(choices_of).collect(),
            columns: vec![Column::default(); riders + options.len()],
            column_of: vec![None; options.len()],
            queue: BinaryHeap::new(),
            reached: Vec::new(),
            bound_ms: i64::MAX,
        }
    }

    /// Gives a taker a column, moving others along if that costs less.
    fn add(&mut self, taker: usize) {
        let (total_ms, free_column) = self.search_from(taker);
        let mut next = Some(free_column);
        while let Some((_, choice)) = next.and_then(|column| self.columns[column].reached) {
            self.columns[choice.column].taken_by = Some(choice);
            next = self.column_of[choice.taker].replace(choice.column);
        }
        for index in self.reached.drain(..) {
            let column = &mut self.columns[index];
            column.price_ms += column.reached.take().map_or(0, |(cost_ms, _)| (total_ms - cost_ms).max(0));
        }
        self.queue.clear();
    }

    /// Dijkstra's search for the cheapest chain of moves that ends at a free column. Returns its cost and that column.
    fn search_from(&mut self, taker: usize) -> (i64, usize) {
        self.bound_ms = i64::MAX;
        self.reach_choices_of(taker, 0);
        loop {
            let Reverse((cost_ms, index)) = self.queue.pop().expect("a taker can always go without");
            let column = self.columns[index];
            if column.reached.is_some_and(|(least_ms, _)| least_ms < cost_ms) {
                continue;
            }
            let Some(held) = column.taken_by else { return (cost_ms, index) };
            self.reach_choices_of(held.taker, cost_ms - held.cost_ms - column.price_ms);
        }
    }

    fn reach_choices_of(&mut self, taker: usize, so_far_ms: i64) {
        for &choice in &self.choices[taker] {
            let column = &mut self.columns[choice.column];
            let cost_ms = so_far_ms + choice.cost_ms + column.price_ms;
            if cost_ms >= self.bound_ms {
                continue;
            }
            if column.taken_by.is_none() {
                self.bound_ms = cost_ms;
            }
            if column.reached.is_none() {
                self.reached.push(choice.column);
            }
            if column.reached.is_none_or(|(least_ms, _)| cost_ms < least_ms) {
                column.reached = Some((cost_ms, choice));
                self.queue.push(Reverse((cost_ms, choice.column)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use pathfinding::{kuhn_munkres::kuhn_munkres_min, matrix::Matrix};
    use proptest::prelude::*;

    use super::*;

    const RIDERS: usize = 12;

    fn options() -> impl Strategy<Value = Options> {
        (prop::collection::btree_map(0..RIDERS, -5..40_i32, 0..6), 0..100_i32).prop_map(|(costs_s, unserved_s)| {
            Options {
                costs_s: costs_s.into_iter().map(|(rider, cost_s)| (rider, cost_s.into())).collect(),
                unserved_s: unserved_s.into(),
            }
        })
    }

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn it_costs_what_the_hungarian_method_does(options in prop::collection::vec(options(), 1..20)) {
            let mut matrix = Matrix::new(options.len(), RIDERS + options.len(), 1_000_000);
            for (row, own) in options.iter().enumerate() {
                for (column, cost_s) in own.costs_s.iter().copied().chain([(RIDERS + row, own.unserved_s)]) {
                    matrix[(row, column)] = cost_s as i64;
                }
            }
            let (mut total_s, mut taken) = (0.0, HashSet::new());
            for (own, place) in options.iter().zip(cheapest(&options)) {
                total_s += place.map_or(own.unserved_s, |place| own.costs_s[place].1);
                prop_assert!(place.is_none_or(|place| taken.insert(own.costs_s[place].0)));
            }
            prop_assert_eq!(total_s as i64, kuhn_munkres_min(&matrix).0);
        }
    }
}
