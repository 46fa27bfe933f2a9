//! OpenGL: on the GPU of the named device, or on Mesa for the host.

mod contexts;
mod framebuffers;
mod reductions;
mod resources;
mod state;
mod support;
mod tiles;
#[cfg(unix)]
mod windows;

use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    let topics = [
        reductions::trials(),
        tiles::trials(),
        framebuffers::trials(),
        state::trials(),
        #[cfg(unix)]
        windows::trials(),
        contexts::trials(),
        resources::trials(),
    ];
    topics.into_iter().flatten().collect()
}
