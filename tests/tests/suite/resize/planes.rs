//! Video that is resized plane by plane.

use anyhow::{Result, ensure};
use gpuimg_core::{Matrix, Siting, Spec, YuvFormat, YuvLayout};
use gpuimg_filters::{Chain, Destination, ResizeFilter, Step, VideoOptions};
use gpuimg_reference::resize::{Direction, Resizing};
use libtest_mimic::Trial;

use crate::frames::{random_frame, run_embedded};
use crate::support::{Target, Workspace, ensure_near, ensure_says, for_each_case, trials};

pub fn trials() -> Vec<Trial> {
    trials![chroma_keeps_its_sites, the_command_writes_the_new_size]
}

/// Chroma sample j lies at luma position `step * j + site`, before and after.
fn chroma_direction(luma: Direction, step: usize, site: f64) -> Direction {
    let (step, site) = (step as f64, if step == 1 { 0.0 } else { site });
    let in_luma = (site + 0.5) * luma.scale - 0.5;
    Direction {
        pixels: (luma.pixels as f64 / step).ceil() as usize,
        first_centre: (in_luma - site) / step + 0.5,
        ..luma
    }
}

fn chroma_keeps_its_sites() -> Result<()> {
    let stream = Target::Named.stream()?;
    let formats = [
        (YuvLayout::I420, Siting::Left, [0.0, 0.5]),
        (YuvLayout::I420, Siting::Center, [0.5, 0.5]),
        (YuvLayout::I420, Siting::TopLeft, [0.0, 0.0]),
        (YuvLayout::I422, Siting::Left, [0.0, 0.5]),
    ];
    let named = ResizeFilter::NAMED;
    let deep = ((YuvLayout::I420P10, Siting::Left, [0.0, 0.5]), named[6], (30, 18));
    let sizes = [(16, 9), (33, 40), (101, 57), (1, 1)];
    let cases = formats.into_iter().flat_map(|format| {
        named.into_iter().flat_map(move |filter| sizes.map(|size| (format, filter, size)))
    });
    for_each_case("planes", cases.chain([deep]), |&((layout, siting, sites), (name, filter), to), rng| {
        let from = (35 + rng.usize(..2), 19 + rng.usize(..2));
        let spec = Spec::yuv(YuvFormat { siting, ..YuvFormat::new(layout, Matrix::Bt709) }, from.0, from.1)?;
        let step: Step = format!("resize:{}x{},filter={name}", to.0, to.1).parse()?;
        let chain = Chain::new(spec, &[step], Destination::Video(VideoOptions::default()))?;
        ensure!(!chain.passes_through_rgb && chain.pipeline.spec() == spec.with_size(to.0, to.1)?);
        let source = random_frame(spec, rng);
        let found = run_embedded(&stream, &chain.pipeline.build(stream.device()), &source, rng)?;

        let (luma, steps) = (Resizing::new(filter, from, to), <[usize; 2]>::from(layout.subsampling()));
        let chroma =
            Resizing(filter, [0, 1].map(|axis| chroma_direction(luma.1[axis], steps[axis], sites[axis])));
        let most = f64::from((1 << layout.bits()) - 1);
        [luma, chroma, chroma].iter().enumerate().try_for_each(|(plane, resizing)| {
            let exact = |x, y, _| resizing.at(x, y, |x, y| source.code(plane, x, y)).min(most);
            ensure_near(&found.planes[plane], 0.06, exact)
        })
    })
}

fn the_command_writes_the_new_size() -> Result<()> {
    Target::Named.device()?;
    let flat = |width: usize, height: usize| {
        let chroma = width.div_ceil(2) * height.div_ceil(2);
        let frame =
            [b"FRAME\n".to_vec(), vec![81; width * height], vec![90; chroma], vec![240; chroma]].concat();
        [format!("YUV4MPEG2 W{width} H{height} F25:1 Ip A1:1 C420mpeg2\n").into_bytes(), frame.repeat(2)]
            .concat()
    };
    let workspace = Workspace::new()?;
    workspace.write("in.y4m", flat(1280, 16))?;
    let printed = workspace.succeeds("run in.y4m out.y4m resize:200x30,filter=area resize:101x11")?;
    ensure!(workspace.read("out.y4m")? == flat(101, 11), "the header or the frames differ");
    // Players would take video this small to be BT.601.
    ensure_says(&printed.stderr, &["cannot record --matrix bt709"])
}
