//! The arguments that name a running service.

use anyhow::Context;
use url::Url;

use crate::commands::client::Client;

#[derive(clap::Args)]
#[group(id = "service")]
pub struct Args {
    /// The service; a token for it is read from the environment
    #[arg(long, env = "NEARHAND_URL", default_value = "http://127.0.0.1:8080")]
    pub url: Url,
}

impl Args {
    pub fn connect(self) -> anyhow::Result<Client> {
        let token = std::env::var("NEARHAND_TOKEN").ok();
        let token =
            token.context("NEARHAND_TOKEN is not set: try `export NEARHAND_TOKEN=$(nearhand token --role admin)`")?;
        Client::new(self.url, token.trim().to_owned())
    }
}
