//! Turns a plan into a network, making each rectangle's candidates once.

use std::collections::HashMap;

use super::graph::{Graph, Network, Operation, Output, Value};
use super::merge::Merger;
use super::plan::{Plan, Source};
use super::rectangle::{Rectangle, X, Y};

pub(super) fn network(plan: &Plan, merger: &mut Merger) -> Network {
    let mut builder = Builder { plan, merger, graph: Graph::default(), made: HashMap::new() };
    let output = |window: Rectangle| Output {
        x: window.start[X],
        y: window.start[Y],
        value: builder.candidates(window)[0],
    };
    let outputs = plan.shape.windows().into_iter().map(output).collect();
    builder.graph.finish(outputs)
}

struct Builder<'a> {
    plan: &'a Plan,
    merger: &'a mut Merger,
    graph: Graph,
    made: HashMap<Rectangle, Vec<Value>>,
}

impl Builder<'_> {
    fn candidates(&mut self, rectangle: Rectangle) -> Vec<Value> {
        if rectangle.area() == 0 {
            return Vec::new();
        }
        if let Some(values) = self.made.get(&rectangle) {
            return values.clone();
        }
        let shape = self.plan.shape;
        let values = match self.plan.source(rectangle, |_| ()) {
            Source::Input => {
                let input =
                    Operation::Input { x: rectangle.start[X] - shape.own_column(), y: rectangle.start[Y] };
                vec![self.graph.add(input, &[])]
            }
            Source::Lane(lane, there) => {
                let values = self.candidates(there);
                values.into_iter().map(|value| self.graph.add(Operation::FromLane(lane), &[value])).collect()
            }
            Source::Parts(parts) => {
                let lists = parts.map(|part| self.candidates(part));
                self.merger.merge(&mut self.graph, shape.merge_of(parts), lists.each_ref().map(Vec::as_slice))
            }
        };
        self.made.insert(rectangle, values.clone());
        values
    }
}
