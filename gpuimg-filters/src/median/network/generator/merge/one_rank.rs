//! One rank of two sorted lists, written directly.
//!
//! The largest of any `rank + 1` elements is at least the answer, and for some pair of prefixes of the lists
//! it is the answer. So the answer is a minimum of maxima of pairs. By symmetry it is also a maximum of minima.

use super::super::graph::{Graph, Operation, Value};
use super::Problem;

pub fn cost(outer: Operation, problem: Problem) -> u32 {
    let (mut count, mut inner) = (0, 0);
    for [i, j] in pairs(outer, problem.lengths[0], problem.lengths[1], problem.start) {
        count += 1;
        inner += u32::from(i.is_some() && j.is_some());
    }
    // Each outer operation takes in two more pairs.
    inner + count / 2
}

pub fn select(graph: &mut Graph, outer: Operation, a: &[Value], b: &[Value], rank: usize) -> Value {
    let inner = if outer == Operation::Min { Operation::Max } else { Operation::Min };
    let terms: Vec<_> = pairs(outer, a.len(), b.len(), rank)
        .map(|[i, j]| {
            let pair: Vec<_> = i.map(|i| a[i]).into_iter().chain(j.map(|j| b[j])).collect();
            graph.extreme(inner, &pair)
        })
        .collect();
    graph.extreme(outer, &terms)
}

/// The indices of each pair: the ends of two prefixes for `Min`, what follows them for `Max`.
fn pairs(outer: Operation, a: usize, b: usize, rank: usize) -> impl Iterator<Item = [Option<usize>; 2]> {
    let back = usize::from(outer == Operation::Min);
    let taken = rank + back;
    let index = move |prefix: usize, length| prefix.checked_sub(back).filter(|&index| index < length);
    (taken.saturating_sub(b)..=taken.min(a)).map(move |prefix| [index(prefix, a), index(taken - prefix, b)])
}
