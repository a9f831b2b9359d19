//! `nearhand import`

use anyhow::ensure;

use super::{
    output::{progress_bar, report_refusals},
    service, source,
};
use crate::{
    catalog::Kind,
    files::Source,
    import::{self, Contents},
};

#[derive(clap::Args)]
#[command(after_help = "Reads CSV or GeoJSON. Fields for --column:
  restaurants: id, name, lat, lon, open, rating, tags, zone_ids
  zones:       id, name, geometry (WKT or GeoJSON), active")]
pub struct Args {
    kind: Kind,
    #[command(flatten)]
    source: source::Args,
    /// Print what would be imported as JSON lines, and send nothing
    #[arg(long, env = "NEARHAND_DRY_RUN")]
    dry_run: bool,
    #[command(flatten)]
    service: service::Args,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<()> {
        let source = Source::from(self.source);
        let Contents { items, refusals, .. } = import::read(self.kind, &source, &source.text()?)?;
        let (file, plural) = (&source.file, format!("{}s", self.kind.singular()));
        if self.dry_run {
            for item in &items {
                println!("{}", item.body);
            }
        } else if !items.is_empty() {
            import::upload(&self.service.connect()?, &plural, &items, &progress_bar(items.len(), "imported")).await?;
            println!("Imported {} {plural}", items.len());
        }
        report_refusals(file, &refusals)?;
        ensure!(!items.is_empty(), "{} has no {plural}", file.display());
        Ok(())
    }
}
