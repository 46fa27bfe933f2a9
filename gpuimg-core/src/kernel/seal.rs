//! Hashes that name compiled code, and the checksum that guards it on disk.

use sha2::{Digest as _, Sha256};

pub(crate) type Digest = [u8; 32];

/// Each part is hashed with its length, so that no two lists run together.
pub(super) fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Digest {
    let add =
        |hash: Sha256, part: &[u8]| hash.chain_update((part.len() as u64).to_le_bytes()).chain_update(part);
    parts.into_iter().fold(Sha256::new(), add).finalize().into()
}

/// `payload` followed by a checksum that also covers `label`, which says what the payload is meant to be.
pub(super) fn seal(label: &[u8], payload: &[u8]) -> Vec<u8> {
    [payload, &digest([label, payload])].concat()
}

/// The payload, if `sealed` is intact and was sealed with `label`.
pub(super) fn unseal<'a>(label: &[u8], sealed: &'a [u8]) -> Option<&'a [u8]> {
    let (payload, checksum) = sealed.split_last_chunk()?;
    (digest([label, payload]) == *checksum).then_some(payload)
}
