//! `nearhand token`

use std::{
    path::{self, Path, PathBuf},
    time::Duration,
};

use anyhow::{bail, ensure};
use clap::builder::NonEmptyStringValueParser;
use jiff::{SignedDuration, Timestamp};
use qrcode::{EcLevel, QrCode, render::unicode::Dense1x2};

use super::serve::DEFAULT_DATA_DIR;
use crate::{
    auth::{Claims, Role, Secret, Signer},
    ids::{FleetId, RestaurantId, RiderId},
};

/// How long to look for the secret, which a service that was started a moment ago may have yet to write.
const SECRET_TRIES: u32 = 20;
const SECRET_RETRY_AFTER: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[command(after_help = "Signs with NEARHAND_SECRET, or else with the secret in the data directory.")]
pub struct Args {
    #[arg(long, env = "NEARHAND_ROLE")]
    role: Role,
    /// Confine the token to one fleet [default for a rider or a restaurant: default]
    #[arg(long, env = "NEARHAND_FLEET")]
    fleet: Option<FleetId>,
    /// The rider's id
    #[arg(long, env = "NEARHAND_RIDER", value_name = "ID", required_if_eq("role", "rider"))]
    rider: Option<RiderId>,
    /// The restaurant's id
    #[arg(long, env = "NEARHAND_RESTAURANT", value_name = "ID", required_if_eq("role", "restaurant"))]
    restaurant: Option<RestaurantId>,
    /// Whose staff token this is, so that it can be revoked by that name [default: the role and a random number]
    #[arg(long, env = "NEARHAND_NAME", conflicts_with_all = ["rider", "restaurant"], value_parser = NonEmptyStringValueParser::new())]
    name: Option<String>,
    #[arg(long, env = "NEARHAND_TTL", default_value = "30d", value_parser = super::duration)]
    ttl: SignedDuration,
    #[arg(long, env = "NEARHAND_DATA_DIR", default_value = DEFAULT_DATA_DIR)]
    data_dir: PathBuf,
    /// Print the address to paste into this tracker app, with the rider's token in it; for traccar, also a QR code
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
        let made_up_name = (self.is_for_staff() && self.name.is_none()).then(|| random_name(self.role));
        let claims = self.claims(self.name.as_deref().or(made_up_name.as_deref()))?;
        let token = Signer::new(&service_secret(&self.data_dir)?, None)?.sign(&claims);
        if let Some(name) = made_up_name {
            eprintln!("This token is named {name}. To revoke it: DELETE /v1/staff/{name}/tokens");
        }
        let Some(app) = self.app else {
            println!("{token}");
            return Ok(());
        };
        let address = app.address(&self.url, &token);
        if let Tracker::Traccar = app {
            // Standard output holds the address alone, for scripts.
            let link = traccar_setup_link(&address);
            eprintln!(
                "{}\nScan this in Traccar Client's settings, or open it on the phone:\n{link}\n",
                qr_code(&link)?
            );
        }
        println!("{address}");
        Ok(())
    }

    fn is_for_staff(&self) -> bool {
        match self.role {
            Role::Admin | Role::Dispatcher | Role::Monitor => true,
            Role::Rider | Role::Restaurant => false,
        }
    }

    fn claims(&self, name: Option<&str>) -> anyhow::Result<Claims> {
        ensure!(
            self.role == Role::Restaurant || self.restaurant.is_none(),
            "--restaurant goes with --role restaurant: no other role is confined to a restaurant"
        );
        ensure!(
            self.role == Role::Rider || self.rider.is_none(),
            "--rider goes with --role rider: no other role is confined to a rider"
        );
        ensure!(
            self.role != Role::Monitor || self.fleet.is_none(),
            "--fleet does not go with --role monitor: the metrics cover every fleet"
        );
        let fleet = self.fleet.clone().or_else(|| (!self.is_for_staff()).then(FleetId::default));
        let claims = Claims::new(self.role, fleet, self.rider.clone(), Timestamp::now(), self.ttl);
        Ok(match self.restaurant.as_ref().map(RestaurantId::as_str).or(name) {
            Some(name) => claims.named(name),
            None => claims,
        })
    }
}

/// A staff token is revoked by its name, so each needs one that no other has.
fn random_name(role: Role) -> String {
    format!("{role}-{:08x}", rand::random::<u32>())
}

/// Never makes one, since no service would accept what it signed.
fn service_secret(data_dir: &Path) -> anyhow::Result<Secret> {
    for _ in 0..SECRET_TRIES {
        if let Some(secret) = Secret::load(data_dir)? {
            return Ok(secret);
        }
        std::thread::sleep(SECRET_RETRY_AFTER);
    }
    bail!(
        "there is no secret in {}: start `nearhand serve` first and run this in the same directory, \
         or give the service's --data-dir or NEARHAND_SECRET",
        path::absolute(data_dir)?.display()
    )
}

/// Gives Traccar Client the address, and settings under which a phone that is standing still keeps reporting.
fn traccar_setup_link(address: &str) -> String {
    let settings = [("url", address), ("accuracy", "highest"), ("interval", "15"), ("stop_detection", "false")];
    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(settings).finish();
    format!("org.traccar.client://config?{query}")
}

/// Black on white whatever the terminal's own colours, since not every scanner reads an inverted code.
fn qr_code(text: &str) -> anyhow::Result<String> {
    const BLACK_ON_WHITE: &str = "\x1b[30;107m";
    const RESET: &str = "\x1b[0m";
    // The least error correction gives the smallest code, and a screen does not smudge.
    let code = QrCode::with_error_correction_level(text, EcLevel::L)
        .map_err(|error| anyhow::anyhow!("drawing the QR code: {error}"))?;
    let picture = code.render::<Dense1x2>().build();
    let lines: Vec<_> = picture.lines().map(|line| format!("{BLACK_ON_WHITE}{line}{RESET}")).collect();
    Ok(lines.join("\n"))
}
