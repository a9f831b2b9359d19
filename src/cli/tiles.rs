//! The map's street tiles, for `serve` and `demo`.

use anyhow::Context;
use url::Url;

use crate::app::Tiles;

#[derive(clap::Args)]
#[group(id = "tiles")]
pub struct Args {
    /// Street tiles that the map can turn on, as a URL with {z}, {x} and {y}; their host sees where it looks
    #[arg(long, env = "NEARHAND_TILE_URL", hide_env_values = true, value_name = "URL")]
    tile_url: Option<String>,
    /// The credit that the tiles' provider asks for
    #[arg(long, env = "NEARHAND_TILE_ATTRIBUTION", value_name = "TEXT", requires = "tile_url")]
    tile_attribution: Option<String>,
}

impl Args {
    pub fn tiles(&self) -> anyhow::Result<Option<Tiles>> {
        let Some(template) = self.tile_url.clone().filter(|template| !template.is_empty()) else { return Ok(None) };
        // `{s}` is one of several subdomains, which a content security policy spells `*`.
        let origin = Url::parse(&template.replace("://{s}.", "://any-subdomain.")).ok().and_then(|url| {
            let origin = url.origin().ascii_serialization().replace("://any-subdomain.", "://*.");
            let is_plain = origin.chars().all(|c| c.is_ascii_alphanumeric() || "*.-_:/[]".contains(c));
            (is_plain && origin.starts_with("http") && template.contains("{z}")).then_some(origin)
        });
        let origin = origin.context("--tile-url must be like https://tile.openstreetmap.org/{z}/{x}/{y}.png")?;
        Ok(Some(Tiles { template, origin, attribution: self.tile_attribution.clone() }))
    }
}
