//! Runs the benchmark on the host device, so that it keeps working between visits to a GPU.

use std::process::Command;

#[test]
fn every_kind_of_row_runs_and_an_odd_run_is_not_recorded() {
    let folder = tempfile::tempdir().unwrap();
    let ops = [
        "median",
        "median-wavelet",
        "mean",
        "launch",
        "upload-pinned",
        "download-pageable",
        "frames-nv12-rgb",
        "steps-graph",
        "first-use",
        "gl-tile-means",
        "gl-pyramid",
    ];
    let output = Command::new(env!("CARGO_BIN_EXE_gpuimg-bench"))
        .args(["--op", &ops.join(",")])
        .args(
            "--pixel u8x1 --window 3 --size 301x199 --offset 1 --tight --pattern noise --csv out.csv"
                .split(' '),
        )
        .env("GPUIMG_DEVICE", "host")
        .current_dir(&folder)
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{text}{}", String::from_utf8_lossy(&output.stderr));
    assert!(ops.iter().all(|op| text.lines().any(|line| line.starts_with(op))), "{text}");
    assert!(!folder.path().join("out.csv").exists());
}
