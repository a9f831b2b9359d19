//! Puts together the outline of an area from the ways that a relation lists.

use foldhash::HashMap;
use geo::{Contains, Coord, LineString, Polygon};

use crate::roads::Point;

/// An outer ring, and then its holes.
pub type Rings = Vec<Vec<Point>>;

#[derive(Default)]
pub struct Outline {
    pub polygons: Vec<Rings>,
    /// What does not close, because the extract has only a part.
    pub open: Vec<Vec<Point>>,
}

impl Outline {
    pub fn new(outer: &[&[Point]], inner: &[&[Point]]) -> Self {
        let (shores, open): (Vec<_>, Vec<_>) = joined(outer).into_iter().partition(|line| is_ring(line));
        let mut outline = Self { polygons: shores.into_iter().map(|ring| vec![ring]).collect(), open };
        let holes = joined(inner);
        let shells: Vec<_> =
            outline.polygons.iter().filter(|_| !holes.is_empty()).map(|rings| to_polygon(rings)).collect();
        for hole in holes {
            // A hole may touch its shell, so more than one of its points is tried.
            let holds = |shell: &Polygon| hole.iter().take(3).any(|&point| shell.contains(&to_coordinate(point)));
            match shells.iter().position(holds).filter(|_| is_ring(&hole)) {
                Some(shell) => outline.polygons[shell].push(hole),
                None => outline.open.push(hole),
            }
        }
        outline
    }
}

pub fn is_ring(line: &[Point]) -> bool {
    line.len() >= 4 && line.first() == line.last()
}

pub fn to_coordinate([lat, lon]: Point) -> Coord {
    Coord { x: f64::from(lon), y: f64::from(lat) }
}

pub fn to_polygon(rings: &[Vec<Point>]) -> Polygon {
    let mut rings = rings.iter().map(|ring| ring.iter().copied().map(to_coordinate).collect::<LineString>());
    Polygon::new(rings.next().unwrap_or_else(LineString::empty), rings.collect())
}

/// Joins lines that share an end, whichever way each runs.
fn joined(lines: &[&[Point]]) -> Vec<Vec<Point>> {
    let mut by_end: HashMap<Point, Vec<usize>> = HashMap::default();
    for (index, line) in lines.iter().enumerate() {
        for end in line.first().into_iter().chain(line.last()) {
            by_end.entry(*end).or_default().push(index);
        }
    }
    let mut is_used = vec![false; lines.len()];
    let mut chains = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if std::mem::replace(&mut is_used[index], true) || line.is_empty() {
            continue;
        }
        let mut chain = line.to_vec();
        // From one end, and then from the other.
        for _ in 0..2 {
            while !is_ring(&chain) {
                let end = chain[chain.len() - 1];
                let Some(&next) = by_end[&end].iter().find(|&&next| !is_used[next]) else { break };
                is_used[next] = true;
                if lines[next][0] == end {
                    chain.extend(&lines[next][1..]);
                } else {
                    chain.extend(lines[next].iter().rev().skip(1));
                }
            }
            chain.reverse();
        }
        chains.push(chain);
    }
    chains
}
