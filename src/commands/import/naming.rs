//! Gives each row an id and a name that the next export of its file will give it again.

use anyhow::bail;

use crate::commands::files::{Place, Row, Source, Table, id_from_name, simplified};

/// The starts of the properties in which drawing tools keep a shape's look.
const STYLES: [&str; 4] = ["stroke", "fill", "marker", "style"];

pub enum Naming {
    ById,
    /// A name stands in for an id only if the file has no ids at all.
    ByName,
    /// The file's one shape has the file's name.
    AfterFile(String),
    /// A drawing tool saves bare shapes, which only their order tells apart.
    Numbered(String),
}

pub struct Identity {
    pub id: String,
    pub name: String,
}

impl Naming {
    pub fn choose(source: &Source, table: &mut Table, notes: &mut Vec<String>) -> anyhow::Result<Self> {
        if let Some(heading) = only_heading_like_a_name(table).filter(|_| !table.has("name")) {
            table.assign("name", &heading);
            notes.push(format!("names are from `{heading}`; choose another with --column name=NAME"));
        }
        let is_style = |heading: &str| STYLES.iter().any(|style| heading.starts_with(style));
        Ok(match table.feature_count() {
            _ if table.has("id") => Self::ById,
            _ if table.has("name") => Self::ByName,
            Some(1) => Self::AfterFile(source.stem()),
            Some(_) if table.spare_headings().all(is_style) => Self::Numbered(source.stem()),
            _ => bail!(
                "{} has no column for id or name among: {}. Name one with --column name=NAME",
                source.file.display(),
                table.headings()
            ),
        })
    }

    pub fn identify(&self, place: Place, row: &Row) -> Result<Identity, String> {
        let name = match self {
            Self::ById => {
                let id = row.required_id("id")?;
                return Ok(Identity { id: id.into(), name: row.get("name").unwrap_or(id).into() });
            }
            Self::ByName => row.required("name")?.to_owned(),
            Self::AfterFile(stem) => stem.clone(),
            Self::Numbered(stem) => format!("{stem}-{}", place.number),
        };
        Ok(Identity { id: id_from_name(&name), name })
    }
}

/// Names that differ only in the spaces between their words look the same, and are.
pub fn evenly_spaced(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Such as `DistrictName`, or `NAME_2`.
fn only_heading_like_a_name(table: &Table) -> Option<String> {
    let mut headings = table.spare_headings().filter(|heading| simplified(heading).contains("name"));
    let first = headings.next()?;
    headings.next().is_none().then(|| first.to_owned())
}
