//! Colour spaces in f64, with each formula in the form that its standard gives. Light is in nits.

use gpuimg_core::{Color, Primaries, Transfer};

/// Red, green and blue.
pub type Rgb = [f64; 3];

/// Reference white, from BT.2408.
pub const WHITE: f64 = 203.0;

const PQ_M1: f64 = 0.1593017578125;
const PQ_M2: f64 = 78.84375;
const PQ_C1: f64 = 0.8359375;
const PQ_C2: f64 = 18.8515625;
const PQ_C3: f64 = 18.6875;

const HLG_A: f64 = 0.17883277;
const HLG_B: f64 = 1.0 - 4.0 * HLG_A;
const HLG_GAMMA: f64 = 1.2;
const HLG_DISPLAY: f64 = 1000.0;

/// What `ConvertColor` must give for `signal`, with full scale as 1.
pub fn convert(signal: Rgb, from: Color, to: Color, source_peak: Option<f64>) -> Rgb {
    if from == to {
        return signal;
    }
    let source = to_nits(signal, from);
    let light = change_primaries(source, from.primaries, to.primaries);
    let is_sdr = |color: Color| matches!(color.transfer, Transfer::Srgb | Transfer::Bt1886);
    let is_hdr = |color: Color| matches!(color.transfer, Transfer::Pq | Transfer::Hlg);
    let peak = source_peak.or(is_hdr(from).then_some(1000.0)).filter(|_| !is_sdr(from));
    let enters_hlg = to.transfer == Transfer::Hlg && from.transfer != Transfer::Hlg;
    let (peak, ceiling) = match peak {
        Some(peak) if is_sdr(to) => (peak, WHITE),
        Some(peak) if enters_hlg && peak > HLG_DISPLAY => (peak, HLG_DISPLAY),
        _ => return to_signal(light, to),
    };
    if luminance(light, to.primaries) <= 0.0 {
        return to_signal([0.0; 3], to);
    }
    let gain = eetf(greatest(source), peak, ceiling) / greatest(source);
    to_signal(into_gamut(light.map(|nits| nits * gain), to.primaries, ceiling), to)
}

/// The light that a display shows.
pub fn to_nits(signal: Rgb, color: Color) -> Rgb {
    let clipped = signal.map(|e| e.clamp(0.0, 1.0));
    match color.transfer {
        Transfer::Linear => signal.map(|e| WHITE * e),
        Transfer::Srgb => {
            clipped.map(|e| WHITE * if e <= 0.04045 { e / 12.92 } else { ((e + 0.055) / 1.055).powf(2.4) })
        }
        Transfer::Bt1886 => clipped.map(|e| WHITE * e.powf(2.4)),
        Transfer::Pq => clipped.map(pq_eotf),
        Transfer::Hlg => {
            let scene = clipped
                .map(|e| if e <= 0.5 { e * e / 3.0 } else { (((e - hlg_c()) / HLG_A).exp() + HLG_B) / 12.0 });
            scene.map(|s| HLG_DISPLAY * luminance(scene, color.primaries).powf(HLG_GAMMA - 1.0) * s)
        }
    }
}

/// The signal that shows `light`, clipped in each channel.
pub fn to_signal(light: Rgb, color: Color) -> Rgb {
    let relative_to = |peak: f64| light.map(|nits| (nits / peak).clamp(0.0, 1.0));
    match color.transfer {
        Transfer::Linear => light.map(|nits| nits / WHITE),
        Transfer::Srgb => relative_to(WHITE)
            .map(|l| if l <= 0.0031308 { 12.92 * l } else { 1.055 * l.powf(1.0 / 2.4) - 0.055 }),
        Transfer::Bt1886 => relative_to(WHITE).map(|l| l.powf(1.0 / 2.4)),
        Transfer::Pq => light.map(pq_inverse_eotf),
        Transfer::Hlg => {
            let shown = relative_to(HLG_DISPLAY);
            let y = luminance(shown, color.primaries);
            let scene = shown.map(|l| if y > 0.0 { l * y.powf((1.0 - HLG_GAMMA) / HLG_GAMMA) } else { 0.0 });
            scene.map(|s| {
                if s <= 1.0 / 12.0 {
                    (3.0 * s).sqrt()
                } else {
                    (HLG_A * (12.0 * s - HLG_B).ln() + hlg_c()).min(1.0)
                }
            })
        }
    }
}

