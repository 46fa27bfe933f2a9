//! Padding the stage's rows so that a warp's taps, which lie along a slanted line, meet in few banks of shared memory.

use std::ops::RangeInclusive;

use super::tuning::VECTOR_BYTES;

const BANKS: usize = 32;
const WORD_BYTES: usize = 4;
/// The line is tried from this many places in a pixel.
const PHASES: usize = 8;

/// The best of `pitches`, whose first is whole vectors, where each lane's taps lie `step` from its neighbour's.
pub(super) fn best_pitch(
    pitches: RangeInclusive<usize>,
    step: [f64; 2],
    taps: usize,
    texel_bytes: usize,
) -> usize {
    // One access serves as many lanes as fill the banks.
    let lanes = (BANKS * WORD_BYTES / texel_bytes).min(32);
    let texel = |index: usize| {
        let phase = ((index / lanes) as f64 + 0.5) / PHASES as f64;
        let along = |start: f64, step: f64| i64::from((start + step * (index % lanes) as f64).floor() as i32);
        (along(3.7 * phase, step[0]), along(phase, step[1]))
    };
    let lines = Vec::from_iter((0..PHASES * lanes).map(texel));
    // Rows that are not whole vectors are filled word by word, at about this many more accesses for each pixel.
    let narrow_filling = texel_bytes.max(2);
    let cost = |pitch: usize| {
        let word =
            |&(x, y): &(i64, i64)| (y * pitch as i64 + x * texel_bytes as i64).div_euclid(WORD_BYTES as i64);
        let sampling: usize = lines.chunks(lanes).map(|line| accesses(line.iter().map(word))).sum();
        let filling = if pitch.is_multiple_of(VECTOR_BYTES) { 0 } else { narrow_filling };
        sampling * taps * taps + PHASES * filling
    };

    let (least, most) = (*pitches.start(), *pitches.end());
    let best = |step: usize| {
        (least..=most.min(least + BANKS * WORD_BYTES - 1))
            .step_by(step)
            .map(|pitch| (cost(pitch), pitch))
            .min()
    };
    // A new matrix is planned for each frame of a video, so the longer search is skipped where it cannot win.
    let is_unbeatable = |&(cost, _): &(usize, usize)| cost <= PHASES * (taps * taps + narrow_filling);
    best(VECTOR_BYTES)
        .filter(is_unbeatable)
        .or_else(|| best(texel_bytes.max(WORD_BYTES)))
        .map_or(least, |(_, pitch)| pitch)
}

/// How many accesses it takes to read `words`. Neighbouring lanes that want one word share it.
fn accesses(words: impl Iterator<Item = i64>) -> usize {
    let (mut banks, mut last) = ([0; BANKS], None);
    for word in words {
        banks[word.rem_euclid(BANKS as i64) as usize] += usize::from(last.replace(word) != Some(word));
    }
    banks.into_iter().max().unwrap_or(0)
}
