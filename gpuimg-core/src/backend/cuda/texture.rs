//! A texture, as the driver has it described.

use cuda_sys::texture::*;

use crate::{AddressMode, Layout, Sample, Sampling, TextureFilter};

/// The driver wants the rest of the union zeroed.
pub(super) fn zeroed_resource() -> CUDA_RESOURCE {
    CUDA_RESOURCE { reserved: CUDA_RESOURCE_RESERVED::default() }
}

pub(super) fn array_format(sample: Sample) -> u32 {
    match sample {
        Sample::U8 => CU_AD_FORMAT_UNSIGNED_INT8,
        Sample::U16 => CU_AD_FORMAT_UNSIGNED_INT16,
        Sample::I16 => CU_AD_FORMAT_SIGNED_INT16,
        Sample::F16 => CU_AD_FORMAT_HALF,
        Sample::F32 => CU_AD_FORMAT_FLOAT,
    }
}

pub(super) fn resource(address: u64, layout: Layout) -> CUDA_RESOURCE_DESC {
    let mut res = zeroed_resource();
    res.pitch2D = CUDA_RESOURCE_PITCH2D {
        devPtr: address,
        format: array_format(layout.format().sample()),
        numChannels: layout.format().channels() as u32,
        width: layout.width(),
        height: layout.height(),
        pitchInBytes: layout.pitch(),
    };
    CUDA_RESOURCE_DESC { resType: CU_RESOURCE_TYPE_PITCH2D, res, flags: 0 }
}

pub(super) fn description(sampling: Sampling, sample: Sample) -> CUDA_TEXTURE_DESC {
    let [x, y] = sampling.address.map(|mode| match mode {
        AddressMode::Clamp => CU_TR_ADDRESS_MODE_CLAMP,
        AddressMode::Zero => CU_TR_ADDRESS_MODE_BORDER,
        AddressMode::Wrap => CU_TR_ADDRESS_MODE_WRAP,
        AddressMode::Mirror => CU_TR_ADDRESS_MODE_MIRROR,
    });
    let gives_integers = !sampling.normalized_reads && !matches!(sample, Sample::F16 | Sample::F32);
    let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
    CUDA_TEXTURE_DESC {
        addressMode: [x, y, CU_TR_ADDRESS_MODE_CLAMP],
        filterMode: match sampling.filter {
            TextureFilter::Nearest => CU_TR_FILTER_MODE_POINT,
            TextureFilter::Linear => CU_TR_FILTER_MODE_LINEAR,
        },
        flags: flag(gives_integers, CU_TRSF_READ_AS_INTEGER)
            | flag(sampling.normalized_coordinates, CU_TRSF_NORMALIZED_COORDINATES),
        ..Default::default()
    }
}
