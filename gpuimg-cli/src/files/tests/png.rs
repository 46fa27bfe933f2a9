//! PNG's colour types, depths and chunks.

use png::{BitDepth, ColorType, Encoder, Info, ScaledFloat, chunk};

use super::{Codec, assert_refused, encode, exif, picture, read};

fn file(
    width: u32,
    color: ColorType,
    depth: BitDepth,
    chunks: &[(chunk::ChunkType, &[u8])],
    row: &[u8],
) -> Vec<u8> {
    let mut info = Info::with_size(width, 1);
    (info.color_type, info.bit_depth) = (color, depth);
    info.palette = (color == ColorType::Indexed).then(|| vec![1, 2, 3, 4, 5, 6].into());
    let mut file = Vec::new();
    let mut writer = Encoder::with_info(&mut file, info).unwrap().write_header().unwrap();
    chunks.iter().for_each(|&(name, data)| writer.write_chunk(name, data).unwrap());
    writer.write_image_data(row).unwrap();
    writer.finish().unwrap();
    file
}

#[test]
fn low_depths_palettes_and_transparency_are_expanded() {
    let two_bits = file(4, ColorType::Grayscale, BitDepth::Two, &[], &[0b0001_1011]);
    assert_eq!(read(&two_bits).unwrap(), picture("u8x1", 4, &[0u8, 85, 170, 255]));
    let palette = file(2, ColorType::Indexed, BitDepth::One, &[(chunk::tRNS, &[9])], &[0b0100_0000]);
    assert_eq!(read(&palette).unwrap(), picture("u8x4", 2, &[1u8, 2, 3, 9, 4, 5, 6, 255]));
    let keyed = file(2, ColorType::Grayscale, BitDepth::Sixteen, &[(chunk::tRNS, &[1, 2])], &[1, 2, 3, 4]);
    assert_eq!(read(&keyed).unwrap(), picture("u16x2", 2, &[0x0102u16, 0, 0x0304, 65535]));
}

#[test]
fn orientation_is_applied() {
    let file = file(3, ColorType::Grayscale, BitDepth::Eight, &[(chunk::eXIf, &exif(8))], &[1, 2, 3]);
    assert_eq!(read(&file).unwrap(), picture("u8x1", 1, &[3u8, 2, 1]));
}

#[test]
fn colour_chunks_are_kept() {
    let chunks = [(chunk::gAMA, &100_000u32.to_be_bytes()[..]), (chunk::cICP, &[9, 16, 0, 1])];
    let original = read(&file(1, ColorType::Rgb, BitDepth::Eight, &chunks, &[1, 2, 3])).unwrap();
    let written = png::Decoder::new(std::io::Cursor::new(encode(Codec::Png, &original))).read_info().unwrap();
    assert_eq!(written.info().gamma(), Some(ScaledFloat::new(1.0)));
    assert_eq!(written.info().coding_independent_code_points.unwrap().transfer_function, 16);
}

#[test]
fn an_animation_is_refused() {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, 1, 1);
    encoder.set_animated(2, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    (0..2).for_each(|frame| writer.write_image_data(&[frame]).unwrap());
    writer.finish().unwrap();
    assert_refused(&file, "animated PNG of 2 frames");
}

#[test]
fn an_absurd_size_is_refused() {
    for (side, cause) in [(1 << 20, "limit of 64 GiB"), (1 << 14, "cannot hold 16384x16384")] {
        let mut file = Vec::new();
        let mut writer = Encoder::new(&mut file, side, side).write_header().unwrap();
        writer.write_chunk(chunk::IDAT, &[0]).unwrap();
        drop(writer);
        assert_refused(&file, cause);
    }
}
