//! How good the graph's choices and times are, judged by OSRM's times.

use nearhand::roads::{Journey, Profile, Start};

use super::{Place, durations, every_pair, osrm_table};
use crate::harness::Osrm;

const RIDERS: usize = 300;
const PICKUPS: usize = 500;

/// One rider for one pickup.
struct Ride {
    line_m: f64,
    graph_s: f64,
    osrm_s: f64,
}

pub fn heading() {
    println!("\nSeconds lost against OSRM's quickest of {RIDERS} riders, mean of {PICKUPS} pickups");
    println!("{:<12}{:>10}{:>10}{:>8}{:>28}", "", "by line", "by road", "share", "median difference in times");
}

pub async fn run(place: &Place, profile: Profile, osrm: &Osrm) {
    let (riders, pickups) = (&place.riders[..RIDERS], &place.pickups[..PICKUPS]);
    let starts: Vec<_> = riders.iter().map(|&rider| Start::at_rest(rider, profile)).collect();
    let journeys = place.roads.journeys(&starts, pickups, &every_pair(RIDERS, PICKUPS));
    let theirs = durations(&osrm_table(osrm, riders, pickups).await);

    let (mut lost_by_line, mut lost_by_road, mut differences) = (Vec::new(), Vec::new(), Vec::new());
    for pickup in 0..PICKUPS {
        let ride = |rider: usize| {
            let line_m = riders[rider].distance_m(pickups[pickup]);
            let graph_s = match journeys[rider * PICKUPS + pickup] {
                Journey::ByRoad { seconds, .. } => seconds,
                Journey::OffMap => line_m / profile.line_mps(),
                Journey::NoRoute => f64::INFINITY,
            };
            Some(Ride { line_m, graph_s, osrm_s: theirs[rider][pickup]? })
        };
        let rides: Vec<_> = (0..RIDERS).filter_map(ride).collect();
        let chosen_s = |by: fn(&Ride) -> f64| Some(rides.iter().min_by(|a, b| by(a).total_cmp(&by(b)))?.osrm_s);
        let Some(best_s) = chosen_s(|ride| ride.osrm_s) else { continue };
        lost_by_line.extend(chosen_s(|ride| ride.line_m).map(|seconds| seconds - best_s));
        lost_by_road.extend(chosen_s(|ride| ride.graph_s).map(|seconds| seconds - best_s));
        let moving = rides.iter().filter(|ride| ride.osrm_s > 0.0);
        differences.extend(moving.map(|ride| (ride.graph_s / ride.osrm_s - 1.0).abs()));
    }
    differences.sort_by(f64::total_cmp);
    let [line_s, road_s] = [lost_by_line, lost_by_road].map(|lost| lost.iter().sum::<f64>() / lost.len() as f64);
    let (share, median) = (100.0 * road_s / line_s, 100.0 * differences[differences.len() / 2]);
    println!("  {profile:<10}{line_s:>10.1}{road_s:>10.1}{share:>7.0}%{median:>27.1}%");
}
