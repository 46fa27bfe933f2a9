//! What the command does between file formats: implied colour and alpha, stacks, and bad files.

use anyhow::{Result, ensure};
use gpuimg_core::Pixel;
use gpuimg_reference::Raster;
use libtest_mimic::Trial;

use crate::support::{Target, Workspace, ensure_says, npy, trials};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        srgb_becomes_linear_and_comes_back,
        unlabelled_floats_stay_as_they_are,
        a_last_color_step_is_obeyed_and_an_earlier_one_is_a_working_space,
        a_last_convert_follows_the_implied_steps,
        compressed_video_is_sent_to_ffmpeg,
        hdr_is_tone_mapped_only_where_it_cannot_be_stated,
        light_without_alpha_is_kept_or_reported,
        pgm_and_ppm_get_their_channels,
        a_stack_goes_to_a_stack_or_by_the_page,
        a_further_image_goes_with_each_page,
        a_cut_file_leaves_the_old_output,
    ];
    #[cfg(target_os = "linux")]
    trials.extend(trials![an_absurd_size_is_refused_in_little_memory]);
    trials
}

fn dot<P: Pixel>(channels: &[u32]) -> Raster {
    Raster::from_fn(P::FORMAT, 1, 1, |_, _, channel| channels[channel])
}

fn workspace_with(source: &Raster) -> Result<Workspace> {
    Target::Named.device()?;
    let workspace = Workspace::new()?;
    workspace.write("in.npy", npy(source)).map(|()| workspace)
}

fn ensure_holds(workspace: &Workspace, name: &str, steps: &str, expected: &Raster) -> Result<()> {
    workspace.succeeds(&format!("run {name} read.npy {steps}"))?;
    workspace.ensure_npy("read.npy", expected)
}

/// A TIFF of one gray pixel a page, which claims to be `side` pixels square.
fn stack(side: u32, pixels: &[u8]) -> Vec<u8> {
    let mut file = b"II*\0".to_vec();
    for &pixel in pixels {
        let pixel_at = file.len() as u32 + 4;
        file.extend((pixel_at + 2).to_le_bytes());
        let tags = [(256u16, side), (257, side), (258, 8), (262, 1), (273, pixel_at), (279, 1)];
        file.extend([pixel, 0, tags.len() as u8, 0]);
        for (tag, value) in tags {
            file.extend([&tag.to_le_bytes()[..], &[4, 0, 1, 0, 0, 0], &value.to_le_bytes()].concat());
        }
    }
    [file, vec![0; 4]].concat()
}

fn srgb_becomes_linear_and_comes_back() -> Result<()> {
    let source = dot::<[u8; 3]>(&[188, 0, 255]);
    let workspace = workspace_with(&source)?;
    ensure_says(
        &workspace.succeeds("run in.npy out.exr")?.stderr,
        &["out.exr", "color:linear", "--transfer srgb"],
    )?;
    ensure_holds(&workspace, "out.exr", "convert:u8", &dot::<[u8; 3]>(&[128, 0, 255]))?;
    for name in ["out.png", "out.webp", "out.ppm"] {
        ensure_says(&workspace.succeeds(&format!("run out.exr {name}"))?.stderr, &["color:srgb"])?;
        ensure_holds(&workspace, name, "convert:u8", &source)?;
    }
    ensure_says(&workspace.succeeds("run out.exr out.y4m")?.stderr, &["color:bt709"])
}

fn unlabelled_floats_stay_as_they_are() -> Result<()> {
    let source = dot::<[f32; 3]>(&[-2.0, 0.5, 90.0].map(f32::to_bits));
    let workspace = workspace_with(&source)?;
    assert_eq!(workspace.succeeds("run in.npy out.exr")?.stderr, "");
    ensure_says(&workspace.succeeds("run out.exr out.tif")?.stderr, &["cannot record --transfer linear"])?;
    ensure_holds(&workspace, "out.tif", "", &source)
}

fn a_last_color_step_is_obeyed_and_an_earlier_one_is_a_working_space() -> Result<()> {
    let source = dot::<[u8; 3]>(&[188, 0, 255]);
    let workspace = workspace_with(&source)?;
    let printed = workspace.succeeds("run in.npy out.ppm color:linear convert:u8")?;
    ensure_says(&printed.stderr, &["cannot record --transfer linear"])?;
    ensure_holds(&workspace, "out.ppm", "", &dot::<[u8; 3]>(&[128, 0, 255]))?;
    workspace.succeeds("run in.npy out.ppm color:linear flip:x")?;
    ensure_holds(&workspace, "out.ppm", "convert:u8", &source)
}

fn a_last_convert_follows_the_implied_steps() -> Result<()> {
    let workspace = workspace_with(&dot::<[f32; 3]>(&[0.001, 0.0, 1.0].map(f32::to_bits)))?;
    workspace.succeeds("run in.npy dark.exr")?;
    workspace.succeeds("run dark.exr dark.png convert:u8")?;
    ensure_holds(&workspace, "dark.png", "", &dot::<[u8; 3]>(&[3, 0, 255]))?;
    // Gray is not rounded to the input's 8 bits on its way to 16.
    workspace.succeeds("run dark.png gray.pgm convert:u16")?;
    ensure_holds(&workspace, "gray.pgm", "", &dot::<u16>(&[7702]))
}

fn compressed_video_is_sent_to_ffmpeg() -> Result<()> {
    let workspace = Workspace::new()?;
    workspace.write("in.mp4", b"\0\0\0\x20ftypisom")?;
    workspace.fails("run in.mp4 out.y4m", 1, &["in.mp4", "-f yuv4mpegpipe"])
}

