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
    /// Print the address to paste into this tracker app, with the rider's token in it
    #[arg(long, env = "NEARHAND_APP", requires = "rider")]
    app: Option<Tracker>,
    /// The service, as the phone reaches it
    #[arg(long, env = "NEARHAND_URL", default_value = "http://127.0.0.1:8080")]
    url: url::Url,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Tracker {
    Traccar,
    Osmand,
    Owntracks,
    BackgroundGeolocation,
}

impl Tracker {
    fn address(self, service: &url::Url, token: &str) -> String {
        let (route, rest) = match self {
            Self::Traccar => ("osmand", ""),
            // The app fills in the numbered blanks.
            Self::Osmand => ("osmand", "&speed_unit=mps&lat={0}&lon={1}&timestamp={2}&hdop={3}&speed={5}&bearing={6}"),
            Self::Owntracks => ("owntracks", ""),
            Self::BackgroundGeolocation => ("background-geolocation", ""),
        };
        format!("{}/v1/track/{route}?token={token}{rest}", service.as_str().trim_end_matches('/'))
    }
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
        let token = Signer::new(&Secret::load(&self.data_dir)?, None)?.sign(&claims);
        println!("{}", self.app.map(|app| app.address(&self.url, &token)).unwrap_or(token));
        Ok(())
    }
}
