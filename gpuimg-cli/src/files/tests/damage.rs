//! Cut and damaged files of every format give an error or a picture: never a panic, a hang or an abort.

use std::panic::catch_unwind;

use exr::math::Vec2;
use exr::prelude::{Blocks, Compression};
use fastrand::Rng;
use tiff::tags::Tag;

use super::{Codec, assert_fails, encode, noise, read_pages};
use crate::files::pnm::Kind;

/// For each file. `GPUIMG_TESTS_MUTATIONS` asks for another number, and `GPUIMG_TESTS_FILES` adds a folder of files.
const MUTATIONS: u64 = 300;

/// Sizes and offsets go wrong at these.
const EDGES: [u32; 8] = [0, 1, 0x7F, 0xFF, 0x7FFF, 0xFFFF, 0x7FFF_FFFF, u32::MAX];

fn own_files() -> Vec<Vec<u8>> {
    let codecs = [Codec::Png, Codec::Jpeg, Codec::Tiff, Codec::Exr, Codec::WebP, Codec::Npy];
    let codecs = codecs.into_iter().chain([Kind::Pnm, Kind::Pam].map(Codec::Pnm));
    codecs
        .map(|codec| encode(codec, &noise(codec.nearest("u8x3".parse().unwrap()).unwrap(), 11, 9)))
        .collect()
}

fn other_files() -> Vec<Vec<u8>> {
    let tiles: super::tiff::Tags =
        &[(Tag::TileWidth, &[2]), (Tag::TileLength, &[2]), (Tag::Orientation, &[6])];
    let palette: super::tiff::Tags =
        &[(Tag::PhotometricInterpretation, &[3]), (Tag::BitsPerSample, &[1]), (Tag::ColorMap, &[1; 6])];
    let mut files =
        vec![super::tiff::pages(2, 2, &[tiles, palette], &[&[1, 2, 3, 4]]), b"P2 2 1 9\n1 2\n".to_vec()];
    for compression in
        [Compression::RLE, Compression::PIZ, Compression::PXR24, Compression::B44A, Compression::DWAA(None)]
    {
        files.push(super::exr::file(compression, Blocks::ScanLines));
    }
    files.push(super::exr::file(Compression::ZIP1, Blocks::Tiles(Vec2(4, 4))));
    let folder = std::env::var_os("GPUIMG_TESTS_FILES")
        .into_iter()
        .flat_map(|folder| std::fs::read_dir(folder).unwrap());
    files.extend(folder.map(|entry| std::fs::read(entry.unwrap().path()).unwrap()));
    files
}

#[test]
fn a_cut_file_is_refused_or_still_whole() {
    for file in own_files() {
        let whole = read_pages(&file).unwrap();
        for length in 0..file.len() {
            let is_whole = read_pages(&file[..length]).map_or(true, |pages| pages == whole);
            assert!(is_whole, "{:?} cut to {length} of {}", Codec::from_signature(&file), file.len());
        }
        assert_fails(read_pages(&file[..file.len() - 40]), &["cut short"]);
    }
}

#[test]
fn a_mutated_file_causes_no_panic() {
    let mutations =
        std::env::var("GPUIMG_TESTS_MUTATIONS").map_or(MUTATIONS, |number| number.parse().unwrap());
    let mut failures = Vec::new();
    for (index, file) in own_files().into_iter().chain(other_files()).enumerate() {
        read_pages(&file).unwrap();
        let fails = |&seed: &u64| catch_unwind(|| drop(read_pages(&mutated(&file, seed)))).is_err();
        failures.extend((0..mutations).filter(fails).map(|seed| (index, seed)));
    }
    assert_eq!(failures, [], "as (file, seed)");
}

fn mutated(file: &[u8], seed: u64) -> Vec<u8> {
    let (mut file, mut random) = (file.to_vec(), Rng::with_seed(seed));
    for _ in 0..random.usize(1..4) {
        let (at, edge) = (random.usize(..file.len()), EDGES[random.usize(..EDGES.len())]);
        let bytes = match random.u8(..5) {
            0 => vec![file[at] ^ (1 << random.u8(..8))],
            1 => vec![random.u8(..)],
            2 => vec![edge as u8],
            3 => edge.to_le_bytes().to_vec(),
            _ => edge.to_be_bytes().to_vec(),
        };
        file[at..].iter_mut().zip(bytes).for_each(|(to, from)| *to = from);
    }
    file
}
