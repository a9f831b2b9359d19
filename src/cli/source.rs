//! The arguments that name a file, and say how to read it.

use std::path::PathBuf;

use encoding_rs::Encoding;

use crate::commands::files::Source;

#[derive(clap::Args)]
#[group(id = "source")]
pub struct Args {
    file: PathBuf,
    /// The file's encoding, such as windows-1252 or euc-kr
    #[arg(long, env = "NEARHAND_ENCODING", default_value = "utf-8", value_parser = encoding)]
    encoding: &'static Encoding,
    /// Say which column holds a field, as in lat=Northing, or lat=2 for the second; may be repeated
    #[arg(long = "column", env = "NEARHAND_COLUMN", value_name = "FIELD=NAME", value_parser = choice)]
    choices: Vec<(String, String)>,
    /// Which of a workbook's sheets, or of an archive's files, to read, if there are several
    #[arg(long, env = "NEARHAND_LAYER", value_name = "NAME", visible_alias = "sheet")]
    layer: Option<String>,
    /// The file has latitudes where longitudes should be, and the reverse
    #[arg(long, env = "NEARHAND_SWAP_AXES")]
    swap_axes: bool,
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    let known =
        Encoding::for_label(label.as_bytes()).or_else(|| Encoding::for_label(label.replace(['-', '_'], "").as_bytes()));
    known.ok_or("must be an encoding such as utf-8, windows-1252, euc-kr or shift_jis")
}

fn choice(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(field, name)| (field.into(), name.into())).ok_or("must be FIELD=NAME, as in lat=Y_COORD")
}

impl From<Args> for Source {
    fn from(Args { file, encoding, choices, layer, swap_axes }: Args) -> Self {
        Self { file, encoding, choices, takes_choices: true, layer, swap_axes }
    }
}
