//! Splits the `apply_patch` format, which several hosts use, into one change a file.

use kasper_core::session::{FileChange, Text};

/// The changes that `patch` asks for. A moved file gives one under each of its names.
pub(crate) fn changes(patch: &str) -> Vec<FileChange<'static>> {
    const HEADERS: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];
    let mut files: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in patch.lines().take_while(|line| !line.starts_with("*** End Patch")) {
        if let Some(path) = HEADERS.iter().find_map(|header| line.strip_prefix(header)) {
            files.push((path.trim(), Vec::new()));
        } else if let Some((_, lines)) = files.last_mut() {
            lines.push(line);
        }
    }
    files.into_iter().map(|(path, lines)| change(path, lines)).collect()
}

/// The change that the hunks in `lines` make. Their context is part of both sides.
pub(crate) fn change<'l>(path: &str, lines: impl IntoIterator<Item = &'l str>) -> FileChange<'static> {
    let (mut old, mut new) = (String::new(), String::new());
    for line in lines {
        let (mark, text) = line.split_at_checked(1).unwrap_or_default();
        let is_context = mark == " " || line.is_empty();
        if is_context || mark == "-" {
            old.extend([text, "\n"]);
        }
        if is_context || mark == "+" {
            new.extend([text, "\n"]);
        }
    }
    FileChange { path: path.to_owned().into(), old: Text::new(old), new: Text::new(new) }
}
