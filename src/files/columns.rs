//! Finds columns by their usual names.

use anyhow::{anyhow, ensure};

use super::Source;

pub struct Column {
    pub field: &'static str,
    /// Lower-case letters and digits only, the most telling first.
    pub names: &'static [&'static str],
    pub required: bool,
}

pub const LATITUDE: Column =
    Column { field: "lat", names: &["lat", "latitude", "locationlat", "gpslat", "y"], required: true };
pub const LONGITUDE: Column = Column {
    field: "lon",
    names: &["lon", "longitude", "lng", "long", "locationlong", "locationlon", "gpslon", "x"],
    required: true,
};

/// A name without its case, spacing or punctuation.
pub fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Source {
    fn chosen(&self, field: &str) -> Option<&str> {
        self.choices.iter().rfind(|(chosen, _)| chosen == field).map(|(_, name)| name.as_str())
    }

    /// The fields that `header` has, with their places in it.
    pub fn find(&self, header: &[&str], columns: &[Column]) -> anyhow::Result<Vec<(&'static str, usize)>> {
        let fields: Vec<_> = columns.iter().map(|column| column.field).collect();
        for (field, _) in &self.choices {
            ensure!(fields.contains(&field.as_str()), "--column takes one of {}, not `{field}`", fields.join(", "));
        }
        // A unit in brackets may follow the name, as in "Latitude (deg)".
        let names: Vec<_> =
            header.iter().map(|name| [plain(name), plain(name.split(['(', '[']).next().unwrap_or(name))]).collect();
        let mut places = Vec::new();
        for Column { field, names: usual, .. } in columns {
            let wanted: Vec<_> = self
                .chosen(field)
                .map_or_else(|| usual.iter().map(|name| plain(name)).collect(), |name| vec![plain(name)]);
            let matches = |wanted| (0..names.len()).filter(|&index| names[index].contains(wanted)).collect::<Vec<_>>();
            if let Some(found) = wanted.iter().map(matches).find(|found| !found.is_empty()) {
                ensure!(
                    found.len() == 1,
                    "{} has {} columns named `{}`: rename all but one",
                    self.file.display(),
                    found.len(),
                    header[found[0]]
                );
                places.push((*field, found[0]));
            }
        }
        Ok(places)
    }

    /// A column that is required, or was asked for by name, and is not there.
    pub fn missing<'a>(&self, places: &[(&str, usize)], columns: &'a [Column]) -> Option<&'a Column> {
        let needed = |column: &&Column| column.required || self.chosen(column.field).is_some();
        columns.iter().filter(needed).find(|column| places.iter().all(|(field, _)| *field != column.field))
    }

    pub fn complain(&self, header: &[&str], places: &[(&str, usize)], columns: &[Column]) -> anyhow::Error {
        let field = self.missing(places, columns).map_or("", |column| column.field);
        let mut found = header.join(", ");
        found.truncate(found.floor_char_boundary(400));
        let advice = if self.takes_choices { format!(". Name it with --column {field}=NAME") } else { String::new() };
        anyhow!("{} has no column for {field} among: {found}{advice}", self.file.display())
    }
}
