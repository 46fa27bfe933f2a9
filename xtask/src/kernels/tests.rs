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
fn stats_has_the_commands_kernels() {
    let kernels =
        Manifest::parse("[[stats]]\nformats = ['u16x3']").unwrap().kernels(&[Arch::HOPPER]).unwrap();
    let entries = Vec::from_iter(kernels.iter().map(|kernel| kernel.source.entry()));
    assert!(entries.ends_with(&["reduce", "reduce", "reduce", "small_tiles"]), "{entries:?}");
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

#[test]
fn a_chain_has_the_kernels_of_any_size_matrix_range_and_siting() {
    use gpuimg_core::{Matrix, Range, Siting, Spec, YuvFormat, YuvLayout};
    use gpuimg_filters::{Chain, Destination, VideoOptions};

    let text = "[[chains]]\nsteps = ['median:3', 'color:pq']\ninputs = ['nv12']\noutput = 'raw'";
    let kernels = Manifest::parse(text).unwrap().kernels(&[Arch::HOPPER]).unwrap();
    let format = YuvFormat {
        layout: YuvLayout::Nv12,
        matrix: Matrix::Bt601,
        range: Range::Full,
        siting: Siting::Center,
    };
    let steps = ["median:3", "color:pq"].map(|step| step.parse().unwrap());
    let chain =
        Chain::new(Spec::yuv(format, 719, 405).unwrap(), &steps, Destination::Video(VideoOptions::default()));
    for source in chain.unwrap().pipeline.sources(Arch::HOPPER) {
        assert!(kernels.iter().any(|kernel| kernel.source == source), "{} is missing", source.name());
    }
}

#[test]
fn a_crop_of_any_size_has_its_kernels() {
    let sources = |entry: &str, crop: &str| {
        let manifest = Manifest::parse(&entry.replace("CROP", crop)).unwrap();
        Vec::from_iter(manifest.kernels(&[Arch::HOPPER]).unwrap().into_iter().map(|kernel| kernel.source))
    };
    for entry in [
        "[[kernels]]\nsteps = ['crop:CROP']\nformats = ['u8x3']",
        "[[chains]]\nsteps = ['crop:CROP', 'median:3']\ninputs = ['u8x3', 'i420']",
    ] {
        for crop in ["100x100", "1920x1080", "100000x64"] {
            assert!(sources(entry, crop) == sources(entry, "1x1"), "{crop} in {entry}");
        }
    }
}

#[test]
fn a_later_fault_is_not_blamed_on_the_size() {
    for first in ["tensor:224x224,filter=lanczos", "crop:1920x1080", "crop:100000x64"] {
        let text = format!("[[chains]]\nsteps = ['{first}', 'clahe:2']\ninputs = ['f32x3']");
        let error = Manifest::parse(&text).unwrap().kernels(&[Arch::HOPPER]).err().expect(first);
        assert!(format!("{error:#}").contains("u16"), "{error:#}");
    }
}

#[test]
fn a_bad_chain_names_its_fault() {
    for (entry, expected) in [
        ("inputs = ['i421']", ["line 3", "u8x3", "nv12"]),
        ("inputs = []", ["chain 1", "nothing", "one input"]),
        ("inputs = ['u8x3']\nout-format = 'i420'", ["chain 1", "out-format", "y4m"]),
    ] {
        let manifest = Manifest::parse(&format!("[[chains]]\nsteps = ['gray']\n{entry}"));
        let error = manifest.and_then(|manifest| manifest.kernels(&[Arch::HOPPER])).err().expect(entry);
        assert!(expected.iter().all(|part| format!("{error:#}").contains(part)), "{error:#}");
    }
}
