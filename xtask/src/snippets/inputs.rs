//! Tiny files with the names that the manual's commands read. A command that reads another needs it added here.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use tiff::encoder::{TiffEncoder, colortype::Gray16};
use xshell::{Shell, cmd};

use crate::workspace;

/// Each file, with ffmpeg's pixel format.
const PICTURES: [(&str, &str); 9] = [
    ("in.png", "rgb24"),
    ("photo.jpg", "yuvj420p"),
    ("photos/one.jpg", "yuvj420p"),
    ("sky.png", "gray16be"),
    ("in.mp4", "yuv420p"),
    ("in.y4m", "yuv420p"),
    ("clip.y4m", "yuv420p"),
    ("sdr.y4m", "yuv420p"),
    ("film.mkv", "yuv420p10le"),
];

/// Makes them in the shell's folder.
pub fn make(shell: &Shell, command: &Path) -> Result<()> {
    shell.create_dir("photos")?;
    let outputs = PICTURES.into_iter().flat_map(|(name, format)| ["-pix_fmt", format, name]);
    cmd!(shell, "ffmpeg -nostdin -v error -f lavfi -i testsrc=size=64x48:rate=1:duration=1 {outputs...}")
        .quiet()
        .run()?;
    cmd!(shell, "{command} --device host run sky.png sky.npy").quiet().ignore_stderr().run()?;
    shell.write_file("frame.yuv", vec![128; 1920 * 1080 * 3 / 2])?;
    shell.write_file("kernels.toml", "[[kernels]]\nsteps = ['median:5']\nformats = ['u8x3']\n")?;
    for (name, source) in
        [("samples/chelsea.png", "samples/chelsea.png"), ("mine.cu", "gpuimg-filters/examples/emboss.cu")]
    {
        shell.write_file(name, shell.read_binary_file(workspace::root().join(source))?)?;
    }
    let mut stack = TiffEncoder::new(File::create(shell.current_dir().join("cells.tif"))?)?;
    Ok((0..3).try_for_each(|page| stack.write_image::<Gray16>(8, 8, &[page; 64]))?)
}
