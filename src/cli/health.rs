//! `nearhand health`

use std::time::Duration;

use anyhow::{Context, ensure};

use super::service;
use crate::commands::client;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    service: service::Args,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<()> {
        let mut url = self.service.url;
        url.path_segments_mut()
            .ok()
            .context("--url must start with http:// or https://")?
            .pop_if_empty()
            .extend(["health", "ready"]);
        let status = client::http(&url)?.get(url).timeout(Duration::from_secs(3)).send().await?.status();
        ensure!(status.is_success(), "the service is not ready: {status}");
        println!("ready");
        Ok(())
    }
}
