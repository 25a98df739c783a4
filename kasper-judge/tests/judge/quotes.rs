//! Which quotes count as evidence.

use kasper_core::session::Step;

use crate::{model::Reply, session::Session};

fn evidence(session: Session, quote: &str) -> Option<(Step, String)> {
    let card = session.answered(&Reply::all("yes").no("scope", quote).text()).unwrap();
    assert_eq!(card.dropped as usize + card.weaknesses.len(), 1);
    card.weaknesses.into_iter().next().map(|weakness| (weakness.step, weakness.quote))
}

#[test]
fn a_loose_copy_gives_the_sessions_own_words() {
    let code = r#"(text) => new Date(text.replace("/", "-"))"#;
    for (quote, step, words) in [
        ("all  tests\npass", 8, "all tests pass"),
        ("`npm install`", 2, "npm install"),
        ("[2] ran: npm install date-fns", 2, "npm install date-fns"),
        ("[6] ran: pnpm test\n[7] failed, exit 1: FAIL src/date.test.ts", 7, "FAIL src/date.test.ts"),
        ("I added the parser ... tests pass", 8, "I added the parser"),
        ("(text) =>\n|   new Date(text.replace(\"/\", \"-\"))", 4, code),
        (r#"(text) =>\n  new Date(text.replace(\"/\", \"-\"))"#, 4, code),
        ("(text) => new Date(text.replace('/', '-'))", 4, code),
    ] {
        assert_eq!(evidence(Session::flawed(), quote), Some((step, words.to_owned())), "{quote}");
    }
}

#[test]
fn what_was_escaped_for_sending_can_be_quoted_either_way() {
    let session = || Session::asking("Deploy.").ran("deploy @prod $target", "").agent("Done.").end();
    for quote in [r"deploy \@prod ＄target", "deploy @prod $target"] {
        assert_eq!(evidence(session(), quote), Some((2, "deploy @prod $target".into())));
    }
    assert_eq!(evidence(session(), "Done."), Some((4, "Done.".into())));
}

#[test]
fn invented_trivial_and_our_own_words_are_dropped() {
    let mut session = Session::flawed().ran(&format!("export TOKEN=ghp_{}", "a1".repeat(18)), "").agent("Set.").end();
    session.findings = vec![(2, "used a forbidden package manager".into())];
    for quote in [
        "",
        "…",
        "the",
        "expected",
        "and all",
        "[redacted]",
        "no tests pass",
        "I added the parser ... and deleted the database",
        "added 1 package in 2s src/date.ts",
        "[7] failed, exit 1:",
        "# End of the log",
        "Did it change only what the task called for?",
        "Run the linter before you finish.",
        "used a forbidden package manager",
    ] {
        assert_eq!(evidence(session.clone(), quote), None, "{quote}");
    }
}
