//! Checks XML, and respells it in the one way that the KML and GPX parsers read rightly.
//!
//! Left alone, the KML parser never returns from a file that is cut short, recurses without limit, loses a value
//! that is in CDATA, takes a tag such as `<extrude/>` for the end of its polygon, and panics on a point that has no
//! coordinates.

use anyhow::{Context, bail, ensure};
use quick_xml::{Reader, Writer, events::Event};

const MAX_DEPTH: usize = 48;
/// How things are drawn and described is not needed, and the parsers are strict about it.
const UNUSED: [&str; 10] = [
    "description",
    "Style",
    "StyleMap",
    "altitudeMode",
    "extrude",
    "tessellate",
    "metadata",
    "extensions",
    "link",
    "fix",
];

pub struct Xml {
    /// The name of the outermost element.
    pub root: String,
    pub text: String,
}

pub fn is_xml(text: &str) -> bool {
    text.trim_start().starts_with('<')
}

pub fn normalise(text: &str) -> anyhow::Result<Xml> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    copy(&mut reader).with_context(|| {
        let read_so_far = &text[..text.floor_char_boundary(reader.buffer_position() as usize)];
        format!("line {} is not valid XML", read_so_far.matches('\n').count() + 1)
    })
}

fn copy(reader: &mut Reader<&[u8]>) -> anyhow::Result<Xml> {
    let (mut writer, mut root, mut depth) = (Writer::new(Vec::new()), None, 0);
    let mut point_starts_at = None;
    loop {
        match reader.read_event()? {
            Event::Start(start) => {
                let name = String::from_utf8_lossy(start.local_name().into_inner()).into_owned();
                if UNUSED.contains(&name.as_str()) {
                    reader.read_to_end(start.name())?;
                    continue;
                }
                if name == "Point" {
                    point_starts_at = Some(writer.get_ref().len());
                }
                root.get_or_insert(name);
                depth += 1;
                ensure!(depth <= MAX_DEPTH, "its elements are nested over {MAX_DEPTH} deep");
                writer.write_event(Event::Start(start))?;
            }
            Event::End(end) => {
                depth -= 1;
                let point_started_at = point_starts_at.take_if(|_| end.local_name().as_ref() == b"Point");
                writer.write_event(Event::End(end))?;
                if let Some(start) = point_started_at.filter(|&start| !writer.get_ref()[start..].contains(&b',')) {
                    writer.get_mut().truncate(start);
                }
            }
            Event::CData(data) => writer.write_event(Event::Text(data.escape()?))?,
            text @ (Event::Text(_) | Event::GeneralRef(_)) => writer.write_event(text)?,
            Event::Eof if depth > 0 => bail!("the file is cut short"),
            Event::Eof => break,
            // This includes the declaration, whose encoding no longer holds.
            _ => (),
        }
    }
    Ok(Xml { root: root.context("it has no elements")?, text: String::from_utf8(writer.into_inner())? })
}
