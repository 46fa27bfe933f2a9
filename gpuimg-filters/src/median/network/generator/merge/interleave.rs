//! Batcher's odd-even merge, extended to three strands and to three lists.
//!
//! Deal each list out to the strands like cards, merge each strand, and lay the strands side by side as the
//! columns of a table. For any threshold, the strands hold nearly equal numbers of smaller elements:
//!
//! - Two lists are dealt in opposite directions, so the numbers differ by at most one. Sorting each row
//!   sorts the table.
//! - Three lists start on one of three strands each, so the numbers can also be like (2, 1, 0). It remains to
//!   exchange the end of each sorted row with the start of the next.
//!
//! Three strands pay because sorting three values takes four operations rather than six.

use std::ops::Range;

use super::super::graph::{Graph, Operation, Value};
use super::{MAX_LISTS, Merger, Problem};

#[derive(Clone, Copy)]
pub struct Interleave {
    strands: u8,
    /// Imaginary lowest elements before each list. They move the row boundaries relative to the wanted ranks.
    padding: [u8; MAX_LISTS],
}

const fn option(strands: u8, padding: [u8; MAX_LISTS]) -> Interleave {
    Interleave { strands, padding }
}

const FOR_TWO_LISTS: &[Interleave] = &[
    option(2, [0, 0, 0]),
    option(2, [0, 1, 0]),
    option(3, [0, 0, 0]),
    option(3, [0, 1, 0]),
    option(3, [0, 2, 0]),
];

/// Padding the first list too would only repeat these with the strands renamed.
const FOR_THREE_LISTS: &[Interleave] = &[
    option(3, [0, 0, 0]),
    option(3, [0, 0, 1]),
    option(3, [0, 0, 2]),
    option(3, [0, 1, 0]),
    option(3, [0, 1, 1]),
    option(3, [0, 1, 2]),
    option(3, [0, 2, 0]),
    option(3, [0, 2, 1]),
    option(3, [0, 2, 2]),
];

impl Interleave {
    pub fn options(problem: Problem) -> &'static [Self] {
        if problem.list_count() == 2 { FOR_TWO_LISTS } else { FOR_THREE_LISTS }
    }

    /// `None` if one strand gets every element, so that nothing is gained.
    pub fn cost(self, merger: &mut Merger, problem: Problem) -> Option<u32> {
        match self.strands {
            2 => Table::<2>::new(self.padding, problem).cost(merger, problem),
            _ => Table::<3>::new(self.padding, problem).cost(merger, problem),
        }
    }

    pub fn merge(
        self,
        merger: &mut Merger,
        graph: &mut Graph,
        problem: Problem,
        lists: [&[Value]; MAX_LISTS],
    ) -> Vec<Value> {
        match self.strands {
            2 => Table::<2>::new(self.padding, problem).merge(merger, graph, lists),
            _ => Table::<3>::new(self.padding, problem).merge(merger, graph, lists),
        }
    }
}

/// One column of the table.
#[derive(Default)]
struct Strand {
    /// For each list, the index of the first element dealt here, and how many are.
    firsts: [usize; MAX_LISTS],
    lengths: [usize; MAX_LISTS],
    /// The rows that hold elements rather than padding.
    rows: Range<usize>,
}

/// Cells are numbered row by row, padding included.
struct Table<const STRANDS: usize> {
    strands: [Strand; STRANDS],
    exchanges_between_rows: bool,
    /// The cells that end up holding the wanted ranks.
    wanted: Range<usize>,
}

impl<const STRANDS: usize> Table<STRANDS> {
    fn new(padding: [u8; MAX_LISTS], problem: Problem) -> Self {
        let padding = padding.map(usize::from);
        let three_lists = problem.list_count() == 3;
        let strands = std::array::from_fn(|index| {
            let mut strand = Strand::default();
            for (list, padding) in padding.into_iter().enumerate() {
                let backwards = !three_lists && list == 1;
                // This strand's place in each round of the deal.
                let turn = if backwards { STRANDS - 1 - index } else { (index + STRANDS - list) % STRANDS };
                let first = (turn + STRANDS - padding) % STRANDS;
                strand.firsts[list] = first;
                strand.lengths[list] = (problem.lengths[list] + STRANDS - 1 - first) / STRANDS;
                strand.rows.start += usize::from(turn < padding);
            }
            strand.rows.end = strand.rows.start + strand.lengths.iter().sum::<usize>();
            strand
        });
        let offset: usize = padding.iter().sum();
        Self {
            strands,
            exchanges_between_rows: three_lists,
            wanted: problem.start + offset..problem.end + offset,
        }
    }

