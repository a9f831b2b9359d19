//! The options of `serve` that set up webhooks.

use anyhow::Context;

use crate::{
    events::KindFilter,
    webhooks::{Destination, WebhookConfig},
};

#[derive(clap::Args)]
#[group(id = "webhook_options")]
pub struct Args {
    /// Send events to this URL, signed with `NEARHAND_WEBHOOK_SECRET`; repeatable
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
        let secret = std::env::var("NEARHAND_WEBHOOK_SECRET").unwrap_or_default().parse().context(
            "--webhook needs NEARHAND_WEBHOOK_SECRET, such as the output of `echo whsec_$(openssl rand -base64 32)`",
        )?;
        Ok(Some(WebhookConfig { destinations, types, secret }))
    }
}
