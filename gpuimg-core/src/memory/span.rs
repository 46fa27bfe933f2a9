//! A pitched rectangle of bytes, by address.

use std::ops::Range;

/// `rows` runs of `row_bytes`, `pitch` apart. Never empty, and `row_bytes <= pitch`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub address: u64,
    pub pitch: usize,
    pub row_bytes: usize,
    pub rows: usize,
}

impl Span {
    pub fn flat(address: u64, bytes: usize) -> Self {
        Self { address, pitch: bytes, row_bytes: bytes, rows: 1 }
    }

    pub fn row_address(self, row: usize) -> u64 {
        self.address + (row * self.pitch) as u64
    }

    /// One past the last byte.
    pub fn end(self) -> u64 {
        self.row_address(self.rows - 1) + self.row_bytes as u64
    }

    /// Whether the two share a byte. Side by side in one image, they do not.
    pub fn overlaps(self, other: Self) -> bool {
        let (early, late) = if self.address <= other.address { (self, other) } else { (other, self) };
        // With one pitch, each later row meets `early` as the first does, or has passed its end.
        let rows = if early.pitch == late.pitch { 1 } else { late.rows };
        let mut starts = (0..rows).map(|row| late.row_address(row)).take_while(|&start| start < early.end());
        starts.any(|start| {
            let column = (start - early.address) as usize % early.pitch;
            column < early.row_bytes || column + late.row_bytes > early.pitch
        })
    }

    /// The span's bytes on both sides of `address`, as far as a gap. None if it is not one of them.
    pub fn stretch_around(self, address: u64) -> Option<Range<u64>> {
        let whole = Some(self.address..self.end()).filter(|whole| whole.contains(&address))?;
        if self.pitch == self.row_bytes {
            return Some(whole);
        }
        let start = self.row_address((address - self.address) as usize / self.pitch);
        Some(start..start + self.row_bytes as u64).filter(|row| row.contains(&address))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlap_agrees_with_comparing_every_byte() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut span = || {
            let pitch = rng.usize(1..8);
            Span { address: rng.u64(0..30), pitch, row_bytes: rng.usize(1..=pitch), rows: rng.usize(1..5) }
        };
        for _ in 0..20_000 {
            let (a, b) = (span(), span());
            let shared = (0..a.rows).any(|row| {
                (0..a.row_bytes as u64).any(|x| b.stretch_around(a.row_address(row) + x).is_some())
            });
            assert_eq!(a.overlaps(b), shared, "{a:?} {b:?}");
        }
    }
}
