//! The forms that NumPy saves.

use super::super::npy::header;
use super::{assert_fails, assert_refused, read};
use crate::files::{self, Picture, Reading};

fn picture<T: bytemuck::Pod>(format: &str, width: usize, samples: &[T]) -> Picture {
    let mut picture = super::picture(format, width, samples);
    picture.metadata.is_plain_data = true;
    picture
}

fn file(descr: &str, fortran_order: &str, shape: &str, samples: &[u8]) -> Vec<u8> {
    let dictionary = format!("{{'descr': {descr}, 'fortran_order': {fortran_order}, 'shape': {shape}, }}");
    [&header(&dictionary), samples].concat()
}

#[test]
fn either_byte_order_is_read() {
    let expected = picture("u16x1", 2, &[0x0102u16, 0x0304]);
    assert_eq!(read(&file("'>u2'", "False", "(1, 2)", &[1, 2, 3, 4])).unwrap(), expected);
    assert_eq!(read(&file("'<u2'", "False", "(1, 2, 1)", &[2, 1, 4, 3])).unwrap(), expected);
    let float = file("'>f4'", "False", "(1, 1)", &0.3f32.to_be_bytes());
    assert_eq!(read(&float).unwrap(), picture("f32x1", 1, &[0.3f32]));
}

#[test]
fn fortran_order_is_read() {
    let file = file("'|u1'", "True", "(2, 3, 2)", &[0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11]);
    assert_eq!(read(&file).unwrap(), picture("u8x2", 3, &Vec::from_iter(0..12u8)));
}

#[test]
fn other_numbers_keep_their_values() {
    let of = |descr, bytes: &[u8]| read(&file(descr, "False", "(1, 1)", bytes)).unwrap();
    assert_eq!(of("'|b1'", &[1]), picture("u8x1", 1, &[255u8]));
    assert_eq!(of("'|i1'", &[0xFE]), picture("i16x1", 1, &[-2i16]));
    for (descr, bytes, value) in [
        ("'<u4'", &(1u32 << 31).to_le_bytes()[..], 2f32.powi(31)),
        ("'>i4'", &(-70_000i32).to_be_bytes(), -7e4),
        ("'<u8'", &(1u64 << 63).to_le_bytes(), 2f32.powi(63)),
        ("'>i8'", &(-3i64).to_be_bytes(), -3.0),
        ("'>f8'", &0.375f64.to_be_bytes(), 0.375),
    ] {
        assert_eq!(of(descr, bytes), picture("f32x1", 1, &[value]), "{descr}");
    }
}

#[test]
fn what_f32_does_not_hold_is_rounded_only_on_request() {
    for (descr, bytes, shown, nearest) in [
        ("'<f8'", 0.1f64.to_le_bytes(), "0.1", 0.1f32),
        ("'<i8'", ((1i64 << 53) + 1).to_le_bytes(), "9007199254740993", 2f32.powi(53)),
        ("'<u8'", u64::MAX.to_le_bytes(), "18446744073709551615", 2f32.powi(64)),
    ] {
        let file = file(descr, "False", "(1, 1)", &bytes);
        assert_fails(read(&file), &[shown, "--round"]);
        let rounded = files::read(&file[..], Reading { round: true, page: None }).unwrap();
        assert_eq!(rounded.into_first().unwrap(), picture("f32x1", 1, &[nearest]));
    }
}

#[test]
fn other_dtypes_are_refused_with_the_cure() {
    for descr in ["'<c8'", "'|O'", "[('r', '|u1')]"] {
        assert_refused(&file(descr, "False", "(1, 1)", &[0; 8]), "plain array");
    }
}

#[test]
fn a_shape_that_is_not_one_image_is_refused() {
    for (shape, cause) in [
        ("()", "shape"),
        ("(4,)", "shape"),
        ("(3, 8, 8)", "channels last"),
        ("(1, 2, 2, 1)", "shape"),
        ("(0, 4)", "at least one pixel"),
        ("(1, 2)", "one array a file"),
        ("(100000, 100000)", "cut short"),
        ("(4294967296, 4294967296, 4)", "limit of 64 GiB"),
    ] {
        assert_refused(&file("'|u1'", "False", shape, &[0; 4]), cause);
    }
}
