//! The OpenEXR forms that this crate's writer never makes.

use std::io::Cursor;

use exr::math::Vec2;
use exr::prelude::{
    AnyChannel, AnyChannels, Blocks, Compression, Encoding, FlatSamples, Image, Layer, LayerAttributes,
    LineOrder, WritableImage,
};
use gpuimg_core::{Alpha, Color, Primaries, Transfer, f16};

use super::{Codec, Metadata, Picture, assert_refused, encode, picture, read};

const SIZE: (usize, usize) = (40, 5);

fn ramp(start: f32) -> impl Iterator<Item = f32> {
    (0..SIZE.0 * SIZE.1).map(move |index| start + (index / 80) as f32)
}

/// Half luminance, float alpha and integer labels, away from the origin.
pub fn file(compression: Compression, blocks: Blocks) -> Vec<u8> {
    let channels = vec![
        AnyChannel::new("Y", FlatSamples::F16(ramp(1.0).map(f16::from_f32).collect())),
        AnyChannel::new("A", FlatSamples::F32(ramp(0.5).collect())),
        AnyChannel::new("id", FlatSamples::U32(vec![u32::MAX; SIZE.0 * SIZE.1])),
    ];
    let attributes = LayerAttributes::default().with_position(Vec2(-3, 7));
    let encoding = Encoding { compression, blocks, line_order: LineOrder::Decreasing };
    let mut file = Cursor::new(Vec::new());
    let layer = Layer::new(SIZE, attributes, encoding, AnyChannels::sort(channels.into()));
    Image::from_layer(layer).write().to_buffered(&mut file).unwrap();
    file.into_inner()
}

#[test]
fn mixed_channels_become_floats_and_the_rest_go_on_to_another_file() {
    let samples = Vec::from_iter(ramp(1.0).zip(ramp(0.5)).flat_map(<[f32; 2]>::from));
    for blocks in [Blocks::ScanLines, Blocks::Tiles(Vec2(4, 4))] {
        let found = read(&file(Compression::PIZ, blocks)).unwrap();
        assert_eq!(found.bytes, picture("f32x2", SIZE.0, &samples).bytes);
        assert_eq!(found.metadata.alpha(), Alpha::Premultiplied);
        assert_eq!(found.metadata.exr.lost_channels(false), ["id"]);
        assert_eq!(read(&encode(Codec::Exr, &found)).unwrap(), found);
    }
}

#[test]
fn primaries_are_stated() {
    for &primaries in Primaries::ALL {
        let color = Color::new(primaries, Transfer::Linear);
        let source =
            Picture { metadata: Metadata::describing(color), ..picture("f32x3", 1, &[1f32, 2.0, 3.0]) };
        assert_eq!(read(&encode(Codec::Exr, &source)).unwrap().metadata.color(), Some(color));
    }
}

#[test]
fn an_absurd_size_is_refused() {
    let mut file = file(Compression::ZIP16, Blocks::ScanLines);
    let window = file.windows(17).position(|name| name == b"dataWindow\0box2i\0").unwrap() + 21;
    for (right, cause) in [(1_000_000i32, "cannot hold"), (1_000_000_000, "limit of 64 GiB")] {
        // Sixteen rows are still one block.
        file[window + 8..][..8].copy_from_slice([right, 22].map(i32::to_le_bytes).as_flattened());
        assert_refused(&file, cause);
    }
}
