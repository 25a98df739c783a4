//! The rules files that a session ran under.

use kasper_core::session::Text;

use crate::text;

/// The most files that are kept.
const FILES: usize = 32;

/// The most characters of a file's name.
const NAME: usize = 80;

/// A file is not shown in fewer characters than this: scraps of rules would mislead.
const SMALLEST_EXCERPT: usize = 160;

/// The name and redacted content of each file, in its latest version.
#[derive(Debug, Default)]
pub struct Rules {
    files: Vec<(String, String)>,
}

impl Rules {
    pub fn insert<Author>(&mut self, path: &str, content: &Text<'_, Author>, limit: usize) {
        self.set(text::excerpt_of(path, NAME), text::excerpt(content, limit));
    }

    pub fn extend(&mut self, newer: Self) {
        for (name, content) in newer.files {
            self.set(name, content);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The files in at most `room` characters. Short ones stay whole, and the long ones share what is left.
    pub fn render(&self, mut room: usize) -> String {
        let mut files: Vec<_> = self.files.iter().filter(|(_, content)| !content.is_empty()).enumerate().collect();
        files.truncate(room / (SMALLEST_EXCERPT + NAME));
        files.sort_by_key(|(_, (_, content))| content.len());

        let mut shown = vec![String::new(); files.len()];
        for (done, (at, (name, content))) in files.iter().enumerate() {
            let share = room / (files.len() - done);
            let render = |chars| text::escape(&format!("File {name}:\n{}", text::cut(content, chars))) + "\n";
            let mut attempts = text::narrowing(share).map(render);
            shown[*at] = attempts.find(|file| text::width(file) <= share).unwrap_or_default();
            room -= text::width(&shown[*at]);
        }
        shown.concat()
    }

    fn set(&mut self, name: String, content: String) {
        if let Some((_, known)) = self.files.iter_mut().find(|(known, _)| *known == name) {
            *known = content;
        } else if self.files.len() < FILES {
            self.files.push((name, content));
        }
    }
}
