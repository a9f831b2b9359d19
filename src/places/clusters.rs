//! Groups the squares of a grid that touch each other.

use foldhash::HashMap;

use crate::roads::Point;

/// A row and a column.
pub type Square = [i32; 2];

/// `side` is in a point's own units.
pub fn square_of(point: Point, side: i32) -> Square {
    point.map(|coordinate| coordinate.div_euclid(side))
}

/// A square and the eight that touch it.
pub fn squares_around([row, column]: Square) -> impl Iterator<Item = Square> {
    (row - 1..=row + 1).flat_map(move |row| (column - 1..=column + 1).map(move |column| [row, column]))
}

/// Gives each square the number of its cluster. Clusters are numbered in the order that they are met.
pub fn clusters(squares: impl Iterator<Item = Square> + Clone) -> HashMap<Square, u32> {
    const UNSEEN: u32 = u32::MAX;
    let mut numbers: HashMap<_, _> = squares.clone().map(|square| (square, UNSEEN)).collect();
    let mut count = 0;
    for first in squares {
        if numbers[&first] != UNSEEN {
            continue;
        }
        let mut pending = vec![first];
        while let Some(square) = pending.pop() {
            for neighbour in squares_around(square) {
                if let Some(number) = numbers.get_mut(&neighbour).filter(|number| **number == UNSEEN) {
                    *number = count;
                    pending.push(neighbour);
                }
            }
        }
        count += 1;
    }
    numbers
}
