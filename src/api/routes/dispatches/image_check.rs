//! Checks that an upload is a whole JPEG or PNG. No pixel is decoded, so the work grows only with the file.

use std::io::Cursor;

use zune_jpeg::{JpegDecoder, zune_core::options::DecoderOptions};

/// More would take a dispatcher's browser hundreds of megabytes to show.
const MAX_PIXELS: usize = 64_000_000;
const END_OF_JPEG: [u8; 2] = [0xFF, 0xD9];

/// The error completes a sentence about the body.
pub fn media_type_of(bytes: &[u8]) -> Result<&'static str, &'static str> {
    let png = pixels_of_png(bytes).map(|pixels| ("image/png", pixels));
    match png.or_else(|| Some(("image/jpeg", pixels_of_jpeg(bytes)?))) {
        Some((media_type, 1..=MAX_PIXELS)) => Ok(media_type),
        Some(_) => Err("must have from 1 to 64 million pixels"),
        None => Err("must be a whole JPEG or PNG, as it is and not in a form or in base64"),
    }
}

fn pixels_of_png(bytes: &[u8]) -> Option<usize> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let mut reader = decoder.read_info().ok()?;
    let (width, height) = reader.info().size();
    reader.finish().ok()?;
    Some(width as usize * height as usize)
}

fn pixels_of_jpeg(bytes: &[u8]) -> Option<usize> {
    let mut file = Cursor::new(bytes);
    let any_shape = DecoderOptions::default().set_max_width(MAX_PIXELS).set_max_height(MAX_PIXELS);
    let mut decoder = JpegDecoder::new_with_options(&mut file, any_shape);
    decoder.decode_headers().ok()?;
    let (width, height) = decoder.dimensions()?;
    // Some cameras write more after the end.
    let has_an_end = bytes.get(file.position() as usize..)?.windows(2).any(|pair| pair == END_OF_JPEG);
    has_an_end.then_some(width * height)
}
