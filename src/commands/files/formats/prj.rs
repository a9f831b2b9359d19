//! A shapefile's `.prj`, which names its coordinate system.

use anyhow::ensure;

use crate::commands::files::simplified;

/// How the names of the datums within about 2 m of WGS 84 start. The ellipsoid does not tell: Greece's grid is on
/// GRS 80 too, and 300 m away.
const NEAR_WGS_84: &[&str] = &[
    "WGS 84",
    "WGS 1984",
    "World Geodetic System 1984",
    "Unknown based on WGS84",
    "ITRF",
    "International Terrestrial Reference",
    // Europe
    "ETRS",
    "ETRF",
    "European Terrestrial Reference",
    "EUREF",
    "IRENET95",
    "RDN2008",
    "REGCAN95",
    "RGF93",
    "RGF 1993",
    "SWEREF99",
    "TUREF",
    // The Americas
    "NAD83",
    "NAD 1983",
    "North American 1983",
    "North American Datum 1983",
    "MAGNA",
    "Mexico ITRF",
    "POSGAR 2007",
    "SIRGAS",
    // Asia, Africa and Oceania
    "CGCS2000",
    "China Geodetic Coordinate System 2000",
    "GDA94",
    "GDA 1994",
    "GDA2020",
    "Hartebeesthoek",
    "JGD2000",
    "JGD2011",
    "KGD2002",
    "Korea 2000",
    "NZGD2000",
    "TWD97",
    "TWD 1997",
];

/// Its error is worded to follow the file's name.
pub fn check(prj: &str) -> anyhow::Result<()> {
    let system = prj.split('"').nth(1).unwrap_or("an unknown system");
    let name_of = |keyword| prj.split_once(keyword).and_then(|(_, rest)| rest.split('"').nth(1));
    let is_geographic = simplified(prj).starts_with("geog");
    // Only names count, since other datums mention WGS 84 too, in saying how to convert to it.
    let is_near = is_near_wgs_84(system) || name_of("DATUM[").is_some_and(is_near_wgs_84);
    let is_from_greenwich = name_of("PRIMEM[").is_none_or(|meridian| meridian.eq_ignore_ascii_case("Greenwich"));
    let is_in_degrees = !prj.contains("UNIT[") || simplified(prj).contains("unitdegree");
    ensure!(
        is_geographic && is_near && is_from_greenwich && is_in_degrees,
        "is in {system}: convert it to WGS 84 longitude and latitude, as `ogr2ogr -t_srs EPSG:4326` does"
    );
    Ok(())
}

fn is_near_wgs_84(name: &str) -> bool {
    // Esri's names have these prefixes.
    let name = simplified(name.trim_start_matches("GCS_").trim_start_matches("D_"));
    NEAR_WGS_84.iter().any(|start| name.starts_with(&simplified(start)))
}
