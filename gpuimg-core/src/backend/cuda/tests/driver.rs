//! A driver table over the pretend GPU, whose calls fail as a test plans.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::LazyLock;
use std::thread;

use cuda_sys::driver::*;
use cuda_sys::graph::CUDA_KERNEL_NODE_PARAMS;
use cuda_sys::launch::CUlaunchConfig;
use cuda_sys::texture::{CU_AD_FORMAT_UNSIGNED_INT8, CUDA_ARRAY_DESCRIPTOR};
use parking_lot::Mutex;

use super::gpu::{Action, Gpu, Handle, Kind, Work};
use crate::memory::Span;

/// The driver's functions have no argument for it, and transfers call them from other threads.
pub static FAKE: LazyLock<Mutex<Fake>> = LazyLock::new(Mutex::default);

/// The first object of a run.
const CONTEXT: Handle = 16;

/// Which calls fail after the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Once,
    ThatFunction,
    Everything,
}

#[derive(Clone, Copy, Debug)]
pub struct Failure {
    /// The number of the first call that fails.
    pub call: usize,
    pub status: CUresult,
    pub extent: Extent,
}

#[derive(Default)]
pub struct Fake {
    pub gpu: Gpu,
    pub failure: Option<Failure>,
    pub calls: Vec<&'static str>,
    pub failed: Vec<&'static str>,
}

impl Fake {
    fn call(&mut self, name: &'static str, body: impl FnOnce(&mut Gpu) -> CUresult) -> CUresult {
        let is_due = |failure: &Failure| match (self.failed.first(), failure.extent) {
            (None, _) => self.calls.len() == failure.call,
            (Some(&first), Extent::ThatFunction) => first == name,
            (Some(_), extent) => extent == Extent::Everything,
        };
        let failure = self.failure.filter(is_due);
        self.calls.push(name);
        if let Some(Failure { status, .. }) = failure {
            self.failed.push(name);
            if status.is_fatal() {
                self.gpu.abandon_work();
            }
            return status;
        }
        let needs_no_context = ["cuInit", "cuDriver", "cuDevice", "cuCtxGet", "cuCtxPush"];
        if !needs_no_context.iter().any(|start| name.starts_with(start)) {
            self.gpu.check(Kind::Context, CONTEXT);
            if *pushes(&mut self.gpu) == 0 {
                self.gpu.misuses.push(format!("{name} is called with no context"));
            }
        }
        body(&mut self.gpu)
    }
}

fn pushes(gpu: &mut Gpu) -> &mut usize {
    gpu.pushes.entry(thread::current().id()).or_default()
}

/// `gpuimg::Plane`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Plane {
    address: u64,
    pitch: u32,
    width: u32,
    height: u32,
}

/// A function's handle is its module's.
fn kernel(gpu: &Gpu, module: Handle, parameters: *mut *mut c_void) -> Work {
    // SAFETY: every kernel of these tests takes two arguments that start with a plane.
    let [from, to] = [0, 1]
        .map(|index| unsafe { (*parameters.add(index)).cast::<Plane>().read_unaligned() })
        .map(|plane| {
            let [pitch, row_bytes, rows] =
                [plane.pitch, plane.width, plane.height].map(|value| value as usize);
            Span { address: plane.address, pitch, row_bytes, rows }
        });
    // SAFETY: a texture's handle follows its plane.
    let texture = || unsafe { (*parameters).cast::<Plane>().add(1).cast::<Handle>().read_unaligned() };
    let texture = gpu.fetching.contains(&module).then(|| (Kind::Texture, texture()));
    Work {
        action: Action::Copy { from, to, adding: 1 },
        uses: [(Kind::Module, module)].into_iter().chain(texture).collect(),
    }
}

fn launch(gpu: &mut Gpu, stream: Handle, module: Handle, parameters: *mut *mut c_void) {
    let work = kernel(gpu, module, parameters);
    gpu.queue(stream, work);
}

fn recording(gpu: &mut Gpu, event: Handle) -> Option<super::gpu::Position> {
    gpu.check(Kind::Event, event);
    gpu.recordings.get(&event).copied()
}

fn readiness(is_ready: bool) -> CUresult {
    if is_ready { CUresult::SUCCESS } else { CUresult::NOT_READY }
}

/// Defines the functions, which succeed unless they `return`, and the table of them.
macro_rules! functions {
    ($gpu:ident; $($name:ident($($argument:tt: $type:ty),*) $body:block)*) => {
        pub const FUNCTIONS: &[&str] = &[$(stringify!($name)),*];

        $(
            #[allow(non_snake_case, unused_variables, unreachable_code)]
            extern "system" fn $name($($argument: $type),*) -> CUresult {
                FAKE.lock().call(stringify!($name), |$gpu| {
                    $body;
                    CUresult::SUCCESS
                })
            }
        )*

        fn function(name: &str) -> *const c_void {
            match name {
                $(stringify!($name) => $name as *const c_void,)*
                "cuGetErrorName" | "cuGetErrorString" => describe as *const c_void,
                _ => not_faked as *const c_void,
            }
        }
    };
}

