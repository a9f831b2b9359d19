//! A shapefile's `.dbf`, which holds the properties of its shapes.

use std::{collections::HashMap, io::Cursor};

use anyhow::ensure;
use encoding_rs::Encoding;
use shapefile::dbase::{self, FieldValue, encoding::EncodingRs};

use super::Feature;

/// The file's header is this long, and so is each column's descriptor after it.
const DESCRIPTOR_BYTES: usize = 32;
const TYPE_AT: usize = 11;
const END_OF_DESCRIPTORS: u8 = b'\r';

/// What a column holds. The first three are stored as text.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Number,
    Date,
    /// Where to look in another file, which is not read.
    Memo,
    Other,
}

/// A `.cpg` file holds an encoding's name, or Windows's number for it.
pub fn code_page(cpg: &[u8]) -> Option<&'static Encoding> {
    let text = String::from_utf8_lossy(cpg).to_lowercase();
    match text.trim().trim_start_matches("ansi ").trim_start_matches("cp") {
        "932" => Some(encoding_rs::SHIFT_JIS),
        "936" => Some(encoding_rs::GBK),
        "950" => Some(encoding_rs::BIG5),
        label => {
            Encoding::for_label(label.as_bytes()).or_else(|| Encoding::for_label(format!("windows-{label}").as_bytes()))
        }
    }
}

pub fn read(dbf: &[u8], encoding: &'static Encoding) -> anyhow::Result<Vec<Feature>> {
    let mut dbf = dbf.to_vec();
    let contents = declare_as_text(&mut dbf);
    let mut reader = dbase::ReaderBuilder::new().with_encoding(EncodingRs::from(encoding)).build(Cursor::new(dbf))?;
    let content_of: HashMap<_, _> = reader.fields().iter().map(|field| field.name().to_owned()).zip(contents).collect();
    let as_property = |(name, value)| {
        let text = tidied(as_text(value), content_of.get(&name).copied().unwrap_or(Content::Other));
        (name, text)
    };
    let records: Vec<Feature> =
        reader.read()?.into_iter().map(|record| record.into_iter().map(as_property).collect()).collect();
    let is_garbled = records.iter().flat_map(Feature::values).any(|text| text.contains(char::REPLACEMENT_CHARACTER));
    ensure!(!is_garbled, "is not {}: name its encoding, as in --encoding windows-1252", encoding.name());
    Ok(records)
}

/// The crate refuses a whole file over one number or date that it cannot parse, even in a column that is not used.
/// As text, such a cell is judged with its row. Returns what each column was declared to hold.
fn declare_as_text(dbf: &mut [u8]) -> Vec<Content> {
    let mut contents = Vec::new();
    for descriptor in dbf.chunks_exact_mut(DESCRIPTOR_BYTES).skip(1).take_while(|bytes| bytes[0] != END_OF_DESCRIPTORS)
    {
        let content = match descriptor[TYPE_AT] {
            b'N' | b'F' => Content::Number,
            b'D' => Content::Date,
            b'M' => Content::Memo,
            _ => Content::Other,
        };
        if content != Content::Other {
            descriptor[TYPE_AT] = b'C';
        }
        contents.push(content);
    }
    contents
}

fn as_text(value: FieldValue) -> String {
    match value {
        FieldValue::Character(Some(text)) => text,
        FieldValue::Double(number) | FieldValue::Currency(number) => number.to_string(),
        FieldValue::Integer(number) => number.to_string(),
        FieldValue::Logical(Some(flag)) => flag.to_string(),
        _ => String::new(),
    }
}

fn tidied(text: String, content: Content) -> String {
    let is_all = |filler| text.chars().all(|letter| letter == filler);
    match content {
        Content::Memo => String::new(),
        Content::Number if is_all('*') => String::new(),
        Content::Date if is_all('0') => String::new(),
        // A long id would lose digits as a float.
        Content::Number => match (text.parse::<i128>(), text.parse::<f64>()) {
            (Ok(whole), _) => whole.to_string(),
            (_, Ok(number)) => number.to_string(),
            _ => text,
        },
        Content::Date => jiff::civil::Date::strptime("%Y%m%d", &text).map_or(text, |date| date.to_string()),
        Content::Other => text,
    }
}
