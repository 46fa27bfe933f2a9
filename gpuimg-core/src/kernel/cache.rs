//! Compiled kernels on disk. They are executable code, so the folder is private and every entry is
//! checksummed. Whatever goes wrong here is a miss, never a failure.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::seal::{Digest, seal, unseal};
use crate::Result;

const MOST_BYTES: u64 = 1 << 30;
/// Older than this, a lock or a half-written file is a dead process's.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
const ENTRY: &str = "kernel";
const LOCK: &str = "lock";
const PARTIAL: &str = "partial";

pub(super) struct DiskCache {
    folder: Option<PathBuf>,
    most_bytes: u64,
}

impl DiskCache {
    pub fn new(root: Option<&Path>) -> Self {
        Self { folder: root.map(|root| root.join("kernels")), most_bytes: MOST_BYTES }
    }

    /// The entry for `key`, from `build` if there is none. Processes that miss together build it once.
    pub fn get_or_build(&self, key: &Digest, build: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let Some(folder) = self.folder.as_deref().filter(|folder| make_private(folder).unwrap_or(false))
        else {
            return build();
        };
        let path = folder.join(hex::encode(key)).with_extension(ENTRY);
        if let Some(binary) = read(&path, key) {
            return Ok(binary);
        }
        let lock_path = path.with_extension(LOCK);
        let _lock = File::create(&lock_path).and_then(|file| file.lock().map(|()| file));
        let binary = read(&path, key).map(Ok).unwrap_or_else(|| {
            build().inspect(|binary| {
                let _ = write(folder, &path, &seal(key, binary)).and_then(|()| self.evict(folder));
            })
        });
        let _ = fs::remove_file(lock_path);
        binary
    }

    /// Removes the least recently used entries beyond the size limit, and abandoned files.
    fn evict(&self, folder: &Path) -> io::Result<()> {
        let mut entries = Vec::new();
        for file in fs::read_dir(folder)?.flatten() {
            let (path, Ok(metadata)) = (file.path(), file.metadata()) else { continue };
            let age = metadata.modified()?.elapsed().unwrap_or_default();
            let is_ours = path
                .file_stem()
                .and_then(|stem| stem.as_encoded_bytes().get(..64))
                .is_some_and(|key| hex::decode(key).is_ok());
            match path.extension().and_then(|extension| extension.to_str()) {
                Some(ENTRY) if is_ours => entries.push((age, metadata.len(), path)),
                Some(LOCK | PARTIAL) if is_ours && age > ABANDONED_AFTER => drop(fs::remove_file(path)),
                _ => {}
            }
        }
        entries.sort();
        let mut total = 0;
        for (_, bytes, path) in entries {
            total += bytes;
            if total > self.most_bytes {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

fn read(path: &Path, key: &Digest) -> Option<Vec<u8>> {
    let binary = unseal(key, &fs::read(path).ok()?)?.to_vec();
    let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
    Some(binary)
}

fn write(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (prefix, suffix) = (path.file_stem().unwrap_or_default(), format!(".{PARTIAL}"));
    let mut file = tempfile::Builder::new().prefix(prefix).suffix(&suffix).tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

/// Creates the folder if needed, and says whether only this user or root can write to it.
#[cfg(unix)]
fn make_private(folder: &Path) -> io::Result<bool> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let metadata = fs::metadata(folder)?;
    Ok([0, rustix::process::geteuid().as_raw()].contains(&metadata.uid()) && metadata.mode() & 0o022 == 0)
}

/// Creates the folder if needed. It inherits the access rules of the user's profile.
#[cfg(not(unix))]
fn make_private(folder: &Path) -> io::Result<bool> {
    fs::create_dir_all(folder).map(|()| true)
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