fn hdr_is_tone_mapped_only_where_it_cannot_be_stated() -> Result<()> {
    let workspace = workspace_with(&dot::<[u16; 3]>(&[45000, 40000, 30000]))?;
    workspace.succeeds("run in.npy pq.png --transfer pq")?;
    workspace.write("pq.y4m", b"YUV4MPEG2 W1 H1 C444p10\nFRAME\n\x80\x02\xF0\x01\x10\x02")?;
    for input in ["pq.png", "pq.y4m --transfer pq"] {
        ensure_says(&workspace.succeeds(&format!("run {input} implied.jpg"))?.stderr, &["tone mapped"])?;
        workspace.succeeds(&format!("run {input} asked.jpg color:srgb"))?;
        assert_eq!(workspace.read("implied.jpg")?, workspace.read("asked.jpg")?);
        ensure!(!workspace.succeeds(&format!("run {input} out.png"))?.stderr.contains("added"));
    }
    Ok(())
}

fn light_without_alpha_is_kept_or_reported() -> Result<()> {
    let flame = dot::<[f32; 4]>(&[1.0, 0.0, 0.0, 0.0].map(f32::to_bits));
    let workspace = workspace_with(&flame)?;
    workspace.succeeds("run in.npy in.exr")?;
    workspace.succeeds("run in.exr out.exr flip:x")?;
    ensure_holds(&workspace, "out.exr", "", &flame)?;
    workspace.succeeds("run in.exr out.ppm")?;
    ensure_holds(&workspace, "out.ppm", "", &dot::<[u16; 3]>(&[65535, 0, 0]))?;
    ensure_says(&workspace.succeeds("run in.exr out.png")?.stderr, &["unpremultiply", "whose alpha is 0"])
}

fn pgm_and_ppm_get_their_channels() -> Result<()> {
    let workspace = workspace_with(&dot::<[u8; 3]>(&[255, 0, 0]))?;
    ensure_says(&workspace.succeeds("run in.npy out.pgm")?.stderr, &["`gray`"])?;
    workspace.succeeds("run out.pgm out.ppm")?;
    ensure_holds(&workspace, "out.ppm", "", &dot::<[u8; 3]>(&[76; 3]))
}

fn a_stack_goes_to_a_stack_or_by_the_page() -> Result<()> {
    let workspace = Workspace::new()?;
    workspace.write("in/a.tif", stack(1, &[1, 2, 3]))?;
    workspace.succeeds("run in out")?;
    ensure_holds(&workspace, "out/a.tif", "--page 3", &dot::<u8>(&[3]))?;
    workspace.fails("run in/a.tif out.png", 2, &["3 pages", "out.png", "--page"])?;
    workspace.fails("run in/a.tif out.png --page 4", 2, &["in/a.tif", "no page 4"])
}

fn a_further_image_goes_with_each_page() -> Result<()> {
    let workspace = workspace_with(&dot::<u8>(&[100]))?;
    workspace.write("in.tif", stack(1, &[1, 2]))?;
    workspace.write("two.tif", stack(1, &[10, 20]))?;
    workspace.succeeds("run in.tif out.tif add add --with in.npy --with two.tif")?;
    ensure_holds(&workspace, "out.tif", "--page 1", &dot::<u8>(&[111]))?;
    ensure_holds(&workspace, "out.tif", "--page 2", &dot::<u8>(&[122]))?;
    workspace.fails("run in.npy out.tif add --with two.tif", 2, &["two.tif has 2 pages"])
}

fn a_cut_file_leaves_the_old_output() -> Result<()> {
    let workspace = Workspace::new()?;
    workspace.write("in.npy", npy(&Raster::from_fn(<[f32; 3]>::FORMAT, 9, 9, |x, y, _| (x * y) as u32)))?;
    workspace.write("old.tif", "an earlier result")?;
    for name in ["png", "jpg", "tif", "exr", "webp", "ppm", "npy"].map(|extension| format!("a.{extension}")) {
        workspace.succeeds(&format!("run in.npy {name}"))?;
        let file = workspace.read(&name)?;
        workspace.write(&name, &file[..file.len() * 2 / 3])?;
        workspace.fails(&format!("run {name} old.tif"), 1, &[&format!("cannot read {name}"), "cut short"])?;
    }
    // The first page has been written by the time that the second turns out to lie past the end.
    let mut file = stack(1, &[1, 2]);
    let length = file.len() - 8;
    file[length] = 200;
    workspace.write("a.tif", file)?;
    workspace.fails("run a.tif old.tif", 1, &["cannot read a.tif: page 2", "cut short"])
}

#[cfg(target_os = "linux")]
fn an_absurd_size_is_refused_in_little_memory() -> Result<()> {
    let workspace = Workspace::new()?;
    for side in [30_000, 200_000, 2_000_000] {
        workspace.write("a.tif", stack(side, &[1]))?;
        workspace.write("a.pgm", format!("P5 {side} {side} 255\n."))?;
        for name in ["a.tif", "a.pgm"] {
            let command = workspace.command("")?;
            let mut capped = std::process::Command::new("sh");
            capped
                .args(["-c", r#"ulimit -v 2000000 && exec "$0" run "$1" out.npy"#])
                .arg(command.get_program());
            let output = capped.arg(name).current_dir(command.get_current_dir().unwrap()).output()?;
            assert_eq!(output.status.code(), Some(1), "{name} of {side}");
            ensure_says(&String::from_utf8_lossy(&output.stderr), &[name, "damaged"])?;
        }
    }
    Ok(())
}
