//! What several commands print.

use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};

/// Drawn only on a terminal.
pub fn progress_bar(length: usize, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} {msg}, {eta} left");
    ProgressBar::new(length as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(unit)
}

/// Lists what was refused, and fails if anything was.
pub fn report_refusals(file: &Path, refusals: &[(String, String)]) -> anyhow::Result<()> {
    for (place, reason) in refusals {
        eprintln!("{}, {place}: {reason}", file.display());
    }
    anyhow::ensure!(refusals.is_empty(), "{} refused", refusals.len());
    Ok(())
}
