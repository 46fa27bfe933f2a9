//! `gpuimg stats`.

use anyhow::Result;
use libtest_mimic::Trial;

use crate::support::{Workspace, ensure_says, npy, raster, trials};

pub fn trials() -> Vec<Trial> {
    trials![it_prints_json_and_a_table, numbers_that_are_not_finite_are_null, failures_name_their_cause]
}

fn it_prints_json_and_a_table() -> Result<()> {
    let workspace = Workspace::new()?;
    workspace.write("in.npy", npy(&raster("u8x3", "1 0 9  3 0 9; 1 5 9  3 5 9")))?;
    let printed = workspace.succeeds("stats in.npy --tile 1x2 --json")?;
    let expected = r#"{"width": 2, "height": 2, "channels": 3, "sum": [8, 10, 36], "mean": [2, 2.5, 9], "std": [1, 2.5, 0], "min": [1, 0, 9], "max": [3, 5, 9], "tiles": [[[1, 2.5, 9], [3, 2.5, 9]]]}"#;
    assert_eq!(printed.stdout.trim_end(), expected);
    ensure_says(&printed.stderr, &["device: "])?;

    let table = workspace.succeeds("stats in.npy --tile 2x1")?.stdout;
    let words = Vec::from_iter(table.split_whitespace()).join(" ");
    ensure_says(&words, &["2x2 u8x3 sum 8 10 36 mean 2 2.5 9", "max at 1,0 0,1 0,0", "tiles 2,0,9 2,5,9"])
}

fn numbers_that_are_not_finite_are_null() -> Result<()> {
    let workspace = Workspace::new()?;
    workspace.write("in.npy", npy(&raster("f32x1", "NaN 1e30 inf")))?;
    let lists =
        r#""sum": [null], "mean": [null], "std": [null], "min": [1.0000000150474662e30], "max": [null]}"#;
    ensure_says(&workspace.succeeds("stats in.npy --json")?.stdout, &[lists])
}

fn failures_name_their_cause() -> Result<()> {
    let workspace = Workspace::new()?;
    workspace.write("text.png", "not an image")?;
    workspace.write("in.y4m", "YUV4MPEG2 W1 H1 Cmono\nFRAME\n0")?;
    workspace.fails("stats in.y4m", 1, &["takes a PNG", "gpuimg run IN frame.png"])?;
    workspace.fails("stats missing.png", 1, &["cannot read missing.png"])?;
    workspace.fails("stats text.png", 1, &["cannot read text.png"])?;
    workspace.fails("stats text.png --tile 0x4", 2, &["0x4", "1 or more"])?;
    workspace.fails("stats text.png --tile big", 2, &["big"])
}
