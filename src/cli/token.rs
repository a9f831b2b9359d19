//! `nearhand token`

use std::path::PathBuf;

use anyhow::ensure;
use jiff::{SignedDuration, Timestamp};

use super::serve::DEFAULT_DATA_DIR;
use crate::{
    auth::{Claims, Role, Secret, Signer},
    ids::{FleetId, RiderId},
};

#[derive(clap::Args)]
#[command(after_help = "Signs with NEARHAND_SECRET, or else with the secret in the data directory.")]
pub struct Args {
    #[arg(long, env = "NEARHAND_ROLE")]
    role: Role,
    /// Confine the token to one fleet [default for a rider: default]
    #[arg(long, env = "NEARHAND_FLEET")]
    fleet: Option<FleetId>,
    /// The rider's id
    #[arg(long, env = "NEARHAND_RIDER", value_name = "ID", required_if_eq("role", "rider"))]
    rider: Option<RiderId>,
    #[arg(long, env = "NEARHAND_TTL", default_value = "30d", value_parser = super::duration)]
    ttl: SignedDuration,
    #[arg(long, env = "NEARHAND_DATA_DIR", default_value = DEFAULT_DATA_DIR)]
    data_dir: PathBuf,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let is_rider = self.role == Role::Rider;
        ensure!(
            is_rider || self.rider.is_none(),
            "--rider goes with --role rider: no other role is confined to a rider"
        );
        let fleet = self.fleet.or_else(|| is_rider.then(FleetId::default));
        let claims = Claims::new(self.role, fleet, self.rider, Timestamp::now(), self.ttl);
        println!("{}", Signer::new(&Secret::load(&self.data_dir)?, None)?.sign(&claims));
        Ok(())
    }
}
