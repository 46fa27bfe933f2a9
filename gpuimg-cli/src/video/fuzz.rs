//! Seeded runs of scrambled Y4M lines and option values.

use fastrand::Rng;

use super::y4m::{FRAME_MARK, check_frame_line};
use super::{FileFormat, Header, Size, Y4M_SIGNATURE};

const ROUNDS: usize = 20_000;

const TAGS: &[&str] = &["W", "H", "C", "F", "A", "I", "X", "XYSCSS=", "XCOLORRANGE=", "é", ""];
const VALUES: &[&str] = &[
    "0",
    "1",
    "3",
    "16",
    "-1",
    "+2",
    "65536",
    "67108865",
    "4294967296",
    "18446744073709551616",
    "420",
    "422",
    "444",
    "420jpeg",
    "420MPEG2",
    "p10",
    "p16",
    "mono",
    "nv12",
    "yuv",
    "gray",
    "le",
    "FULL",
    "limited",
    "m",
    "p",
    "x",
    "X",
    ":",
    "25:1",
    "1:0",
    "=",
    "\t",
    "\r",
    "\0",
    "é",
    "\u{a0}",
];

fn value(rng: &mut Rng) -> String {
    (0..[0, 1, 1, 1, 2, 3][rng.usize(..6)]).map(|_| VALUES[rng.usize(..VALUES.len())]).collect()
}

fn tags(rng: &mut Rng) -> String {
    (0..rng.usize(..5)).map(|_| format!(" {}{}", TAGS[rng.usize(..TAGS.len())], value(rng))).collect()
}

#[test]
fn a_header_is_refused_or_survives_being_written() {
    let (mut rng, mut accepted) = (Rng::with_seed(1), 0);
    for _ in 0..ROUNDS {
        let line = format!(
            "{Y4M_SIGNATURE}{}{}",
            [" W6 H4", " W65536 H65536", " W6"][rng.usize(..3)],
            tags(&mut rng)
        );
        let Ok(mut header) = Header::parse(&line) else { continue };
        accepted += 1;
        let Size { width, height } = header.shape.size;
        assert!(
            (width * height..=6 * width * height).contains(&header.shape.file_bytes().unwrap()),
            "{line:?}"
        );
        #[cfg(feature = "view")]
        header.frame_period();
        header.invert_aspect();

        let mut again = Header::parse(&header.to_string()).unwrap();
        [&mut header, &mut again].into_iter().for_each(|header| header.other_tags.sort());
        assert_eq!(again, header, "{line:?}");
    }
    assert!((ROUNDS / 10..ROUNDS * 9 / 10).contains(&accepted), "{accepted} were accepted");
}

#[test]
fn a_frame_line_needs_its_mark_and_may_have_any_tags() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..ROUNDS {
        let (tags, damage) = (tags(&mut rng), value(&mut rng));
        assert!(check_frame_line(&format!("{FRAME_MARK}{tags}")).is_ok(), "{tags:?}");
        let (start, end) = FRAME_MARK.split_at(rng.usize(1..FRAME_MARK.len()));
        assert_eq!(check_frame_line(&format!("{start}{damage}{end}{tags}")).is_ok(), damage.is_empty());
    }
}

#[test]
fn sizes_and_formats_are_refused_or_survive_being_written() {
    let (mut rng, mut accepted) = (Rng::with_seed(1), [0; 2]);
    for _ in 0..ROUNDS {
        let text = [value(&mut rng), value(&mut rng)].join(["x", ""][rng.usize(..2)]);
        if let Ok(size) = text.parse::<Size>() {
            assert_eq!(format!("{}x{}", size.width, size.height).parse::<Size>().unwrap(), size);
            accepted[0] += 1;
        }
        if let Ok(format) = text.parse::<FileFormat>() {
            assert_eq!(format.to_string().parse::<FileFormat>().unwrap(), format);
            accepted[1] += 1;
        }
    }
    assert!(!accepted.contains(&0), "{accepted:?}");
}
