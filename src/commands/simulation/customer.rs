//! What a made-up order asks for at its door, and what a simulated rider reports from there.

use rand::{Rng, RngExt, seq::IndexedRandom};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{dispatch::FailureCause, fleet::ProofKind};

const CODE_SHARE: f64 = 0.3;
const CASH_SHARE: f64 = 0.3;
const CAUSES: [FailureCause; 3] = [FailureCause::NobodyThere, FailureCause::WrongAddress, FailureCause::Refused];

/// What staff can read of an order, and its customer would hand over.
#[derive(Deserialize)]
pub struct Customer {
    code: Option<String>,
    cash_due: Option<i64>,
    proof_required: Vec<ProofKind>,
}

/// Has some new orders ask for a code, and some for cash.
pub fn add_demands(order: &mut Value, random: &mut impl Rng) {
    if random.random_bool(CODE_SHARE) {
        order["proof_required"] = json!([ProofKind::Code]);
    }
    if random.random_bool(CASH_SHARE) {
        order["cash_due"] = json!(random.random_range(8..60) * 50);
    }
}

pub fn add_cause(failure: &mut Value, random: &mut impl Rng) {
    failure["cause"] = json!(CAUSES.choose(random));
}

impl Customer {
    pub fn add_proof(&self, completion: &mut Value) {
        if let Some(code) = &self.code {
            completion["code"] = json!(code);
        }
        if let Some(cash_due) = self.cash_due {
            completion["cash_collected"] = json!(cash_due);
        }
        if self.proof_required.iter().any(|proof| *proof != ProofKind::Code) {
            completion["reason"] = json!("a simulated rider has no camera");
        }
    }
}
