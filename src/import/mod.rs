//! Turns a file into restaurants or zones, and sends them to a running service.

mod features;
mod rows;

use std::collections::HashMap;

use anyhow::ensure;
use indicatif::ProgressBar;
use reqwest::Method;
use serde_json::{Value, json};

use self::rows::Item;
use crate::{
    catalog::Kind,
    client::Client,
    files::{Row, Source},
};

const BATCH_ITEMS: usize = 1_000;
const BATCH_BYTES: usize = 2 << 20;

/// What a file holds, and the places in it that were refused, with why.
#[derive(Default)]
pub struct Contents {
    pub items: Vec<Item>,
    pub refusals: Vec<(String, String)>,
    /// Where each id was first seen, and its index in `items`.
    seen: HashMap<String, (String, usize)>,
}

impl Contents {
    fn add(&mut self, place: String, item: Result<Item, String>) {
        let item = match item {
            Ok(item) => item,
            Err(reason) => return self.refusals.push((place, reason)),
        };
        match self.seen.get(&item.id) {
            Some((_, index)) if self.items[*index].body == item.body => (),
            Some((first, _)) => {
                let reason =
                    format!("has the id `{}`, as {first} has: name a unique column with --column id=NAME", item.id);
                self.refusals.push((place, reason));
            }
            None => {
                self.seen.insert(item.id.clone(), (place, self.items.len()));
                self.items.push(item);
            }
        }
    }
}

pub fn read(kind: Kind, source: &Source, text: &str) -> anyhow::Result<Contents> {
    let (columns, mut contents) = (rows::columns(kind), Contents::default());
    let item = |row: &Row| row.check_width().and_then(|()| Item::read(kind, row));
    if text.trim_start().starts_with('{') {
        let (header, features) = features::flatten(text, kind, source)?;
        let layout = source.layout_of(&header, columns)?;
        for (cells, number) in features.into_iter().zip(1..) {
            contents.add(format!("feature {number}"), cells.and_then(|cells| item(&layout.row(&cells))));
        }
    } else {
        let layout = source.layout(text, columns)?;
        let file = source.file.display();
        ensure!(layout.has("id") || layout.has("name"), "{file} has no column for id or name: see --column");
        layout.rows(text).for_each(|row| contents.add(format!("line {}", row.line), item(&row)));
    }
    Ok(contents)
}

pub async fn upload(client: &Client, plural: &str, mut items: &[Item], progress: &ProgressBar) -> anyhow::Result<()> {
    while !items.is_empty() {
        let mut bytes = 0;
        let fits = |item: &&Item| {
            let is_first = bytes == 0;
            bytes += item.body.to_string().len();
            is_first || bytes <= BATCH_BYTES
        };
        let batch: Vec<&Value> = items.iter().take(BATCH_ITEMS).take_while(fits).map(|item| &item.body).collect();
        client.send(Method::POST, client.url(&[plural]), Some(&json!({ plural: batch }))).await?;
        progress.inc(batch.len() as u64);
        items = &items[batch.len()..];
    }
    progress.finish_and_clear();
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{
        catalog::{RestaurantFields, ZoneFields},
        files::read_times,
        test_support::{damaged, seeded},
    };

    const FILES: &[&str] = &[
        "Title\n\nid;name;lat;lon;rating;open;tags\n1;\"Café; Uno\";19,43 N;99,13° W;4,5;yes;a|b\n",
        "name,wkt\nRing,\"POLYGON((0 0,0 4,4 4,4 0,0 0),(1 1,3 1,3 3,1 3,1 1))\"\n",
        "name\twkt\nTwo\tSRID=4326;MULTIPOLYGON(((179 0,180 0,180 1,179 0)),((-180 0,-179 0,-179 1,-180 0)))\n",
        r#"{"type":"Feature","id":1,"properties":{"name":"A"},"geometry":{"type":"Point","coordinates":[1,2]}}"#,
        r#"{"type":"Polygon","coordinates":[[[0,0],[0,3],[3,3],[2,1],[3,0],[0,0]]]}"#,
    ];
    const TIMES: &[&str] =
        &["2027-01-26T15:58:00+09:00", "26/01/2027 3:58 PM", "Jan 26, 2027 15:58:00,5", "1798761600", "46000,5"];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn whatever_a_damaged_file_yields_the_service_would_accept(text in damaged(FILES)) {
            let source = Source::plain("file".into());
            for item in read(Kind::Zones, &source, &text).map(|contents| contents.items).unwrap_or_default() {
                let fields: ZoneFields = serde_json::from_str(&item.body.to_string())?;
                prop_assert!(fields.into_zone(item.id.parse()?).is_ok());
            }
            for item in read(Kind::Restaurants, &source, &text).map(|contents| contents.items).unwrap_or_default() {
                let fields: RestaurantFields = serde_json::from_str(&item.body.to_string())?;
                prop_assert!(fields.into_restaurant(item.id.parse()?).is_ok());
            }
        }

        #[test]
        fn a_damaged_time_is_read_or_refused(cell in damaged(TIMES)) {
            prop_assert!(read_times(&[&cell], None).ok().is_none_or(|times| times.len() == 1));
        }
    }
}
