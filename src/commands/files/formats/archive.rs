//! Zip archives, which KMZ and `.xlsx` files are too. Nothing is written to disk.

use std::{
    io::{Cursor, Read},
    path::Path,
};

use anyhow::{Context, ensure};
use zip::ZipArchive;

const MAX_UNPACKED_BYTES: u64 = 256 << 20;

pub struct Archive {
    files: Vec<(String, Vec<u8>)>,
}

impl Archive {
    pub fn unpack(bytes: &[u8]) -> anyhow::Result<Self> {
        Self::unpack_within(bytes, MAX_UNPACKED_BYTES)
    }

    fn unpack_within(bytes: &[u8], limit: u64) -> anyhow::Result<Self> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).context("is not a whole zip archive")?;
        let (mut files, mut room) = (Vec::new(), limit);
        for index in 0..zip.len() {
            let file = zip.by_index(index).context("cannot be unpacked")?;
            let (name, stated_size) = (file.name()?.into_owned(), file.size());
            let mut content = Vec::new();
            // An archive may understate a size, so what comes out is counted too.
            if stated_size <= room {
                file.take(room + 1).read_to_end(&mut content).with_context(|| format!("unpacking `{name}`"))?;
            }
            let size = stated_size.max(content.len() as u64);
            ensure!(size <= room, "unpacks to over {} MiB: split it, or save it as CSV or GeoJSON", limit >> 20);
            room -= size;
            files.push((name, content));
        }
        Ok(Self { files })
    }

    /// Names are compared in any letter case, as they are where most archives are made.
    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.files.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, content)| content.as_slice())
    }

    /// Leaves out the hidden files that macOS adds.
    pub fn with_extensions(&self, extensions: &[&str]) -> Vec<(&str, &[u8])> {
        let is_wanted = |path: &Path| {
            let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            let extension = path.extension().unwrap_or_default();
            !is_hidden && extensions.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted))
        };
        let wanted = self.files.iter().filter(|(name, _)| is_wanted(Path::new(name)));
        wanted.map(|(name, content)| (name.as_str(), content.as_slice())).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::{ZipWriter, write::SimpleFileOptions};

    use super::*;

    #[test]
    fn the_limit_is_on_all_files_together_whatever_sizes_are_stated() {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for name in ["a", "b"] {
            zip.start_file(name, SimpleFileOptions::default()).unwrap();
            zip.write_all(&[0; 0x1234]).unwrap();
        }
        let mut bytes = zip.finish().unwrap().into_inner();
        assert!(Archive::unpack_within(&bytes, 2 * 0x1234).is_ok());
        let complaint = Archive::unpack_within(&bytes, 2 * 0x1234 - 1).err().unwrap();
        assert!(complaint.to_string().contains("unpacks to over"));

        while let Some(size_at) = bytes.windows(4).position(|word| word == 0x1234_u32.to_le_bytes()) {
            bytes[size_at + 1] = 0;
        }
        assert!(Archive::unpack_within(&bytes, 2 * 0x1234 - 1).is_err());
    }
}
