//! Steps on images whose colours are not in RGB order.

use gpuimg_core::Result;

use super::Step;
use crate::ChannelOrder;

/// The steps that take the first channel for red. The others work in any order.
const KNOW_COLORS: [&str; 3] = ["color", "gray", "kernel"];

impl Step {
    /// `steps`, with the swaps of red and blue that they need to take images in the order `from` and give them in the
    /// order `to`. Further sources, and a lookup table's channels, are in the order `from`. A tensor is
    /// in the order that its step says.
    ///
    /// # Errors
    /// Only those of parsing.
    pub fn between_orders(steps: &[Self], from: ChannelOrder, mut to: ChannelOrder) -> Result<Vec<Self>> {
        let (mut ordered, mut order, mut plain) = (Vec::new(), from, from);
        for step in steps {
            let wanted = if KNOW_COLORS.contains(&step.name) { ChannelOrder::Rgb } else { plain };
            if step.name == "tensor" {
                let says_order = step.text.to_ascii_lowercase().contains("from");
                let is_swapped = order == ChannelOrder::Bgr && !says_order;
                ordered.push(if is_swapped { format!("{step},from=bgr").parse()? } else { step.clone() });
                [order, plain, to] = [ChannelOrder::Rgb; 3];
                continue;
            }
            ordered.extend(swap(order, wanted)?);
            ordered.push(step.clone());
            order = wanted;
        }
        ordered.extend(swap(order, to)?);
        Ok(ordered)
    }
}

fn swap(from: ChannelOrder, to: ChannelOrder) -> Result<Option<Step>> {
    (from != to).then(|| "bgr".parse()).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ChannelOrder::{Bgr, Rgb};

    #[test]
    fn swaps_stand_only_around_the_steps_that_know_colours() {
        for (steps, from, to, expected) in [
            ("median:3", Bgr, Bgr, "median:3"),
            ("median:3", Bgr, Rgb, "median:3 bgr"),
            ("color:pq", Rgb, Rgb, "color:pq"),
            ("median:3 color:pq color:srgb add", Bgr, Bgr, "median:3 bgr color:pq color:srgb bgr add"),
            ("color:pq", Bgr, Rgb, "bgr color:pq"),
            ("tensor:8x8 convert:f16", Bgr, Bgr, "tensor:8x8,from=bgr convert:f16"),
            ("color:pq tensor:8x8", Bgr, Bgr, "bgr color:pq tensor:8x8"),
        ] {
            let steps = Vec::from_iter(steps.split(' ').map(|step| step.parse().unwrap()));
            let ordered = Step::between_orders(&steps, from, to).unwrap();
            assert_eq!(Vec::from_iter(ordered.iter().map(Step::to_string)).join(" "), expected);
        }
    }
}
