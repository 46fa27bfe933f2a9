use gpuimg_core::{Color, Primaries, Transfer};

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
