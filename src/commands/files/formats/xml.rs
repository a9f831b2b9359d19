//! Checks XML, and respells it in the one way that the KML and GPX parsers read rightly.
//!
//! Left alone, the KML parser never returns from a file that is cut short, recurses without limit, loses a value
//! that is in CDATA, takes a tag such as `<extrude/>` for the end of its polygon, and panics on a point that has no
//! coordinates. The GPX parser refuses a file over any element that it does not know, or finds empty.

use anyhow::{Context, bail, ensure};
use quick_xml::{
    Reader, Writer,
    events::{BytesStart, Event},
};

const MAX_DEPTH: usize = 48;
/// How things are drawn and described is not needed, and the parser is strict about it.
const UNUSED_IN_KML: [&str; 8] =
    ["description", "Style", "StyleMap", "altitudeMode", "extrude", "tessellate", "extensions", "link"];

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

/// An element whose end has yet to come.
struct Open {
    name: String,
    /// Where it and its content begin in the copy.
    starts_at: usize,
    content_at: usize,
}

fn copy(reader: &mut Reader<&[u8]>) -> anyhow::Result<Xml> {
    let (mut writer, mut root, mut open) = (Writer::new(Vec::new()), None, Vec::<Open>::new());
    loop {
        match reader.read_event()? {
            Event::Start(start) => {
                let name = String::from_utf8_lossy(start.local_name().into_inner()).into_owned();
                let root = root.get_or_insert_with(|| name.clone());
                if open.last().is_some_and(|parent| !is_needed(root, &parent.name, &name)) {
                    reader.read_to_end(start.name())?;
                    continue;
                }
                ensure!(open.len() < MAX_DEPTH, "its elements are nested over {MAX_DEPTH} deep");
                let starts_at = writer.get_ref().len();
                writer.write_event(Event::Start(if name == "gpx" { as_gpx_1_0(&start) } else { start }))?;
                open.push(Open { name, starts_at, content_at: writer.get_ref().len() });
            }
            Event::End(end) => {
                let Open { name, starts_at, content_at } = open.pop().context("an element ends that never began")?;
                let copy = writer.get_mut();
                if name == "coordinates" {
                    let spaced = String::from_utf8(copy.split_off(content_at))?;
                    copy.extend(without_spaces_at_commas(&spaced)?.bytes());
                }
                if holds_nothing(&name, &copy[content_at..]) {
                    copy.truncate(starts_at);
                } else {
                    writer.write_event(Event::End(end))?;
                }
            }
            Event::CData(data) => writer.write_event(Event::Text(data.escape()?))?,
            text @ (Event::Text(_) | Event::GeneralRef(_)) => writer.write_event(text)?,
            Event::Eof if !open.is_empty() => bail!("the file is cut short"),
            Event::Eof => break,
            // This includes the declaration, whose encoding no longer holds.
            _ => (),
        }
    }
    Ok(Xml { root: root.context("it has no elements")?, text: String::from_utf8(writer.into_inner())? })
}

fn is_needed(root: &str, parent: &str, name: &str) -> bool {
    if root != "gpx" {
        return !UNUSED_IN_KML.contains(&name);
    }
    matches!(
        (parent, name),
        ("gpx", "trk" | "wpt")
            | ("trk", "name" | "trkseg")
            | ("trkseg", "trkpt")
            | ("trkpt", "time" | "speed")
            | ("wpt", "name" | "time" | "speed")
    )
}

fn holds_nothing(name: &str, content: &[u8]) -> bool {
    match name {
        "Point" => !content.contains(&b','),
        "name" | "time" | "speed" => content.trim_ascii().is_empty(),
        _ => false,
    }
}

/// Apps write `speed` whatever version they claim, and the parser allows it only in this one.
fn as_gpx_1_0(start: &BytesStart) -> BytesStart<'static> {
    let mut copy = start.clone().into_owned();
    let namespaces = start.attributes().flatten().filter(|attribute| attribute.key.as_namespace_binding().is_some());
    copy.clear_attributes().extend_attributes(namespaces).push_attribute(("version", "1.0"));
    copy
}

/// Spaces separate KML's points, but Google Earth also allows them beside the commas within one.
fn without_spaces_at_commas(coordinates: &str) -> anyhow::Result<String> {
    let joined = coordinates.split(',').map(str::trim).collect::<Vec<_>>().join(",");
    // The parser would drop the rest in silence.
    let are_all_points = joined.split_whitespace().all(|point| point.split(',').count() <= 3);
    ensure!(are_all_points, "a point has over three numbers: put spaces between points, and no comma");
    Ok(joined)
}
