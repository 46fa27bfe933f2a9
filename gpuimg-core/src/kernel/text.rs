//! The little reading of C++ text that is done before a compiler sees it.

use std::ops::Range;

/// `text` with spaces for its comments. Every other byte keeps its place, and line breaks stay, escaped
/// ones too: a comment may span the lines of a macro.
pub(crate) fn without_comments(text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let comment = if rest.starts_with("//") {
            // A backslash at its end carries it on to the next line.
            let mut ends = rest.match_indices('\n').map(|(at, _)| at);
            Some(ends.find(|&at| !rest[..at].ends_with('\\')).unwrap_or(rest.len()))
        } else {
            rest.strip_prefix("/*").map(|body| body.find("*/").map_or(rest.len(), |end| end + 4))
        };
        let (token, after) = rest.split_at(comment.unwrap_or_else(|| match first {
            '"' | '\'' => literal_length(rest, first).unwrap_or(1),
            _ => first.len_utf8(),
        }));
        match comment {
            Some(_) => token.split_inclusive('\n').for_each(|line| {
                let end = ["\\\n", "\n"].into_iter().find(|end| line.ends_with(end)).unwrap_or_default();
                code.extend(std::iter::repeat_n(" ", line.len() - end.len()).chain([end]));
            }),
            None => code.push_str(token),
        }
        rest = after;
    }
    code
}

/// The length of the literal that `text` starts with, if it ends on its line.
fn literal_length(text: &str, quote: char) -> Option<usize> {
    let mut letters = text.char_indices().skip(1).take_while(|&(_, letter)| letter != '\n');
    while let Some((at, letter)) = letters.next() {
        if letter == quote {
            return Some(at + 1);
        }
        if letter == '\\' {
            letters.next();
        }
    }
    None
}

pub(crate) fn is_word_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

pub(crate) fn is_identifier(name: &str) -> bool {
    !name.is_empty() && name.chars().all(is_word_letter)
}

/// Refuses a macro whose `#define` would reach beyond its own line.
pub(crate) fn check_macro(name: &str, value: &str) -> Result<(), String> {
    if !is_identifier(name) {
        return Err(format!("{name:?} cannot name a macro: use letters, digits and _"));
    }
    let leaves_a_comment_open = !without_comments(&format!("{value}\n;")).ends_with(';');
    if value.contains(['\n', '\r', '\0']) || value.trim_end().ends_with('\\') || leaves_a_comment_open {
        return Err(format!(
            "the macro {name} cannot be {value:?}: keep it to one line, with no open comment or final backslash"
        ));
    }
    Ok(())
}

/// A line that fails the compile with `message`, whatever is in that.
pub(crate) fn error_directive(message: &str) -> String {
    format!("#error {message:?}")
}

/// Each place where `word` stands as a whole identifier.
pub(crate) fn find_word<'a>(code: &'a str, word: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    code.match_indices(word).map(|(at, found)| at..at + found.len()).filter(|place| {
        !code[..place.start].ends_with(is_word_letter) && !code[place.end..].starts_with(is_word_letter)
    })
}

/// The parameters, as written, of each function `name` that `code` defines with the type `result`.
pub(crate) fn parameter_lists<'a>(
    code: &'a str,
    result: &'a str,
    name: &'a str,
) -> impl Iterator<Item = Vec<String>> + 'a {
    find_word(code, name).filter_map(move |place| {
        // Attributes may stand between the type and the name.
        let declaration = code[..place.start].rsplit([';', '{', '}', '=']).next()?;
        find_word(declaration, result).next()?;
        let (parameters, after) = split_parameters(code[place.end..].trim_start().strip_prefix('(')?)?;
        // Otherwise it may as well be a variable, as in `float4 pixel(other);`.
        (!after.trim_start().starts_with([';', ','])).then_some(parameters)
    })
}

/// Splits `list` at its outermost commas, up to the closing parenthesis. Also gives what follows that.
fn split_parameters(list: &str) -> Option<(Vec<String>, &str)> {
    let (mut parameters, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, letter) in list.char_indices() {
        match letter {
            ',' | ')' if depth == 0 => {
                parameters.push(Vec::from_iter(list[start..at].split_whitespace()).join(" "));
                start = at + 1;
                if letter == ')' {
                    return Some((parameters, &list[start..]));
                }
            }
            '(' | '<' | '{' => depth += 1,
            ')' | '>' | '}' => depth -= 1,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_go_and_literals_stay() {
        assert_eq!(
            without_comments("a/*é\n*/b // c\n\"//\\\"\" '\"' /*"),
            "a    \n  b     \n\"//\\\"\" '\"'   "
        );
    }

    #[test]
    fn a_backslash_continues_a_comment() {
        assert_eq!(without_comments("// a\\\nb\nc"), "    \\\n \nc");
    }

    #[test]
    fn declarations_are_told_from_calls() {
        let code = "void f(Pair<int, int> a,\n  float b) { f(1, 2); } void ff(int c) { void f(c); }";
        assert_eq!(Vec::from_iter(parameter_lists(code, "void", "f")), [["Pair<int, int> a", "float b"]]);
    }
}
