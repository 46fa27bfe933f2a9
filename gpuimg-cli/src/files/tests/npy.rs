//! The forms that NumPy saves.

use super::super::npy::header;
use super::{assert_refused, read};
use crate::files::Picture;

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
fn other_dtypes_are_refused_with_the_cure() {
    for (descr, cure) in [
        ("'<f8'", "astype(numpy.float32)"),
        ("'<i4'", "astype(numpy.float32)"),
        ("'<u4'", "astype(numpy.float32)"),
        ("'|b1'", "astype(numpy.uint8)"),
        ("'|O'", "plain array"),
        ("[('r', '|u1')]", "plain array"),
    ] {
        assert_refused(&file(descr, "False", "(1, 1)", &[0; 8]), cure);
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
