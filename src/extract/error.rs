//! Why an extract cannot be used.

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct ReadError {
    path: PathBuf,
    cause: Cause,
}

impl ReadError {
    pub(super) fn new(path: &Path, cause: Cause) -> Self {
        Self { path: path.to_owned(), cause }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is not an .osm.pbf file (`osmium cat` converts other OpenStreetMap formats)")]
    Foreign,
    #[error("it is cut off or damaged")]
    Damaged,
    #[error(
        "it is compressed with lz4 or zstd, and only zlib can be read (`osmium cat IN -o OUT.osm.pbf` converts it)"
    )]
    Compression,
    #[error("it needs the feature {0:?}, and only plain extracts can be read")]
    Unsupported(String),
    #[error("it holds no roads, so it may be cut off")]
    NoRoads,
    #[error("it holds no roads inside --roads-area, whose order is west,south,east,north")]
    NoRoadsInArea,
}
