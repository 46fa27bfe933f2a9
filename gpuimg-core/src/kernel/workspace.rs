//! Memory that is zero between kernels, through which the blocks of one launch meet with no clearing first.

use std::sync::Arc;

use crate::stream::Access;
use crate::{Buffer, Result, Stream};

/// Enough for most uses, so that a stream seldom needs a second.
const FEWEST_BYTES: usize = 64 << 10;

/// A stream's zeroed memory, for [`Arg::workspace`](super::Arg::workspace).
///
/// Every kernel finds it all zero and must leave it so. Nothing can be kept in it from one launch to the next,
/// since another thread's kernel may come between. A launch that fails never starts, and a fault poisons the
/// device, so neither leaves it dirty for a later kernel.
#[derive(Clone, Debug)]
pub struct Workspace(Arc<Buffer<u8>>);

impl Workspace {
    /// Shared, since the ledger puts its users in order and none of them sees another's values.
    pub(crate) fn write(&self) -> Access<'_> {
        let mut access = self.0.read();
        access.grant.writes = true;
        access
    }
}

impl Stream {
    /// At least `bytes` of workspace, for this call. The stream keeps the largest that it was asked for.
    ///
    /// # Errors
    /// As [`Buffer::new`].
    pub fn workspace(&self, bytes: usize) -> Result<Workspace> {
        let workspace = match &mut *self.workspace.lock() {
            Some(kept) if kept.0.len() >= bytes => kept.clone(),
            kept => {
                let zeros = Buffer::new(&self.recording_into(None), bytes.max(FEWEST_BYTES))?;
                kept.insert(Workspace(Arc::new(zeros))).clone()
            }
        };
        if let Some(recording) = &self.recording {
            let used = &mut recording.lock().workspaces;
            if !used.iter().any(|known| Arc::ptr_eq(&known.0, &workspace.0)) {
                used.push(workspace.clone());
            }
        }
        Ok(workspace)
    }
}
