//! The integration suite. It runs on the device that `GPUIMG_DEVICE` names, and reads no file of the
//! repository, so that the binary also works alone on another machine.
//!
//! A test that lacks a GPU, NVRTC, a C++ compiler, OpenGL or Xvfb is ignored, with the reason. It fails instead
//! if `GPUIMG_TESTS_REQUIRE` lists what it lacks: any of `gpu`, `nvrtc`, `gl` and `xvfb`, with commas between.
//! `GPUIMG_TESTS_SEED` draws other random cases.

mod arithmetic;
mod bad_input;
mod buffers;
mod bundles;
mod cache;
mod checking;
mod color;
mod command;
mod conversions;
mod endurance;
mod files;
mod folders;
mod frame_stream;
mod frames;
mod gl;
mod graphs;
mod interop;
mod linear;
mod median;
mod parsers;
mod pool;
mod resize;
mod sliding;
mod stats;
mod stencil;
mod streams;
mod support;
mod transfers;
mod user;
mod video;
mod warp;

use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    // The topics with the longest trials come first, so that the threads finish together.
    let topics = [
        median::trials(),
        linear::trials(),
        stencil::trials(),
        sliding::trials(),
        user::trials(),
        stats::trials(),
        warp::trials(),
        arithmetic::trials(),
        frames::trials(),
        resize::trials(),
        bundles::trials(),
        color::trials(),
        command::trials(),
        files::trials(),
        parsers::trials(),
        endurance::trials(),
        folders::trials(),
        video::trials(),
        gl::trials(),
        streams::trials(),
        graphs::trials(),
        frame_stream::trials(),
        transfers::trials(),
        buffers::trials(),
        checking::trials(),
        cache::trials(),
        pool::trials(),
        interop::trials(),
        conversions::trials(),
        bad_input::trials(),
    ];
    libtest_mimic::run(&Arguments::from_args(), topics.into_iter().flatten().collect()).exit_code()
}
