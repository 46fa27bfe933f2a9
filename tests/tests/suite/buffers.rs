//! Buffers, and the tables that plans keep.

use std::sync::Arc;

use anyhow::Result;
use gpuimg_core::Buffer;
use gpuimg_core::kernel::Table;
use libtest_mimic::Trial;

use crate::support::{Target, ensure_refused, trials};

pub fn trials() -> Vec<Trial> {
    trials![on Target::NAMED_AND_CHECKING => buffers_round_trip_across_streams, a_stream_keeps_only_live_tables]
}

fn buffers_round_trip_across_streams(target: Target) -> Result<()> {
    let (up, down) = (target.stream()?, target.stream()?);
    for len in [1, 8191, 8192, 300_001] {
        let values = Vec::from_iter((0..len).map(|index| index as f64 / 3.0));
        assert!(Buffer::from_slice(&up, &values)?.to_vec(&down)? == values);
        assert!(Buffer::<u64>::new(&up, len)?.to_vec(&down)? == vec![0; len]);
    }
    [0, usize::MAX]
        .into_iter()
        .try_for_each(|len| ensure_refused(Buffer::<u32>::new(&up, len), &["cannot hold"]))
}

fn a_stream_keeps_only_live_tables(target: Target) -> Result<()> {
    let (stream, kept) = (target.own_stream()?, Table::new(&[1u8, 2, 3]));
    let first = stream.table(&kept)?;
    let after = |tables: u8| {
        for value in 0..tables {
            assert_eq!(stream.table(&Table::new(&[value; 5]))?.to_vec(&stream)?, [value; 5]);
        }
        anyhow::Ok(stream.device().stats().live_bytes)
    };
    assert_eq!(after(1)?, after(200)?);
    assert!(Arc::ptr_eq(&first, &stream.table(&kept.clone())?));
    Ok(())
}
