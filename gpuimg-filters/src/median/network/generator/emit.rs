//! Writes a network as straight-line CUDA C++. The kernel that includes the text defines:
//!
//! | Call | Meaning |
//! |---|---|
//! | `in(x, y)` | the pixel in the lane's own column `x`, and row `y` counted from the top of its windows |
//! | `from_lane<N>(v)` | `v` of the lane `N` to the right |
//! | `min2`, `max2`, `min3`, `max3` | the extreme of two or three values |
//! | `mid(a, b, c, lo, hi)` | the middle of three values whose extremes are known |
//! | `sums.other(a, b, known)` | `a + b - known`: the other half of an exchange |
//! | `sums.mid(a, b, c, lo, hi)` | `a + b + c - lo - hi` |
//! | `out(x, y, v)` | takes the median for output (x, y) |
//!
//! A sum takes twice the instructions of what it replaces, but runs on a pipe that would otherwise be idle.

use std::collections::HashMap;

use super::graph::{Network, Node, Operation, Output, Value};

pub(super) fn statements(network: &Network, sum_percent: u32) -> String {
    let mut text = String::new();
    let mut quota = SumQuota { percent: sum_percent, operations: 0, sums: 0 };
    // The half of each exchange that was written first, by the pair exchanged.
    let mut first_halves: HashMap<&[Value], Value> = HashMap::new();
    for &value in &network.order {
        let Node { operation, operands } = &network.nodes[value];
        let list = operands.iter().map(|operand| format!("v{operand}")).collect::<Vec<_>>().join(", ");
        let expression = match operation {
            Operation::Input { x, y } => format!("in({x}, {y})"),
            Operation::FromLane(lane) => format!("from_lane<{lane}>({list})"),
            Operation::Mid if quota.takes(2, true) => format!("sums.mid({list})"),
            Operation::Mid => format!("mid({list})"),
            Operation::Min | Operation::Max => {
                let first_half = *first_halves.entry(operands).or_insert(value);
                if quota.takes(1, operands.len() == 2 && first_half != value) {
                    format!("sums.other({list}, v{first_half})")
                } else {
                    let name = if *operation == Operation::Min { "min" } else { "max" };
                    format!("{name}{}({list})", operands.len())
                }
            }
        };
        text += &format!("const u32 v{value} = {expression};\n");
    }
    for Output { x, y, value } in &network.outputs {
        text += &format!("out({x}, {y}, v{value});\n");
    }
    text
}

/// Spreads the sums evenly, so that both pipes are busy throughout.
struct SumQuota {
    percent: u32,
    operations: u32,
    sums: u32,
}

impl SumQuota {
    /// Counts `operations` more, and says whether to write them as a sum.
    fn takes(&mut self, operations: u32, can_be_sum: bool) -> bool {
        self.operations += operations;
        let takes = can_be_sum && 100 * self.sums < self.percent * self.operations;
        if takes {
            self.sums += operations;
        }
        takes
    }
}
