//! Through RGB: what is assumed, what comes out, and what the output says of itself.

use anyhow::{Result, ensure};
use gpuimg_core::Pixel;
use gpuimg_reference::Raster;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use libtest_mimic::Trial;

use crate::support::{Target, Workspace, ensure_says, npy, trials};

pub fn trials() -> Vec<Trial> {
    trials![
        one_frame_becomes_rgb_by_the_options,
        an_image_becomes_one_frame,
        a_level_is_in_the_units_of_integer_rgb,
        sdr_white_becomes_hdr10_reference_white,
        a_png_carries_its_colour_to_the_next_run,
        a_profile_is_dropped_once_it_is_untrue,
    ]
}

/// A 2x2 Y4M of one frame.
fn y4m(tags: &str, codes: &[u8]) -> Vec<u8> {
    [format!("YUV4MPEG2 W2 H2 F25:1 Ip A1:1 {tags}\nFRAME\n").as_bytes(), codes].concat()
}

fn flat<P: Pixel>(rgb: [u32; 3]) -> Raster {
    Raster::from_fn(P::FORMAT, 2, 2, |_, _, channel| rgb[channel])
}

fn has(file: &[u8], part: &[u8]) -> bool {
    file.windows(part.len()).any(|window| window == part)
}

fn workspace_with(name: &str, content: Vec<u8>) -> Result<Workspace> {
    Target::Named.device()?;
    let workspace = Workspace::new()?;
    workspace.write(name, content).map(|()| workspace)
}

fn one_frame_becomes_rgb_by_the_options() -> Result<()> {
    let workspace = workspace_with("in.y4m", y4m("C420jpeg", &[81, 81, 81, 81, 90, 240]))?;
    let printed = workspace.succeeds("run in.y4m out.npy")?;
    ensure_says(&printed.stderr, &["assuming --matrix bt601 --range limited --transfer bt709"])?;
    workspace.ensure_npy("out.npy", &flat::<[u8; 3]>([254, 0, 0]))?;

    let options = "--matrix bt709 --range full --transfer bt709 --primaries bt709";
    ensure!(!workspace.succeeds(&format!("run in.y4m out.npy {options}"))?.stderr.contains("assuming"));
    workspace.ensure_npy("out.npy", &flat::<[u8; 3]>([255, 36, 10]))?;

    workspace.write("deep.y4m", y4m("Cmono10", &940u16.to_le_bytes().repeat(4)))?;
    workspace.succeeds("run deep.y4m out.npy")?;
    workspace.ensure_npy("out.npy", &flat::<[u16; 3]>([65535; 3]))
}

fn an_image_becomes_one_frame() -> Result<()> {
    let workspace = workspace_with("in.npy", npy(&flat::<[u8; 3]>([255, 0, 0])))?;
    ensure_says(
        &workspace.succeeds("run in.npy out.y4m --matrix bt709")?.stderr,
        &["cannot record --matrix bt709"],
    )?;
    assert_eq!(workspace.read("out.y4m")?, y4m("C420mpeg2 XCOLORRANGE=LIMITED", &[63, 63, 63, 63, 102, 240]));
    Ok(())
}

fn a_level_is_in_the_units_of_integer_rgb() -> Result<()> {
    let tags = "C420mpeg2 XCOLORRANGE=FULL";
    let workspace = workspace_with("in.y4m", y4m(tags, &[0, 100, 101, 255, 128, 128]))?;
    workspace.succeeds("run in.y4m out.y4m threshold:100")?;
    assert_eq!(workspace.read("out.y4m")?, y4m(tags, &[0, 0, 255, 255, 128, 128]));
    Ok(())
}

/// ITU-R BT.2408 puts it at 58% of PQ, which is code 573.
fn sdr_white_becomes_hdr10_reference_white() -> Result<()> {
    let workspace = workspace_with("in.y4m", y4m("C420mpeg2", &[235, 235, 235, 235, 128, 128]))?;
    let printed = workspace.succeeds("run in.y4m out.y4m color:pq median:3")?;
    ensure_says(&printed.stderr, &["Y4M cannot record --matrix bt2020 --transfer pq --primaries bt2020"])?;
    let codes = [573u16, 573, 573, 573, 512, 512].map(u16::to_le_bytes);
    assert_eq!(workspace.read("out.y4m")?, y4m("C420p10 XCOLORRANGE=LIMITED", codes.as_flattened()));
    Ok(())
}

fn a_png_carries_its_colour_to_the_next_run() -> Result<()> {
    let workspace = workspace_with("in.npy", npy(&flat::<[u8; 3]>([200, 100, 50])))?;
    ensure_says(&workspace.succeeds("run in.npy pq.png color:pq")?.stderr, &["assuming --transfer srgb"])?;
    ensure!(has(&workspace.read("pq.png")?, b"cICP\x09\x10\x00\x01"), "there is no cICP chunk for PQ");
    ensure_says(&workspace.succeeds("run pq.png pq.tif")?.stderr, &["cannot record --transfer pq"])?;

    let printed = workspace.succeeds("run pq.png out.npy color:linear color:srgb convert:u8")?;
    ensure!(!printed.stderr.contains("assuming"), "{}", printed.stderr);
    workspace.ensure_npy("out.npy", &flat::<[u8; 3]>([200, 100, 50]))
}

fn a_profile_is_dropped_once_it_is_untrue() -> Result<()> {
    let mut file = Vec::new();
    let mut encoder = PngEncoder::new(&mut file);
    encoder.set_icc_profile([&[0; 16][..], b"RGB ", &[0; 108]].concat())?;
    encoder.write_image(&[200, 100, 50], 1, 1, ExtendedColorType::Rgb8)?;
    let workspace = workspace_with("in.png", file)?;
    for (step, is_kept) in [("convert:u16", true), ("gray", false), ("color:srgb", false)] {
        workspace.succeeds(&format!("run in.png out.png {step}"))?;
        assert_eq!(has(&workspace.read("out.png")?, b"iCCP"), is_kept, "{step}");
    }
    Ok(())
}
