use std::io::Cursor;

use anyhow::Result;
use gpuimg_core::{Range, Siting};

use super::*;

fn frames_of(reader: Result<Reader>, bytes: usize) -> Result<Vec<Vec<u8>>> {
    let (mut reader, mut frame, mut frames) = (reader?, vec![0; bytes], Vec::new());
    while reader.read_frame(&mut frame)? {
        frames.push(frame.clone());
    }
    Ok(frames)
}

fn y4m(content: &str) -> Result<Reader> {
    Reader::y4m(Box::new(Cursor::new(content.to_owned())))
}

#[test]
fn every_planar_format_survives_a_header() {
    for format in FileFormat::all().filter(|format| format.is_planar()) {
        let header = Header {
            siting: Header::states_siting(format).then_some(Siting::TopLeft),
            range: Some(Range::Full),
            ..Header::plain(Shape { size: Size::new(3, 5).unwrap(), format })
        };
        assert_eq!(Header::parse(&header.to_string()).unwrap(), header);
    }
}

#[test]
fn a_header_keeps_the_tags_that_stay_true() {
    for (given, written) in [
        (
            "W4 H2 F30000:1001 It A10:11 C420mpeg2 XYSCSS=420MPEG2 XNOTE=é",
            "W4 H2 F30000:1001 It A10:11 C420mpeg2 XNOTE=é",
        ),
        ("H2  W4 XCOLORRANGE=LIMITED F1:1\r", "W4 H2 F1:1 C420jpeg XCOLORRANGE=LIMITED"),
        ("W4 H2 XYSCSS=422P14", "W4 H2 C422p14"),
        ("W4 H2 Cmono16", "W4 H2 Cmono16"),
    ] {
        assert_eq!(
            Header::parse(&format!("YUV4MPEG2 {given}")).unwrap().to_string(),
            format!("YUV4MPEG2 {written}")
        );
    }
}

#[test]
fn formats_have_ffmpegs_names_too() {
    for (theirs, ours) in [
        ("yuv420p", "i420"),
        ("YUV444P10LE", "i444p10"),
        ("p010le", "p010"),
        ("yuyv422", "yuyv"),
        ("gray12le", "mono12"),
    ] {
        assert_eq!(theirs.parse::<FileFormat>().unwrap().to_string(), ours);
    }
}

#[test]
fn frames_may_have_tags_and_mono_gets_neutral_chroma() {
    let frames = frames_of(y4m("YUV4MPEG2 W3 H1 Cmono\nFRAME\nabcFRAME Xtag\ndef"), 7).unwrap();
    assert_eq!(frames, [b"abc\x80\x80\x80\x80", b"def\x80\x80\x80\x80"]);
    assert_eq!(frames_of(y4m("YUV4MPEG2 W1 H1 Cmono10\nFRAME\na\0"), 6).unwrap(), [b"a\0\0\x02\0\x02"]);
}

#[test]
fn a_bad_stream_names_its_fault() {
    for (content, cause) in [
        ("W2 H2", "cut short"),
        ("W2\n", "lacks the width or the height"),
        ("W-2 H2\n", "\"W-2\""),
        ("W0 H2\n", "cannot be 0x2"),
        ("W99999 H99999\n", "at most 4294967296"),
        ("W2 H2 C411\n", "C411"),
        ("W2 H2 C444alpha\n", "no alpha"),
        ("W2 H2 Im\n", "deinterlace"),
        ("W2 H2\n", "no frames"),
        ("W60000 H60000\nFRAME\nabc", "3 of the 5400000000 bytes of frame 1"),
        ("W2 H2\nFRAME\nabcdefFRAME\nab", "2 of the 6 bytes of frame 2"),
        ("W2 H2\nFRAME\nabcdefFRA", "frame 2: a Y4M header is cut short"),
        ("W2 H2\nFRAME\nabcdefgFRAME\n", "frame 2: it does not start with FRAME"),
    ] {
        let message = format!("{:#}", frames_of(y4m(&format!("YUV4MPEG2 {content}")), 6).unwrap_err());
        assert!(message.contains(cause), "{content:?}: {message}");
    }
}

#[test]
fn raw_frames_must_be_whole_whether_or_not_the_length_is_known() {
    let shape = Shape { size: Size::new(2, 2).unwrap(), format: "nv12".parse().unwrap() };
    for length in [Some(14), None] {
        let error = frames_of(Reader::raw(Box::new(Cursor::new([0; 14])), shape, length), 6).unwrap_err();
        assert!(error.to_string().contains("14 bytes are not a whole number of 2x2 nv12 frames"), "{error}");
    }
}