functions! {
    gpu;
    cuInit(_: c_uint) {}
    cuDriverGetVersion(version: &mut c_int) { *version = 13_000 }
    cuDeviceGetCount(count: &mut c_int) { *count = 1 }
    cuDeviceGet(device: &mut c_int, ordinal: c_int) { *device = ordinal }
    cuDeviceGetName(name: &mut [u8; 5], _: c_int, _: c_int) { *name = *b"Fake\0" }
    cuDeviceTotalMem(bytes: &mut usize, _: c_int) { *bytes = 1 << 30 }
    cuDeviceGetAttribute(value: &mut c_int, attribute: c_uint, _: c_int) {
        *value = match attribute {
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR => 9,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR => 0,
            _ => 227 << 10,
        }
    }
    cuDevicePrimaryCtxRetain(context: &mut Handle, _: c_int) { *context = gpu.create(Kind::Context) }
    cuDevicePrimaryCtxRelease(_: c_int) { gpu.release(Kind::Context, CONTEXT) }
    cuCtxGetCurrent(context: &mut Handle) { *context = if *pushes(gpu) > 0 { CONTEXT } else { 0 } }
    cuCtxPushCurrent(context: Handle) {
        gpu.check(Kind::Context, context);
        *pushes(gpu) += 1
    }
    cuCtxPopCurrent(_: &mut Handle) { *pushes(gpu) = pushes(gpu).saturating_sub(1) }
    cuCtxSynchronize() { gpu.run_all() }

    cuMemAlloc(address: &mut Handle, bytes: usize) { *address = gpu.allocate(Kind::DeviceMemory, bytes) }
    cuMemFree(address: Handle) { gpu.release(Kind::DeviceMemory, address) }
    cuMemHostAlloc(address: &mut Handle, bytes: usize, _: c_uint) { *address = gpu.allocate(Kind::PinnedMemory, bytes) }
    cuMemFreeHost(address: Handle) { gpu.release(Kind::PinnedMemory, address) }
    cuMemcpy3DAsync(copy: &CUDA_MEMCPY3D, stream: Handle) {
        let span = |address, pitch| Span { address, pitch, row_bytes: copy.WidthInBytes, rows: copy.Height };
        let (from, to) = (span(copy.srcDevice, copy.srcPitch), span(copy.dstDevice, copy.dstPitch));
        gpu.queue(stream, Action::Copy { from, to, adding: 0 }.into())
    }
    cuMemsetD8Async(address: u64, value: u8, bytes: usize, stream: Handle) {
        gpu.queue(stream, Action::Set(Span::flat(address, bytes), value).into())
    }
    // Only signatures are read so, and the zeros that are there already make an empty one.
    cuMemcpyDtoH(_: *mut u8, module: Handle, _: usize) { gpu.check(Kind::Module, module) }
    cuPointerGetAttributes(count: c_uint, names: *const c_uint, values: *const *mut c_void, address: u64) {
        let Some((start, bytes)) = gpu.allocation_of(Span::flat(address, 1)) else { return CUresult::SUCCESS };
        for index in 0..count as usize {
            // SAFETY: there are `count` of each, and a value has its attribute's type.
            unsafe {
                match (*names.add(index), *values.add(index)) {
                    (CU_POINTER_ATTRIBUTE_MEMORY_TYPE, value) => *value.cast() = CU_MEMORYTYPE_DEVICE,
                    (CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, value) => *value.cast() = start,
                    (CU_POINTER_ATTRIBUTE_RANGE_SIZE, value) => *value.cast() = bytes,
                    _ => {}
                }
            }
        }
    }

    cuStreamCreate(stream: &mut Handle, _: c_uint) { *stream = gpu.create(Kind::Stream) }
    cuStreamDestroy(stream: Handle) { gpu.release(Kind::Stream, stream) }
    cuStreamQuery(stream: Handle) {
        let end = gpu.end_of(stream);
        return readiness(gpu.has_reached(end));
    }
    cuStreamSynchronize(stream: Handle) {
        let end = gpu.end_of(stream);
        gpu.run_to(end)
    }
    cuStreamWaitEvent(stream: Handle, event: Handle, _: c_uint) {
        recording(gpu, event).into_iter().for_each(|position| gpu.queue(stream, Action::Wait(position).into()))
    }
    cuStreamGetId(stream: Handle, id: &mut Handle) { *id = gpu.end_of(stream).0 }
    cuStreamIsCapturing(stream: Handle, _: &mut c_uint) { gpu.check(Kind::Stream, stream) }
    cuStreamGetCtx(stream: Handle, context: &mut Handle) {
        gpu.check(Kind::Stream, stream);
        *context = CONTEXT
    }

    cuEventCreate(event: &mut Handle, _: c_uint) { *event = gpu.create(Kind::Event) }
    cuEventDestroy(event: Handle) { gpu.release(Kind::Event, event) }
    cuEventRecord(event: Handle, stream: Handle) {
        gpu.check(Kind::Event, event);
        let end = gpu.end_of(stream);
        gpu.recordings.insert(event, end)
    }
    cuEventQuery(event: Handle) { return readiness(recording(gpu, event).is_none_or(|position| gpu.has_reached(position))) }
    cuEventSynchronize(event: Handle) { recording(gpu, event).into_iter().for_each(|position| gpu.run_to(position)) }
    cuEventElapsedTime(_: &mut f32, start: Handle, end: Handle) {
        return readiness([start, end].iter().all(|&event| recording(gpu, event).is_some_and(|position| gpu.has_reached(position))));
    }

    // A node's handle is its index.
    cuGraphCreate(graph: &mut Handle, _: c_uint) { *graph = gpu.create(Kind::Graph) }
    cuGraphDestroy(graph: Handle) { gpu.release(Kind::Graph, graph) }
    cuGraphAddKernelNode(node: &mut usize, graph: Handle, _: *const Handle, _: usize, launch: &CUDA_KERNEL_NODE_PARAMS) {
        gpu.check(Kind::Graph, graph);
        let work = kernel(gpu, launch.func as Handle, launch.kernelParams);
        let nodes = gpu.graphs.entry(graph).or_default();
        *node = nodes.len();
        nodes.push(work)
    }
    cuGraphInstantiateWithFlags(executable: &mut Handle, graph: Handle, _: u64) {
        gpu.check(Kind::Graph, graph);
        *executable = gpu.create(Kind::Executable);
        gpu.graphs.insert(*executable, gpu.graphs[&graph].clone())
    }
    cuGraphExecKernelNodeSetParams(executable: Handle, node: usize, launch: &CUDA_KERNEL_NODE_PARAMS) {
        gpu.check(Kind::Executable, executable);
        let work = kernel(gpu, launch.func as Handle, launch.kernelParams);
        gpu.graphs.entry(executable).and_modify(|nodes| nodes[node] = work)
    }
    cuGraphExecDestroy(executable: Handle) { gpu.release(Kind::Executable, executable) }
    cuGraphLaunch(executable: Handle, stream: Handle) {
        gpu.check(Kind::Executable, executable);
        gpu.graphs[&executable].clone().into_iter().for_each(|work| gpu.queue(stream, work))
    }

    cuTexObjectCreate(texture: &mut Handle, _: *const u8, _: *const u8, _: *const u8) { *texture = gpu.create(Kind::Texture) }
    cuTexObjectDestroy(texture: Handle) { gpu.release(Kind::Texture, texture) }
    cuSurfObjectCreate(surface: &mut Handle, _: *const u8) { *surface = gpu.create(Kind::Surface) }
    cuSurfObjectDestroy(surface: Handle) { gpu.release(Kind::Surface, surface) }
    cuArrayGetDescriptor(found: &mut CUDA_ARRAY_DESCRIPTOR, _: Handle) {
        *found = CUDA_ARRAY_DESCRIPTOR { Width: 1, Height: 1, Format: CU_AD_FORMAT_UNSIGNED_INT8, NumChannels: 1 }
    }

    cuModuleLoadData(module: &mut Handle, image: *const c_char) {
        *module = gpu.create(Kind::Module);
        // SAFETY: the code of these tests' kernels is their name.
        gpu.fetching.extend((unsafe { CStr::from_ptr(image) } == c"fetch").then_some(*module))
    }
    cuModuleUnload(module: Handle) { gpu.release(Kind::Module, module) }
    cuModuleGetFunction(function: &mut Handle, module: Handle, _: *const c_char) { *function = module }
    cuModuleGetGlobal(address: &mut Handle, _: *mut usize, module: Handle, _: *const c_char) { *address = module }
    cuFuncGetModule(module: &mut Handle, function: Handle) { *module = function }
    cuFuncGetAttribute(_: &mut c_int, _: c_uint, function: Handle) { gpu.check(Kind::Module, function) }
    cuFuncSetAttribute(function: Handle, _: c_uint, _: c_int) { gpu.check(Kind::Module, function) }
    cuLaunchKernel(
        function: Handle, _: c_uint, _: c_uint, _: c_uint, _: c_uint, _: c_uint, _: c_uint, _: c_uint, stream: Handle,
        parameters: *mut *mut c_void, _: *mut *mut c_void
    ) {
        launch(gpu, stream, function, parameters)
    }
    cuLaunchKernelEx(config: &CUlaunchConfig, function: Handle, parameters: *mut *mut c_void, _: *mut *mut c_void) {
        launch(gpu, config.hStream as Handle, function, parameters)
    }
}

extern "system" fn describe(_: CUresult, text: &mut *const c_char) -> CUresult {
    *text = c"PLANNED".as_ptr();
    CUresult::SUCCESS
}

extern "system" fn not_faked() {
    unreachable!("the backend calls a function that the fake driver lacks: add it");
}

pub fn table() -> Driver {
    // SAFETY: each function has its symbol's signature, with integers for handles and references for pointers.
    unsafe { Driver::from_lookup(|symbol| function(symbol.to_string_lossy().trim_end_matches("_v2"))) }
        .unwrap()
}
