use super::*;

fn row(op: &str, window: &str, us: f64) -> Row {
    Row {
        op: op.into(),
        pixel: "u8x1".into(),
        window: window.into(),
        us,
        device: "GPU".into(),
        ..Row::default()
    }
}

#[test]
fn merging_replaces_by_key_keeps_the_rest_and_sorts() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/figures.csv");
    merge(&path, &[row("upload", "", 600.0), row("median", "11", 70.0), row("median", "3", 12.0)]).unwrap();
    let faster = Row { npp_us: Some(40.004), ..row("median", "3", 10.126) };
    merge(&path, &[row("median", "3x9", 20.0), faster]).unwrap();
    assert_eq!(
        fs::read_to_string(&path).unwrap(),
        "op,pixel,window,us,npp_us,copy_us,raw_us,device\n\
         median,u8x1,3,10.13,40.0,,,GPU\n\
         median,u8x1,3x9,20.0,,,,GPU\n\
         median,u8x1,11,70.0,,,,GPU\n\
         upload,u8x1,,600.0,,,,GPU\n"
    );
}

#[test]
fn a_file_that_would_lose_something_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("figures.csv");
    for text in [
        "op,pixel,window,us,device\nbox,u8x1,3,fast,GPU\n",
        "op,pixel,window,us,device,note\nbox,u8x1,3,9,GPU,x\n",
    ] {
        fs::write(&path, text).unwrap();
        let error = merge(&path, &[row("median", "3", 12.0)]).unwrap_err();
        assert!(error.to_string().contains("figures.csv"), "{error:#}");
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}
