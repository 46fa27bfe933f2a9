//! `gpuimg run` from a folder to a folder.

use anyhow::{Result, ensure};
use gpuimg_core::{Border, Pixel};
use gpuimg_reference::{Raster, reference};
use libtest_mimic::Trial;

use crate::support::{PHOTOGRAPH, Target, Workspace, decode_rgb, ensure_says, noise, npy, trials};

pub fn trials() -> Vec<Trial> {
    trials![
        every_image_is_processed_in_its_place,
        a_bad_file_is_reported_and_the_rest_go_on,
        equal_names_are_numbered,
        earlier_results_are_not_inputs,
        what_cannot_work_is_refused,
        a_missing_device_is_told_once,
    ]
}

fn source(index: usize) -> Raster {
    noise(u8::FORMAT, 17 + index, 13)
}

fn with_files(names: &[&str]) -> Result<Workspace> {
    let workspace = Workspace::new()?;
    for (index, name) in names.iter().enumerate() {
        workspace.write(name, npy(&source(index)))?;
    }
    Ok(workspace)
}

fn every_image_is_processed_in_its_place() -> Result<()> {
    Target::Named.device()?;
    let workspace = with_files(&["in/a.npy", "in/B.NPY", "in/deep/er/a.npy", "in/scan.001", "in/.a.npy"])?;
    workspace.write("in/notes.txt", "no image")?;
    let printed = workspace.succeeds("run in out/new median:3")?;
    ensure_says(&printed.stderr, &["left out: 1", "4 images were written"])?;
    for (index, name) in ["a.npy", "B.NPY", "deep/er/a.npy", "scan.001.npy"].into_iter().enumerate() {
        let expected = reference::median(&source(index), 3.into(), Border::Replicate);
        workspace.ensure_npy(&format!("out/new/{name}"), &expected)?;
    }
    Ok(())
}

fn a_bad_file_is_reported_and_the_rest_go_on() -> Result<()> {
    let workspace = with_files(&["in/a.npy", "in/z.npy", "out/cut.png"])?;
    workspace.write("in/cut.png", &PHOTOGRAPH[..PHOTOGRAPH.len() / 2])?;
    ensure_says(&workspace.run("run in out", 1)?.stderr, &["cannot read in/cut.png", "only 2 of 3"])?;
    workspace.ensure_npy("out/a.npy", &source(0))?;
    workspace.ensure_npy("out/z.npy", &source(1))?;
    workspace.ensure_npy("out/cut.png", &source(2))
}

fn equal_names_are_numbered() -> Result<()> {
    let workspace = with_files(&["in/a.npy", "in/a-2.npy"])?;
    workspace.write("in/a.png", PHOTOGRAPH)?;
    ensure_says(&workspace.succeeds("run in out --out-type NPY")?.stderr, &["a.png becomes out/a-3.npy"])?;
    workspace.ensure_npy("out/a.npy", &source(0))?;
    workspace.ensure_npy("out/a-2.npy", &source(1))?;
    workspace.ensure_npy("out/a-3.npy", &decode_rgb(PHOTOGRAPH)?)?;
    ensure_says(&workspace.succeeds("run in out --out-type png")?.stderr, &["a.npy becomes out/a-3.png"])
}

fn earlier_results_are_not_inputs() -> Result<()> {
    let workspace = with_files(&["in/a.npy", "in/b.npy", "in/out/a.npy"])?;
    ensure_says(&workspace.succeeds("run in in/out")?.stderr, &["2 images were written"])?;
    workspace.ensure_npy("in/out/a.npy", &source(0))
}

fn a_missing_device_is_told_once() -> Result<()> {
    let printed =
        with_files(&["in/a.npy", "in/b.npy", "in/c.npy"])?.run("--device cuda:99 run in out median:3", 1)?;
    ensure!(printed.stderr.matches("error:").count() == 1, "{}", printed.stderr);
    Ok(())
}

fn what_cannot_work_is_refused() -> Result<()> {
    let workspace = with_files(&["in/a.npy", "one.npy"])?;
    workspace.write("text/notes.txt", "no image")?;
    workspace.fails("run in in/../in", 2, &["a.npy is an input"])?;
    workspace.fails("run in one.npy", 2, &["name a folder"])?;
    workspace.fails("run in new.png", 2, &["name a folder"])?;
    workspace.fails("run in out --size 4x4", 2, &["video options"])?;
    workspace.fails("run in out --range full", 2, &["--range"])?;
    workspace.fails("run in out --out-type gif", 2, &["gif", "png"])?;
    workspace.fails("run one.npy two.npy --out-type png", 2, &["--out-type"])?;
    workspace.fails("run text out", 1, &["text holds no"])
}
