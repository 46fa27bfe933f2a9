//! Finds the blocks of code in Markdown.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::workspace;

#[derive(Clone)]
pub struct Block {
    pub page: PathBuf,
    pub line: usize,
    /// All that follows the opening fence, so that `rust,ignore` is not `rust`.
    pub language: String,
    pub code: String,
}

/// The pages in the root and in `docs`.
pub fn manual() -> Result<Vec<PathBuf>> {
    let shell = workspace::shell()?;
    let files = [shell.read_dir("")?, shell.read_dir("docs")?].concat();
    Ok(files.into_iter().filter(|file| file.extension().is_some_and(|extension| extension == "md")).collect())
}

pub fn of(page: &Path) -> Result<Vec<Block>> {
    let text = fs::read_to_string(page).with_context(|| format!("cannot read {}", page.display()))?;
    let (mut events, mut blocks) = (Parser::new(&text).into_offset_iter(), Vec::new());
    while let Some((event, bytes)) = events.next() {
        let Event::Start(Tag::CodeBlock(kind)) = event else { continue };
        let language = match kind {
            CodeBlockKind::Fenced(language) => language.into_string(),
            CodeBlockKind::Indented => String::new(),
        };
        let pieces = events.by_ref().map_while(|(event, _)| match event {
            Event::Text(piece) => Some(piece.into_string()),
            _ => None,
        });
        let line = text[..bytes.start].matches('\n').count() + 1;
        blocks.push(Block { page: page.into(), line, language, code: pieces.collect() });
    }
    Ok(blocks)
}
