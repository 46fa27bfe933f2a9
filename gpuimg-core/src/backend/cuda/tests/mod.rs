//! Fails each driver call of some typical runs in turn, on a fake driver.

mod driver;
mod gpu;
mod runs;

use std::collections::BTreeSet;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use cuda_sys::driver::CUresult;
use parking_lot::Mutex;

use self::driver::{Extent, FAKE, FUNCTIONS, Failure, Fake};
use self::gpu::Kind;
use self::runs::{Caller, RUNS, Run};
use super::{Cuda, System};
use crate::backend::Space;
use crate::{Device, DeviceOptions, Error, Image, Result};

const UNKNOWN: CUresult = CUresult(999);
/// A run takes about a millisecond.
const HUNG_AFTER: Duration = Duration::from_secs(120);

/// Opens a device, runs and drops it. Gives the outcome, and what the driver saw.
fn attempt(run: Run, failure: Option<Failure>, caller: Caller) -> (Result<()>, Fake) {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    *FAKE.lock() = Fake { failure, ..Fake::default() };
    let (sender, outcome) = mpsc::channel();
    thread::spawn(move || {
        let open = || {
            let cuda = Cuda::open_on(Box::leak(Box::new(System::start(driver::table())?)), 0, None)?;
            let options = DeviceOptions { cache_dir: None, bundle: None, arch: None, memory_limit: None };
            let device = Device::over(Arc::new(cuda), &options)?;
            device.add_bundle(runs::bundle()).map(|()| device)
        };
        let outcome = caller.call(open).and_then(|device| run(&device, &caller));
        sender.send(outcome)
    });
    let outcome = outcome.recv_timeout(HUNG_AFTER).unwrap_or_else(|_| {
        panic!("a panic or a hang after {:?} failed, with {failure:?}", FAKE.lock().failed.first())
    });
    (outcome, std::mem::take(&mut *FAKE.lock()))
}

/// The objects that are left, less those that the driver gave no way to release.
fn leaks(Fake { gpu, failed, .. }: &Fake) -> Vec<Kind> {
    let mut left = Vec::from_iter(gpu.live.values().copied());
    for &function in failed {
        let kept = match function {
            "cuDevicePrimaryCtxRelease" => Kind::Context,
            "cuStreamDestroy" => Kind::Stream,
            "cuEventDestroy" => Kind::Event,
            "cuMemFree" => Kind::DeviceMemory,
            "cuMemFreeHost" => Kind::PinnedMemory,
            "cuModuleUnload" => Kind::Module,
            "cuGraphDestroy" => Kind::Graph,
            "cuGraphExecDestroy" => Kind::Executable,
            "cuTexObjectDestroy" => Kind::Texture,
            "cuSurfObjectDestroy" => Kind::Surface,
            _ => continue,
        };
        left.iter().position(|&kind| kind == kept).map(|index| left.remove(index));
    }
    // Kernels that may still be running are not unloaded.
    left.retain(|&kind| kind != Kind::Module || !failed.contains(&"cuCtxSynchronize"));
    left
}

/// What is wrong with how a run met `failure`, if anything.
fn fault(run: Run, failure: Failure, caller: Caller) -> Option<String> {
    let (outcome, fake) = attempt(run, Some(failure), caller);
    // Threads may make fewer calls than they did before.
    let &function = fake.failed.first()?;
    let has_failed = |function| fake.failed.contains(&function);
    let is_lasting = failure.extent != Extent::Once;
    let is_explained = |error: &Error| match error {
        _ if caller == Caller::Repeats => false,
        Error::Poisoned(_) => failure.status.is_fatal(),
        _ => {
            let is_open = fake.calls[..failure.call].contains(&"cuDevicePrimaryCtxRetain");
            error.to_string().contains("PLANNED") && !(is_open && failure.status.is_fatal())
        }
    };
    // Each release needs the context, and memory is kept while no wait for its work succeeds.
    let most_leaks = match failure.extent {
        Extent::Everything => usize::MAX,
        _ if function == "cuCtxPushCurrent" => {
            if is_lasting {
                usize::MAX
            } else {
                1
            }
        }
        _ => 0,
    };
    let is_released = fake.calls.contains(&"cuDevicePrimaryCtxRelease")
        || !fake.gpu.live.values().any(|&kind| kind == Kind::Context);
    let found = match outcome {
        Err(error) if !is_explained(&error) => format!("the error is {error:?}"),
        _ if !fake.gpu.misuses.is_empty() => fake.gpu.misuses[0].clone(),
        _ if leaks(&fake).len() > most_leaks => format!("{:?} leak", leaks(&fake)),
        _ if failure.status.is_fatal() && !is_released => "the device is never dropped".into(),
        _ if fake.gpu.pushes.values().any(|&count| count > 0) && !has_failed("cuCtxPopCurrent") => {
            "the context is left current".into()
        }
        _ => return None,
    };
    Some(format!("after {function} fails, {found}"))
}

