use std::env;
use std::process::{Command, Stdio};

use super::*;

const KEY: Digest = [7; 32];
const BINARY: &[u8] = &[1; 100_000];
/// Gives a child process its cache.
const CHILD_ROOT: &str = "GPUIMG_TESTS_CACHE_ROOT";

fn entry(root: &Path) -> PathBuf {
    root.join("kernels").join(hex::encode(KEY)).with_extension(ENTRY)
}

/// Whether the cache lacks the one entry of these tests.
fn misses(cache: &DiskCache) -> bool {
    let mut missed = false;
    let binary = cache.get_or_build(&KEY, || {
        missed = true;
        Ok(BINARY.to_vec())
    });
    assert!(binary.unwrap() == BINARY);
    missed
}

fn filled() -> (tempfile::TempDir, DiskCache) {
    let root = tempfile::tempdir().unwrap();
    let cache = DiskCache::new(Some(root.path()));
    assert_eq!([misses(&cache), misses(&cache)], [true, false]);
    (root, cache)
}

/// Runs the current test again in a process of its own, after the shell commands `setup`.
fn child(root: &Path, setup: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{setup} exec \"$@\""), "sh"]).arg(env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap()]);
    command.env(CHILD_ROOT, root).stdout(Stdio::null());
    command
}

#[test]
fn least_recently_used_entries_go_and_other_files_stay() {
    let root = tempfile::tempdir().unwrap();
    let cache = DiskCache { most_bytes: 2500, ..DiskCache::new(Some(root.path())) };
    let was_built = |key: u8| {
        std::thread::sleep(Duration::from_millis(20));
        let mut built = false;
        let build = || {
            built = true;
            Ok(vec![key; 1000])
        };
        assert_eq!(cache.get_or_build(&[key; 32], build).unwrap(), [key; 1000]);
        built
    };
    assert!(was_built(1));
    let other = root.path().join("kernels/mine.kernel");
    fs::write(&other, [0; 5000]).unwrap();
    assert_eq!([2, 1, 3, 1, 2].map(was_built), [true, false, true, false, true]);
    assert!(other.exists());
}

#[test]
fn cut_and_altered_entries_are_replaced() {
    let ((root, cache), mut rng) = (filled(), fastrand::Rng::with_seed(1));
    let intact = fs::read(entry(root.path())).unwrap();
    for round in 0..100 {
        let (mut bytes, place) = (intact.clone(), rng.usize(..intact.len()));
        match round % 4 {
            0 => bytes.truncate(round / 2),
            1 => bytes.truncate(place),
            2 => bytes[place] ^= rng.u8(1..),
            _ => bytes.insert(place, rng.u8(..)),
        }
        fs::write(entry(root.path()), bytes).unwrap();
        assert_eq!([misses(&cache), misses(&cache)], [true, false], "round {round}");
    }
}

#[cfg(unix)]
#[test]
fn foreign_things_in_the_place_of_an_entry_or_a_lock_are_misses() {
    let makers: [fn(&Path); 4] = [
        |path| fs::create_dir(path).unwrap(),
        |path| assert!(Command::new("mkfifo").arg(path).status().unwrap().success()),
        |path| std::os::unix::fs::symlink(path, path).unwrap(),
        |path| File::create(path).unwrap().set_len(64 << 30).unwrap(),
    ];
    for (make, extension) in makers.into_iter().flat_map(|make| [(make, ENTRY), (make, LOCK)]) {
        let (root, cache) = filled();
        fs::remove_file(entry(root.path())).unwrap();
        let path = entry(root.path()).with_extension(extension);
        make(&path);
        assert!(misses(&cache));
        assert_eq!(misses(&cache), entry(root.path()).is_dir());
    }
}

#[test]
fn a_lock_that_is_never_released_is_passed() {
    let (root, cache) = filled();
    fs::remove_file(entry(root.path())).unwrap();
    let _held = cache.lock(&entry(root.path()).with_extension(LOCK)).unwrap();
    let cache = DiskCache { patience: 4 * LOCK_POLL, ..cache };
    assert_eq!([misses(&cache), misses(&cache)], [true, false]);
}

