//! How the tile sort is shaped for a GPU, a sample type and a window. No choice here changes a result.

use gpuimg_core::Sample;
use gpuimg_core::kernel::Arch;

use crate::Window;

/// The entries whose masks one warp builds.
const GROUP_ENTRIES: usize = 1024;
const MOST_RESIDENT_GROUPS: usize = 16;
/// Past this, the eight levels of a wavelet matrix cost less. Deeper samples run out of room first.
const MOST_U8_ENTRIES_PER_OUTPUT: usize = 13;
/// The shared memory that the driver keeps for each block, and a bound on that of the prelude's scans.
const RESERVED_BYTES: usize = 1024;
const SCAN_BYTES: usize = 512;

/// A tile, and how far it is the fastest.
struct Shape {
    sides: [usize; 2],
    warps: usize,
    resident_blocks: usize,
    most_entries_each: usize,
}

/// A larger tile sorts fewer pixels for each output, but each output has more of them to count through.
/// The last two are smaller again, for windows whose lists would not fit otherwise.
const SHAPES: [Shape; 6] = [
    Shape { sides: [32, 32], warps: 8, resident_blocks: 5, most_entries_each: 12 },
    Shape { sides: [64, 32], warps: 16, resident_blocks: 2, most_entries_each: 14 },
    Shape { sides: [64, 64], warps: 16, resident_blocks: 2, most_entries_each: 22 },
    Shape { sides: [64, 64], warps: 32, resident_blocks: 1, most_entries_each: 44 },
    Shape { sides: [64, 32], warps: 16, resident_blocks: 1, most_entries_each: 96 },
    Shape { sides: [32, 32], warps: 8, resident_blocks: 1, most_entries_each: 96 },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tuning {
    /// A block's outputs.
    pub tile_width: usize,
    pub tile_height: usize,
    pub warps: usize,
    /// Whether only the pixels that can be some output's result are sorted.
    pub brackets: bool,
    /// How many groups of 1024 entries have their masks in shared memory at once.
    pub resident_groups: usize,
    /// The widths of the sort's first and later digits.
    pub first_digit_bits: usize,
    pub later_digit_bits: usize,
    /// The blocks that must fit on a multiprocessor, which caps the registers.
    pub resident_blocks: usize,
}

impl Tuning {
    /// The first of [`SHAPES`] that suits the window, if any does.
    pub fn new(arch: Arch, sample: Sample, window: Window) -> Option<Self> {
        SHAPES.iter().find_map(|shape| Self::with_shape(shape, arch, sample, window))
    }

    fn with_shape(shape: &Shape, arch: Arch, sample: Sample, window: Window) -> Option<Self> {
        let Shape { sides: [long, short], warps, .. } = *shape;
        // The tile lies along the window, which makes the patch smallest.
        let (tile_width, tile_height) =
            if window.width >= window.height { (long, short) } else { (short, long) };
        let (first_digit_bits, later_digit_bits) = match sample.bytes() {
            1 => (8, 5),
            2 => (11, 5),
            _ => (12, 8),
        };
        let mut tuning = Self {
            tile_width,
            tile_height,
            warps,
            brackets: false,
            resident_groups: 1,
            first_digit_bits,
            later_digit_bits,
            resident_blocks: 1,
        };
        // Finding the bracket reads the patch twice more, which pays once it leaves out a third.
        tuning.brackets = 3 * window.width * window.height > tuning.patch(window).product::<usize>();
        let entries_each = tuning.entries_each(window);
        let wavelet_wins =
            sample.bytes() == 1 && entries_each * 32 * warps > MOST_U8_ENTRIES_PER_OUTPUT * long * short;
        if entries_each > shape.most_entries_each || wavelet_wins {
            return None;
        }

        // The shortest 16-bit lists leave the registers for one more block.
        let most_blocks = shape.resident_blocks
            + usize::from(sample.bytes() == 2 && warps == 8 && tuning.entries_each(window) <= 9);

        // A list that takes several stretches of masks is best cut into equal ones.
        // The last few entries are rarely reached, and are not worth a group's memory.
        let groups =
            tuning.walked_entries(window).saturating_sub(GROUP_ENTRIES / 8).div_ceil(GROUP_ENTRIES).max(1);
        // With fewer, most warps would idle while the masks are built.
        let fewest = groups.min(warps / 32 + 2);
        let mut sharing = (1..=most_blocks).rev().flat_map(|resident_blocks| {
            let stretches = (1..=groups).map(move |stretches| groups.div_ceil(stretches));
            stretches
                .filter(move |count| (fewest..=MOST_RESIDENT_GROUPS).contains(count))
                .map(move |resident_groups| Self { resident_groups, resident_blocks, ..tuning })
        });
        sharing.find(|tuning| tuning.shared_bytes(window) <= tuning.shared_allowance(arch, window))
    }

    /// The width and height of a tile with its halo.
    fn patch(&self, window: Window) -> impl Iterator<Item = usize> {
        [self.tile_width + window.width - 1, self.tile_height + window.height - 1].into_iter()
    }

    /// How many more pixels a patch has than a window.
    fn surplus(&self, window: Window) -> usize {
        self.patch(window).product::<usize>() - window.width * window.height
    }

    /// How far along the sorted list a median can lie.
    fn walked_entries(&self, window: Window) -> usize {
        self.surplus(window) + if self.brackets { 0 } else { window.width * window.height / 2 + 1 }
    }

    /// The dynamic shared memory that each resident block can have.
    fn shared_allowance(&self, arch: Arch, window: Window) -> usize {
        let border_tables =
            if self.brackets { 0 } else { self.patch(window).sum::<usize>() * size_of::<u32>() };
        ((arch.shared_memory() + RESERVED_BYTES) / self.resident_blocks)
            .saturating_sub(RESERVED_BYTES + SCAN_BYTES + border_tables)
    }

    /// The entries that each thread holds while they are sorted.
    pub fn entries_each(&self, window: Window) -> usize {
        // Some slack lets the search for the bracket stop before it is exact.
        let entries =
            if self.brackets { self.surplus(window) * 26 / 25 } else { self.patch(window).product() };
        entries.div_ceil(32 * self.warps)
    }

    /// The shared words that the bracket's counts, the sort's counters and the masks use in turn.
    pub fn work_words(&self) -> usize {
        let bracket = if self.brackets { (self.tile_width * self.tile_height).max(4096) } else { 0 };
        let counters = ((9 << self.first_digit_bits) / 8).max(self.warps << self.later_digit_bits);
        bracket.max(counters).max(self.resident_groups * 32 * (self.tile_width + self.tile_height))
    }

    /// The dynamic shared memory of a block.
    pub fn shared_bytes(&self, window: Window) -> usize {
        let list = (self.entries_each(window) * 32 * self.warps).next_multiple_of(GROUP_ENTRIES);
        (self.work_words() + list) * size_of::<u32>()
    }
}
