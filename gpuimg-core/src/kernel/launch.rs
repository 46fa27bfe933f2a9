//! Launching a kernel on views and values.

use bytemuck::{Pod, Zeroable};
use smallvec::SmallVec;

use super::signature::{Given, RustType};
use super::{Arch, Kernel, Scratch, Workspace};
use crate::backend::Launch;
use crate::stream::Access;
use crate::texture::TextureArg;
use crate::{Buffer, Error, Format, Result, Stream, Texels, Texture, View, ViewMut};

const MOST_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
const MOST_BLOCK: [u32; 3] = [1024, 1024, 64];
const MOST_THREADS: u32 = 1024;

/// How many threads a launch has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaunchShape {
    /// Blocks along x, y and z.
    pub grid: [u32; 3],
    /// Threads of a block along x, y and z.
    pub block: [u32; 3],
    /// Dynamic shared memory for each block: `extern __shared__` or `gpuimg::dynamic_shared` in device code.
    pub shared_bytes: u32,
}

impl LaunchShape {
    /// One block for each of `columns` by `rows` tiles: `blockIdx.x` and `gpuimg::tile_row()` in device code.
    ///
    /// Rows past CUDA's limit of 65,535 continue along z, which may add some beyond the last.
    pub fn tiles(columns: usize, rows: usize, block: [u32; 2]) -> Self {
        let layers = rows.div_ceil(MOST_GRID[1] as usize).max(1);
        let grid =
            [columns, rows.div_ceil(layers), layers].map(|blocks| blocks.try_into().unwrap_or(u32::MAX));
        Self { grid, block: [block[0], block[1], 1], shared_bytes: 0 }
    }

    /// Enough blocks for one thread at each of `width` by `height` pixels, and some threads to spare.
    pub fn covering(width: usize, height: usize, block: [u32; 2]) -> Self {
        let blocks = |pixels: usize, threads: u32| {
            pixels.div_ceil(threads.max(1) as usize).try_into().unwrap_or(u32::MAX)
        };
        Self {
            grid: [blocks(width, block[0]), blocks(height, block[1]), 1],
            block: [block[0], block[1], 1],
            shared_bytes: 0,
        }
    }

    /// The same shape with dynamic shared memory.
    #[must_use]
    pub fn with_shared_bytes(self, bytes: usize) -> Self {
        Self { shared_bytes: bytes.try_into().unwrap_or(u32::MAX), ..self }
    }

    /// CUDA's limits hold on the host too, so that what runs there runs on a GPU.
    fn check(&self, arch: Arch) -> Result<()> {
        let within = |sizes: [u32; 3], most: [u32; 3]| {
            sizes.iter().zip(most).all(|(size, most)| (1..=most).contains(size))
        };
        let fits = within(self.grid, MOST_GRID)
            && within(self.block, MOST_BLOCK)
            && self.block.iter().product::<u32>() <= MOST_THREADS;
        if fits && self.shared_bytes as usize <= arch.shared_memory() {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "{self:?} cannot be launched: the limits are a grid of {MOST_GRID:?}, a block of {MOST_BLOCK:?} with \
             {MOST_THREADS} threads in all, and {} bytes of shared memory",
            arch.shared_memory()
        )))
    }
}

/// A view as a kernel sees it: `gpuimg::Plane`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Plane {
    address: u64,
    pitch: u32,
    width: u32,
    height: u32,
    lookahead: u32,
}

impl Plane {
    pub fn new<P>(view: View<'_, P>) -> Self {
        let layout = view.layout();
        let lookahead = view.device().info().arch.lookahead_bytes() / layout.row_bytes();
        let [pitch, width, height, lookahead] =
            [layout.pitch(), layout.width(), layout.height(), lookahead].map(|value| value as u32);
        Self { address: view.address(), pitch, width, height, lookahead }
    }
}

/// One argument of [`Stream::launch`] or [`UserKernel::launch`](super::UserKernel::launch).
pub struct Arg<'a>(Kind<'a>);

