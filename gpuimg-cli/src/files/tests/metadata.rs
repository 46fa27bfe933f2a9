use gpuimg_core::{Color, Primaries, Transfer};

use super::super::resolution::{Resolution, Unit};
use super::{Codec, Metadata, Picture, encode, picture, read};

#[test]
fn a_png_states_every_colour_but_srgb() {
    for (&primaries, &transfer) in
        Primaries::ALL.iter().flat_map(|p| Transfer::ALL.iter().map(move |t| (p, t)))
    {
        let color = Color::new(primaries, transfer);
        let picture = Picture { metadata: Metadata::describing(color), ..picture("u8x3", 1, &[1u8, 2, 3]) };
        let stated = read(&encode(Codec::Png, &picture)).unwrap().metadata.color();
        assert_eq!(stated, (color != Color::SRGB).then_some(color));
    }
}

#[test]
fn resolution_goes_from_format_to_format() {
    let mut picture = picture("u8x1", 1, &[1u8]);
    for (density, unit) in [([(300, 1), (72, 1)], Unit::Inch), ([(2, 1), (1, 1)], Unit::None)] {
        picture.metadata.resolution = Resolution::new(density, unit);
        let codecs = [Codec::Jpeg, Codec::Png, Codec::Tiff, Codec::Jpeg];
        let last =
            codecs.iter().fold(picture.clone(), |picture, &codec| read(&encode(codec, &picture)).unwrap());
        assert_eq!(last.metadata.resolution, picture.metadata.resolution);
    }
    // A microscope's is more than JPEG's 16 bits hold.
    picture.metadata.resolution = Resolution::new([(100_000, 1); 2], Unit::Centimetre);
    assert_eq!(read(&encode(Codec::Jpeg, &picture)).unwrap().metadata.resolution, None);
}
