//! CUDA arrays, which only this backend has.

use cuda_sys::driver::*;
use cuda_sys::texture::*;

use super::{Cuda, texture};
use crate::backend::{RawArray, RawStream};
use crate::memory::Span;
use crate::{Error, Format, Layout, Result, Sample};

impl RawArray {
    fn cuda(self) -> CUarray {
        self.0 as CUarray
    }
}

impl Cuda {
    /// The array's size and channels, if its samples are of `sample`.
    pub fn array_layout(&self, array: RawArray, sample: Sample) -> Result<Layout> {
        let mut found = CUDA_ARRAY_DESCRIPTOR::default();
        // SAFETY: the handle is live, and the pointer is to a live local.
        unsafe { call!(self, cuArrayGetDescriptor(&mut found, array.cuda())) }?;
        if found.Format != texture::array_format(sample) {
            return Err(Error::Unsupported(format!(
                "the array's samples are of CUarray_format {:#x}, and not {sample}",
                found.Format
            )));
        }
        Layout::tight(Format::new(sample, found.NumChannels as usize)?, found.Width, found.Height)
    }

    pub fn create_surface(&self, array: RawArray) -> Result<CUsurfObject> {
        let mut res = texture::zeroed_resource();
        res.array = CUDA_RESOURCE_ARRAY { hArray: array.cuda() };
        let (resource, mut object) =
            (CUDA_RESOURCE_DESC { resType: CU_RESOURCE_TYPE_ARRAY, res, flags: 0 }, 0);
        // SAFETY: the handle is live, and each pointer is to a live local.
        unsafe { call!(self, cuSurfObjectCreate(&mut object, &resource)) }.map(|()| object)
    }

    /// No queued work may use it.
    pub fn destroy_surface(&self, object: CUsurfObject) {
        // SAFETY: the handle is live.
        let _ = self.context.enter(|driver| unsafe { (driver.cuSurfObjectDestroy)(object) });
    }

    /// # Safety
    /// As [`Backend::copy`](crate::backend::Backend::copy), between device memory and an array of its shape.
    pub unsafe fn copy_array(
        &self,
        stream: RawStream,
        array: RawArray,
        span: Span,
        to_array: bool,
    ) -> Result<()> {
        let (from, to) = match to_array {
            true => (CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_ARRAY),
            false => (CU_MEMORYTYPE_ARRAY, CU_MEMORYTYPE_DEVICE),
        };
        // Each side's memory type says which of its fields count.
        let copy = CUDA_MEMCPY3D {
            srcMemoryType: from,
            srcArray: array.cuda(),
            dstMemoryType: to,
            dstArray: array.cuda(),
            ..super::copy_between(span, span)
        };
        // SAFETY: the caller's contract.
        unsafe { call!(self, cuMemcpy3DAsync(&copy, stream.cuda())) }
    }

    /// Makes a call of the caller's own.
    pub fn call(&self, name: &'static str, call: impl FnOnce() -> CUresult) -> Result<()> {
        self.context.call(name, |_| call())
    }
}