fn fail_each_call(status: CUresult, extent: Extent, caller: Caller) {
    let mut faults = BTreeSet::new();
    for (name, run) in RUNS {
        let calls = attempt(run, None, caller).1.calls;
        // Three of these surround every other call. A failed push is like a failure of the call itself.
        let is_due = |&(call, function): &(usize, &str)| {
            let is_switch = ["cuCtxGetCurrent", "cuCtxPushCurrent", "cuCtxPopCurrent"].contains(&function);
            !is_switch || (name == RUNS[0].0) || call < 16
        };
        for (call, _) in calls.into_iter().enumerate().filter(is_due) {
            faults.extend(
                fault(run, Failure { call, status, extent }, caller).map(|fault| format!("{name}: {fault}")),
            );
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_runs_are_clean_and_call_every_function() {
    let mut uncalled = FUNCTIONS.to_vec();
    for (name, run) in RUNS {
        let (outcome, fake) = attempt(run, None, Caller::GivesUp);
        outcome.unwrap();
        assert_eq!((leaks(&fake), fake.gpu.misuses), (vec![], vec![]), "{name}");
        uncalled.retain(|function| !fake.calls.contains(function));
    }
    assert!(uncalled.is_empty(), "{uncalled:?}");
}

#[test]
fn the_fake_sees_leaks_and_misuse() {
    let wrong: Run = |device, _| {
        let stream = device.stream()?;
        let (src, mut dst) = (Image::new(&stream, 1, 1)?, Image::new(&stream, 1, 1)?);
        device.backend().create_event(false)?;
        // SAFETY: the fake keeps what is freed.
        unsafe { device.backend().free(Space::Device, src.view().address(), 1) };
        runs::add_one(&stream, &src, &mut dst)
    };
    let (_, fake) = attempt(wrong, None, Caller::GivesUp);
    assert_eq!(leaks(&fake), [Kind::Event]);
    let expected = [
        "a DeviceMemory is released while queued work needs it",
        "work is queued on memory that does not exist",
        "a DeviceMemory is used or released when it does not exist",
    ];
    assert_eq!(fake.gpu.misuses, expected);
}

#[test]
fn a_call_fails_once() {
    fail_each_call(UNKNOWN, Extent::Once, Caller::GivesUp);
}

#[test]
fn a_call_runs_out_of_memory_once_and_is_repeated() {
    fail_each_call(CUresult::OUT_OF_MEMORY, Extent::Once, Caller::Repeats);
}

#[test]
fn a_function_fails_from_then_on() {
    fail_each_call(UNKNOWN, Extent::ThatFunction, Caller::GivesUp);
}

#[test]
fn everything_fails_from_then_on() {
    fail_each_call(UNKNOWN, Extent::Everything, Caller::GivesUp);
}

#[test]
fn everything_fails_for_a_while() {
    fail_each_call(UNKNOWN, Extent::Everything, Caller::Repeats);
}

#[test]
fn the_device_faults() {
    fail_each_call(CUresult::ILLEGAL_ADDRESS, Extent::Everything, Caller::GivesUp);
}
