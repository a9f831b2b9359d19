//! Turns a file into restaurants or zones, checked as the service will check them, and sends them to it.

mod naming;
mod restaurants;
mod zones;

use std::{collections::HashMap, fmt::Display, str::FromStr};

use indicatif::ProgressBar;
use reqwest::Method;
use serde_json::{Value, json};

use self::naming::Naming;
use crate::{
    catalog::Kind,
    commands::{
        client::Client,
        files::{Column, Place, Remarks, Source, Table},
    },
};

const BATCH_ITEMS: usize = 1_000;
const BATCH_BYTES: usize = 2 << 20;

/// What a file holds.
#[derive(Default)]
pub struct Contents {
    /// Each as the API takes it.
    pub items: Vec<Value>,
    pub remarks: Remarks,
    /// Where each id was first seen, and its index in `items`.
    seen: HashMap<String, (Place, usize)>,
}

impl Contents {
    pub fn open(kind: Kind, source: &Source) -> anyhow::Result<Self> {
        Self::of(kind, source, Table::open(source, columns(kind))?)
    }

    fn of(kind: Kind, source: &Source, mut table: Table) -> anyhow::Result<Self> {
        let mut contents = Self::default();
        contents.remarks.notes.append(&mut table.notes);
        let naming = Naming::choose(source, &mut table, &mut contents.remarks.notes)?;
        contents.remarks.notes.extend(ignored_columns(&table));
        match kind {
            Kind::Restaurants => restaurants::read(&table, &naming, &mut contents),
            Kind::Zones => zones::read(&table, &naming, &mut contents),
        }
        Ok(contents)
    }

    fn add(&mut self, place: Place, id: String, item: Value) {
        match self.seen.get(&id) {
            Some(&(_, index)) if self.items[index] == item => (),
            Some((first, _)) => {
                self.refuse(
                    place,
                    format!("has the id `{id}`, as {first} has: name a unique column with --column id=NAME"),
                );
            }
            None => {
                self.seen.insert(id, (place, self.items.len()));
                self.items.push(item);
            }
        }
    }

    fn refuse(&mut self, place: Place, reason: String) {
        self.remarks.refusals.push((place, reason));
    }
}

/// A column such as `Status` may hold what its user takes for `open`.
fn ignored_columns(table: &Table) -> Option<String> {
    let headings = table.spare_headings().filter(|heading| !heading.is_empty());
    let ignored = headings.map(|heading| format!("`{heading}`")).collect::<Vec<_>>().join(", ");
    (!ignored.is_empty()).then(|| format!("ignored the columns {ignored}; to read one, give --column FIELD=NAME"))
}

fn columns(kind: Kind) -> &'static [Column] {
    match kind {
        Kind::Restaurants => &restaurants::COLUMNS,
        Kind::Zones => &zones::COLUMNS,
    }
}

fn parse<T: FromStr<Err: Display>>(field: &str, text: &str) -> Result<T, String> {
    text.parse().map_err(|error| format!("{field} {error}"))
}

/// `list` is `restaurants` or `zones`.
pub async fn upload(client: &Client, list: &str, mut items: &[Value], progress: &ProgressBar) -> anyhow::Result<()> {
    while !items.is_empty() {
        let (batch, rest) = items.split_at(batch_length(items));
        client.send(Method::POST, client.url(&[list]), Some(&json!({ list: batch }))).await?;
        progress.inc(batch.len() as u64);
        items = rest;
    }
    progress.finish_and_clear();
    Ok(())
}

/// An item that is larger than a batch goes alone.
fn batch_length(items: &[Value]) -> usize {
    let mut bytes = 0;
    let fitting = items.iter().take(BATCH_ITEMS).take_while(|item| {
        bytes += item.to_string().len();
        bytes <= BATCH_BYTES
    });
    fitting.count().max(1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{
        catalog::{RestaurantFields, ZoneFields},
        test_support::{damaged, seeded},
    };

    const FILES: &[&str] = &[
        "Title\n\nid;name;lat;lon;rating;open;tags\n1;\"Café; Uno\";19,43 N;99,13° W;4,5;yes;a|b\n",
        "name,wkt\nRing,\"POLYGON((0 0,0 4,4 4,4 0,0 0),(1 1,3 1,3 3,1 3,1 1))\"\nRing,POINT(1 2)\n",
        "name\twkt\nTwo\tSRID=4326;MULTIPOLYGON(((179 0,180 0,180 1,179 0)),((-180 0,-179 0,-179 1,-180 0)))\n",
        "name,lat,lon,radius_m\nNear,10,179.999,500\nNear,10,179.99,900\n",
        "name,geom\nSpot,0101000020E610000000000000000026400000000000004840\n",
        r#"{"type":"Feature","id":1,"properties":{"name":"A"},"geometry":{"type":"Point","coordinates":[1,2]}}"#,
        r#"{"type":"Polygon","coordinates":[[[0,0],[0,3],[3,3],[2,1],[3,0],[0,0]]]}"#,
        "<kml><Placemark><name>A</name><Polygon><outerBoundaryIs><LinearRing><coordinates>1,1 2,1 2,2 1,1\
            </coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark></kml>",
        r#"<gpx version="1.1"><wpt lat="1" lon="2"><name>A</name></wpt></gpx>"#,
    ];

    fn items(kind: Kind, text: &str) -> Vec<Value> {
        let source = Source::plain("file".into());
        let table = Table::read(&source, text.as_bytes(), columns(kind));
        table.and_then(|table| Contents::of(kind, &source, table)).map(|contents| contents.items).unwrap_or_default()
    }

    #[test]
    fn each_sample_yields_something_before_it_is_damaged() {
        for text in FILES {
            assert!(items(Kind::Zones, text).len() + items(Kind::Restaurants, text).len() > 0, "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn whatever_a_damaged_file_yields_the_service_would_accept(text in damaged(FILES)) {
            for item in items(Kind::Zones, &text) {
                let fields: ZoneFields = serde_json::from_str(&item.to_string())?;
                let id = fields.id.clone().unwrap();
                prop_assert!(fields.into_zone(id).is_ok());
            }
            for item in items(Kind::Restaurants, &text) {
                let fields: RestaurantFields = serde_json::from_str(&item.to_string())?;
                let id = fields.id.clone().unwrap();
                prop_assert!(fields.into_restaurant(id).is_ok());
            }
        }
    }
}
