use super::*;

#[test]
fn lists_each_step_on_each_format_once_after_cores_kernels() {
    let text = r#"
        [[kernels]]
        steps = ["median:3", "median:3,border=wrap", "median:1x3"]
        formats = ["u8x1", "f32x3"]
    "#;
    let kernels = Manifest::parse(text).unwrap().kernels(&[Arch::HOPPER, Arch::HOPPER]).unwrap();
    let labels = Vec::from_iter(kernels.iter().map(|kernel| kernel.label.as_str()));
    let core = gpuimg_core::kernel::core_sources().len();
    assert_eq!(labels[core..], ["median:3 u8x1", "median:3 f32x3", "median:1x3 u8x1", "median:1x3 f32x3"]);
}

#[test]
fn a_bad_manifest_names_its_fault() {
    for (entry, expected) in [
        ("steps = ['median:4']\nformats = ['u8x1']", ["line 2", "must be odd"]),
        ("steps = ['median:3']\nformats = ['u8x5']", ["line 3", "not a format"]),
        ("step = ['median:3']\nformats = ['u8x1']", ["line 2", "unknown field `step`"]),
        ("steps = ['median:3']", ["line 1", "missing field `formats`"]),
        ("steps = []\nformats = ['u8x1']", ["entry 1", "at least one step"]),
    ] {
        let error = Manifest::parse(&format!("[[kernels]]\n{entry}")).err().expect(entry).to_string();
        assert!(expected.iter().all(|part| error.contains(part)), "{error}");
    }
}
