//! Finds columns by their usual names.

use anyhow::{Context, anyhow, bail, ensure};

use super::{Source, cells, is_blank};
use crate::spatial::Geometry;

#[derive(Clone, Copy)]
pub struct Column {
    pub field: &'static str,
    /// Lower-case letters and digits only, the most telling first.
    pub names: &'static [&'static str],
    pub need: Need,
}

#[derive(Clone, Copy)]
pub enum Need {
    Required,
    Optional,
    /// Required, unless the file has one of these other fields.
    Unless(&'static [&'static str]),
}

impl Column {
    pub const fn optional(field: &'static str, names: &'static [&'static str]) -> Self {
        Self { field, names, need: Need::Optional }
    }
}

pub const LATITUDE: Column = Column {
    field: "lat",
    names: &["lat", "latitude", "locationlat", "gpslat", "centrelat", "centerlat", "y"],
    need: Need::Unless(&["geometry"]),
};
pub const LONGITUDE: Column = Column {
    field: "lon",
    names: &[
        "lon",
        "longitude",
        "lng",
        "long",
        "locationlong",
        "locationlon",
        "gpslon",
        "centrelon",
        "centerlon",
        "centerlng",
        "x",
    ],
    need: Need::Unless(&["geometry"]),
};
pub const GEOMETRY: Column = Column::optional(
    "geometry",
    &["geometry", "wkt", "geom", "thegeom", "wkbgeometry", "wkb", "geojson", "polygon", "point", "shape"],
);

/// Fields whose cells always have digits, which tells a row of data from a header.
const MEASURES: [&str; 5] = ["lat", "lon", "geometry", "radius_m", "radius_km"];

/// A name without its case, spacing or punctuation.
pub fn simplified(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A unit in brackets may end a heading, as in "Latitude (deg)".
fn without_unit(heading: &str) -> &str {
    let before_unit = heading.strip_suffix([')', ']']).and_then(|open| open.split(['(', '[']).next());
    before_unit.unwrap_or(heading)
}

/// A file's headings, and which of them holds each field.
pub struct Layout {
    pub header: Vec<String>,
    pub fields: Vec<(&'static str, usize)>,
}

impl Layout {
    pub fn has(&self, field: &str) -> bool {
        self.fields.iter().any(|(known, _)| *known == field)
    }

    /// The headings, cut to a length that suits a message.
    pub fn headings(&self) -> String {
        let mut headings = self.header.join(", ");
        headings.truncate(headings.floor_char_boundary(400));
        headings
    }
}

impl Source {
    pub(super) fn chosen(&self, field: &str) -> Option<&str> {
        self.choices.iter().rfind(|(chosen, _)| chosen == field).map(|(_, name)| name.as_str())
    }

    /// The index of a column that was chosen by its number.
    fn chosen_index(&self, field: &str) -> Option<usize> {
        self.chosen(field)?.parse::<usize>().ok()?.checked_sub(1)
    }

    /// Whether a row has a place in the columns that were chosen by number, and so cannot be a header.
    pub(super) fn is_data(&self, row: &[String]) -> bool {
        let holds = |(field, index): &(&str, usize)| match row.get(*index) {
            Some(cell) if *field == "geometry" => cell.parse::<Geometry>().is_ok(),
            Some(cell) => cells::number(field, cell).is_ok(),
            None => false,
        };
        let numbered: Vec<_> =
            MEASURES.into_iter().filter_map(|field| Some((field, self.chosen_index(field)?))).collect();
        // A data frame with no names for its columns heads them 0, 1, 2.
        let counts_from_zero = row.iter().enumerate().all(|(index, cell)| *cell == index.to_string());
        !numbered.is_empty() && numbered.iter().all(holds) && !counts_from_zero
    }

    /// The column that was chosen by number, unless what stands there is no heading but a damaged row's cell.
    fn numbered(&self, field: &str, header: &[String]) -> Option<usize> {
        let index = self.chosen_index(field)?;
        let heading = header.get(index)?;
        let is_cell = MEASURES.contains(&field) && (is_blank(heading) || heading.contains(char::is_numeric));
        (!is_cell).then_some(index)
    }

    /// Takes the first candidate for the header that has every needed column, and returns its label with it.
    pub(super) fn find_header<Label>(
        &self,
        candidates: impl IntoIterator<Item = (Label, Vec<String>)>,
        columns: &[Column],
    ) -> anyhow::Result<(Label, Layout)> {
        let fields: Vec<_> = columns.iter().map(|column| column.field).collect();
        for (field, _) in &self.choices {
            ensure!(fields.contains(&field.as_str()), "--column takes one of {}, not `{field}`", fields.join(", "));
        }
        let likeness = |layout: &Layout| (layout.fields.len(), layout.header.len());
        let mut closest = None;
        for (label, header) in candidates {
            let layout = self.lay_out(header, columns)?;
            let Some(missing) = self.missing_field(&layout, columns) else { return Ok((label, layout)) };
            if closest.as_ref().is_none_or(|(closest, _)| likeness(&layout) > likeness(closest)) {
                closest = Some((layout, missing));
            }
        }
        let file = self.file.display();
        let (layout, field) = closest.with_context(|| format!("{file} is empty"))?;
        let advice = if self.takes_choices {
            format!(". Name it with --column {field}=NAME, or give its number")
        } else {
            String::new()
        };
        Err(anyhow!("{file} has no column for {field} among: {}{advice}", layout.headings()))
    }

    pub(super) fn lay_out(&self, header: Vec<String>, columns: &[Column]) -> anyhow::Result<Layout> {
        let spellings: Vec<_> = header.iter().map(|heading| [heading, without_unit(heading)].map(simplified)).collect();
        let named = |name: &str| -> Vec<usize> {
            let name = simplified(name);
            (0..header.len()).filter(|&index| spellings[index].contains(&name)).collect()
        };
        let mut fields = Vec::new();
        for column in columns {
            let found = match self.chosen(column.field) {
                Some(name) => named(name),
                None => column.names.iter().map(|name| named(name)).find(|found| !found.is_empty()).unwrap_or_default(),
            };
            match found[..] {
                [] => fields.extend(self.numbered(column.field, &header).map(|index| (column.field, index))),
                [index] => fields.push((column.field, index)),
                [index, ..] => {
                    let (file, count) = (self.file.display(), found.len());
                    bail!("{file} has {count} columns named `{}`: rename all but one", header[index]);
                }
            }
        }
        Ok(Layout { header, fields })
    }

    /// A field that is required, or was asked for by name, and is not there.
    fn missing_field(&self, layout: &Layout, columns: &[Column]) -> Option<&'static str> {
        let is_needed = |column: &&Column| match column.need {
            _ if self.chosen(column.field).is_some() => true,
            Need::Required => true,
            Need::Optional => false,
            Need::Unless(others) => !others.iter().any(|other| layout.has(other)),
        };
        columns.iter().filter(is_needed).map(|column| column.field).find(|field| !layout.has(field))
    }
}
