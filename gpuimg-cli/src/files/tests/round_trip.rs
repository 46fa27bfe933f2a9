//! What must hold for every file format.

use gpuimg_core::Format;

use super::{Codec, assert_fails, encode, noise, read};

const CODECS: [Codec; 5] = [Codec::Png, Codec::Jpeg, Codec::Tiff, Codec::WebP, Codec::Npy];

#[test]
fn every_format_that_a_lossless_file_holds_comes_back_exactly() {
    for (codec, held) in [(Codec::Png, 8), (Codec::Tiff, 20), (Codec::Npy, 20)] {
        let formats: Vec<_> =
            Format::all().filter(|&format| codec.nearest(format).unwrap() == format).collect();
        assert_eq!(formats.len(), held);
        for format in formats {
            // The last size takes several TIFF strips in the wider formats.
            for (width, height) in [(1, 1), (1, 5), (7, 1), (301, 223)] {
                let mut picture = noise(format, width, height);
                picture.metadata.is_plain_data = matches!(codec, Codec::Npy);
                assert!(
                    read(&encode(codec, &picture)).unwrap() == picture,
                    "{codec} {format} {width}x{height}"
                );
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

#[test]
fn a_cut_file_is_refused_or_still_whole() {
    for codec in CODECS {
        let file = encode(codec, &noise("u8x3".parse().unwrap(), 11, 9));
        let whole = codec.decode(file.clone()).unwrap();
        for length in 0..file.len() {
            let result = codec.decode(file[..length].to_vec());
            assert!(
                result.map_or(true, |picture| picture == whole),
                "{codec} cut to {length} of {}",
                file.len()
            );
        }
        assert_fails(read(&file[..file.len() - 40]), &["cut short"]);
    }
}

#[test]
fn a_damaged_byte_causes_no_panic() {
    for codec in CODECS {
        let file = encode(codec, &noise("u8x3".parse().unwrap(), 5, 3));
        for index in 0..file.len() {
            for value in [0, 1, 0xFF] {
                let mut damaged = file.clone();
                damaged[index] = value;
                let _ = codec.decode(damaged);
            }
        }
    }
}
