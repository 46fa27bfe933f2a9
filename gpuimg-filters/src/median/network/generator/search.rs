//! Improves a plan by random changes to its rules, keeping each that adds no instructions.
//!
//! The kernel cache is keyed by the generated text, so the search is seeded and uses only integers.

use fastrand::Rng;

use super::Shape;
use super::merge::Merger;
use super::plan::{Plan, Position, Recut, Rule, Source, can_peel};
use super::rectangle::{Rectangle, X, Y};

/// Seeds mostly differ by a percent or two. This one does well on the square windows.
const SEED: u64 = 2;

pub(super) fn cheapest_plan(shape: Shape, merger: &mut Merger) -> Plan {
    let mut estimator = Estimator::new(shape, merger);
    let mut rng = Rng::with_seed(SEED);
    // Blocks start either with the lane's own columns or with the core that its outputs share.
    let origins = [shape.own_column(), shape.window_width.min(shape.tile_width) - 1];
    let [(first_cost, first), (second_cost, second)] =
        origins.map(|origin| improve(Plan::hierarchical(shape, origin), &mut estimator, &mut rng));
    if second_cost < first_cost { second } else { first }
}

/// The cost and the plan that the search ends with.
fn improve(mut plan: Plan, estimator: &mut Estimator, rng: &mut Rng) -> (u32, Plan) {
    let mut cost = estimator.cost(&plan);
    let mut sizes = estimator.sizes.clone();
    if sizes.is_empty() {
        return (cost, plan);
    }
    // Larger windows have more rules to get right. Many more steps, or annealing, gain under one percent.
    let steps = 100 + 5 * plan.shape.window_width * plan.shape.window_height;
    for _ in 0..steps {
        let mut trial = plan.clone();
        for _ in 0..pick(rng, &[1, 1, 2]) {
            let size = pick(rng, &sizes);
            trial.set_rule(size, mutated(trial.rule(size), plan.shape, size, rng));
        }
        let trial_cost = estimator.cost(&trial);
        if trial_cost <= cost {
            (plan, cost) = (trial, trial_cost);
            sizes.clone_from(&estimator.sizes);
        }
    }
    (cost, plan)
}

/// The rule for `size` with another anchor, another recut, or another cut altogether.
fn mutated(mut rule: Rule, shape: Shape, size: [usize; 2], rng: &mut Rng) -> Rule {
    if size[X] > 1 && rng.u32(0..5) == 0 {
        // No column is further from the anchor than the halo reaches.
        let (last, reach) = (size[X] as u8 - 1, shape.own_column() as u8);
        rule.anchor = (rng.u32(0..3) > 0).then(|| rng.u8(last.saturating_sub(reach)..=last.min(reach)));
        return rule;
    }
    rule.recut = pick(rng, &[Recut::Neither, Recut::Neither, Recut::Larger, Recut::Smaller]);
    if rng.u32(0..4) == 0 {
        return rule;
    }
    rule.axis = if size[Y] == 1 || (size[X] > 1 && rng.bool()) { X } else { Y };
    let length = size[rule.axis] as u8;
    rule.position = match rng.u32(0..if can_peel(shape, size, rule.axis) { 7 } else { 4 }) {
        0 | 1 => Position::Grid { level: rng.u8(1..=2), origin: rng.u8(0..4) },
        2 => Position::Offset((length / rng.u8(2..=3)).max(1)),
        3 => Position::Offset(rng.u8(1..length)),
        _ => Position::Peel,
    };
    rule
}

/// Unlike `Rng::choice`, this does not depend on the width of `usize`.
fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.u32(0..options.len() as u32) as usize]
}

/// Counts a plan's instructions without building its graph.
struct Estimator<'a> {
    merger: &'a mut Merger,
    windows: Vec<Rectangle>,
    /// The sizes whose rules the last plan used.
    sizes: Vec<[usize; 2]>,
    /// Marks hold the number of the estimate that set them, so they never need clearing.
    estimate: u32,
    size_marks: Vec<u32>,
    rectangle_marks: Vec<u32>,
}

impl<'a> Estimator<'a> {
    fn new(shape: Shape, merger: &'a mut Merger) -> Self {
        let size_count = shape.window_width * shape.window_height;
        let start_count = (shape.window_width + shape.tile_width) * (shape.window_height + shape.tile_height);
        Self {
            merger,
            windows: shape.windows(),
            sizes: Vec::new(),
            estimate: 0,
            size_marks: vec![0; size_count],
            rectangle_marks: vec![0; size_count * start_count],
        }
    }

    fn cost(&mut self, plan: &Plan) -> u32 {
        self.estimate += 1;
        self.sizes.clear();
        (0..self.windows.len()).map(|index| self.added_cost(plan, self.windows[index])).sum()
    }

    /// The instructions for a rectangle's candidates, less those already counted.
    fn added_cost(&mut self, plan: &Plan, rectangle: Rectangle) -> u32 {
        if rectangle.area() == 0 {
            return 0;
        }
        let shape = plan.shape;
        let start = rectangle.start[Y] * (shape.window_width + shape.tile_width) + rectangle.start[X];
        let mark = &mut self.rectangle_marks[start * self.size_marks.len() + plan.size_index(rectangle.size)];
        if std::mem::replace(mark, self.estimate) == self.estimate {
            return 0;
        }
        let note_size = |size| {
            if std::mem::replace(&mut self.size_marks[plan.size_index(size)], self.estimate) != self.estimate
            {
                self.sizes.push(size);
            }
        };
        match plan.source(rectangle, note_size) {
            Source::Input => 0,
            Source::Lane(_, there) => {
                shape.candidates(rectangle.area()).len() as u32 + self.added_cost(plan, there)
            }
            Source::Parts(parts) => {
                let merge = self.merger.cost(shape.merge_of(parts));
                merge + parts.into_iter().map(|part| self.added_cost(plan, part)).sum::<u32>()
            }
        }
    }
}
