//! Packing a plan's arrays into one table.

use gpuimg_core::kernel::Table;

/// Arrays of 32-bit words, each of which starts on 16 bytes.
#[derive(Default)]
pub(super) struct Words(Vec<u32>);

impl Words {
    /// Appends an array, and returns how many words come before it.
    pub fn push(&mut self, array: impl IntoIterator<Item = u32>) -> u32 {
        let start = self.0.len();
        self.0.extend(array);
        self.0.resize(self.0.len().next_multiple_of(4), 0);
        start as u32
    }

    /// Appends `count` records of `quads` times four words. Each quad of a record lies beside the same quad of
    /// the next, so that a warp loads a record to a lane without gaps.
    pub fn push_interleaved(
        &mut self,
        count: usize,
        quads: usize,
        word: impl Fn(usize, usize) -> u32,
    ) -> u32 {
        self.push((0..4 * count * quads).map(|i| word(i / 4 % count, i / (4 * count) * 4 + i % 4)))
    }

    pub fn finish(self) -> Table {
        Table::new(&self.0)
    }
}
