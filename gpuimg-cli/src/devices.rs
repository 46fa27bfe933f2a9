//! `gpuimg devices`: what this machine can run kernels on.

use std::io::{self, Write};

use anyhow::Result;
use gpuimg_core::{Device, DeviceOptions, Selector};

pub fn list(chosen: Selector) -> Result<()> {
    let mut out = io::stdout().lock();
    let chosen = Device::open(chosen);
    let gpus = Device::gpus();
    for selector in gpus.iter().flatten().map(|gpu| gpu.selector).chain([Selector::Host]) {
        match Device::open(selector) {
            Ok(device) => {
                let info = device.info();
                let hardware = info
                    .memory
                    .map(|bytes| format!(", {}, {} MiB", info.arch, bytes >> 20))
                    .unwrap_or_default();
                writeln!(out, "{selector:<8}{}{hardware}", info.name)?;
                writeln!(out, "{:<8}{}", "", device.compiler().unwrap_or_else(|error| error.to_string()))?;
            }
            Err(error) => writeln!(out, "{selector:<8}{error}")?,
        }
    }
    if let Err(error) = gpus {
        writeln!(out, "{:<8}{error}", "cuda")?;
    }
    #[cfg(feature = "view")]
    match gpuimg_gl::Context::headless_any() {
        Ok(context) => writeln!(out, "{:<8}{}", "gl", context.info())?,
        Err(error) => writeln!(out, "{:<8}{error}", "gl")?,
    }
    if let Some(folder) = DeviceOptions::from_env()?.cache_dir {
        writeln!(out, "{:<8}{}", "cache", folder.display())?;
    }
    Ok(writeln!(out, "{:<8}{}", "chosen", chosen?)?)
}
