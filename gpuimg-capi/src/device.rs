//! Devices, and the streams that calls name by their CUDA handles.

use std::collections::HashMap;
use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::Arc;

use gpuimg_core::{Device, Image, Selector, Stream};
use parking_lot::Mutex;

use crate::status::{Result, c_string, call, create, destroy, given, gpuimg_status, invalid, named};

/// The caller's streams whose plans' tables are kept. Others only start cold again.
const MOST_WRAPPED: usize = 64;

/// A CUDA GPU, or the CPU standing in for one.
pub struct gpuimg_device {
    pub(crate) device: Device,
    /// By address.
    pub(crate) images: Mutex<HashMap<u64, Image>>,
    name: CString,
    /// The latest first.
    streams: Mutex<Vec<Known>>,
}

struct Known {
    stream: Arc<Stream>,
    /// For the caller's, since CUDA may give its handle to another stream.
    id: Option<u64>,
}

/// A queue of work. For a stream of your own, write {device, stream}.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gpuimg_stream<'a> {
    /// The device that runs it.
    pub device: Option<&'a gpuimg_device>,
    /// A cudaStream_t or CUstream, or null for CUDA's default stream.
    pub handle: *mut c_void,
}

impl gpuimg_stream<'_> {
    /// # Safety
    /// The handle is a live stream while the result is used.
    pub(crate) unsafe fn get(self) -> Result<Arc<Stream>> {
        let gpuimg_device { device, streams, .. } = given(self.device, "the stream's device")?;
        let mut streams = streams.lock();
        let index = streams.iter().position(|known| known.stream.as_raw() == self.handle);
        let is_ours = index.is_some_and(|index| streams[index].id.is_none());
        // SAFETY: the caller's contract.
        let id = (!is_ours).then(|| unsafe { Stream::id_of_raw(device, self.handle) }).transpose()?;
        match index {
            Some(index) if streams[index].id == id => streams[..=index].rotate_right(1),
            _ => {
                let mut wrapped = 0;
                streams.retain(|known| {
                    wrapped += usize::from(known.id.is_some());
                    known.id.is_none() || (wrapped < MOST_WRAPPED && known.stream.as_raw() != self.handle)
                });
                // SAFETY: it is used only in calls that name it, and only while its id is the same.
                let stream = Arc::new(unsafe { Stream::from_raw(device, self.handle) }?);
                streams.insert(0, Known { stream, id });
            }
        }
        Ok(streams[0].stream.clone())
    }
}

/// Opens "cuda", "cuda:N", "host" or "auto". Null means GPUIMG_DEVICE, or else the first GPU, or else the host.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_device_open(
    name: *const c_char,
    device: Option<&mut MaybeUninit<*mut gpuimg_device>>,
) -> gpuimg_status {
    create(device, || {
        // SAFETY: it is null or a C string.
        let device = Device::open(unsafe { named(name) }?.map_or_else(Selector::from_env, Ok)?)?;
        let name = c_string(&device.to_string());
        Ok(gpuimg_device { device, name, images: Mutex::default(), streams: Mutex::default() })
    })
}

/// Closes a device, with the streams and images created on it. Null is allowed, here and wherever a handle ends.
#[unsafe(no_mangle)]
pub extern "C" fn gpuimg_device_close(device: Option<Box<gpuimg_device>>) {
    call(|| {
        // Nothing records the work on its images, so all of it must end first.
        let open = device.iter().filter(|device| !device.images.lock().is_empty());
        Ok(open.into_iter().try_for_each(|device| device.device.synchronize())?)
    });
    destroy(device);
}

/// Such as "cuda:0 (NVIDIA H100)". The text lasts as long as the device.
#[unsafe(no_mangle)]
pub extern "C" fn gpuimg_device_name(device: Option<&gpuimg_device>) -> *const c_char {
    device.map_or(c"".as_ptr(), |device| device.name.as_ptr())
}

/// Creates a stream that does not synchronise with CUDA's default one. CUDA's own calls accept its handle.
#[unsafe(no_mangle)]
pub extern "C" fn gpuimg_stream_create<'a>(
    device: Option<&'a gpuimg_device>,
    stream: Option<&mut MaybeUninit<gpuimg_stream<'a>>>,
) -> gpuimg_status {
    call(|| {
        let (owner, place) = (given(device, "the device")?, given(stream, "the place for the stream")?);
        let stream = Arc::new(owner.device.stream()?);
        place.write(gpuimg_stream { device, handle: stream.as_raw() });
        let mut streams = owner.streams.lock();
        streams.retain(|known| known.stream.as_raw() != stream.as_raw());
        streams.insert(0, Known { stream, id: None });
        Ok(())
    })
}

/// Destroys a stream from gpuimg_stream_create. Its queued work still completes.
#[unsafe(no_mangle)]
pub extern "C" fn gpuimg_stream_destroy(stream: gpuimg_stream<'_>) -> gpuimg_status {
    call(|| {
        let mut streams = given(stream.device, "the stream's device")?.streams.lock();
        let is_it = |known: &mut Known| known.id.is_none() && known.stream.as_raw() == stream.handle;
        match streams.extract_if(.., is_it).count() {
            0 => invalid(format!("the stream {:?} did not come from gpuimg_stream_create", stream.handle)),
            _ => Ok(()),
        }
    })
}

/// Waits for all of a stream's work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuimg_stream_synchronize(stream: gpuimg_stream<'_>) -> gpuimg_status {
    // SAFETY: the stream is live.
    call(|| Ok(unsafe { stream.get() }?.synchronize()?))
}
