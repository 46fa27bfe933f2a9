//! `extern __shared__ T name[];`, which no macro can give a meaning in plain C++.

use std::ops::Range;

use crate::kernel::text::{find_word, is_word_letter, without_comments};

/// The array in `builtins.h`.
const SYMBOL: &str = "gpuimg_extern_shared";

/// `text` with each such array bound to [`SYMBOL`], or `None` if it has none. Lines keep their numbers.
pub(super) fn bind(text: &str) -> Option<String> {
    let code = without_comments(text);
    let (mut bound, mut copied) = (String::new(), 0);
    for keyword in find_word(&code, "__shared__") {
        let Some(place) = declaration(&code, keyword).filter(|place| place.start >= copied) else { continue };
        let declaration = &code[place.clone()];
        bound += &code[copied..place.start];
        // GCC ignores assembler names in templates, and a reference outside a function needs an initialiser run.
        bound += &match is_in_function(&code[..place.start]) {
            true => as_reference(declaration),
            false => format!("{} asm(\"{SYMBOL}\")", declaration.replace("__shared__", "__thread")),
        };
        copied = place.end;
    }
    (copied > 0).then(|| bound + &code[copied..])
}

/// From `extern` or `keyword`, whichever is first, to the last bracket, if it declares such an array.
fn declaration(code: &str, keyword: Range<usize>) -> Option<Range<usize>> {
    let statement = code[..keyword.start].rfind([';', '{', '}', '"']).map_or(0, |end| end + 1);
    let end =
        keyword.end + code[keyword.end..].find([';', '{', '}', '#']).unwrap_or(code.len() - keyword.end);
    let last_bracket =
        statement + code[statement..end].rfind(']').filter(|&at| statement + at > keyword.end)?;
    let linkage = statement + find_word(&code[statement..last_bracket], "extern").last()?.start;
    Some(linkage.min(keyword.start)..last_bracket + 1)
}

fn as_reference(declaration: &str) -> String {
    let (head, bounds) = declaration.split_at(declaration.find('[').unwrap_or_default());
    let element = head.trim_end().trim_end_matches(is_word_letter);
    let name = &head[element.len()..];
    let element = element.replacen("extern", "", 1).replacen("__shared__", "", 1);
    format!("{element}(&{name}){bounds} = (decltype({})){SYMBOL}", name.trim_end())
}

/// Whether `before` leaves open a brace that is neither a namespace's nor `extern "C"`'s.
fn is_in_function(before: &str) -> bool {
    let mut open = Vec::new();
    for (at, brace) in before.match_indices(['{', '}']) {
        let head = before[..at].rsplit([';', '{', '}']).next().unwrap_or_default();
        match brace {
            "{" => {
                open.push(find_word(head, "namespace").next().is_none() && !head.trim_end().ends_with('"'))
            }
            _ => drop(open.pop()),
        }
    }
    open.contains(&true)
}
