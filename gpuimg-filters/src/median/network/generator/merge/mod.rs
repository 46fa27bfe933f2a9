//! Merges two or three sorted lists when only some ranks of the result are wanted.
//!
//! Every method reduces a merge to smaller ones. Which is cheapest depends on the lengths and the ranks in
//! no simple way, so all are costed and the answers remembered.

mod interleave;
mod one_rank;
mod problem;

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::graph::{Graph, Value};
use interleave::Interleave;
pub(super) use problem::{MAX_LISTS, Problem};

/// Splitting larger merges too gains little, and makes the search several times slower.
const MOST_RANKS_TO_SPLIT: usize = 16;

#[derive(Clone, Copy)]
enum Method {
    /// There is one list, which is the answer.
    Copy,
    /// There are two lists, and one rank is wanted.
    OneRank,
    /// Find the ranks below this one apart from the others.
    Split(usize),
    Interleave(Interleave),
    /// Of three lists, merge the other two and then this one.
    Postpone(usize),
}

#[derive(Default)]
pub(super) struct Merger {
    cheapest: HashMap<u64, (u32, Method), BuildHasherDefault<KeyHasher>>,
}

impl Merger {
    /// The operations that [`Self::merge`] needs.
    pub fn cost(&mut self, problem: Problem) -> u32 {
        self.choose(problem.trimmed().longest_first()).0
    }

    /// The wanted ranks of the merged `lists`, whose lengths are those of `problem`.
    pub fn merge(&mut self, graph: &mut Graph, problem: Problem, lists: [&[Value]; MAX_LISTS]) -> Vec<Value> {
        let mut lists: [_; MAX_LISTS] = std::array::from_fn(|list| &lists[list][problem.relevant(list)]);
        lists.sort_by_key(|list| std::cmp::Reverse(list.len()));
        let problem = problem.trimmed().longest_first();
        match self.choose(problem).1 {
            Method::Copy => lists[0].to_vec(),
            Method::OneRank => vec![one_rank::select(graph, lists[0], lists[1], problem.start)],
            Method::Interleave(interleave) => interleave.merge(self, graph, problem, lists),
            Method::Split(rank) => {
                problem.split(rank).into_iter().flat_map(|half| self.merge(graph, half, lists)).collect()
            }
            Method::Postpone(last) => {
                let (pair, rest) = problem.postpone(last);
                let merged = self.merge(graph, pair, [lists[(last + 1) % 3], lists[(last + 2) % 3], &[]]);
                self.merge(graph, rest, [&merged, lists[last], &[]])
            }
        }
    }

    /// The cost and method for a problem that is trimmed and has its longest list first.
    fn choose(&mut self, problem: Problem) -> (u32, Method) {
        if problem.list_count() < 2 {
            return (0, Method::Copy);
        }
        if problem.list_count() == 2 && problem.wanted() == 1 {
            return (problem.lengths[0] as u32, Method::OneRank);
        }
        if let Some(&known) = self.cheapest.get(&problem.key()) {
            return known;
        }
        let mut best = (u32::MAX, Method::Copy);
        let mut consider = |cost, method| {
            if cost < best.0 {
                best = (cost, method);
            }
        };
        if problem.list_count() == 3 {
            for last in 0..3 {
                let (pair, rest) = problem.postpone(last);
                consider(self.cost(pair) + self.cost(rest), Method::Postpone(last));
            }
        }
        for &interleave in Interleave::options(problem) {
            if let Some(cost) = interleave.cost(self, problem) {
                consider(cost, Method::Interleave(interleave));
            }
        }
        if problem.list_count() == 2 && problem.wanted() <= MOST_RANKS_TO_SPLIT {
            for rank in [problem.start + 1, problem.end - 1] {
                let [below, above] = problem.split(rank);
                consider(self.cost(below) + self.cost(above), Method::Split(rank));
            }
        }
        self.cheapest.insert(problem.key(), best);
        best
    }
}

/// One multiplication per key. The search spends much of its time in these look-ups.
#[derive(Default)]
struct KeyHasher(u64);

impl Hasher for KeyHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, key: u64) {
        self.0 = (self.0 ^ key).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
