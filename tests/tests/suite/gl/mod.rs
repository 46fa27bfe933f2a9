//! OpenGL: on the GPU of the named device, or on Mesa for the host.

mod contexts;
mod framebuffers;
mod loss;
mod presenting;
mod reductions;
mod resources;
mod sharing;
mod state;
mod support;
mod tiles;
#[cfg(unix)]
mod viewer;
#[cfg(unix)]
mod windows;

use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    let topics = [
        #[cfg(unix)]
        viewer::trials(),
        sharing::trials(),
        reductions::trials(),
        presenting::trials(),
        tiles::trials(),
        framebuffers::trials(),
        state::trials(),
        #[cfg(unix)]
        windows::trials(),
        contexts::trials(),
        loss::trials(),
        resources::trials(),
    ];
    topics.into_iter().flatten().collect()
}
