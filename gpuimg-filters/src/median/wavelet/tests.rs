//! Batches, which at the real budget only images too large for the host device need.

use gpuimg_core::{Border, Device, Image};

use super::*;

#[test]
fn the_budget_does_not_change_the_result() -> Result<()> {
    let stream = Device::best()?.stream()?;
    let mut rng = fastrand::Rng::with_seed(1);
    let pixels = Vec::from_iter((0..2100 * 20).map(|_| [(); 3].map(|()| rng.u8(..))));
    let src = Image::from_pixels(&stream, 2100, 20, &pixels)?;
    let (src, selection) = (src.view().into_dynamic(), Selection { window: (9, 7).into(), rank: 20 });
    let filter = |budget_bytes| {
        let wavelet =
            Wavelet { budget_bytes, ..Wavelet::new(stream.device().info().arch, src.format(), selection) };
        let mut dst = Image::with_format(&stream, src.format(), src.width(), src.height())?;
        wavelet.launch(&stream, src, dst.view_mut(), Border::Reflect.to_arg(src.format())?)?;
        dst.view().to_bytes(&stream)
    };
    let batches = |budget_bytes| {
        Vec::from_iter(
            Tiling::new(src.layout(), selection.window, budget_bytes).batches().map(|(_, tiles)| tiles),
        )
    };
    assert_eq!(batches(BUDGET_BYTES), [9]);
    let expected = filter(BUDGET_BYTES)?;
    // The shortest tiles, taller ones, and whole strips in batches of which the last is short.
    for (budget_bytes, tiles) in [(0, &[1; 27][..]), (750_000, &[1; 18]), (4_500_000, &[5, 4])] {
        assert_eq!(batches(budget_bytes), tiles);
        assert!(filter(budget_bytes)? == expected, "in {budget_bytes} bytes");
    }
    Ok(())
}
