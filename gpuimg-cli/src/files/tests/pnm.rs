//! The forms of Netpbm.

use super::{Codec, assert_fails, assert_refused, encode, picture, read};
use crate::files::pnm::Kind;

#[test]
fn each_form_is_read_with_either_line_end() {
    let pam = "P7\n# a note\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 65535\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\n";
    for (header, samples, expected) in [
        ("P1\n3 1\n", &b"0 11\n"[..], picture("u8x1", 3, &[255u8, 0, 0])),
        ("P2\n# a note\n2 1\n15\n", b"1\r\n15", picture("u8x1", 2, &[17u8, 255])),
        ("P3 1 1 65535\n", b"1 2 300\n", picture("u16x3", 1, &[1u16, 2, 300])),
        ("P4\n3 1\n", &[0b0110_0000], picture("u8x1", 3, &[255u8, 0, 0])),
        ("P5\n2 1\n255\n", b"\n\r", picture("u8x1", 2, &[10u8, 13])),
        ("P5\n2 1\n4095\n", &[0, 1, 15, 255], picture("u16x1", 2, &[16u16, 65535])),
        ("P6\n1 1\n65535\n", &[1, 2, 3, 4, 5, 6], picture("u16x3", 1, &[0x0102u16, 0x0304, 0x0506])),
        (pam, &[10, 2, 3, 4], picture("u16x2", 1, &[0x0A02u16, 0x0304])),
    ] {
        for header in [header.into(), header.replace('\n', "\r\n")] {
            assert_eq!(read(&[header.as_bytes(), samples].concat()).unwrap(), expected, "{header:?}");
        }
    }
    assert_eq!(read(b"P5\r1 1\r255\r\n").unwrap(), picture("u8x1", 1, &[10u8]));
}

#[test]
fn what_is_not_one_whole_image_is_refused() {
    assert_refused(b"P5 1 1 255\n\x07P5 1 1 255\n\x08", "one image a file");
    assert_refused(b"P5\r\n2 1\r\n255\r\n\x07", "cut short");
    assert_refused(b"P5 1 1 0\n\x00", "damaged");
    assert_refused(b"P5 1000000 1000000 255\n\x00", "limit of 64 GiB");
}

#[test]
fn pbm_takes_only_black_and_white() {
    let (codec, bilevel) = (Codec::Pnm(Kind::Pbm), picture("u8x1", 3, &[0u8, 255, 255, 255, 0, 0]));
    assert_eq!(read(&encode(codec, &bilevel)).unwrap(), bilevel);
    assert_fails(
        codec.encode(&picture("u8x1", 1, &[9u8]), &mut std::io::Cursor::new(Vec::new())),
        &["threshold"],
    );
}

#[test]
fn text_that_starts_like_a_header_is_no_image() {
    for text in ["P1 bugs are first", "P2\n\nnotes", "P7 Wednesday", "P50 latency", "P5"] {
        assert!(!crate::files::is_image(text.as_bytes()), "{text:?}");
    }
}
