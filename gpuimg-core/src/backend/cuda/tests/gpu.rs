//! A pretend GPU that keeps account of every object, and notes each misuse.
//!
//! Work runs only when something waits for it, so a missing wait gives wrong pixels. Every kernel adds one to each
//! byte of its first view and writes that to its second.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::thread::ThreadId;

use crate::memory::Span;
use crate::texture::TEXTURE_ALIGNMENT;
use crate::transfer::POISON;

/// A handle, or the address of an allocation.
pub type Handle = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Context,
    Stream,
    Event,
    DeviceMemory,
    PinnedMemory,
    Module,
    Graph,
    Executable,
    Texture,
    Surface,
}

/// A stream, and a count of its commands.
pub type Position = (Handle, usize);

#[derive(Clone)]
pub enum Action {
    Copy { from: Span, to: Span, adding: u8 },
    Set(Span, u8),
    Wait(Position),
}

#[derive(Clone)]
pub struct Work {
    pub action: Action,
    /// The modules and textures that it needs.
    pub uses: Vec<(Kind, Handle)>,
}

impl From<Action> for Work {
    fn from(action: Action) -> Self {
        Self { action, uses: Vec::new() }
    }
}

#[derive(Default)]
struct Queue {
    done: usize,
    /// Each with all the objects that it needs.
    waiting: VecDeque<(Action, Vec<Handle>)>,
}

#[derive(Default)]
pub struct Gpu {
    pub live: BTreeMap<Handle, Kind>,
    pub misuses: Vec<String>,
    /// How often each thread has pushed the context.
    pub pushes: HashMap<ThreadId, usize>,
    pub recordings: HashMap<Handle, Position>,
    pub graphs: HashMap<Handle, Vec<Work>>,
    /// The modules whose kernel's first view is a texture.
    pub fetching: Vec<Handle>,
    handles: usize,
    queues: HashMap<Handle, Queue>,
    /// Each with its length. Freed ones are kept, so that a misuse is only noted.
    allocations: BTreeMap<Handle, (usize, Vec<u8>)>,
}

impl Gpu {
    pub fn create(&mut self, kind: Kind) -> Handle {
        self.handles += 16;
        self.live.insert(self.handles, kind);
        self.handles
    }

    pub fn allocate(&mut self, kind: Kind, bytes: usize) -> Handle {
        let mut storage = vec![POISON; bytes + TEXTURE_ALIGNMENT];
        let address = (storage.as_mut_ptr() as usize).next_multiple_of(TEXTURE_ALIGNMENT);
        self.allocations.insert(address, (bytes, storage));
        self.live.insert(address, kind);
        address
    }

    pub fn check(&mut self, kind: Kind, handle: Handle) {
        if self.live.get(&handle) != Some(&kind) {
            self.misuses.push(format!("a {kind:?} is used or released when it does not exist"));
        }
    }

    pub fn release(&mut self, kind: Kind, handle: Handle) {
        self.check(kind, handle);
        let mut waiting = self.queues.values().flat_map(|queue| &queue.waiting);
        if waiting.any(|(_, needs)| needs.contains(&handle)) {
            self.misuses.push(format!("a {kind:?} is released while queued work needs it"));
        }
        self.live.remove(&handle);
    }

    /// The start and the length of the live allocation that holds `span`.
    pub fn allocation_of(&self, span: Span) -> Option<(Handle, usize)> {
        let (&start, &(bytes, _)) = self.allocations.range(..=span.address as usize).next_back()?;
        (self.live.contains_key(&start) && span.end() as usize <= start + bytes).then_some((start, bytes))
    }

    pub fn queue(&mut self, stream: Handle, Work { action, uses }: Work) {
        self.check(Kind::Stream, stream);
        uses.iter().for_each(|&(kind, handle)| self.check(kind, handle));
        let spans = match action {
            Action::Copy { from, to, .. } => vec![from, to],
            Action::Set(span, _) => vec![span],
            Action::Wait(_) => Vec::new(),
        };
        let memory = spans.into_iter().map(|span| Some(self.allocation_of(span)?.0));
        match memory.chain(uses.iter().map(|&(_, handle)| Some(handle))).collect() {
            Some(needs) => self.queues.entry(stream).or_default().waiting.push_back((action, needs)),
            None => self.misuses.push("work is queued on memory that does not exist".into()),
        }
    }

    pub fn end_of(&mut self, stream: Handle) -> Position {
        self.check(Kind::Stream, stream);
        let queue = self.queues.entry(stream).or_default();
        (stream, queue.done + queue.waiting.len())
    }

    pub fn has_reached(&self, (stream, count): Position) -> bool {
        self.queues[&stream].done >= count
    }

    pub fn run_to(&mut self, position: Position) {
        while !self.has_reached(position) {
            let queue = self.queues.get_mut(&position.0).expect("a position is in a stream");
            let (action, _) = queue.waiting.pop_front().expect("a position is within its stream");
            queue.done += 1;
            // SAFETY: `queue` found the span inside an allocation, and all of those are kept.
            let row = |span: Span, y| unsafe {
                std::slice::from_raw_parts_mut(span.row_address(y) as *mut u8, span.row_bytes)
            };
            match action {
                Action::Wait(other) => self.run_to(other),
                Action::Set(span, value) => row(span, 0).fill(value),
                Action::Copy { from, to, adding } => (0..to.rows).for_each(|y| {
                    row(to, y).copy_from_slice(row(from, y));
                    if adding != 0 {
                        row(to, y).iter_mut().for_each(|byte| *byte = byte.wrapping_add(adding));
                    }
                }),
            }
        }
    }

    pub fn run_all(&mut self) {
        let ends = self.queues.iter().map(|(&stream, queue)| (stream, queue.done + queue.waiting.len()));
        Vec::from_iter(ends).into_iter().for_each(|end| self.run_to(end));
    }

    /// As after a fault.
    pub fn abandon_work(&mut self) {
        self.queues.values_mut().for_each(|queue| queue.done += queue.waiting.drain(..).len());
    }
}
