//! KML, as Google My Maps and Google Earth save it.

use anyhow::{Context, ensure};
use kml::{
    Kml,
    types::{Element, Placemark},
};
use wkt::ToWkt;

use super::{Feature, Features, feature};
use crate::commands::files::simplified;

pub fn read(text: &str) -> anyhow::Result<Features> {
    let mut items = Vec::new();
    collect(text.parse().context("is not valid KML")?, &mut items);
    ensure!(
        !items.is_empty() || !text.contains("<NetworkLink"),
        "holds only a link to a map: export it again without \"Keep data up to date with network link\""
    );
    Ok(Features { unit: "placemark", items })
}

fn collect(element: Kml, into: &mut Vec<Result<Feature, String>>) {
    let children = match element {
        Kml::Placemark(placemark) => return into.push(read_placemark(placemark)),
        Kml::KmlDocument(document) => document.elements,
        Kml::Document { elements, .. } => elements,
        Kml::Folder(folder) => folder.elements,
        _ => return,
    };
    for child in children {
        collect(child, into);
    }
}

/// A placemark's `id` attribute is left out, since programs make it up anew for each export.
fn read_placemark(placemark: Placemark) -> Result<Feature, String> {
    let mut properties = Feature::new();
    for child in &placemark.children {
        collect_data(child, &mut properties);
    }
    if let Some(name) = placemark.name.filter(|name| !name.trim().is_empty()) {
        properties.retain(|known, _| simplified(known) != "name");
        properties.insert("name".into(), name);
    }
    let geometry = placemark.geometry.and_then(|geometry| geo::Geometry::try_from(geometry).ok());
    feature(properties, geometry.map(|geometry| geometry.wkt_string()))
}

/// The columns of a map's data table, from `ExtendedData`.
fn collect_data(element: &Element, into: &mut Feature) {
    let holder = match element.name.as_str() {
        "Data" => element.children.iter().find(|child| child.name == "value"),
        "SimpleData" => Some(element),
        _ => return element.children.iter().for_each(|child| collect_data(child, into)),
    };
    if let (Some(name), Some(holder)) = (element.attrs.get("name"), holder) {
        into.insert(name.clone(), holder.content.clone().unwrap_or_default());
    }
}
