//! Seeded runs of scrambled source text and names.

use fastrand::Rng;

use super::*;
use crate::kernel::text::without_comments;

const ROUNDS: usize = 500;

const CODE: &[&str] = &[
    "\n#include \"a.cuh\"",
    "\n# include \"lib/../b.cuh\"",
    "\n#include <math.h>",
    "\n#include \"gpuimg/scan.cuh\"",
    "\n#include ",
    "\n#define ",
    "\n#",
    "float4 pixel(",
    "void",
    "pixel",
    "int x",
    "a.cuh",
    "extern",
    "..",
    "/",
    "//",
    "/*",
    "*/",
    "\"",
    "'",
    "\\",
    "\n",
    "\r",
    "\r\n",
    " ",
    "(",
    ")",
    "<",
    ">",
    "{",
    "}",
    ",",
    ";",
    "=",
    "é",
    "\u{feff}",
    "\u{2028}",
];
const NAMES: &[&str] = &[
    "a",
    "B_1",
    ".cu",
    "/",
    "..",
    "-",
    "-o",
    "@",
    " ",
    "\"",
    "'",
    "\\",
    "\n",
    "\r",
    "\0",
    "/*",
    "*/",
    "//",
    "<",
    ">",
    ")",
    "=",
    "$(x)",
    "é",
    "\n#include \"x\"\n",
];

fn scramble(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(1..=most)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}

/// The lines of the files that were made for `source`.
fn generated_lines(source: &Source) -> impl Iterator<Item = &str> {
    let own = source.headers().filter(|(name, _)| !crate::kernel::is_in_prelude(name));
    own.map(|(_, text)| text).chain([source.text()]).flat_map(|text| text.split(['\n', '\r']))
}

#[test]
fn any_text_keeps_its_lines_and_includes_only_known_files() {
    let (mut rng, mut with_includes, mut with_function) = (Rng::with_seed(1), 0, 0);
    for _ in 0..ROUNDS {
        let [main, a, b] = [(); 3].map(|()| scramble(&mut rng, CODE, 40));
        let line_ends =
            |text: &str| Vec::from_iter(text.match_indices('\n').map(|(at, _)| at).chain([text.len()]));
        assert_eq!(line_ends(&without_comments(&main)), line_ends(&main), "{main:?}");

        let code = UserCode::with_headers("main.cu", &main, &[("a.cuh", &a), ("b.cuh", &b)]);
        with_includes += usize::from(code.paths().count() > 1);
        with_function += code.parameter_lists("float4", "pixel").len();
        let source = code.source("pixel");
        source.check_names().unwrap();
        for line in generated_lines(&source) {
            if let Some((name, _)) = line.strip_prefix("#include \"").and_then(|rest| rest.split_once('"')) {
                assert!(
                    source.headers().any(|(known, _)| known == name),
                    "{line:?} of {:?}",
                    [&main, &a, &b]
                );
            }
        }
    }
    assert!(with_includes > ROUNDS / 10 && with_function > 0, "{with_includes} and {with_function}");
}

#[test]
fn a_path_gives_the_source_only_letters_and_digits() {
    let mut rng = Rng::with_seed(1);
    let shape = |path: &str| {
        let source = UserCode::new(path, "int x;").source("f");
        source.check_names().unwrap();
        generated_lines(&source).map(|line| line.replace(is_word_letter, "")).collect::<Vec<_>>()
    };
    let plain = shape("plain.cu");
    for path in (0..ROUNDS).map(|_| scramble(&mut rng, NAMES, 6)) {
        assert_eq!(shape(&path), plain, "{path:?}");
    }
}

#[test]
fn a_macro_keeps_to_its_line() {
    let mut rng = Rng::with_seed(1);
    let other_lines = |name: &str, value: &str| {
        let text = UserCode::new("a.cu", "").define(name, value).inclusion("gpuimg/user.cuh", "", "");
        assert!(!text.contains("\\\n") && !text.contains(['\r', '\0']), "{text:?}");
        let code = without_comments(&text);
        let is_other = |line: &&str| !line.starts_with("#undef") && !line.trim().is_empty();
        code.lines().filter(is_other).count()
    };
    let plain = other_lines("A", "1");
    for _ in 0..ROUNDS {
        let text = scramble(&mut rng, NAMES, 4);
        assert_eq!([other_lines(&text, "1"), other_lines("A", &text)], [plain; 2], "{text:?}");
    }
}

/// These names are files in a build folder, and parts of a compiler's arguments.
#[test]
fn only_plain_names_reach_a_compiler() {
    let (mut rng, mut accepted) = (Rng::with_seed(1), 0);
    let plain = || Source::new("a.cu", "", "f");
    for name in (0..ROUNDS).map(|_| scramble(&mut rng, NAMES, 3)) {
        let as_files = [Source::new(name.clone(), "", "f"), plain().header(name.clone(), "")];
        let leaves_its_folder =
            !Path::new(&name).components().all(|part| matches!(part, Component::Normal(_)));
        assert!(
            !leaves_its_folder || as_files.iter().all(|source| source.check_names().is_err()),
            "{name:?}"
        );
        let others = [Source::new("a.cu", "", name.clone()), plain().define(name.clone(), 1)];
        if as_files.iter().chain(&others).any(|source| source.check_names().is_ok()) {
            accepted += 1;
            let is_special = |letter: char| letter.is_control() || "\"'\\$@*)=".contains(letter);
            assert!(!name.starts_with('-') && !name.contains(is_special), "{name:?}");
        }
        assert!(
            !name.contains(['\n', '\r']) || plain().define("A", &name).check_names().is_err(),
            "{name:?}"
        );
    }
    assert!(accepted > 0);
}

#[test]
fn includes_without_end_are_refused() {
    let open = |path: &Path| Ok((path.into(), "#include \"deeper/a.cu\"".into()));
    let source = UserCode::open(Path::new("a.cu"), &open).unwrap().source("f");
    assert!(generated_lines(&source).any(|line| line.starts_with("#error") && line.contains("100 deep")));
}
