use image_webp::{ColorType, WebPEncoder};

use super::{Codec, encode, exif, noise, picture, read};

#[test]
fn colour_comes_back_exactly_and_gray_as_rgb() {
    for format in ["u8x3", "u8x4"] {
        let source = noise(format.parse().unwrap(), 31, 22);
        assert!(read(&encode(Codec::WebP, &source)).unwrap() == source, "{format}");
    }
    let gray = encode(Codec::WebP, &picture("u8x2", 1, &[7u8, 9]));
    assert_eq!(read(&gray).unwrap(), picture("u8x4", 1, &[7u8, 7, 7, 9]));
}

#[test]
fn orientation_is_applied_with_or_without_the_prefix() {
    for prefix in [&b""[..], b"Exif\0\0"] {
        let mut file = Vec::new();
        let mut encoder = WebPEncoder::new(&mut file);
        encoder.set_exif_metadata([prefix, &exif(8)].concat());
        encoder.encode(&[1, 2, 3, 4, 5, 6], 2, 1, ColorType::Rgb8).unwrap();
        assert_eq!(read(&file).unwrap(), picture("u8x3", 1, &[4u8, 5, 6, 1, 2, 3]));
    }
}
