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

#[test]
fn a_sweep_adds_its_rows_to_a_file_that_ranks_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let run = |args: &str| {
        let mut bench = Command::new(env!("CARGO_BIN_EXE_gpuimg-bench"));
        let output =
            bench.args(args.split(' ')).env("GPUIMG_DEVICE", "host").current_dir(&folder).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.success(), text)
    };
    let sweep = "--sweep --shrink 128 --pattern noise --pixel u8x1 --op";
    let (is_ok, text) = run(&format!("{sweep} median,histogram,one-stage --window 3"));
    assert!(is_ok && text.contains("Wrong or failed: 0 of 33 rows"), "{text}");
    let (is_ok, rankings) = run("--rank sweep.csv");
    assert!(is_ok && rankings.contains("of 12 rows are over 1.3x") && text.contains(&rankings), "{rankings}");

    // A row that fails does not stop the next, and the earlier sweep's rows stay.
    let (is_ok, text) = run(&format!("{sweep} user-box,histogram --window 4 --shape tiny"));
    assert!(!is_ok && text.contains("Wrong or failed: 1 of 2 rows"), "{text}");
    assert!(run("--rank sweep.csv").1.contains("Wrong or failed: 1 of 34 rows"));
}
