//! The options of `serve` that set up webhooks.

use anyhow::Context;

use crate::{
    events::KindFilter,
    webhooks::{Destination, SignedDestination, WebhookConfig},
};

#[derive(clap::Args)]
#[group(id = "webhook_options")]
pub struct Args {
    /// Send events to this URL, signed with `NEARHAND_WEBHOOK_SECRET`, or with `NEARHAND_WEBHOOK_SECRET_NAME` if it
    /// ends in `#key=NAME`; repeatable
    #[arg(long, env = "NEARHAND_WEBHOOK", hide_env_values = true, value_name = "[FLEET=]URL", value_delimiter = ' ')]
    webhook: Vec<String>,
    /// The types or families of event to send, such as dispatch,rider,zone.entered
    #[arg(long, env = "NEARHAND_WEBHOOK_TYPES", value_name = "TYPE,TYPE", value_delimiter = ',')]
    #[arg(default_value = "dispatch")]
    webhook_types: Vec<String>,
}

impl Args {
    pub fn config(mut self) -> anyhow::Result<Option<WebhookConfig>> {
        self.webhook.retain(|text| !text.is_empty());
        if self.webhook.is_empty() {
            return Ok(None);
        }
        let destinations = Destination::parse_all(&self.webhook)?;
        let types = KindFilter::parse(&self.webhook_types).context("reading --webhook-types")?;
        warn_of_shared_keys(&destinations);
        let destinations = destinations.into_iter().map(with_secret).collect::<anyhow::Result<_>>()?;
        Ok(Some(WebhookConfig { destinations, types }))
    }
}

fn with_secret(destination: Destination) -> anyhow::Result<SignedDestination> {
    let variable = destination.secret_variable();
    let secret = std::env::var(variable).unwrap_or_default().parse().with_context(|| {
        format!("--webhook needs {variable}, such as the output of `echo whsec_$(openssl rand -base64 32)`")
    })?;
    Ok(SignedDestination { destination, secret })
}

fn warn_of_shared_keys(destinations: &[Destination]) {
    let is_shared = |one: &&Destination| destinations.iter().any(|other| one.shares_key_across_fleets(other));
    if let Some(variable) = destinations.iter().find(is_shared).map(Destination::secret_variable) {
        tracing::warn!(
            "receivers of different fleets share {variable}, so each can sign the other's events: end each --webhook \
             with a #key=NAME of its own"
        );
    }
}
