//! Small pictures that are whole and valid.

/// A grey square, stored uncompressed, so that it takes a little over `side` squared bytes.
pub fn png(side: u32) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, side, side);
    encoder.set_compression(png::Compression::NoCompression);
    encoder.write_header().unwrap().write_image_data(&vec![128; (side * side) as usize]).unwrap();
    file
}

/// One grey pixel, with a comment.
pub fn jpeg(comment: &str) -> Vec<u8> {
    let segment =
        |marker: u8, content: &[u8]| [&[0xFF, marker], &(content.len() as u16 + 2).to_be_bytes(), content].concat();
    let table_of_one_code = |class: u8| segment(0xC4, &[&[class, 1][..], &[0; 16]].concat());
    let (start, end) = (vec![0xFF, 0xD8], vec![0xFF, 0xD9]);
    let quantization = segment(0xDB, &[&[0][..], &[1; 64]].concat());
    let frame = segment(0xC0, &[8, 0, 1, 0, 1, 1, 1, 0x11, 0]);
    let (scan, block) = (segment(0xDA, &[1, 1, 0, 0, 63, 0]), vec![0x3F]);
    let (comment, tables) = (segment(0xFE, comment.as_bytes()), [0x00, 0x10].map(table_of_one_code).concat());
    [start, comment, quantization, frame, tables, scan, block, end].concat()
}
