//! Output suits where it goes.

use crate::sandbox::Sandbox;

fn printed(sandbox: &Sandbox, variables: &[(&str, &str)]) -> String {
    String::from_utf8(sandbox.command("audit").envs(variables.iter().copied()).output().unwrap().stdout).unwrap()
}

#[test]
fn colour_is_for_terminals_and_no_color_wins() {
    let sandbox = Sandbox::new();
    assert!(!printed(&sandbox, &[]).contains('\x1b'));
    assert!(printed(&sandbox, &[("CLICOLOR_FORCE", "1")]).contains('\x1b'));
    assert!(!printed(&sandbox, &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).contains('\x1b'));
}

#[test]
fn logged_text_cannot_drive_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.session("a", 1, &"fail: make => \x1b[2Jwiped\x1b]0;title\x07 \u{202e}\u{9b}it\n".repeat(8));
    let text = printed(&sandbox, &[("CLICOLOR_FORCE", "1")]);
    assert!(text.contains("wiped it") && !text.contains("\x1b[2J") && !text.contains("title"), "{text:?}");
}

#[test]
fn a_narrow_window_gets_short_lines() {
    let sandbox = Sandbox::new();
    sandbox.session(
        "a",
        1,
        &format!("person: use pnpm, not npm, {}\n{}", "as I said ".repeat(9), "fail: make => no\n".repeat(8)),
    );
    let text = printed(&sandbox, &[("COLUMNS", "40")]);
    assert!(text.contains("Loops: 1") && text.lines().all(|line| line.chars().count() <= 40), "{text}");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::new();
    for args in ["audit", "audit --json", "demo"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let done = sandbox.command(args).stdout(writer).output().unwrap();
        assert!(done.status.success() && done.stderr.is_empty(), "{done:?}");
    }
}
