//! Compiled kernels on disk. They are executable code, so the folder is private and every entry is
//! checksummed. Whatever goes wrong here is a miss, never a failure.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::seal::{Digest, seal, unseal};
use crate::Result;

const MOST_BYTES: u64 = 1 << 30;
/// Older than this, a lock or a half-written file is a dead process's.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
/// How long to wait for another process's compile. It may have been suspended.
const PATIENCE: Duration = Duration::from_secs(30);
const LOCK_POLL: Duration = Duration::from_millis(5);
const ENTRY: &str = "kernel";
const LOCK: &str = "lock";
const PARTIAL: &str = "partial";

pub(super) struct DiskCache {
    folder: Option<PathBuf>,
    most_bytes: u64,
    patience: Duration,
}

impl DiskCache {
    pub fn new(root: Option<&Path>) -> Self {
        Self { folder: root.map(|root| root.join("kernels")), most_bytes: MOST_BYTES, patience: PATIENCE }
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
        let _lock = self.lock(&lock_path);
        let binary = read(&path, key).map(Ok).unwrap_or_else(|| {
            build().inspect(|binary| {
                let _ = write(folder, &path, &seal(key, binary)).and_then(|()| self.evict(folder));
            })
        });
        let _ = fs::remove_file(lock_path);
        binary
    }

    /// The file, locked unless that fails or takes too long.
    fn lock(&self, path: &Path) -> io::Result<File> {
        // Also for reading, so that a pipe of this name cannot block the opening.
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        let start = Instant::now();
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && start.elapsed() < self.patience {
            std::thread::sleep(LOCK_POLL);
        }
        Ok(file)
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
    fs::metadata(path).ok().filter(|found| found.is_file() && found.len() <= MOST_BYTES)?;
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
mod tests;
