//! The programs that a shell command line runs. Text in an argument or a heredoc is not a command.

use brush_parser::{
    ParserOptions,
    ast::{self, CommandPrefixOrSuffixItem as Item, CompoundCommand as Compound},
    word::WordPiece,
};

/// Longer command lines are not parsed.
const MAX_BYTES: usize = 64 * 1024;
/// The parser recurses and backtracks, so deeper brackets are refused before it sees them.
const MAX_DEPTH: usize = 8;
/// The most brackets and block keywords in one command line, however they nest.
const MAX_OPENERS: usize = 100;
/// The most block keywords among them, each of which takes far more stack.
const MAX_BLOCKS: usize = 32;

/// Programs that only start another, each with its options that take a value.
const WRAPPERS: &[(&str, &[&str])] = &[
    ("sudo", &["-u", "-g"]),
    ("env", &["-u", "-C"]),
    ("timeout", &["-s", "-k"]),
    ("nice", &["-n"]),
    ("nohup", &[]),
    ("time", &[]),
    ("exec", &[]),
];

/// One program with its arguments, unquoted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    /// The program, without its folder.
    pub program: String,
    /// Its arguments. Variables are not expanded.
    pub args: Vec<String>,
}

/// Every program that `line` may run, or `None` if that cannot be told.
///
/// ```
/// let found = kasper_core::shell::invocations("cd web && sudo npm ci | tail -3").unwrap_or_default();
/// assert_eq!(found.iter().map(|run| run.program.as_str()).collect::<Vec<_>>(), ["cd", "npm", "tail"]);
/// ```
pub fn invocations(line: &str) -> Option<Vec<Invocation>> {
    let mut walk = Walk::default();
    walk.script(line)?;
    Some(walk.found)
}

#[derive(Default)]
struct Walk {
    found: Vec<Invocation>,
    depth: usize,
}

impl Walk {
    fn script(&mut self, text: &str) -> Option<()> {
        if self.depth > MAX_DEPTH || !within_limits(text) {
            return None;
        }
        let program = brush_parser::Parser::new(text.as_bytes(), &ParserOptions::default()).parse_program().ok()?;
        self.depth += 1;
        self.lists(&program.complete_commands)?;
        self.depth -= 1;
        Some(())
    }

    fn lists<'a>(&mut self, lists: impl IntoIterator<Item = &'a ast::CompoundList>) -> Option<()> {
        let pipelines = lists.into_iter().flat_map(|list| &list.0).flat_map(|item| item.0.iter());
        pipelines.flat_map(|(_, pipeline)| &pipeline.seq).try_for_each(|command| match command {
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Compound(compound, _) => self.compound(compound),
            ast::Command::ExtendedTest(..) => Some(()),
            ast::Command::Function(_) => None,
        })
    }

    fn compound(&mut self, compound: &Compound) -> Option<()> {
        match compound {
            Compound::Arithmetic(_) => Some(()),
            Compound::BraceGroup(group) => self.lists([&group.list]),
            Compound::Subshell(subshell) => self.lists([&subshell.list]),
            Compound::ForClause(clause) => self.lists([&clause.body.list]),
            Compound::ArithmeticForClause(clause) => self.lists([&clause.body.list]),
            Compound::WhileClause(clause) | Compound::UntilClause(clause) => self.lists([&clause.0, &clause.1.list]),
            Compound::CaseClause(clause) => self.lists(clause.cases.iter().filter_map(|case| case.cmd.as_ref())),
            Compound::IfClause(clause) => {
                let elses = clause.elses.iter().flatten().flat_map(|other| other.condition.iter().chain([&other.body]));
                self.lists([&clause.condition, &clause.then].into_iter().chain(elses))
            }
            Compound::Coprocess(_) => None,
        }
    }

    fn simple(&mut self, command: &ast::SimpleCommand) -> Option<()> {
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            if let Item::AssignmentWord(_, word) = item {
                self.word(word)?;
            }
        }
        let Some(name) = &command.word_or_name else { return Some(()) };
        let mut words = vec![self.word(name)?];
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            match item {
                Item::Word(word) | Item::AssignmentWord(_, word) => words.push(self.word(word)?),
                Item::ProcessSubstitution(_, subshell) => self.lists([&subshell.list])?,
                Item::IoRedirect(_) => {}
            }
        }
        self.run(&words)
    }

    /// Walks the commands substituted into `word`, and returns it unquoted.
    fn word(&mut self, word: &ast::Word) -> Option<String> {
        if word.value.contains("$(") || word.value.contains('`') {
            let pieces = brush_parser::word::parse(&word.value, &ParserOptions::default()).ok()?;
            pieces.iter().try_for_each(|piece| self.piece(&piece.piece))?;
        }
        Some(brush_parser::unquote_str(&word.value))
    }

    fn piece(&mut self, piece: &WordPiece) -> Option<()> {
        match piece {
            WordPiece::CommandSubstitution(text) | WordPiece::BackquotedCommandSubstitution(text) => self.script(text),
            WordPiece::DoubleQuotedSequence(inner) => inner.iter().try_for_each(|piece| self.piece(&piece.piece)),
            _ => Some(()),
        }
    }

    fn run(&mut self, mut words: &[String]) -> Option<()> {
        while let [path, args @ ..] = words {
            let program = path.rsplit('/').next()?;
            if let Some((_, valued)) = WRAPPERS.iter().find(|(name, _)| *name == program) {
                words = wrapped(args, valued);
            } else if program == "eval" || program.contains(['$', '`']) {
                return None;
            } else if matches!(program, "sh" | "bash" | "zsh") && args.iter().all(|arg| arg.starts_with('-')) {
                // Its script comes from standard input.
                return None;
            } else if let ("sh" | "bash" | "zsh", [flags, script, ..]) = (program, args)
                && matches!(flags.as_str(), "-c" | "-lc" | "-ec")
            {
                return self.script(script);
            } else {
                self.found.push(Invocation { program: program.to_owned(), args: args.to_vec() });
                break;
            }
        }
        Some(())
    }
}

