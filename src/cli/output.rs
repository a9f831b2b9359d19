//! What several commands print.

use std::{
    borrow::Borrow,
    fmt::Write as _,
    io::{self, Write as _},
    path::Path,
};

use anyhow::{anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

use crate::commands::files::Place;

/// Drawn only on a terminal.
pub fn progress_bar(length: usize, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} {msg}, {eta} left");
    ProgressBar::new(length as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(unit)
}

/// Spells out the characters that a terminal would obey, as JSON does, so that JSON stays JSON.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() {
            let _ = write!(shown, "\\u{:04x}", u32::from(letter));
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// For the outcome of a command whose errors may quote a file.
pub fn with_printable_error(outcome: anyhow::Result<()>) -> anyhow::Result<()> {
    outcome.map_err(|error| anyhow!(printable(&format!("{error:#}"))))
}

/// Stops early, and without complaint, if whatever reads the lines has had enough.
pub fn print_json_lines<Line: Borrow<Value>>(lines: impl IntoIterator<Item = Line>) -> io::Result<()> {
    let mut output = io::stdout().lock();
    let print = |line: Line| writeln!(output, "{}", printable(&line.borrow().to_string()));
    match lines.into_iter().try_for_each(print) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

pub fn report_notes(file: &Path, notes: &[String]) {
    for note in notes {
        eprintln!("{}", printable(&format!("{}: {note}", file.display())));
    }
}

/// Lists what was refused, and fails if anything was.
pub fn report_refusals(file: &Path, mut refusals: Vec<(Place, String)>) -> anyhow::Result<()> {
    refusals.sort();
    for (place, reason) in &refusals {
        eprintln!("{}", printable(&format!("{}, {place}: {reason}", file.display())));
    }
    ensure!(refusals.is_empty(), "{} refused", refusals.len());
    Ok(())
}
