//! Which turns a profile may make, and how long each takes.

use super::Turn;
use crate::roads::{
    Profile,
    network::{Edge, Network, reverse},
    plane::{self, Plane},
    restrictions::Restrictions,
    rules::{self, Control, Restriction},
};

/// A road's direction at a junction is judged this far along it, past any kink where it was drawn to meet the other.
const LOOK_AHEAD_M: f64 = 10.0;
const SHARPEST_DEG: f32 = 135.0;

pub struct Turns<'a> {
    network: &'a Network,
    restrictions: &'a Restrictions,
    profile: Profile,
    /// By edge: the direction in which it sets off.
    bearings_deg: Vec<f32>,
}

impl<'a> Turns<'a> {
    pub fn new(network: &'a Network, restrictions: &'a Restrictions, profile: Profile) -> Self {
        let bearings_deg = (0..network.edge_count()).map(|edge| first_bearing_deg(network, edge)).collect();
        Self { network, restrictions, profile, bearings_deg }
    }

    /// Adds the turns that may follow an edge.
    pub fn add_after(&self, from: Edge, turns: &mut Vec<Turn>) {
        if !self.is_open(from) {
            return;
        }
        let (rules, control) = (rules::of(self.profile), self.network.control(from, self.profile));
        let control_s = match control {
            Control::Signal => rules.signal_s,
            Control::Gate(_) => rules.gate_s,
            Control::None | Control::Closed => 0.0,
        };
        let exits = self.network.leaving.get(self.network.end(from));
        let is_crossroads = exits.iter().filter(|&&exit| self.is_open(exit) || self.is_open(reverse(exit))).count() > 2;
        let access_of = |edge| self.network.passage(edge, self.profile).access;
        let mut add = |to, delay_s: f32| turns.push(Turn { from, to, delay_ms: (delay_s * 1000.0) as u32 });

        let back = reverse(from);
        // A road that goes on only as a more private one is a dead end to those who have no business there.
        let mut is_dead_end = true;
        for &to in exits.iter().filter(|&&to| to != back && control != Control::Closed && self.is_allowed(from, to)) {
            add(to, control_s + if is_crossroads { rules.turn_s * self.sharpness(from, to) } else { 0.0 });
            is_dead_end &= control.access().max(access_of(to)) > access_of(from);
        }
        if self.is_open(back) && (is_dead_end || (is_crossroads && rules.u_turn_s > 0.0 && self.is_allowed(from, back)))
        {
            add(back, rules.u_turn_s);
        }
    }

    fn is_open(&self, edge: Edge) -> bool {
        self.network.passage(edge, self.profile).is_open()
    }

    fn is_allowed(&self, from: Edge, to: Edge) -> bool {
        let [from_way, to_way] = [from, to].map(|edge| self.network.segment(edge).way);
        let here = self.restrictions.at_junctions.get(&self.network.end(from)).map_or(&[][..], Vec::as_slice);
        let is_obeyed = here.iter().filter(|restriction| restriction.from_way == from_way).all(|restriction| {
            // A way may pass through the junction, and then a restriction from it to itself is about turning back.
            let is_named = restriction.to_way == to_way && (from_way != to_way || to == reverse(from));
            match restriction.kinds[self.profile] {
                Some(Restriction::Banned) => !is_named,
                Some(Restriction::Only) => restriction.to_way == to_way,
                None => true,
            }
        });
        self.is_open(to) && is_obeyed
    }

    /// 0 for straight on, and 1 for a right angle.
    fn sharpness(&self, from: Edge, to: Edge) -> f32 {
        let arriving_deg = self.bearings_deg[reverse(from) as usize] + 180.0;
        (plane::angle_between(arriving_deg, self.bearings_deg[to as usize]).min(SHARPEST_DEG) / 90.0).powi(2)
    }
}

fn first_bearing_deg(network: &Network, edge: Edge) -> f32 {
    let [start, end] = [reverse(edge), edge].map(|edge| network.junctions[network.end(edge) as usize].point);
    let plane = Plane::at(start);
    plane.bearing_deg(network.points(edge).find(|&point| plane.distance_m(point) >= LOOK_AHEAD_M).unwrap_or(end))
}
