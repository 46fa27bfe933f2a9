//! Which of a file's named channels make the picture.

use anyhow::{Context, Result};

/// The usual names, for pictures of one to four channels.
pub const USUAL: [&[&str]; 4] = [&["Y"], &["Y", "A"], &["R", "G", "B"], &["R", "G", "B", "A"]];

/// The layers that are tried first: the unnamed one, and Blender's finished picture.
fn is_main(layer: &str) -> bool {
    layer.is_empty() || layer.ends_with("Combined.")
}

/// The indices of gray or RGB, and then of any alpha.
pub fn of_picture(names: &[String]) -> Result<Vec<usize>> {
    if let [_] = names {
        return Ok(vec![0]);
    }
    let mut layers = Vec::from_iter(names.iter().map(|name| name.trim_end_matches(|letter| letter != '.')));
    layers.sort_by_key(|&layer| (!is_main(layer), layer));
    layers.dedup();
    let in_layer = |layer: &str| {
        let find = |name: &&str| {
            names
                .iter()
                .position(|full| full.strip_prefix(layer).is_some_and(|rest| rest.eq_ignore_ascii_case(name)))
        };
        // Beside these, Y is not the whole of the colour.
        let is_gray = find(&"RY").is_none() && find(&"X").is_none();
        let sets = USUAL.iter().rev().filter(|set| is_gray || set.len() >= 3);
        sets.into_iter().find_map(|set| set.iter().map(find).collect::<Option<Vec<_>>>())
    };
    layers.into_iter().find_map(in_layer).with_context(|| {
        format!("its channels are {}: save it with R, G and B, with Y, or with one channel", names.join(", "))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_picture_is_found_among_other_channels() {
        for (names, expected) in [
            ("A B G R Z", Some("R G B A")),
            ("A Y", Some("Y A")),
            ("depth", Some("depth")),
            ("b g r", Some("r g b")),
            ("B G R a.B a.G a.R", Some("R G B")),
            (
                "L.AO.B L.AO.G L.AO.R L.Combined.B L.Combined.G L.Combined.R",
                Some("L.Combined.R L.Combined.G L.Combined.B"),
            ),
            ("BY RY Y", None),
            ("X Y Z", None),
        ] {
            let names = Vec::from_iter(names.split(' ').map(String::from));
            let found = of_picture(&names)
                .ok()
                .map(|found| Vec::from_iter(found.iter().map(|&i| &*names[i])).join(" "));
            assert_eq!(found.as_deref(), expected);
        }
    }
}