/// The same light, in other primaries.
pub fn change_primaries(light: Rgb, from: Primaries, to: Primaries) -> Rgb {
    if from == to {
        return light;
    }
    let (xyz, m) = (to_xyz(from).map(|row| dot(row, light)), to_xyz(to));
    let cofactor = |row: usize, column: usize| {
        let at = |down: usize, across: usize| m[(row + down) % 3][(column + across) % 3];
        at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1)
    };
    let determinant = dot(m[0], [0, 1, 2].map(|column| cofactor(0, column)));
    [0, 1, 2].map(|column| dot([0, 1, 2].map(|row| cofactor(row, column)), xyz) / determinant)
}

/// The greatest channel.
pub fn greatest(color: Rgb) -> f64 {
    color.into_iter().fold(f64::MIN, f64::max)
}

/// The least channel.
pub fn least(color: Rgb) -> f64 {
    color.into_iter().fold(f64::MAX, f64::min)
}

fn hlg_c() -> f64 {
    0.5 - HLG_A * (4.0 * HLG_A).ln()
}

fn pq_eotf(signal: f64) -> f64 {
    let power = signal.powf(1.0 / PQ_M2);
    10_000.0 * ((power - PQ_C1).max(0.0) / (PQ_C2 - PQ_C3 * power)).powf(1.0 / PQ_M1)
}

fn pq_inverse_eotf(nits: f64) -> f64 {
    let power = (nits / 10_000.0).clamp(0.0, 1.0).powf(PQ_M1);
    ((PQ_C1 + PQ_C2 * power) / (1.0 + PQ_C3 * power)).powf(PQ_M2)
}

/// BT.2390, with both black levels at zero.
fn eetf(nits: f64, peak: f64, ceiling: f64) -> f64 {
    if peak <= ceiling {
        return nits.min(ceiling);
    }
    let (black, white) = (pq_inverse_eotf(0.0), pq_inverse_eotf(peak));
    let normalise = |nits| (pq_inverse_eotf(nits) - black) / (white - black);
    let (e1, max_lum) = (normalise(nits).min(1.0), normalise(ceiling));
    let ks = 1.5 * max_lum - 0.5;
    let t = (e1 - ks) / (1.0 - ks);
    let spline = (2.0 * t.powi(3) - 3.0 * t.powi(2) + 1.0) * ks
        + (t.powi(3) - 2.0 * t.powi(2) + t) * (1.0 - ks)
        + (-2.0 * t.powi(3) + 3.0 * t.powi(2)) * max_lum;
    pq_eotf(if e1 < ks { e1 } else { spline } * (white - black) + black)
}

/// Mixes with the gray of equal luminance until no channel is negative, then dims until none is too bright.
fn into_gamut(light: Rgb, primaries: Primaries, ceiling: f64) -> Rgb {
    let gray = luminance(light, primaries);
    let saturation = if least(light) < 0.0 { gray / (gray - least(light)) } else { 1.0 };
    let mixed = light.map(|nits| gray + saturation * (nits - gray));
    mixed.map(|nits| nits * (ceiling / greatest(mixed)).min(1.0))
}

fn luminance(light: Rgb, primaries: Primaries) -> f64 {
    dot(to_xyz(primaries)[1], light)
}

/// As exact fractions, where the product derives them from chromaticities.
fn to_xyz(primaries: Primaries) -> [Rgb; 3] {
    let fractions: [[(u32, u32); 3]; 3] = match primaries {
        Primaries::Bt709 => [
            [(506752, 1228815), (87881, 245763), (12673, 70218)],
            [(87098, 409605), (175762, 245763), (12673, 175545)],
            [(7918, 409605), (87881, 737289), (1001167, 1053270)],
        ],
        Primaries::P3 => [
            [(608311, 1250200), (189793, 714400), (198249, 1000160)],
            [(35783, 156275), (247089, 357200), (198249, 2500400)],
            [(0, 1), (32229, 714400), (5220557, 5000800)],
        ],
        Primaries::Bt2020 => [
            [(63426534, 99577255), (20160776, 139408157), (47086771, 278816314)],
            [(26158966, 99577255), (472592308, 697040785), (8267143, 139408157)],
            [(0, 1), (19567812, 697040785), (295819943, 278816314)],
        ],
    };
    fractions.map(|row| row.map(|(top, bottom)| f64::from(top) / f64::from(bottom)))
}

fn dot(a: Rgb, b: Rgb) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
