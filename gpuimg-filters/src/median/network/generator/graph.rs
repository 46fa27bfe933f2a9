//! The network as a graph of operations, in which equal operations are one node.

use std::collections::HashMap;

/// An index into the nodes.
pub(super) type Value = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    /// A pixel in the lane's own columns.
    Input { x: usize, y: usize },
    /// The operand as computed by the lane this far to the right.
    FromLane(isize),
    /// Of two or three operands, which cost the same.
    Min,
    /// Of two or three operands, which cost the same.
    Max,
    /// The middle one of three operands, given their minimum and maximum as two more.
    Mid,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub operation: Operation,
    pub operands: Vec<Value>,
}

pub(super) struct Output {
    pub x: usize,
    pub y: usize,
    pub value: Value,
}

/// A finished graph.
pub(super) struct Network {
    pub nodes: Vec<Node>,
    /// The values that the outputs need, each after its operands.
    pub order: Vec<Value>,
    pub outputs: Vec<Output>,
}

#[derive(Default)]
pub(super) struct Graph {
    nodes: Vec<Node>,
    known: HashMap<Node, Value>,
}

impl Graph {
    pub fn add(&mut self, operation: Operation, operands: &[Value]) -> Value {
        *self.known.entry(Node { operation, operands: operands.to_vec() }).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() - 1
        })
    }

    /// The `Min` or `Max` of one or more values.
    pub fn extreme(&mut self, operation: Operation, values: &[Value]) -> Value {
        let combine = |so_far, more: &[Value]| {
            let mut operands = [&[so_far], more].concat();
            operands.sort_unstable();
            self.add(operation, &operands)
        };
        values[1..].chunks(2).fold(values[0], combine)
    }

    /// Sorts up to three values in place.
    pub fn sort(&mut self, values: &mut [Value]) {
        if values.len() < 2 {
            return;
        }
        values.sort_unstable();
        let (low, high) = (self.extreme(Operation::Min, values), self.extreme(Operation::Max, values));
        if let [a, b, c] = *values {
            values[1] = self.add(Operation::Mid, &[a, b, c, low, high]);
        }
        values[0] = low;
        values[values.len() - 1] = high;
    }

    /// Drops what no output needs, and folds `min(min(a, b), c)` into one node if that saves the inner one.
    pub fn finish(self, outputs: Vec<Output>) -> Network {
        let mut nodes = self.nodes;
        let mut uses = count_uses(&nodes, &outputs);
        for value in 0..nodes.len() {
            let operation = nodes[value].operation;
            let (1.., &[a, b]) = (uses[value], &nodes[value].operands[..]) else { continue };
            for (inner, other) in [(a, b), (b, a)] {
                if let (1, &[c, d]) = (uses[inner], &nodes[inner].operands[..])
                    && nodes[inner].operation == operation
                {
                    nodes[value].operands = vec![c, d, other];
                    uses[inner] = 0;
                    break;
                }
            }
        }
        let order = evaluation_order(&nodes, &uses, &outputs);
        Network { nodes, order, outputs }
    }
}

/// The live values in the order they were added, except that a shuffle waits until it is needed: a whole
/// list fetched at once would take up twice the registers.
fn evaluation_order(nodes: &[Node], uses: &[u32], outputs: &[Output]) -> Vec<Value> {
    fn place(value: Value, nodes: &[Node], placed: &mut [bool], order: &mut Vec<Value>) {
        if !std::mem::replace(&mut placed[value], true) {
            nodes[value].operands.iter().for_each(|&operand| place(operand, nodes, placed, order));
            order.push(value);
        }
    }
    let is_eager =
        |&value: &Value| uses[value] > 0 && !matches!(nodes[value].operation, Operation::FromLane(_));
    let (mut placed, mut order) = (vec![false; nodes.len()], Vec::new());
    for value in (0..nodes.len()).filter(is_eager).chain(outputs.iter().map(|output| output.value)) {
        place(value, nodes, &mut placed, &mut order);
    }
    order
}

/// How often each value is read on the way to the outputs.
fn count_uses(nodes: &[Node], outputs: &[Output]) -> Vec<u32> {
    let mut uses = vec![0; nodes.len()];
    for output in outputs {
        uses[output.value] += 1;
    }
    for (value, node) in nodes.iter().enumerate().rev() {
        if uses[value] > 0 {
            for &operand in &node.operands {
                uses[operand] += 1;
            }
        }
    }
    uses
}
