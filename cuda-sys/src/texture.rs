//! The types of the driver's texture and surface objects, from `cuda.h`. The functions are in [`Driver`](crate::driver::Driver).

use std::ffi::{c_int, c_uint};

use crate::driver::{CUarray, CUdeviceptr};

/// A texture object.
pub type CUtexObject = u64;
/// A surface object.
pub type CUsurfObject = u64;

/// An array.
pub const CU_RESOURCE_TYPE_ARRAY: c_uint = 0;
/// Pitched rows of device memory.
pub const CU_RESOURCE_TYPE_PITCH2D: c_uint = 3;

/// Unsigned 8-bit samples.
pub const CU_AD_FORMAT_UNSIGNED_INT8: c_uint = 1;
/// Unsigned 16-bit samples.
pub const CU_AD_FORMAT_UNSIGNED_INT16: c_uint = 2;
/// Signed 16-bit samples.
pub const CU_AD_FORMAT_SIGNED_INT16: c_uint = 9;
/// Half-precision samples.
pub const CU_AD_FORMAT_HALF: c_uint = 16;
/// Single-precision samples.
pub const CU_AD_FORMAT_FLOAT: c_uint = 32;

/// The image repeats.
pub const CU_TR_ADDRESS_MODE_WRAP: c_uint = 0;
/// The edge repeats.
pub const CU_TR_ADDRESS_MODE_CLAMP: c_uint = 1;
/// The image repeats, mirrored each time.
pub const CU_TR_ADDRESS_MODE_MIRROR: c_uint = 2;
/// The border colour surrounds the image.
pub const CU_TR_ADDRESS_MODE_BORDER: c_uint = 3;

/// The nearest texel.
pub const CU_TR_FILTER_MODE_POINT: c_uint = 0;
/// Linear interpolation.
pub const CU_TR_FILTER_MODE_LINEAR: c_uint = 1;

/// Integer samples are not turned into floats.
pub const CU_TRSF_READ_AS_INTEGER: c_uint = 1;
/// Coordinates run from 0 to 1.
pub const CU_TRSF_NORMALIZED_COORDINATES: c_uint = 2;

/// The memory behind a texture.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CUDA_RESOURCE_DESC {
    /// A `CU_RESOURCE_TYPE_*`, which picks the member of `res`.
    pub resType: c_uint,
    /// The memory.
    pub res: CUDA_RESOURCE,
    /// Must be 0.
    pub flags: c_uint,
}

/// Some members of a union that has no name in C.
#[repr(C)]
#[derive(Clone, Copy)]
pub union CUDA_RESOURCE {
    /// For [`CU_RESOURCE_TYPE_ARRAY`].
    pub array: CUDA_RESOURCE_ARRAY,
    /// For [`CU_RESOURCE_TYPE_PITCH2D`].
    pub pitch2D: CUDA_RESOURCE_PITCH2D,
    /// Gives the union its size.
    pub reserved: CUDA_RESOURCE_RESERVED,
}

/// An array. The struct has no name in C.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUDA_RESOURCE_ARRAY {
    /// Its handle.
    pub hArray: CUarray,
}

/// The shape of an array of one or two dimensions.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUDA_ARRAY_DESCRIPTOR {
    /// Texels in a row.
    pub Width: usize,
    /// Rows.
    pub Height: usize,
    /// A `CU_AD_FORMAT_*`.
    pub Format: c_uint,
    /// 1, 2 or 4.
    pub NumChannels: c_uint,
}

/// Pitched rows. The struct has no name in C.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CUDA_RESOURCE_PITCH2D {
    /// The first texel.
    pub devPtr: CUdeviceptr,
    /// A `CU_AD_FORMAT_*`.
    pub format: c_uint,
    /// 1, 2 or 4.
    pub numChannels: c_uint,
    /// Texels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// Bytes from one row to the next.
    pub pitchInBytes: usize,
}

/// Room for later members. The struct has no name in C.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUDA_RESOURCE_RESERVED {
    /// Must be 0.
    pub reserved: [c_int; 32],
}

/// How a texture is read. The default is all zeros.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUDA_TEXTURE_DESC {
    /// A `CU_TR_ADDRESS_MODE_*` for each axis.
    pub addressMode: [c_uint; 3],
    /// A `CU_TR_FILTER_MODE_*`.
    pub filterMode: c_uint,
    /// Any of `CU_TRSF_*`.
    pub flags: c_uint,
    /// The most anisotropy, for mipmaps.
    pub maxAnisotropy: c_uint,
    /// The filter between mipmap levels.
    pub mipmapFilterMode: c_uint,
    /// Added to the mipmap level.
    pub mipmapLevelBias: f32,
    /// The least mipmap level.
    pub minMipmapLevelClamp: f32,
    /// The greatest mipmap level.
    pub maxMipmapLevelClamp: f32,
    /// For [`CU_TR_ADDRESS_MODE_BORDER`].
    pub borderColor: [f32; 4],
    /// Must be 0.
    pub reserved: [c_int; 12],
}

/// Another way to see an array's texels.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CUDA_RESOURCE_VIEW_DESC {
    /// A `CU_RES_VIEW_FORMAT_*`.
    pub format: c_uint,
    /// Texels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// Slices.
    pub depth: usize,
    /// The first mipmap level.
    pub firstMipmapLevel: c_uint,
    /// The last mipmap level.
    pub lastMipmapLevel: c_uint,
    /// The first layer.
    pub firstLayer: c_uint,
    /// The last layer.
    pub lastLayer: c_uint,
    /// Must be 0.
    pub reserved: [c_uint; 16],
}
