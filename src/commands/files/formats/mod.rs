//! Tells a file's format from its content, and opens it.

mod archive;
mod dbf;
pub mod delimited;
mod geojson;
mod gpx;
mod kml;
mod prj;
mod shapefile;
mod xlsx;
mod xml;

use std::collections::BTreeMap;

use anyhow::{bail, ensure};

use self::archive::Archive;
pub use self::xlsx::{Sheet, SheetRow};
use super::{Source, simplified};

const FORMATS: &str = "CSV, .xlsx, GeoJSON, KML, KMZ, GPX or a zipped shapefile";
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
const SHP_SIGNATURE: &[u8] = &[0, 0, 0x27, 0x0a];
/// How much of a file is looked at to tell whether it is text.
const OPENING_BYTES: usize = 512;

/// Where a [`Feature`] keeps its geometry, as GeoJSON or WKT.
pub const GEOMETRY_PROPERTY: &str = "geometry";

pub enum Document {
    Delimited(String),
    Workbook(Vec<Sheet>),
    Features(Features),
}

pub struct Features {
    /// What the format calls one.
    pub unit: &'static str,
    /// Each feature, or why it is not one.
    pub items: Vec<Result<Feature, String>>,
}

/// Properties, by name.
pub type Feature = BTreeMap<String, String>;

fn feature(mut properties: Feature, geometry: Option<String>) -> Result<Feature, String> {
    properties.retain(|name, _| simplified(name) != GEOMETRY_PROPERTY);
    properties.insert(GEOMETRY_PROPERTY.into(), geometry.ok_or("has no geometry")?);
    Ok(properties)
}

/// Its errors are worded to follow the file's name.
pub fn read(source: &Source, bytes: &[u8]) -> anyhow::Result<Document> {
    ensure!(
        !bytes.starts_with(SHP_SIGNATURE),
        "is one part of a shapefile: zip it with its .dbf and .prj, and give that"
    );
    if !bytes.starts_with(ZIP_SIGNATURE) {
        return read_text(source, bytes);
    }
    let archive = Archive::unpack(bytes)?;
    if archive.get("xl/workbook.xml").is_some() {
        return Ok(Document::Workbook(xlsx::read(bytes)?));
    }
    let layers = archive.with_extensions(&["shp", "kml", "gpx", "geojson", "csv"]);
    ensure!(!layers.is_empty(), "is an archive with nothing to read in it: save it as {FORMATS}");
    let (name, content) = choose_layer(source, layers.into_iter().map(|file| (file.0.to_owned(), file)).collect())?;
    if content.starts_with(SHP_SIGNATURE) {
        return Ok(Document::Features(shapefile::read(source, &archive, name, content)?));
    }
    read_text(source, content)
}

/// The only one of several sheets or files, or the one that was asked for.
pub fn choose_layer<T>(source: &Source, mut layers: Vec<(String, T)>) -> anyhow::Result<T> {
    let names = layers.iter().map(|(name, _)| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    if let Some(wanted) = &source.layer {
        layers.retain(|(name, _)| name.to_lowercase() == wanted.to_lowercase());
    }
    match layers.pop() {
        Some((_, layer)) if layers.is_empty() => Ok(layer),
        _ => bail!("say which to read with --layer NAME, among {names}"),
    }
}

fn read_text(source: &Source, bytes: &[u8]) -> anyhow::Result<Document> {
    let (text, encoding, is_malformed) = source.encoding.decode(bytes);
    // One stray NUL spoils only its own row.
    let is_binary = text.bytes().take(OPENING_BYTES).filter(|&byte| byte == 0).count() > 1;
    ensure!(!is_binary, "is not text: save it as {FORMATS}, or if it is UTF-16, give --encoding utf-16le");
    if is_malformed {
        let line = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().matches('\n').count() + 1;
        bail!("line {line} is not {}: name its encoding, as in --encoding windows-1252", encoding.name());
    }
    let features = if geojson::is_json(&text) {
        geojson::read(&text)?
    } else if xml::is_xml(&text) {
        let xml::Xml { root, text } = xml::normalise(&text)?;
        match root.as_str() {
            "kml" | "Document" | "Folder" | "Placemark" => kml::read(&text)?,
            "gpx" => gpx::read(&text, &source.stem())?,
            _ => bail!("is XML that starts with <{root}>: save it as {FORMATS}"),
        }
    } else {
        return Ok(Document::Delimited(text.into_owned()));
    };
    Ok(Document::Features(features))
}
