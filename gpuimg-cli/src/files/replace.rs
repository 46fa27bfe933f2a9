//! Writes a file whole or not at all: into a temporary file beside it, which is then renamed.

use std::fs::{self, File, Permissions};
use std::io::{BufWriter, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

const BUFFER_BYTES: usize = 1 << 18;

/// Fails if [`write()`] would not be able to start.
pub fn check(path: &Path) -> Result<()> {
    Replacement::begin(path).map(drop)
}

/// Puts what `fill` writes at `path`. On any failure, leaves the folder as it was.
pub fn write(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    let Replacement { temporary, target, overwrites } = Replacement::begin(path)?;
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, temporary.as_file());
    fill(&mut out)?;
    let file = out.into_inner().map_err(|error| error.into_error())?;
    // Waiting for the disk is worth it only where a power cut could lose the old file too.
    if overwrites {
        file.sync_data()?;
    }
    #[cfg(unix)]
    check_close(file)?;
    temporary.persist(target).map_err(|error| error.error)?;
    Ok(())
}

/// A network file system may tell of a full disk only when a descriptor is closed, which `File` does not report.
#[cfg(unix)]
fn check_close(file: &File) -> std::io::Result<()> {
    let descriptor = std::os::fd::IntoRawFd::into_raw_fd(file.try_clone()?);
    // SAFETY: nothing else has this descriptor.
    if unsafe { libc::close(descriptor) } == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
}

struct Replacement {
    temporary: NamedTempFile,
    target: PathBuf,
    overwrites: bool,
}

impl Replacement {
    fn begin(path: &Path) -> Result<Self> {
        let permissions = existing_permissions(path)?;
        let target = follow_links(path);
        let folder = target.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        ensure!(folder.is_dir(), "there is no folder {}: create it first", folder.display());
        // `create_new` gives the permissions of any new file, where `tempfile` would make it private.
        let mut unfinished = super::interrupt::unfinished();
        let temporary = tempfile::Builder::new()
            .prefix(".gpuimg-")
            .make_in(folder, |path| File::create_new(path))
            .with_context(|| {
                format!("no file can be created in {}, so choose another folder", folder.display())
            })?;
        unfinished.retain(|path| path.exists());
        unfinished.push(temporary.path().into());
        let overwrites = permissions.is_some();
        if let Some(permissions) = permissions {
            temporary.as_file().set_permissions(permissions)?;
        }
        Ok(Self { temporary, target, overwrites })
    }
}

/// Refuses what a rename would replace though it should not: a device, a pipe or a protected file.
fn existing_permissions(path: &Path) -> Result<Option<Permissions>> {
    let metadata = match fs::metadata(path) {
        Ok(metadata) => metadata,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => bail!(error),
    };
    ensure!(metadata.is_file(), "it is a folder, a pipe or a device: give the name of a file");
    File::options()
        .write(true)
        .open(path)
        .context("it is protected, so make it writable or choose another name")?;
    Ok(Some(metadata.permissions()))
}

/// Unlike `canonicalize`, follows a link to a file that does not exist yet.
/// A loop of links must have been refused already, as `fs::metadata` does.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    while let Ok(target) = fs::read_link(&path) {
        path.pop();
        path.push(target);
    }
    path
}