#[cfg(unix)]
#[test]
fn six_processes_build_once() {
    const PROCESSES: usize = 6;
    let count = |root: &Path, kind: &str| fs::read_dir(root.join(kind)).unwrap().count();
    if let Some(root) = env::var_os(CHILD_ROOT).map(PathBuf::from) {
        let note = |kind: &str| fs::write(root.join(kind).join(std::process::id().to_string()), "").unwrap();
        note("started");
        let binary = DiskCache::new(Some(&root)).get_or_build(&KEY, || {
            note("built");
            while count(&root, "started") < PROCESSES {
                std::thread::sleep(LOCK_POLL);
            }
            std::thread::sleep(10 * LOCK_POLL);
            Ok(BINARY.to_vec())
        });
        return assert!(binary.unwrap() == BINARY);
    }
    let root = tempfile::tempdir().unwrap();
    ["started", "built"].iter().for_each(|kind| fs::create_dir(root.path().join(kind)).unwrap());
    let children = [(); PROCESSES].map(|()| child(root.path(), "").spawn().unwrap());
    assert_eq!(children.map(|mut child| child.wait().unwrap().success()), [true; PROCESSES]);
    assert_eq!(["started", "built", "kernels"].map(|kind| count(root.path(), kind)), [PROCESSES, 1, 1]);
}

#[cfg(unix)]
#[test]
fn a_kill_in_mid_write_leaves_no_entry_and_holds_nobody_up() {
    use std::os::unix::process::ExitStatusExt;
    if let Some(root) = env::var_os(CHILD_ROOT) {
        return assert!(misses(&DiskCache::new(Some(root.as_ref()))));
    }
    let root = tempfile::tempdir().unwrap();
    // The system kills a process that writes past this limit.
    let status = child(root.path(), "ulimit -c 0; ulimit -f 8;").status().unwrap();
    assert!(status.signal().is_some(), "{status}");
    let files = || {
        Vec::from_iter(fs::read_dir(root.path().join("kernels")).unwrap().map(|file| file.unwrap().path()))
    };
    let partial = files().into_iter().find(|path| path.extension().unwrap() == PARTIAL).unwrap();
    assert!((1..BINARY.len() as u64).contains(&fs::metadata(&partial).unwrap().len()));

    File::open(partial).unwrap().set_modified(SystemTime::now() - 2 * ABANDONED_AFTER).unwrap();
    let cache = DiskCache { patience: Duration::MAX, ..DiskCache::new(Some(root.path())) };
    assert_eq!([misses(&cache), misses(&cache)], [true, false]);
    assert_eq!(files(), [entry(root.path())]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_only_cache_gives_what_it_has() {
    use std::os::unix::fs::PermissionsExt;
    unsafe extern "C" {
        safe fn setfsuid(user: u32) -> i32;
    }
    const NOBODY: u32 = 65_534;
    let (root, cache) = filled();
    let paths = [entry(root.path()), root.path().join("kernels"), root.path().into()];
    let set_mode =
        |mode| paths.iter().try_for_each(|path| fs::set_permissions(path, PermissionsExt::from_mode(mode)));
    set_mode(0o555).unwrap();
    // Permissions do not stop root. This affects only the calling thread, and nobody but root.
    let user = setfsuid(NOBODY);
    assert!(File::create(paths[1].join("probe")).is_err(), "the folder can still be written");

    assert!(!misses(&cache));
    assert_eq!(cache.get_or_build(&[8; 32], || Ok(vec![8])).unwrap(), [8]);
    let uncreated = DiskCache::new(Some(&root.path().join(".cache/gpuimg")));
    assert_eq!([misses(&uncreated), misses(&uncreated)], [true, true]);
    setfsuid(user as u32);
    set_mode(0o700).unwrap();
}
