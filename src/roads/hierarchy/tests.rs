use super::*;
use crate::{
    roads::{Map, Profile, Roads, Tags},
    spatial::Position,
};

/// The links for a car on a grid of so many streets each way, whose blocks differ a little.
fn links(side: i64) -> usize {
    let (mut map, corner) = (Map::default(), Position::new(37.5, 127.0).unwrap());
    let along_m = |line: i64, id: i64| (line * 100 + id * id % 23) as f64;
    let place = |id| corner.travel(90.0, along_m(id % side, id)).travel(0.0, along_m(id / side, id + 7));
    let nodes: Vec<_> = (0..side * side).map(|id| map.add_node(id, place(id), Tags(&[]))).collect();
    for (line, row) in (0..).zip(nodes.chunks(side as usize)) {
        let column = nodes.iter().copied().skip(line as usize).step_by(side as usize).collect();
        map.add_way(line, row.to_vec(), Tags(&[("highway", "residential")]));
        map.add_way(side + line, column, Tags(&[("highway", "residential")]));
    }
    let roads = Roads::new(map);
    let hierarchy = Hierarchy::new(&roads.graphs[Profile::Car], &rank_edges(&roads.network));
    hierarchy.rising.items().len() + hierarchy.falling.items().len()
}

#[test]
fn four_times_the_grid_has_under_seven_times_the_links() {
    let [small, large] = [16, 32].map(links);
    assert!(large < 7 * small, "{small} and then {large}");
}
