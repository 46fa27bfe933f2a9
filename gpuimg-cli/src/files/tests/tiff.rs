//! The TIFF forms that this crate's writer never makes.

use std::io::Write;

use flate2::write::ZlibEncoder;
use gpuimg_core::Alpha;
use tiff::decoder::Decoder;
use tiff::encoder::compression::{CompressionAlgorithm, Lzw};
use tiff::tags::Tag::{self, *};
use tiff::tags::Type;

use super::{Codec, assert_fails, assert_refused, encode, noise, picture, read, read_pages};
use crate::files::{self, Reading};

pub type Tags<'a> = &'a [(Tag, &'a [u32])];

/// A big-endian file. Each page is 8-bit gray in uncompressed `chunks`, unless its tags say otherwise.
pub fn pages(width: u32, height: u32, pages: &[Tags], chunks: &[&[u8]]) -> Vec<u8> {
    let mut file = b"MM\0*\0\0\0\0".to_vec();
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for chunk in chunks {
        offsets.push(file.len() as u32);
        lengths.push(chunk.len() as u32);
        file.extend(*chunk);
    }
    let mut link = 4;
    for tags in pages {
        let tiled = tags.iter().any(|(tag, _)| *tag == TileWidth);
        let defaults: Tags = &[
            (ImageWidth, &[width]),
            (ImageLength, &[height]),
            (BitsPerSample, &[8]),
            (PhotometricInterpretation, &[1]),
            (if tiled { TileOffsets } else { StripOffsets }, &offsets),
            (if tiled { TileByteCounts } else { StripByteCounts }, &lengths),
        ];
        let tags = defaults.iter().chain(*tags).map(|(tag, values)| (tag.to_u16(), values));
        let tags = std::collections::BTreeMap::from_iter(tags);
        let mut directory = (tags.len() as u16).to_be_bytes().to_vec();
        for (tag, values) in tags {
            let (kind, value) = match **values {
                [short @ ..=0xFFFF] => (Type::SHORT, short << 16),
                [long] => (Type::LONG, long),
                _ => (Type::LONG, file.len() as u32),
            };
            file.extend(values.iter().flat_map(|value| value.to_be_bytes()));
            directory.extend([tag, kind.to_u16()].map(u16::to_be_bytes).concat());
            directory.extend([values.len() as u32, value].map(u32::to_be_bytes).concat());
        }
        let start = file.len() as u32;
        file[link..][..4].copy_from_slice(&start.to_be_bytes());
        file.extend(directory);
        link = file.len();
        file.extend([0; 4]);
    }
    file
}

fn file(width: u32, height: u32, tags: Tags, chunks: &[&[u8]]) -> Vec<u8> {
    pages(width, height, &[tags], chunks)
}

#[test]
fn big_endian_planes_are_interleaved() {
    let tags: Tags = &[(BitsPerSample, &[16]), (SamplesPerPixel, &[2]), (PlanarConfiguration, &[2])];
    let file = file(2, 1, tags, &[&[1, 0, 0, 2], &[0, 3, 0, 4]]);
    assert_eq!(read(&file).unwrap(), picture("u16x2", 2, &[256u16, 3, 2, 4]));
}

#[test]
fn planar_tiles_lose_their_padding() {
    let tags: Tags =
        &[(SamplesPerPixel, &[2]), (PlanarConfiguration, &[2]), (TileWidth, &[2]), (TileLength, &[2])];
    let file = file(3, 1, tags, &[&[1, 3, 9, 9], &[5, 9, 9, 9], &[2, 4, 9, 9], &[6, 9, 9, 9]]);
    assert_eq!(read(&file).unwrap(), picture("u8x2", 3, &[1u8, 2, 3, 4, 5, 6]));
}

#[test]
fn lzw_tiles_with_long_runs_of_padding_are_read() {
    let mut tile = [[0u8; 32]; 16];
    tile[..5].iter_mut().for_each(|row| row[..13].fill(9));
    let mut compressed = Vec::new();
    Lzw.write_to(&mut compressed, tile.as_flattened()).unwrap();
    let tags: Tags = &[(Compression, &[5]), (TileWidth, &[32]), (TileLength, &[16])];
    let expected = picture("u8x1", 13, &tile.map(|row| [row[0]; 13]));
    assert_eq!(read(&file(13, 16, tags, &[&compressed])).unwrap(), expected);
}

#[test]
fn min_is_white_is_inverted_except_for_alpha() {
    let tags: Tags = &[(PhotometricInterpretation, &[0]), (SamplesPerPixel, &[2]), (ExtraSamples, &[2])];
    assert_eq!(read(&file(1, 1, tags, &[&[5, 7]])).unwrap(), picture("u8x2", 1, &[250u8, 7]));
}

#[test]
fn bilevel_rows_are_read_in_either_bit_order() {
    for (order, bits) in [(1, [0b1000_0000, 0b0110_0000]), (2, [0b001, 0b110])] {
        let tags: Tags = &[(PhotometricInterpretation, &[0]), (BitsPerSample, &[1]), (FillOrder, &[order])];
        assert_eq!(
            read(&file(3, 2, tags, &[&bits])).unwrap(),
            picture("u8x1", 3, &[0u8, 255, 255, 255, 0, 0])
        );
    }
}

#[test]
fn a_palette_gives_the_depth_that_it_needs() {
    let with_palette = |map: [u32; 6]| {
        let tags: Tags = &[(PhotometricInterpretation, &[3]), (BitsPerSample, &[1]), (ColorMap, &map)];
        read(&file(2, 1, tags, &[&[0b1000_0000]])).unwrap()
    };
    for factor in [1, 256, 257] {
        let map = [1, 2, 3, 4, 5, 255].map(|entry| entry * factor);
        assert_eq!(with_palette(map), picture("u8x3", 2, &[2u8, 4, 255, 1, 3, 5]));
    }
    assert_eq!(with_palette([1, 2, 3, 4, 5, 1000]), picture("u16x3", 2, &[2u16, 4, 1000, 1, 3, 5]));
}

#[test]
fn associated_alpha_is_made_straight() {
    let tags: Tags = &[(PhotometricInterpretation, &[2]), (SamplesPerPixel, &[4]), (ExtraSamples, &[1])];
    assert_eq!(
        read(&file(1, 1, tags, &[&[51, 10, 0, 51]])).unwrap(),
        picture("u8x4", 1, &[255u8, 50, 0, 51])
    );
}

#[test]
fn extra_channels_keep_their_meaning() {
    type Extras = &'static [u32];
    let cases: [(u32, u32, Extras, Alpha, Extras); 7] = [
        (2, 4, &[0], Alpha::None, &[0]),
        (2, 4, &[2], Alpha::Straight, &[2]),
        (2, 4, &[], Alpha::Straight, &[2]),
        (1, 2, &[0], Alpha::None, &[0]),
        (1, 3, &[0, 0], Alpha::None, &[0, 0]),
        (1, 4, &[0, 0, 0], Alpha::None, &[0, 0, 0]),
        (1, 4, &[0, 0, 2], Alpha::Straight, &[0, 0, 2]),
    ];
    for (model, channels, extras, alpha, written) in cases {
        let tags: Tags =
            &[(PhotometricInterpretation, &[model]), (SamplesPerPixel, &[channels]), (ExtraSamples, extras)];
        let samples = &[51, 10, 3, 0][..channels as usize];
        let picture = read(&file(1, 1, &tags[..2 + extras.len().min(1)], &[samples])).unwrap();
        assert_eq!((&picture.bytes[..], picture.metadata.alpha()), (samples, alpha));
        let mut copy = Decoder::new(std::io::Cursor::new(encode(Codec::Tiff, &picture))).unwrap();
        assert_eq!(copy.get_tag_u32(PhotometricInterpretation).unwrap(), model);
        assert_eq!(copy.get_tag_u32_vec(ExtraSamples).unwrap(), written);
    }
}

#[test]
fn a_deflated_chunk_must_pass_its_checksum() {
    let deflated = |pixels: &[u8]| {
        let mut stream = ZlibEncoder::new(Vec::new(), flate2::Compression::none());
        stream.write_all(pixels).unwrap();
        stream.finish().unwrap()
    };
    let (strip, tile): (Tags, Tags) =
        (&[(Compression, &[8])], &[(Compression, &[32946]), (TileWidth, &[2]), (TileLength, &[2])]);
    // The second row is padding, which lies between the pixels and the checksum.
    for tags in [strip, tile] {
        let mut chunk = deflated(&[1, 2, 3, 4]);
        assert_eq!(read(&file(2, 1, tags, &[&chunk])).unwrap(), picture("u8x1", 2, &[1u8, 2]));
        let first_pixel = chunk.len() - 8;
        chunk[first_pixel] ^= 4;
        assert_refused(&file(2, 1, tags, &[&chunk]), "damaged");
        assert_refused(&file(2, 1, tags, &[&deflated(&vec![0; 1 << 21])]), "too many pixels");
    }
}

#[test]
fn every_orientation_is_applied() {
    let upright: [(usize, [u8; 6]); 8] = [
        (3, [1, 2, 3, 4, 5, 6]),
        (3, [3, 2, 1, 6, 5, 4]),
        (3, [6, 5, 4, 3, 2, 1]),
        (3, [4, 5, 6, 1, 2, 3]),
        (2, [1, 4, 2, 5, 3, 6]),
        (2, [4, 1, 5, 2, 6, 3]),
        (2, [6, 3, 5, 2, 4, 1]),
        (2, [3, 6, 2, 5, 1, 4]),
    ];
    for (orientation, (width, samples)) in (1..).zip(upright) {
        let file = file(3, 2, &[(Orientation, &[orientation])], &[&[1, 2, 3, 4, 5, 6]]);
        assert_eq!(read(&file).unwrap(), picture("u8x1", width, &samples), "{orientation}");
    }
}

#[test]
fn each_page_is_read_by_its_own_tags_and_a_thumbnail_is_none() {
    let (thumbnail, inverted): (Tags, Tags) =
        (&[(NewSubfileType, &[1])], &[(PhotometricInterpretation, &[0])]);
    let stack = pages(1, 1, &[&[], thumbnail, inverted, &[(FillOrder, &[2])], &[]], &[&[7]]);
    assert_eq!(read_pages(&stack).unwrap(), [7u8, 248, 224, 7].map(|value| picture("u8x1", 1, &[value])));
    assert_refused(&pages(1, 1, &[thumbnail, &[]], &[&[7]]), "preview");
    assert_eq!(read(&pages(1, 1, &[&[], thumbnail], &[&[7]])).unwrap(), picture("u8x1", 1, &[7u8]));
}

#[test]
fn pages_of_any_size_and_format_come_back_from_either_kind_of_file() {
    let stack = [("u8x1", 3), ("f32x3", 1), ("u16x4", 300)]
        .map(|(format, side)| noise(format.parse().unwrap(), side, side));
    for (weight, version) in [(3.0, 42), (1e9, 43)] {
        let mut file = std::io::Cursor::new(Vec::new());
        files::tiff::encode(&stack[0], stack[1..].iter().cloned().map(Ok), weight, &mut file).unwrap();
        assert!(file.get_ref()[2..4].contains(&version));
        assert!(read_pages(file.get_ref()).unwrap() == stack);
    }
}

#[test]
fn a_loop_of_pages_is_refused() {
    let mut file = file(1, 1, &[], &[&[7]]);
    let link = file.len() - 4;
    file.copy_within(4..8, link);
    assert_refused(&file, "loop");
}

#[test]
fn other_integers_keep_their_values_or_are_refused() {
    let of = |bits: u32, kind: u32, bytes: &[u8]| {
        file(1, 1, &[(BitsPerSample, &[bits]), (SampleFormat, &[kind])], &[bytes])
    };
    assert_eq!(read(&of(8, 2, &[0xFE])).unwrap(), picture("i16x1", 1, &[-2i16]));
    assert_eq!(read(&of(32, 2, &(-70_000i32).to_be_bytes())).unwrap(), picture("f32x1", 1, &[-7e4f32]));
    let inexact = of(32, 1, &16_777_217u32.to_be_bytes());
    assert_fails(read(&inexact), &["16777217", "--round"]);
    let rounded = files::read(&inexact[..], Reading { round: true, page: None }).unwrap();
    assert_eq!(rounded.into_first().unwrap(), picture("f32x1", 1, &[16_777_216f32]));
}

#[test]
fn what_cannot_be_read_right_is_refused() {
    let cases: [(Tags, &str); 11] = [
        (&[(PhotometricInterpretation, &[6]), (SamplesPerPixel, &[3])], "-pix_fmt rgb24"),
        (&[(Unknown(32997), &[2])], "volume"),
        (&[(PhotometricInterpretation, &[5]), (SamplesPerPixel, &[4])], "CMYK"),
        (&[(SamplesPerPixel, &[5])], "5 channels"),
        (&[(BitsPerSample, &[12])], "12-bit unsigned"),
        (&[(ImageWidth, &[1 << 30])], "cannot hold"),
        (&[(Compression, &[34712])], "LZW or Deflate"),
        (&[(StripByteCounts, &[0])], "sparse"),
        (&[(StripByteCounts, &[1000])], "cut short"),
        (&[(ImageWidth, &[0])], "damaged"),
        (&[(ImageWidth, &[1 << 30]), (ImageLength, &[1 << 30])], "limit of 64 GiB"),
    ];
    for (tags, cause) in cases {
        assert_refused(&file(1, 1, tags, &[&[0; 8]]), cause);
    }
}