/// What is left of a wrapper's arguments after its own options, variables and durations.
fn wrapped<'a>(mut args: &'a [String], valued: &[&str]) -> &'a [String] {
    loop {
        args = match args {
            [option, _, rest @ ..] if valued.contains(&option.as_str()) => rest,
            [own, rest @ ..] if own.contains('=') || own.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => rest,
            _ => return args,
        }
    }
}

fn within_limits(text: &str) -> bool {
    if text.len() > MAX_BYTES {
        return false;
    }
    let opens_block = |word: &&str| matches!(*word, "if" | "for" | "while" | "until" | "case" | "coproc" | "function");
    let blocks = text.split(|c: char| !c.is_ascii_alphabetic()).filter(opens_block).count();
    let (mut depth, mut deepest, mut openers) = (0usize, 0, blocks);
    for byte in text.bytes() {
        match byte {
            b'(' | b'{' | b'[' => (depth, openers) = (depth + 1, openers + 1),
            b')' | b'}' | b']' => depth = depth.saturating_sub(1),
            b'!' => openers += 1,
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    // A `case` pattern's bracket hides the depth.
    let cases = text.split_whitespace().filter(|word| word.ends_with("case")).count();
    deepest.max(cases) <= MAX_DEPTH && blocks <= MAX_BLOCKS && openers <= MAX_OPENERS && !has_huge_index(text)
}

/// The parser panics on a descriptor (`N>`) or a folder's index (`~+N`) that no integer holds.
fn has_huge_index(text: &str) -> bool {
    fn huge(bytes: impl Iterator<Item = u8>) -> bool {
        bytes.take_while(u8::is_ascii_digit).nth(9).is_some()
    }
    text.rsplit(['<', '>']).skip(1).any(|before| huge(before.bytes().rev()))
        || text.split('~').skip(1).any(|after| huge(after.trim_start_matches(['+', '-']).bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn programs(line: &str) -> Option<String> {
        Some(invocations(line)?.into_iter().map(|run| run.program).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn finds_programs_and_not_their_names() {
        for (line, expected) in [
            ("cd web&&npm i", "cd npm"),
            ("CI=1 timeout -k 5 30s env A=b /usr/bin/npm test", "npm"),
            ("bash -lc 'make; npm ci'", "make npm"),
            ("if test -f x; then (npm ci); else yarn; fi", "test npm yarn"),
            ("echo \"$(npm root)\" '$(yarn bin)'", "npm echo"),
            ("git commit -m \"$(cat <<'EOF'\nnpm install is gone\nEOF\n)\"", "cat git"),
        ] {
            assert_eq!(programs(line).as_deref(), Some(expected), "{line}");
        }
    }

    #[test]
    fn what_cannot_be_told_is_unknown() {
        let nested = format!("{}npm{}", "$(".repeat(5000), ")".repeat(5000));
        let blocks = format!("{}x{}", "if a; then ".repeat(90), "; fi".repeat(90));
        let cases = format!("{}x{}", "case a in a) ".repeat(40), "\nesac".repeat(40));
        for line in [
            &blocks,
            &cases,
            "a ~+99999999999999999999/$(b)",
            "npm 99999999999999999999>x",
            "eval \"$INSTALL\"",
            "$PM install",
            "echo 'open",
            "bash <<EOF\nnpm i\nEOF",
            &nested,
        ] {
            assert_eq!(programs(line), None, "{line}");
        }
    }
}
