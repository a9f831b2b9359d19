//! Reading OpenStreetMap files.

use std::fs;

use nearhand::{
    roads::{self, Journey, Profile, Roads, Start},
    spatial::BoundingBox,
};

use crate::harness::{Extract, Service, Stack, in_town, lz4_header, river_town};

#[tokio::test]
async fn a_cut_off_or_foreign_file_is_named() {
    let town = river_town();
    let whole = fs::read(&town.path).unwrap();
    for (content, complaint) in [
        (whole[..whole.len() - 9].to_vec(), "cut off"),
        ([&whole[..], b"\0\0"].concat(), "cut off"),
        (b"<?xml version=\"1.0\"?><osm/>".to_vec(), "not an .osm.pbf"),
        (lz4_header(), "compressed with lz4"),
        (Vec::new(), "not an .osm.pbf"),
        (fs::read(&Extract::default().save().path).unwrap(), "no roads"),
    ] {
        fs::write(&town.path, content).unwrap();
        let log = Service::try_start(|command| command.args(["serve", "--roads", town.arg()])).await.unwrap_err();
        assert!(log.contains(town.arg()) && log.contains(complaint), "{log}");
    }
}

#[test]
fn files_may_overlap_reuse_ids_and_name_missing_nodes() {
    let file = |nodes: &[(i64, f64)], way: (i64, &[i64])| {
        let mut extract = Extract::default();
        for &(id, east_m) in nodes {
            let position = in_town(east_m, 0.0);
            extract.node(id, position.lat(), position.lon(), &[]);
        }
        extract.way(way.0, way.1, &[("highway", "residential")]);
        extract.save()
    };
    let west = file(&[(-1, 0.0), (2, 600.0), (3, 1200.0)], (7, &[-1, 2, 3, 4]));
    let east = file(&[(2, 600.0), (3, 1200.0), (4, 1800.0)], (7, &[-1, 2, 3, 4]));
    let elsewhere = file(&[(1, 9000.0), (2, 9100.0), (3, 9200.0)], (7, &[1, 2, 3]));
    let roads = Roads::new(roads::read(&[&west, &east, &elsewhere].map(|file| file.path.clone())).unwrap());
    let from_west = |east_m| roads.route(&Start::at_rest(in_town(0.0, 0.0), Profile::Car), in_town(east_m, 0.0));
    assert!((from_west(1800.0).unwrap().metres - 1800.0).abs() < 1.0);
    assert_eq!(from_west(9100.0).unwrap_err(), Journey::NoRoute);
}

#[test]
fn ways_may_carry_their_own_locations_and_be_the_via_of_a_restriction() {
    let corners = [(0.0, 0.0), (500.0, 0.0), (2000.0, 0.0), (2000.0, 100.0), (500.0, 100.0), (0.0, 100.0)];
    let corner = |id: i64| (id, in_town(corners[id as usize].0, corners[id as usize].1));
    let mut extract = Extract::default();
    for (id, nodes) in (1..).zip([&[0, 1][..], &[1, 2, 3, 4], &[4, 5, 0], &[1, 4]]) {
        let nodes: Vec<_> = nodes.iter().copied().map(corner).collect();
        extract.located_way(id, &nodes, &[("highway", "primary"), ("oneway", "yes")]);
    }
    let metres = |extract: &Extract| {
        let roads = Roads::new(roads::read(std::slice::from_ref(&extract.save().path)).unwrap());
        roads.route(&Start::at_rest(in_town(400.0, 0.0), Profile::Car), in_town(400.0, 100.0)).unwrap().metres.round()
    };
    assert_eq!(metres(&extract) as u32, 300);
    extract.restriction_by_way("no_u_turn", [1, 4, 3]);
    assert_eq!(metres(&extract) as u32, 3300);
}

#[tokio::test]
async fn only_the_area_that_is_asked_for_is_kept() {
    let (stack, town) = (Stack::new().await, river_town());
    let west_end = <[f64; 4]>::from(BoundingBox::around(in_town(0.0, 0.0), 900.0)).map(|edge| edge.to_string());
    let api = stack.serve_with(&["--roads", town.arg(), "--roads-area", &west_end.join(",")]).await;
    let from = in_town(100.0, 0.0);
    assert_eq!(api.route(from, in_town(700.0, 0.0), "car").await["distance_m"].as_f64().unwrap().round() as u32, 600);
    assert_eq!(api.route(from, in_town(100.0, 100.0), "car").await["reason"], "no_route");
    assert_eq!(api.route(from, in_town(1900.0, 0.0), "car").await["reason"], "off_map");

    for (area, complaint) in [("40,-9,42,-7", "no roads inside --roads-area"), ("-9,40,-7", "four numbers")] {
        let refused =
            Service::try_start(|command| command.args(["serve", "--roads", town.arg(), "--roads-area", area]));
        let log = refused.await.unwrap_err();
        assert!(log.contains(complaint), "{log}");
    }
}
