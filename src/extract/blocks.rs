//! The compressed blocks of a file, each of some thousands of elements.

use std::{
    fs::File,
    io::{BufRead, BufReader, Seek},
    num::NonZero,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use osmpbf::{Blob, BlobError, BlobReader, BlobType, ByteOffset, ErrorKind, PrimitiveBlock};

use super::Cause;

const UNDERSTOOD_FEATURES: [&str; 3] = ["OsmSchema-V0.6", "DenseNodes", "LocationsOnWays"];
/// A decoded block takes megabytes, so few are held at once.
const MOST_DECODED_AT_ONCE: usize = 8;
const PROGRESS_EVERY: Duration = Duration::from_secs(2);

/// Where a block begins in its file.
pub type Block = ByteOffset;

/// Checks the file's header and its length, and finds its blocks of data without decoding them.
pub fn list(path: &Path) -> Result<Vec<Block>, Cause> {
    let mut file = BufReader::new(File::open(path)?);
    file.fill_buf()?;
    check_header(BlobReader::new(&mut file).next().and_then(Result::ok))?;

    let length = file.get_ref().metadata()?.len();
    let mut blocks = Vec::new();
    // The end is looked for here, since the library takes a few stray bytes for it.
    loop {
        let offset = file.stream_position()?;
        if offset >= length {
            return if offset == length { Ok(blocks) } else { Err(Cause::Damaged) };
        }
        let mut reader = BlobReader::new_seekable(&mut file).map_err(|_| Cause::Damaged)?;
        let header = reader.next_header_skip_blob().and_then(Result::ok).map(|(header, _)| header);
        let header = header.filter(|header| header.get_blob_size() >= 0).ok_or(Cause::Damaged)?;
        blocks.extend((header.blob_type() == BlobType::OsmData).then_some(ByteOffset(offset)));
    }
}

fn check_header(first: Option<Blob>) -> Result<(), Cause> {
    let blob = first.filter(|blob| blob.get_type() == BlobType::OsmHeader).ok_or(Cause::Foreign)?;
    let header = blob.to_headerblock().map_err(|error| cause_of(&error))?;
    match header.required_features().iter().find(|name| !UNDERSTOOD_FEATURES.contains(&name.as_str())) {
        Some(feature) => Err(Cause::Unsupported(feature.clone())),
        None => Ok(()),
    }
}

fn cause_of(error: &osmpbf::Error) -> Cause {
    match error.kind() {
        // The library says this of a block that is neither plain nor in zlib.
        ErrorKind::Blob(BlobError::Empty) => Cause::Compression,
        _ => Cause::Damaged,
    }
}

/// Visits the blocks in order, decoding several at once. If that takes long, it logs how far the `stage` has come.
pub fn decode(
    path: &Path,
    blocks: &[Block],
    stage: &str,
    mut visit: impl FnMut(Block, &PrimitiveBlock),
) -> Result<(), Cause> {
    let mut reader = BlobReader::new_seekable(BufReader::new(File::open(path)?)).map_err(|_| Cause::Damaged)?;
    let at_once = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_DECODED_AT_ONCE);
    let (mut done, mut reported_at) = (0, Instant::now());
    for batch in blocks.chunks(at_once) {
        let blobs: Result<Vec<_>, _> = batch.iter().map(|&block| reader.blob_from_offset(block)).collect();
        for (&block, content) in batch.iter().zip(decode_each(&blobs.map_err(|_| Cause::Damaged)?)?) {
            visit(block, &content);
        }
        done += batch.len();
        if reported_at.elapsed() >= PROGRESS_EVERY {
            tracing::info!(file = %path.display(), stage, percent = 100 * done / blocks.len(), "reading an extract");
            reported_at = Instant::now();
        }
    }
    Ok(())
}

fn decode_each(blobs: &[Blob]) -> Result<Vec<PrimitiveBlock>, Cause> {
    thread::scope(|scope| {
        let decoders: Vec<_> = blobs.iter().map(|blob| scope.spawn(|| blob.to_primitiveblock())).collect();
        let decoded = decoders.into_iter().map(|decoder| decoder.join().map_err(|_| Cause::Damaged));
        decoded.map(|content| content?.map_err(|error| cause_of(&error))).collect()
    })
}
