//! Conversion on the way out, and writing whole or not at all.

use std::fs;
use std::io::Write;
use std::path::Path;

use gpuimg_core::f16;
use tempfile::tempdir;

use super::super::{Output, Picture, replace};
use super::{assert_fails, picture, read};
use crate::report::Usage;

/// What a file of this name holds after `picture` is written to it, and the notice given.
fn written(name: &str, picture: &Picture) -> (Picture, Option<String>) {
    let folder = tempdir().unwrap();
    let path = folder.path().join(name);
    let notice = Output::new(&path).unwrap().convert_and_write(picture).unwrap();
    (read(&fs::read(&path).unwrap()).unwrap(), notice)
}

fn write_dot(path: &Path) {
    let dot = picture("u8x1", 1, &[7u8]);
    Output::new(path).unwrap().write(&dot).unwrap();
    assert_eq!(read(&fs::read(path).unwrap()).unwrap(), dot);
}

fn file_count(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn png_takes_other_types_as_u16_at_full_scale() {
    let floats = [0.0, 0.25, 1.0, -1.0, 2.0, f32::NAN];
    for source in [picture("f32x2", 3, &floats), picture("f16x2", 3, &floats.map(f16::from_f32))] {
        let (result, notice) = written("out.png", &source);
        assert_eq!(result, picture("u16x2", 3, &[0u16, 16384, 65535, 0, 65535, 0]));
        assert!(notice.unwrap().contains("u16x2, with 3 samples clipped"));
    }
    let (result, _) = written("out.png", &picture("i16x1", 3, &[-5i16, 1, 32767]));
    assert_eq!(result, picture("u16x1", 3, &[0u16, 2, 65535]));
}

#[test]
fn jpeg_takes_u8_without_alpha() {
    let (result, notice) = written("out.JPG", &picture("u16x2", 1, &[100 * 257 + 129u16, 9]));
    assert_eq!(result, picture("u8x1", 1, &[101u8]));
    assert!(notice.unwrap().contains("u8x1, without alpha"));
}

#[test]
fn nothing_is_said_when_nothing_changes() {
    let source = picture("f32x1", 1, &[-3.5f32]);
    assert_eq!(written("out.Tiff", &source), (source, None));
}

#[test]
fn a_bad_path_is_refused_before_any_work() {
    let folder = tempdir().unwrap();
    let output = |name| Output::new(&folder.path().join(name));
    for name in ["out.xyz", "out"] {
        assert!(output(name).unwrap_err().is::<Usage>());
    }
    assert_fails(output("out.MP4"), &["out.MP4", "| ffmpeg -i - out.mp4"]);
    assert_fails(output("missing/out.png"), &["out.png", "no folder"]);
    output("out.png").unwrap();
    assert_eq!(file_count(folder.path()), 0);
    fs::create_dir(folder.path().join("folder.png")).unwrap();
    assert_fails(output("folder.png"), &["folder.png", "name of a file"]);
}

#[test]
fn a_failure_leaves_the_folder_as_it_was() {
    let folder = tempdir().unwrap();
    let (old, new) = (folder.path().join("old.jpg"), folder.path().join("new.jpg"));
    fs::write(&old, "old").unwrap();
    for path in [&old, &new] {
        assert_fails(Output::new(path).unwrap().write(&picture("u8x1", 70_000, &[0u8; 70_000])), &["65500"]);
        let halfway = replace::write(path, |out| {
            out.write_all(&vec![0; 1 << 20])?;
            anyhow::bail!("disk full")
        });
        assert_fails(halfway, &["disk full"]);
    }
    assert_eq!(fs::read(&old).unwrap(), b"old");
    assert_eq!(file_count(folder.path()), 1);
    write_dot(&old);
}

#[cfg(unix)]
#[test]
fn permissions_are_those_of_a_new_file_or_of_the_old_one() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempdir().unwrap();
    let (ordinary, path) = (folder.path().join("ordinary"), folder.path().join("out.png"));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&ordinary, "").unwrap();
    write_dot(&path);
    assert_eq!(mode(&path), mode(&ordinary));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o660)).unwrap();
    write_dot(&path);
    assert_eq!(mode(&path), 0o660);
}

#[cfg(unix)]
#[test]
fn a_link_is_written_through() {
    use std::os::unix::fs::symlink;

    let folder = tempdir().unwrap();
    let (link, cycle) = (folder.path().join("link.png"), folder.path().join("cycle.png"));
    symlink("target.png", &link).unwrap();
    // First the link dangles, then its target exists.
    for _ in 0..2 {
        write_dot(&link);
        assert!(link.is_symlink() && folder.path().join("target.png").is_file());
    }
    symlink("cycle.png", &cycle).unwrap();
    assert_fails(Output::new(&cycle), &["cycle.png"]);
}

#[cfg(target_os = "linux")]
#[test]
fn every_codec_tells_a_full_disk() {
    for (extension, codec) in super::Codec::EXTENSIONS {
        let mut full = fs::File::options().write(true).open("/dev/full").unwrap();
        let black = Picture::zeroed(codec.nearest("u8x3".parse().unwrap()).unwrap(), 1, 1).unwrap();
        let error = codec.encode(&black, &mut full).unwrap_err();
        let kind = error.downcast_ref::<std::io::Error>().map(std::io::Error::kind);
        assert_eq!(kind, Some(std::io::ErrorKind::StorageFull), "{extension}");
    }
}
