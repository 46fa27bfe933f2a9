//! One rank of two sorted lists, in one operation per element of the longer.
//!
//! Trimming leaves lists whose lengths differ by at most one, and a rank in the middle. For equal lengths:
//!
//! - the lower median is the minimum of both last elements and the upper median of the rest;
//! - the upper median is the maximum of both first elements and the lower median of the rest.

use super::super::graph::{Graph, Operation, Value};

/// `longer` and `shorter` hold only elements that can land on `rank`.
pub fn select(graph: &mut Graph, longer: &[Value], shorter: &[Value], rank: usize) -> Value {
    if longer.len() > shorter.len() {
        let rest = lower_median(graph, &longer[1..], shorter);
        let values: Vec<_> = [longer[0]].into_iter().chain(rest).collect();
        return graph.extreme(Operation::Max, &values);
    }
    let median = if rank < longer.len() { lower_median } else { upper_median };
    median(graph, longer, shorter).expect("a rank lies in some list")
}

fn lower_median(graph: &mut Graph, a: &[Value], b: &[Value]) -> Option<Value> {
    let ((&a_last, a), (&b_last, b)) = (a.split_last()?, b.split_last()?);
    let values: Vec<_> = [a_last, b_last].into_iter().chain(upper_median(graph, a, b)).collect();
    Some(graph.extreme(Operation::Min, &values))
}

fn upper_median(graph: &mut Graph, a: &[Value], b: &[Value]) -> Option<Value> {
    let ((&a_first, a), (&b_first, b)) = (a.split_first()?, b.split_first()?);
    let values: Vec<_> = [a_first, b_first].into_iter().chain(lower_median(graph, a, b)).collect();
    Some(graph.extreme(Operation::Max, &values))
}
