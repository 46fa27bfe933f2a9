//! What a merge is asked for, and which elements it can ignore.

use std::ops::Range;

pub const MAX_LISTS: usize = 3;

/// Find the ranks `start..end` of the union of sorted lists. Lists may be empty.
#[derive(Clone, Copy)]
pub struct Problem {
    pub lengths: [usize; MAX_LISTS],
    pub start: usize,
    pub end: usize,
}

impl Problem {
    pub fn total(self) -> usize {
        self.lengths.iter().sum()
    }

    pub fn wanted(self) -> usize {
        self.end - self.start
    }

    pub fn list_count(self) -> usize {
        self.lengths.iter().filter(|&&length| length > 0).count()
    }

    /// The elements of a list that can land on a wanted rank. Merging raises an element's rank by at most
    /// the length of the other lists.
    pub fn relevant(self, list: usize) -> Range<usize> {
        if self.wanted() == 0 {
            return 0..0;
        }
        let length = self.lengths[list];
        self.start.saturating_sub(self.total() - length)..length.min(self.end)
    }

    /// The same problem on the relevant elements alone.
    pub fn trimmed(self) -> Self {
        let relevant: [_; MAX_LISTS] = std::array::from_fn(|list| self.relevant(list));
        let below: usize = relevant.iter().map(|range| range.start).sum();
        Self { lengths: relevant.map(|range| range.len()), start: self.start - below, end: self.end - below }
    }

    pub fn longest_first(self) -> Self {
        let [a, b, c] = self.lengths;
        let (longest, shortest) = (a.max(b).max(c), a.min(b).min(c));
        Self { lengths: [longest, self.total() - longest - shortest, shortest], ..self }
    }

    /// The wanted ranks below `rank`, and the others.
    pub fn split(self, rank: usize) -> [Self; 2] {
        [Self { end: rank, ..self }, Self { start: rank, ..self }]
    }

    /// The merge of the two lists other than `last`, and the merge of its result with `last`.
    pub fn postpone(self, last: usize) -> (Self, Self) {
        let (a, b) = (self.lengths[(last + 1) % 3], self.lengths[(last + 2) % 3]);
        let whole = Self { lengths: [a + b, self.lengths[last], 0], ..self };
        let Range { start, end } = whole.relevant(0);
        let pair = Self { lengths: [a, b, 0], start, end };
        let lengths = [pair.wanted(), self.lengths[last], 0];
        (pair, Self { lengths, start: self.start - start, end: self.end - start })
    }

    /// All the fields in one word, for a quick look-up.
    pub fn key(self) -> u64 {
        let [a, b, c] = self.lengths;
        [a, b, c, self.start, self.end].iter().fold(0, |key, &field| key << 12 | field as u64)
    }
}
