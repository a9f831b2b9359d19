//! The service as a simulated day has it: its own rules, with memory in place of SQL.

use std::sync::Arc;

use super::ids::at;
use crate::{
    dispatch::{
        Denial,
        estimates::{Conditions, Speeds},
        rules::{self, Changes, Command, WorkingSet},
        trip::{Stop, Trip},
    },
    fleet::{Readings, Rider, Settings, Status, Traits},
    ids::RiderId,
    spatial::Position,
};

pub struct Service {
    pub settings: Arc<Settings>,
    pub speeds: Speeds,
    pub set: WorkingSet,
}

impl Service {
    pub fn new(settings: Settings) -> Self {
        Self { speeds: Speeds::by_line(&settings), settings: Arc::new(settings), set: WorkingSet::default() }
    }

    pub fn apply(&mut self, command: &Command, now_s: i64) -> Result<(), Denial> {
        let conditions = Conditions { now: at(now_s), settings: &self.settings, speeds: &self.speeds };
        let outcome = rules::apply(&mut self.set, command, &conditions);
        self.set.changes = Changes::default();
        outcome
    }

    /// Takes a courier's position, as a ping would.
    pub fn ping(&mut self, id: &RiderId, position: Position, now_s: i64) {
        let rider = Rider {
            id: id.clone(),
            position,
            age_ms: 0,
            recorded_ms: now_s * 1000,
            seen_ms: now_s * 1000,
            readings: Readings::default(),
            status: Status::Busy,
            traits: Traits::default(),
            live: true,
        };
        self.set.sightings.insert(id.clone(), Some(rider));
    }

    pub fn stops_of(&self, rider: &RiderId) -> &[Stop] {
        self.set.trips.get(rider).map_or(&[], Trip::stops)
    }
}
