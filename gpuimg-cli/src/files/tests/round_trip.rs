//! What must hold for every file format.

use gpuimg_core::Format;

use super::{Codec, Metadata, Picture, encode, noise, read};
use crate::files::pnm::Kind;

#[test]
fn every_format_that_a_lossless_file_holds_comes_back_exactly() {
    for (codec, held) in [
        (Codec::Png, 8),
        (Codec::Tiff, 20),
        (Codec::Npy, 20),
        (Codec::Exr, 8),
        (Codec::Pnm(Kind::Pnm), 4),
        (Codec::Pnm(Kind::Pam), 8),
    ] {
        let formats: Vec<_> =
            Format::all().filter(|&format| codec.nearest(format).unwrap() == format).collect();
        assert_eq!(formats.len(), held);
        for format in formats {
            // The last size takes several TIFF strips in the wider formats.
            for (width, height) in [(1, 1), (1, 5), (7, 1), (301, 223)] {
                let picture = noise(format, width, height);
                let result =
                    Picture { metadata: Metadata::default(), ..read(&encode(codec, &picture)).unwrap() };
                assert!(result == picture, "{codec} {format} {width}x{height}");
            }
        }
    }
}

#[test]
fn an_icc_profile_is_kept_while_it_suits_the_channels() {
    // Of odd length, and more than one JPEG segment holds.
    let mut profile = vec![7; 70_001];
    profile[16..20].copy_from_slice(b"RGB ");
    for codec in [Codec::Png, Codec::Jpeg, Codec::Tiff, Codec::WebP] {
        for (format, kept) in [("u8x3", Some(profile.clone())), ("u8x1", None)] {
            let mut picture = noise(format.parse().unwrap(), 3, 2);
            picture.metadata.icc_profile = Some(profile.clone());
            assert!(read(&encode(codec, &picture)).unwrap().metadata.icc_profile == kept, "{codec} {format}");
        }
    }
}
