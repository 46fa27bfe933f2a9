//! Runs the generated text over simulated lanes, against a plain sort.

use fastrand::Rng;

use super::graph::{Graph, Operation, Output};
use super::merge::{Merger, Problem};
use super::{Shape, emit, generate};

const SUM_PERCENT: u32 = 30;

fn shape([window_width, window_height]: [usize; 2], [tile_width, tile_height]: [usize; 2]) -> Shape {
    Shape { window_width, window_height, rank: window_width * window_height / 2, tile_width, tile_height }
}

/// `function(arguments)`, assigned to the variable `v<target>` unless it is `out`.
struct Statement<'a> {
    target: Option<usize>,
    function: &'a str,
    arguments: Vec<usize>,
}

fn parse(text: &str) -> Vec<Statement<'_>> {
    let number = |word: &str| word.trim_start_matches('v').parse().unwrap();
    let statements = text.lines().map(|line| {
        let assignment = line.strip_prefix("const u32 ").map(|rest| rest.split_once(" = ").unwrap());
        let call = assignment.map_or(line, |(_, call)| call);
        let (function, arguments) = call.strip_suffix(");").unwrap().split_once('(').unwrap();
        let target = assignment.map(|(name, _)| number(name));
        Statement { target, function, arguments: arguments.split(", ").map(number).collect() }
    });
    statements.collect()
}

/// Runs one lane and its halo, and returns that lane's outputs by row. `image` has the columns of all lanes.
/// What comes from beyond the halo is `None`, as is anything computed from it.
fn run(statements: &[Statement], shape: Shape, image: &[Vec<u32>]) -> Vec<Option<u32>> {
    let lanes = image[0].len() / shape.tile_width;
    let halo = lanes / 2;
    let variable_count = statements.iter().filter_map(|statement| statement.target).max().unwrap() + 1;
    let mut variables = vec![None; variable_count * lanes];
    let mut outputs = vec![None; shape.tile_width * shape.tile_height];
    for Statement { target, function, arguments } in statements {
        let Some(target) = target else {
            assert!(*function == "out" && arguments[0] < shape.tile_width);
            outputs[arguments[1] * shape.tile_width + arguments[0]] = variables[arguments[2] * lanes + halo];
            continue;
        };
        for lane in 0..lanes {
            variables[target * lanes + lane] = if *function == "in" {
                assert!(arguments[0] < shape.tile_width);
                Some(image[arguments[1]][lane * shape.tile_width + arguments[0]])
            } else if let Some(distance) = function.strip_prefix("from_lane<") {
                let distance: isize = distance.trim_end_matches('>').parse().unwrap();
                assert!((1..=halo).contains(&distance.unsigned_abs()));
                let source = lane.checked_add_signed(distance).filter(|&source| source < lanes);
                source.and_then(|source| variables[arguments[0] * lanes + source])
            } else {
                let values: Option<Vec<_>> =
                    arguments.iter().map(|name| variables[name * lanes + lane]).collect();
                values.map(|values| call(function, &values))
            };
        }
    }
    outputs
}

fn call(function: &str, values: &[u32]) -> u32 {
    match (function, values) {
        ("min2", &[a, b]) => a.min(b),
        ("max2", &[a, b]) => a.max(b),
        ("min3", &[a, b, c]) => a.min(b).min(c),
        ("max3", &[a, b, c]) => a.max(b).max(c),
        ("mid", &[a, b, c, low, high]) => a ^ b ^ c ^ low ^ high,
        ("sums.other", &[a, b, known]) => a + b - known,
        ("sums.mid", &[a, b, c, low, high]) => a + b + c - low - high,
        _ => panic!("no {function} takes {} arguments", values.len()),
    }
}

fn check_against_sort(shape: Shape, rng: &mut Rng) {
    let text = generate(shape, SUM_PERCENT);
    let statements = parse(&text);
    let halo = (shape.window_width / 2).div_ceil(shape.tile_width);
    let left = halo * shape.tile_width - shape.window_width / 2;
    for levels in [2, 2, 3, 5, 1 << 16, 1 << 16] {
        let mut row = || (0..(2 * halo + 1) * shape.tile_width).map(|_| rng.u32(0..levels)).collect();
        let image: Vec<Vec<u32>> = (1..shape.window_height + shape.tile_height).map(|_| row()).collect();
        for (index, output) in run(&statements, shape, &image).into_iter().enumerate() {
            let (x, y) = (index % shape.tile_width, index / shape.tile_width);
            let rows = &image[y..][..shape.window_height];
            let mut window: Vec<_> =
                rows.iter().flat_map(|row| &row[left + x..][..shape.window_width]).collect();
            window.sort_unstable();
            assert_eq!(output, Some(*window[shape.rank]), "output ({x}, {y}) of {shape:?}");
        }
    }
}

