//! `nearhand import`

use anyhow::ensure;

use super::{
    output::{print_json_lines, progress_bar, report_notes, report_refusals, with_printable_error},
    service, source,
};
use crate::{
    catalog::Kind,
    commands::{
        files::Source,
        import::{self, Contents},
    },
};

#[derive(clap::Args)]
#[command(after_help = "Reads CSV, .xlsx, GeoJSON, KML, KMZ, GPX and zipped shapefiles. Fields for --column:
  restaurants: id, name, lat and lon or geometry, open, rating, tags, zone_ids
  zones:       id, name, geometry, active; for a circle, lat, lon and radius_m or radius_km")]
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
        with_printable_error(self.import().await)
    }

    async fn import(self) -> anyhow::Result<()> {
        let (source, list) = (Source::from(self.source), format!("{}s", self.kind.singular()));
        let Contents { items, remarks, .. } = Contents::open(self.kind, &source)?;
        report_notes(&source.file, &remarks.notes);
        if self.dry_run {
            print_json_lines(&items)?;
        } else if !items.is_empty() {
            import::upload(&self.service.connect()?, &list, &items, &progress_bar(items.len(), "imported")).await?;
            println!("Imported {} {list}", items.len());
        }
        report_refusals(&source.file, remarks.refusals)?;
        ensure!(!items.is_empty(), "{} has no {list}", source.file.display());
        Ok(())
    }
}