enum Kind<'a> {
    View(Plane, Format, Access<'a>),
    Texture(&'a TextureArg, [Access<'a>; 2]),
    Pointer(Access<'a>),
    /// No parameter: another one holds the pointer.
    Indirect(Access<'a>),
    Value(&'a [u8], RustType),
}

impl<'a> Arg<'a> {
    /// A view that the kernel only reads, as a `gpuimg::Plane` or `gpuimg::View<const T>`.
    pub fn read<P: 'a>(view: impl Into<View<'a, P>>) -> Self {
        let view = view.into();
        Self(Kind::View(Plane::new(view), view.format(), view.read()))
    }

    /// A view that the kernel may read and write, as a `gpuimg::Plane` or `gpuimg::View<T>`.
    pub fn write<P: 'a>(view: impl Into<ViewMut<'a, P>>) -> Self {
        let view = view.into();
        Self(Kind::View(Plane::new(view.view()), view.format(), view.write()))
    }

    /// Scratch that the kernel may read and write, as a pointer to its start.
    pub fn scratch(scratch: &'a mut Scratch) -> Self {
        Self(Kind::Pointer(scratch.write()))
    }

    /// Zeros that the kernel may change and must restore, as a pointer to their start.
    pub fn workspace(workspace: &'a Workspace) -> Self {
        Self(Kind::Pointer(workspace.write()))
    }

    /// A buffer that the kernel only reads, as a pointer to its start.
    pub fn read_buffer<T: Pod>(buffer: &'a Buffer<T>) -> Self {
        Self(Kind::Pointer(buffer.read()))
    }

    /// A buffer that the kernel may read and write, as a pointer to its start.
    pub fn write_buffer<T: Pod>(buffer: &'a mut Buffer<T>) -> Self {
        Self(Kind::Pointer(buffer.write()))
    }

    /// A value, passed as its bytes.
    pub fn value<T: Pod>(value: &'a T) -> Self {
        Self(Kind::Value(bytemuck::bytes_of(value), RustType::of::<T>()))
    }

    /// A value from another language, which suits any parameter of its size.
    pub fn untyped(bytes: &'a [u8]) -> Self {
        Self(Kind::Value(bytes, RustType::untyped(bytes.len())))
    }

    /// A `bool`.
    pub fn flag(value: bool) -> Self {
        Self(Kind::Value(if value { &[1] } else { &[0] }, RustType::of::<bool>()))
    }

    /// A texture, as a `gpuimg::Texture`: what `cudaTextureObject_t` means in a [`UserCode`](super::UserCode).
    pub fn texture(texture: &'a Texture<impl Texels>) -> Self {
        let (texture, uses) = texture.read();
        Self(Kind::Texture(texture, uses))
    }

    pub(super) fn given(&self) -> Given {
        match self.0 {
            Kind::View(plane, format, access) => {
                let alignment = 1 << (plane.address | u64::from(plane.pitch)).trailing_zeros();
                Given::View { format, writes: access.grant.writes, alignment }
            }
            Kind::Texture(..) => Given::Texture,
            Kind::Pointer(_) | Kind::Indirect(_) => Given::Scratch,
            Kind::Value(_, given) => Given::Value(given),
        }
    }

    pub(crate) fn bytes(bytes: &'a [u8]) -> Self {
        Self(Kind::Value(bytes, RustType::of::<&[u8]>()))
    }

    /// A buffer that the kernel reads through a pointer in another argument, which this writes to `field`.
    pub(crate) fn read_buffer_through(field: &mut [u8], buffer: &'a Buffer<u8>) -> Self {
        let access = buffer.read();
        field[..size_of::<u64>()].copy_from_slice(&access.grant.span.address.to_ne_bytes());
        Self(Kind::Indirect(access))
    }

    /// An empty `gpuimg::Plane`, for a view that a kernel can do without.
    pub fn no_view() -> Self {
        Self::bytes(&[0; size_of::<Plane>()])
    }
}

impl Stream {
    /// Queues a kernel, ordered against all other work on the views among its arguments.
    ///
    /// # Errors
    /// [`Error::DeviceMismatch`], [`Error::Overlap`], or [`Error::Invalid`] for a shape past CUDA's limits.
    ///
    /// # Safety
    /// `args` match the kernel's parameters in number and type. The kernel is free of races, touches no
    /// global memory outside its views, buffers, scratch and workspace, and writes none that is given only to
    /// read. It leaves a workspace zero.
    pub unsafe fn launch(&self, kernel: &Kernel, shape: LaunchShape, args: &[Arg<'_>]) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { self.queue_kernel(kernel, shape, args, false) }
    }

    /// As [`Stream::launch`], for a later kernel of one call. From Hopper on, outside a graph, it may start before
    /// the kernel ahead of it has ended: as soon as that calls `gpuimg::let_next_kernel_start()`, or its last
    /// block ends.
    ///
    /// # Safety
    /// As [`Stream::launch`]. Every thread calls `gpuimg::wait_for_earlier_kernel()`. Until then it writes no
    /// global memory, and reads only views that a plain launch has read since they were last written.
    pub unsafe fn launch_early(&self, kernel: &Kernel, shape: LaunchShape, args: &[Arg<'_>]) -> Result<()> {
        // SAFETY: the caller's contract. Kernels for older architectures do not wait, so they are never early.
        unsafe { self.queue_kernel(kernel, shape, args, self.device().info().arch >= Arch::HOPPER) }
    }

    unsafe fn queue_kernel(
        &self,
        kernel: &Kernel,
        shape: LaunchShape,
        args: &[Arg<'_>],
        is_early: bool,
    ) -> Result<()> {
        self.device().check_owns("kernel", &kernel.backend)?;
        shape.check(self.device().info().arch)?;
        let mut parameters: SmallVec<[&[u8]; 16]> = SmallVec::new();
        let mut accesses: SmallVec<[Access<'_>; 8]> = SmallVec::new();
        for Arg(kind) in args {
            match kind {
                Kind::Texture(texture, uses) => {
                    parameters.push(bytemuck::bytes_of(*texture));
                    accesses.extend_from_slice(uses);
                }
                Kind::Value(bytes, _) => parameters.push(bytes),
                Kind::Indirect(access) => accesses.push(*access),
                Kind::Pointer(access) => {
                    parameters.push(bytemuck::bytes_of(&access.grant.span.address));
                    accesses.push(*access);
                }
                Kind::View(plane, _, access) => {
                    parameters.push(bytemuck::bytes_of(plane));
                    accesses.push(*access);
                }
            }
        }
        let grants: SmallVec<[_; 8]> = accesses.iter().map(|access| access.grant).collect();
        let launch = Launch { kernel: kernel.raw, shape, parameters: &parameters, grants: &grants, is_early };
        // SAFETY: the caller vouches for the kernel.
        unsafe { self.submit_launch(&accesses, &launch) }
    }
}
