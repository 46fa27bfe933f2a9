//! The forms that cameras and editors save.

use jpeg_encoder::{ColorType, Encoder};

use super::{Codec, assert_refused, encode, exif, picture, read};

/// A 16x8 file, dark on the left and light on the right.
fn file(color: ColorType, channels: usize, configure: impl FnOnce(&mut Encoder<&mut Vec<u8>>)) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, 100);
    configure(&mut encoder);
    let row = [vec![0; 8 * channels], vec![255; 8 * channels]].concat();
    encoder.encode(&row.repeat(8), 16, 8, color).unwrap();
    file
}

#[test]
fn a_smooth_picture_comes_back_nearly_the_same() {
    for format in ["u8x1", "u8x3"] {
        let original = picture(format, 20, &Vec::from_iter(0..240u8));
        let result = read(&encode(Codec::Jpeg, &original)).unwrap();
        assert_eq!((result.format, result.width, result.height), (original.format, 20, original.height));
        assert!(result.bytes.iter().zip(&original.bytes).all(|(a, &b)| a.abs_diff(b) <= 4), "{format}");
    }
}

#[test]
fn orientation_is_applied() {
    let file = file(ColorType::Luma, 1, |encoder| encoder.add_exif_metadata(&exif(6)).unwrap());
    assert_eq!(read(&file).unwrap(), picture("u8x1", 8, &[[0u8; 64], [255; 64]].concat()));
}

#[test]
fn progressive_scans_and_stray_header_bytes_are_read() {
    let mut plain = file(ColorType::Rgb, 3, |_| {});
    let expected = read(&plain).unwrap();
    assert_eq!(read(&file(ColorType::Rgb, 3, |encoder| encoder.set_progressive(true))).unwrap(), expected);
    let end_of_jfif = 20;
    plain.splice(end_of_jfif..end_of_jfif, [1; 9]);
    assert_eq!(read(&plain).unwrap(), expected);
}

#[test]
fn cmyk_is_refused() {
    assert_refused(&file(ColorType::Cmyk, 4, |_| {}), "CMYK");
    assert_refused(&file(ColorType::CmykAsYcck, 4, |_| {}), "CMYK");
}

#[test]
fn a_size_that_the_file_cannot_hold_is_refused() {
    let mut file = file(ColorType::Rgb, 3, |_| {});
    let frame = file.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap();
    file[frame + 5..][..4].fill(0xFF);
    assert_refused(&file, "cannot hold 65535x65535");
}
