//! The memory that a block may touch in the checking mode.

use crate::backend::Grant;

/// An address's line picks its place among the recent stretches.
const LINE_BYTES: u64 = 128;
const RECENT: usize = 256;

/// Granted bytes with no gap.
#[derive(Clone, Copy, Default)]
struct Stretch {
    start: u64,
    end: u64,
    writes: bool,
}

impl Stretch {
    #[inline]
    fn allows(self, address: u64, bytes: u64, writes: bool) -> bool {
        self.start <= address && address.saturating_add(bytes) <= self.end && (self.writes || !writes)
    }
}

#[derive(Default)]
pub(super) struct Permissions {
    grants: Vec<Grant>,
    /// Searching the grants at each access would take longer than the kernel itself.
    recent: Vec<Stretch>,
}

impl Permissions {
    pub fn new(grants: &[Grant]) -> Self {
        Self { grants: grants.to_vec(), recent: vec![Stretch::default(); RECENT] }
    }

    pub fn add(&mut self, grant: Grant) {
        self.grants.push(grant);
    }

    #[inline]
    pub fn allow(&mut self, address: u64, bytes: u64, writes: bool) -> bool {
        let place = (address / LINE_BYTES) as usize % RECENT;
        self.recent[place].allows(address, bytes, writes) || self.search(place, address, bytes, writes)
    }

    #[cold]
    fn search(&mut self, place: usize, address: u64, bytes: u64, writes: bool) -> bool {
        let around = |grant: &Grant| {
            let range = grant.span.stretch_around(address)?;
            Some(Stretch { start: range.start, end: range.end, writes: grant.writes })
        };
        let found = self.grants.iter().filter_map(around).find(|it| it.allows(address, bytes, writes));
        found.inspect(|&stretch| self.recent[place] = stretch).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Span;

    #[test]
    fn earlier_accesses_never_widen_what_is_allowed() {
        let grants = [
            Grant { span: Span { address: 100, pitch: 40, row_bytes: 25, rows: 9 }, writes: true },
            Grant { span: Span { address: 126, pitch: 40, row_bytes: 10, rows: 9 }, writes: false },
            Grant { span: Span { address: 500, pitch: 20, row_bytes: 20, rows: 5 }, writes: false },
        ];
        let has = |span: Span, byte: u64| {
            (0..span.rows)
                .map(|row| span.row_address(row))
                .any(|at| (at..at + span.row_bytes as u64).contains(&byte))
        };
        let (mut permissions, mut rng) = (Permissions::new(&grants), fastrand::Rng::with_seed(1));
        for _ in 0..20_000 {
            let (address, bytes, writes) = (rng.u64(80..620), rng.u64(1..=16), rng.bool());
            let covers = |grant: &Grant| {
                (grant.writes || !writes) && (address..address + bytes).all(|byte| has(grant.span, byte))
            };
            assert_eq!(
                permissions.allow(address, bytes, writes),
                grants.iter().any(covers),
                "{bytes} at {address}"
            );
        }
    }
}