    /// The cells of a sorted row that hold elements rather than padding.
    fn filled(&self, row: usize) -> Range<usize> {
        let started = self.strands.iter().filter(|strand| strand.rows.start <= row).count();
        let ended = self.strands.iter().filter(|strand| strand.rows.end <= row).count();
        let end = (row + 1) * STRANDS;
        end - started..end - ended
    }

    fn is_filled(&self, cell: usize) -> bool {
        self.filled(cell / STRANDS).contains(&cell)
    }

    /// The cell with which this one is exchanged once the rows are sorted.
    fn partner(&self, cell: usize) -> Option<usize> {
        let partner = match cell % STRANDS {
            _ if !self.exchanges_between_rows => None,
            0 => cell.checked_sub(1),
            column => (column == STRANDS - 1).then_some(cell + 1),
        };
        partner.filter(|&partner| self.is_filled(partner))
    }

    /// The cells of the sorted rows on which the wanted ones depend.
    fn needed(&self) -> Range<usize> {
        let (first, last) = (self.wanted.start, self.wanted.end - 1);
        first.min(self.partner(first).unwrap_or(first))..last.max(self.partner(last).unwrap_or(last)) + 1
    }

    fn rows_of(cells: &Range<usize>) -> Range<usize> {
        cells.start / STRANDS..cells.end.div_ceil(STRANDS)
    }

    fn cost(&self, merger: &mut Merger, problem: Problem) -> Option<u32> {
        if self.strands.iter().any(|strand| strand.rows.len() == problem.total()) {
            return None;
        }
        let needed = self.needed();
        let rows = Self::rows_of(&needed);
        let merges: u32 = self.strands.iter().map(|strand| merger.cost(strand.problem(&rows))).sum();
        let row_cost = |row| self.row_cost(row, &needed);
        // Only the three rows at each end can be touched by padding or by the limits of the wanted ranks.
        let finish = match rows.len() {
            ..=6 => rows.map(row_cost).sum(),
            count => {
                let edges = (rows.start..rows.start + 3).chain(rows.end - 3..rows.end);
                edges.map(row_cost).sum::<u32>() + (count as u32 - 6) * row_cost(rows.start + 3)
            }
        };
        Some(merges + finish)
    }

    fn row_cost(&self, row: usize, needed: &Range<usize>) -> u32 {
        let filled = self.filled(row);
        let cells = filled.start.max(needed.start)..filled.end.min(needed.end);
        let sort = match filled.len() {
            0 | 1 => 0,
            3 if cells.contains(&(filled.start + 1)) => 4,
            _ => cells.len(),
        };
        let exchanges = cells.filter(|cell| self.wanted.contains(cell) && self.partner(*cell).is_some());
        (sort + exchanges.count()) as u32
    }

    fn merge(&self, merger: &mut Merger, graph: &mut Graph, lists: [&[Value]; MAX_LISTS]) -> Vec<Value> {
        let rows = Self::rows_of(&self.needed());
        let mut columns = self.strands.each_ref().map(|strand| {
            let dealt: [Vec<_>; MAX_LISTS] = std::array::from_fn(|list| {
                lists[list].iter().copied().skip(strand.firsts[list]).step_by(STRANDS).collect()
            });
            merger.merge(graph, strand.problem(&rows), dealt.each_ref().map(Vec::as_slice)).into_iter()
        });
        let mut cells = vec![None; rows.end * STRANDS];
        for row in rows {
            let present =
                self.strands.iter().zip(&mut columns).filter(|(strand, _)| strand.rows.contains(&row));
            let mut values: Vec<_> = present.filter_map(|(_, column)| column.next()).collect();
            graph.sort(&mut values);
            for (cell, value) in self.filled(row).zip(values) {
                cells[cell] = Some(value);
            }
        }
        let finish = |cell: usize| {
            let partner = self.partner(cell);
            let values: Vec<_> = [Some(cell), partner].into_iter().filter_map(|cell| cells[cell?]).collect();
            graph.extreme(if partner < Some(cell) { Operation::Max } else { Operation::Min }, &values)
        };
        self.wanted.clone().map(finish).collect()
    }
}

impl Strand {
    /// The merge that fills this strand's part of `rows`.
    fn problem(&self, rows: &Range<usize>) -> Problem {
        let rank = |row: usize| row.clamp(self.rows.start, self.rows.end) - self.rows.start;
        Problem { lengths: self.lengths, start: rank(rows.start), end: rank(rows.end) }
    }
}