/// Checks every odd window, each with the next of `tiles`.
fn check_every_window(tiles: &[[usize; 2]]) {
    let mut rng = Rng::with_seed(1);
    let sides = || (1..=15).step_by(2);
    let windows = sides().flat_map(|width| sides().map(move |height| [width, height]));
    for (window, &tile) in windows.zip(tiles.iter().cycle()) {
        check_against_sort(shape(window, tile), &mut rng);
    }
}

#[test]
fn every_window_gives_medians_in_the_usual_tile() {
    check_every_window(&[[4, 2]]);
}

#[test]
fn long_windows_give_medians() {
    let mut rng = Rng::with_seed(2);
    for window in [[17, 1], [1, 31], [31, 3], [31, 7], [7, 31], [17, 13]] {
        [[4, 2], [4, 4]].into_iter().for_each(|tile| check_against_sort(shape(window, tile), &mut rng));
    }
}

#[test]
fn every_window_gives_medians_in_other_tiles() {
    check_every_window(&[[2, 2], [4, 1], [4, 4], [8, 1], [8, 2], [16, 1], [8, 4], [16, 2], [16, 4]]);
}

#[test]
fn any_rank_is_selected() {
    let mut rng = Rng::with_seed(1);
    for window in [[3, 3], [5, 5], [1, 7], [9, 1], [7, 3], [5, 11], [9, 9], [15, 15]] {
        let last = window[0] * window[1] - 1;
        let tiles = [[4, 2], [8, 1], [4, 4], [16, 2], [2, 2]].into_iter().cycle().skip(window[0]);
        for (rank, tile) in [0, 1, last / 4, rng.usize(..last), last - 1, last].into_iter().zip(tiles) {
            check_against_sort(Shape { rank, ..shape(window, tile) }, &mut rng);
        }
    }
}

/// By the zero-one principle, a merge that is right for all lists of zeros and ones is right for any lists.
#[test]
fn merges_are_right_for_all_zeros_and_ones() {
    let mut merger = Merger::default();
    for lengths in [[1, 1, 1], [5, 2, 0], [3, 3, 3], [2, 7, 4], [9, 9, 0], [6, 5, 6], [8, 1, 1]] {
        let total: usize = lengths.iter().sum();
        for (start, end) in (0..total).flat_map(|start| (start + 1..=total).map(move |end| (start, end))) {
            let mut graph = Graph::default();
            // Each list is a row of the image.
            let lists: [Vec<_>; 3] = std::array::from_fn(|y| {
                (0..lengths[y]).map(|x| graph.add(Operation::Input { x, y }, &[])).collect()
            });
            let merged = merger.merge(
                &mut graph,
                Problem { lengths, start, end },
                lists.each_ref().map(Vec::as_slice),
            );
            let outputs =
                merged.into_iter().enumerate().map(|(x, value)| Output { x, y: 0, value }).collect();
            let text = emit::statements(&graph.finish(outputs), SUM_PERCENT);
            let statements = parse(&text);
            let [a, b, c] = lengths;
            for zeros in (0..=a).flat_map(|a| (0..=b).flat_map(move |b| (0..=c).map(move |c| [a, b, c]))) {
                let image = zeros.map(|zeros| (0..total).map(|x| u32::from(x >= zeros)).collect());
                let expected: Vec<_> =
                    (start..end).map(|rank| Some(u32::from(rank >= zeros.iter().sum()))).collect();
                assert_eq!(run(&statements, shape([1, 3], [total, 1]), &image)[..end - start], expected);
            }
        }
    }
}

/// The min/max slots that a text takes, counting a sum as what it replaces.
fn operation_count(text: &str) -> usize {
    text.matches("= min").count()
        + text.matches("= max").count()
        + text.matches("other(").count()
        + 2 * text.matches("mid(").count()
}

#[test]
fn square_windows_stay_within_their_instruction_counts() {
    // The side, and the operations and shuffles for a tile of eight outputs.
    let ceilings = [
        (3, 100, 12),
        (5, 338, 30),
        (7, 670, 64),
        (9, 1071, 110),
        (11, 1520, 168),
        (13, 2146, 210),
        (15, 2686, 256),
    ];
    for (side, operations, shuffles) in ceilings {
        let text = generate(shape([side, side], [4, 2]), SUM_PERCENT);
        let counts = (operation_count(&text), text.matches("from_lane").count());
        assert!(counts.0 <= operations && counts.1 <= shuffles, "{side}x{side} takes {counts:?}");
    }
}

#[test]
fn the_share_of_sums_is_as_asked() {
    for percent in [0, 15, 30] {
        let text = generate(shape([9, 9], [4, 2]), percent);
        let sums = text.matches("sums.other").count() + 2 * text.matches("sums.mid").count();
        assert!(
            (100 * sums).abs_diff(percent as usize * operation_count(&text)) <= 2 * operation_count(&text)
        );
        assert_eq!(sums == 0, percent == 0);
    }
}

#[test]
fn the_text_is_repeatable() {
    let shape = shape([7, 5], [4, 2]);
    assert_eq!(generate(shape, SUM_PERCENT), generate(shape, SUM_PERCENT));
}
