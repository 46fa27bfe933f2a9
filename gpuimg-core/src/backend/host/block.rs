//! Scheduling one block's threads. Each warp runs until all its threads are at a barrier or done; within
//! it, lanes run in rounds, from one warp operation to the next.

use std::cell::RefCell;

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult};

use super::grid::Grid;
use super::thread::{Block, Stop};

const STACK_BYTES: usize = 256 << 10;

thread_local! {
    /// Mapping a stack costs far more than running most threads.
    static STACKS: RefCell<Vec<DefaultStack>> = RefCell::default();
}

type Fault = String;

/// A coroutine that holds a waiting thread.
struct Fiber {
    coroutine: Coroutine<(), Stop, (), DefaultStack>,
    stack: (u64, u64),
}

/// Each set is a mask of lanes.
#[derive(Default)]
struct Warp {
    fibers: [Option<Fiber>; 32],
    /// The mask and value that each meeting lane brought.
    offers: [(u32, u64); 32],
    unstarted: u32,
    ready: u32,
    meeting: u32,
    at_barrier: u32,
}

#[derive(Default)]
struct Barrier {
    threads: u32,
    votes: u32,
    /// The lowest and highest source line that threads wait at.
    lines: Option<(u32, u32)>,
}

pub(super) struct Scheduler<'a> {
    block: Box<Block<'a>>,
    warps: Vec<Warp>,
}

impl<'a> Scheduler<'a> {
    pub fn new(grid: &'a Grid) -> Self {
        let block = Box::new(Block::new(grid));
        let warps = (0..block.threads().div_ceil(32)).map(|_| Warp::default()).collect();
        Self { block, warps }
    }

    /// Runs the block at `position` to its end.
    pub fn run(&mut self, position: [u32; 3], seed: u64) -> Result<(), Fault> {
        self.block.begin(position, seed);
        for (index, warp) in (0..).zip(&mut self.warps) {
            warp.unstarted = first_bits(self.block.threads() - 32 * index);
        }
        self.run_to_end().map_err(|fault| {
            self.abandon();
            self.block.describe(&fault)
        })
    }

    fn run_to_end(&mut self) -> Result<(), Fault> {
        let block = &*self.block;
        loop {
            let mut barrier = Barrier::default();
            let mut remaining = first_bits(self.warps.len() as u32);
            while let Some((index, rest)) = block.pick(remaining) {
                remaining = rest;
                block.warp.set(index);
                self.warps[index as usize].run(block, &mut barrier)?;
            }
            let Some((first, last)) = barrier.lines else { return Ok(()) };
            if block.shuffler.is_some() && first != last {
                return Err(format!("divergent barrier: threads wait at lines {first} and {last}"));
            }
            if block.shuffler.is_some() && barrier.threads != block.threads() {
                return Err(format!(
                    "divergent barrier: only {} of {} threads reach line {first}",
                    barrier.threads,
                    block.threads()
                ));
            }
            block.barrier_votes.set(barrier.votes);
            self.warps.iter_mut().for_each(|warp| warp.ready = std::mem::take(&mut warp.at_barrier));
        }
    }

    /// Discards the waiting threads after a fault.
    fn abandon(&mut self) {
        for warp in &mut self.warps {
            for mut fiber in std::mem::take(warp).fibers.into_iter().flatten() {
                // SAFETY: a suspended stack holds only kernel frames and callbacks, none of which owns anything needed.
                unsafe { fiber.coroutine.force_reset() };
            }
        }
    }
}

impl Warp {
    fn run(&mut self, block: &Block<'_>, barrier: &mut Barrier) -> Result<(), Fault> {
        block.unstarted.set(std::mem::take(&mut self.unstarted));
        while block.unstarted.get() != 0 {
            let mut fiber = Fiber::new(block)?;
            match fiber.resume(block) {
                Some(stop) => {
                    self.fibers[block.context.lane.get() as usize] = Some(fiber);
                    self.note(stop, block, barrier)?;
                }
                None => fiber.recycle(),
            }
        }
        loop {
            while let Some((lane, rest)) = block.pick(self.ready) {
                self.ready = rest;
                block.enter(lane);
                let fiber = &mut self.fibers[lane as usize];
                match fiber.as_mut().and_then(|fiber| fiber.resume(block)) {
                    Some(stop) => self.note(stop, block, barrier)?,
                    None => fiber.take().into_iter().for_each(Fiber::recycle),
                }
            }
            if self.meeting == 0 {
                return Ok(());
            }
            self.hold_meetings(block)?;
        }
    }

    /// Records why the current thread stopped.
    #[inline]
    fn note(&mut self, stop: Stop, block: &Block<'_>, barrier: &mut Barrier) -> Result<(), Fault> {
        let lane = block.context.lane.get();
        match stop {
            Stop::Warp { mask, value } => {
                self.offers[lane as usize] = (mask, value);
                self.meeting |= 1 << lane;
            }
            Stop::Barrier { line, vote } => {
                self.at_barrier |= 1 << lane;
                barrier.threads += 1;
                barrier.votes += u32::from(vote);
                barrier.lines = Some(
                    barrier.lines.map_or((line, line), |(first, last)| (first.min(line), last.max(line))),
                );
            }
            Stop::Fault => return Err(block.fault.take()),
        }
        Ok(())
    }

    /// Releases each group whose live lanes have all come with the same mask.
    fn hold_meetings(&mut self, block: &Block<'_>) -> Result<(), Fault> {
        let live = self.meeting | self.at_barrier;
        let mut unseen = self.meeting;
        while unseen != 0 {
            let (mask, _) = self.offers[unseen.trailing_zeros() as usize];
            let same_mask =
                (0..32).fold(0, |lanes, lane| lanes | u32::from(self.offers[lane].0 == mask) << lane);
            let group = same_mask & self.meeting;
            unseen &= !group;
            if group == mask & live {
                self.ready |= group;
            }
        }
        if self.ready == 0 {
            return Err("divergent warp: the lanes named in a mask do not all reach the operation".into());
        }
        self.meeting &= !self.ready;
        block.exchange.values.iter().zip(&self.offers).for_each(|(value, offer)| value.set(offer.1));
        block.exchange.live_lanes.set(live);
        Ok(())
    }
}

impl Fiber {
    fn new(block: &Block<'_>) -> Result<Self, Fault> {
        let stack = STACKS.with_borrow_mut(Vec::pop).map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
        let stack = stack.map_err(|error| format!("no memory for a thread's stack ({error})"))?;
        let range = (stack.limit().get() as u64, stack.base().get() as u64);
        // SAFETY: the scheduler finishes or resets every fiber before its block is dropped.
        let coroutine =
            unsafe { Coroutine::with_stack_unchecked(stack, |yielder, ()| block.run_unstarted(yielder)) };
        Ok(Self { coroutine, stack: range })
    }

    /// Runs until the thread stops, or ends (`None`).
    #[inline]
    fn resume(&mut self, block: &Block<'_>) -> Option<Stop> {
        block.stack.set(self.stack);
        match self.coroutine.resume(()) {
            CoroutineResult::Yield(stop) => Some(stop),
            CoroutineResult::Return(()) => None,
        }
    }

    fn recycle(self) {
        STACKS.with_borrow_mut(|stacks| stacks.push(self.coroutine.into_stack()));
    }
}

/// A mask of the first `count` lanes or warps, up to all 32.
fn first_bits(count: u32) -> u32 {
    u32::MAX >> 32u32.saturating_sub(count)
}
