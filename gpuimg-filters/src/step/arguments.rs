//! The parts of one step's text: `name[:value][,key=value]...`.

use std::path::PathBuf;
use std::str::FromStr;

use gpuimg_core::{Border, Error, Layout, Pixel, Result};

use crate::Window;

/// A step's arguments. Its parser takes those it knows, and any that remain are an error.
pub(crate) struct Arguments<'a> {
    pub name: &'a str,
    /// A parser lists here the files that it reads.
    pub files: Vec<PathBuf>,
    value: Option<&'a str>,
    options: Vec<(&'a str, &'a str)>,
    known_keys: Vec<&'static str>,
}

impl<'a> Arguments<'a> {
    pub fn split(text: &'a str) -> Result<Self> {
        let (head, rest) = text.split_at(head_length(text));
        let (head, parts) = (head.trim(), rest.split(',').skip(1).map(str::trim));
        let (name, value) =
            head.split_once(':').map_or((head, None), |(name, value)| (name.trim(), Some(value.trim())));
        let mut options: Vec<(&str, &str)> = Vec::new();
        for part in parts {
            let (key, value) = part
                .split_once('=')
                .ok_or_else(|| Error::Invalid(format!("{part:?} is not of the form key=value")))?;
            let key = key.trim();
            if options.iter().any(|(known, _)| known.eq_ignore_ascii_case(key)) {
                return Err(Error::Invalid(format!("{key} is given twice")));
            }
            options.push((key, value.trim()));
        }
        Ok(Self { name, files: Vec::new(), value, options, known_keys: Vec::new() })
    }

    /// The value after the colon; `what` describes it.
    pub fn value(&mut self, what: &str) -> Result<&'a str> {
        self.value.take().ok_or_else(|| Error::Invalid(format!("{} needs {what} after a colon", self.name)))
    }

    /// The value after the colon, if there is one.
    pub fn optional_value(&mut self) -> Option<&'a str> {
        self.value.take()
    }

    pub fn option(&mut self, key: &'static str) -> Option<&'a str> {
        self.known_keys.push(key);
        let index = self.options.iter().position(|(given, _)| given.eq_ignore_ascii_case(key))?;
        Some(self.options.remove(index).1)
    }

    /// The option `key`, as one of `choices`.
    pub fn choice<T: Copy>(&mut self, key: &'static str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(given) = self.option(key) else { return Ok(None) };
        let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(given)).ok_or_else(|| {
            let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
            Error::Invalid(format!("{key} cannot be {given:?}: choose from {}", names.join(", ")))
        })?;
        Ok(Some(chosen.1))
    }

    /// The options `border` and `value`.
    pub fn border(&mut self, default: Border) -> Result<Border> {
        self.border_or(Some(default)).map(|border| border.unwrap_or(default))
    }

    /// As [`Arguments::border`], for a step that has no border unless it is given one.
    pub fn optional_border(&mut self) -> Result<Option<Border>> {
        self.border_or(None)
    }

    fn border_or(&mut self, default: Option<Border>) -> Result<Option<Border>> {
        const BORDERS: [(&str, Border); 5] = [
            ("replicate", Border::Replicate),
            ("reflect", Border::Reflect),
            ("reflect101", Border::Reflect101),
            ("wrap", Border::Wrap),
            ("constant", Border::constant(0.0)),
        ];
        match (self.choice("border", &BORDERS)?.or(default), self.option("value")) {
            (border, None) => Ok(border),
            (Some(Border::Constant(_)), Some(value)) => Ok(Some(Border::constant(number(value)?))),
            (_, Some(_)) => {
                Err(Error::Invalid("value= applies only to border=constant: add that, or remove it".into()))
            }
        }
    }

    /// Refuses whatever the step's parser did not take.
    pub fn finish(self) -> Result<()> {
        if let Some(value) = self.value {
            return Err(Error::Invalid(format!(
                "{} takes no value, and was given {value:?}: remove the colon and it",
                self.name
            )));
        }
        match self.options.first() {
            Some((key, _)) => Err(Error::Invalid(format!(
                "{} has no option {key:?}: it takes {}",
                self.name,
                if self.known_keys.is_empty() { "none".into() } else { self.known_keys.join(", ") }
            ))),
            None => Ok(()),
        }
    }
}

/// The length of the name and the value. They end at the first comma, unless that is inside a `.cu` file's path.
fn head_length(text: &str) -> usize {
    let mut ends = text.match_indices(',').map(|(comma, _)| comma).chain([text.len()]);
    let is_path = |&end: &usize| {
        text[..end]
            .trim_end()
            .as_bytes()
            .last_chunk::<3>()
            .is_some_and(|last| last.eq_ignore_ascii_case(b".cu"))
    };
    ends.rfind(is_path).or(text.find(',')).unwrap_or(text.len())
}

pub(crate) fn number<T: FromStr>(text: &str) -> Result<T> {
    text.parse().map_err(|_| Error::Invalid(format!("{text:?} is not a number")))
}

/// Numbers with `/` between them, and `//` between rows.
pub(crate) fn number_rows<T: FromStr>(text: &str) -> Result<Vec<Vec<T>>> {
    text.split("//").map(|row| row.split('/').map(|value| number(value.trim())).collect()).collect()
}

/// An image's size, written `WxH`.
pub(crate) fn size(text: &str) -> Result<(usize, usize)> {
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    let (width, height) =
        sides.ok_or_else(|| Error::Invalid(format!("{text:?} is not a size: write it as 640x480")))?;
    Layout::tight(u8::FORMAT, width, height).map(|_| (width, height))
}

/// The size and the values of [`number_rows`] that are all of one length. `what` names the values.
pub(crate) fn grid<T: FromStr + Clone>(text: &str, what: &str) -> Result<(Window, Vec<T>)> {
    let rows: Vec<Vec<T>> = number_rows(text)?;
    let width = rows[0].len();
    if let Some(row) = rows.iter().find(|row| row.len() != width) {
        return Err(Error::Invalid(format!(
            "one row has {width} {what} and another {}: give each the same number, with // between rows",
            row.len()
        )));
    }
    Ok(((width, rows.len()).into(), rows.concat()))
}
