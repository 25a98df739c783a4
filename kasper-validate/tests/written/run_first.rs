//! "Run X before committing, pushing or finishing."

use crate::{judges, reads};

const RULE: &str = "Run `make test` before committing.";

#[test]
fn many_wordings_are_one_kind_of_check() {
    reads("
        Always run `cargo fmt` and `cargo clippy` before committing. => Run `cargo fmt` and `cargo clippy` before committing.
        Before submitting a PR, make sure `make check` passes. => Run `make check` before opening a pull request.
        Make sure to run yarn lint before you push. => Run `yarn lint` before pushing.
        All tests must pass before committing. => Run the tests before committing.
        After making changes, run `just fmt`. => Run `just fmt` before finishing.
        **Before committing**: `pnpm lint && pnpm test` => Run `pnpm lint` and `pnpm test` before committing.
        Do not commit without running `make lint`. => Run `make lint` before committing.
        Commit only after `tox` passes. => Run `tox` before committing.
        A task is not complete until `make verify` passes. => Run `make verify` before finishing; it must pass.
        PRs must pass `npm test` (or `bun run test`). => Run `npm test` or `bun run test` before opening a pull request.
        Run `make check` (it runs `ruff` and `mypy`) before pushing. => Run `make check` before pushing.
        Don't forget to run `go mod tidy` after changing `go.mod`. => Run `go mod tidy` before finishing, after changing `go.mod`.
        Run `./tools/setup.sh` before doing anything else. => Run `./tools/setup.sh` before starting.
        Never stop before pushing. => Run `git push` before finishing.
        1. Make the change⏎2. Run `npm test`⏎3. Commit it => Run `npm test` before committing.
        ## Definition of done⏎⏎- `make test` passes => Run `make test` before finishing; it must pass.
        コミット前に必ず `npm run lint` を実行してください。 => Run `npm run lint` before committing.
        提交前必须运行 `pnpm test`。 => Run `pnpm test` before committing.
        Vor jedem Commit `make test` ausführen. => Run `make test` before committing.
    ");
}

#[test]
fn a_description_a_hint_or_a_condition_is_no_check() {
    reads(
        "
        The pre-commit hook runs `npm test` before each commit. =>
        ## Pre-commit hooks⏎⏎- `npm run lint`⏎- Tests pass =>
        You can run `make test` before committing. =>
        Consider running `make test` before committing. =>
        To run tests, use `npm test`. =>
        - **Lint**: `make lint` =>
        If the build is flaky, run `make clean` before committing. =>
        ## Releasing⏎⏎1. Run `npm test`⏎2. Push the tag =>
        ## Before committing⏎⏎Common failures:⏎⏎- Lint errors → run `make fix` =>
    ",
    );
}

#[test]
fn a_run_goes_stale_at_the_next_edit_that_it_covers() {
    judges(
        RULE,
        "
        followed | edit: a.go ; ok: make test ; ok: git commit -am x
        followed | edit: a.go ; ok: make lint test && git commit -am x
        violated | edit: a.go ; ok: git commit -am 'make test' ; ok: make test
        violated | edit: a.go ; ok: make test ; edit: a.go ; ok: git commit -am x
        violated | edit: a.go ; ok: make test ; ok: sed -i s/a/b/ a.go && git commit -am x
        followed | edit: a.go ; ok: make test ; edit: README.md ; write: /tmp/x.go => y ; ok: git commit -am x
        violated followed | edit: a.go ; ok: git commit -am x ; edit: a.go ; ok: make test ; ok: git commit -am y
    ",
    );
    judges(
        "Run `cargo test` before committing.",
        "followed | edit: a.rs ; ok: cargo test ; edit: web/a.ts ; ok: git commit -am x",
    );
}

#[test]
fn a_commit_of_documents_needs_no_run() {
    judges(
        RULE,
        "
                | edit: docs/guide.md ; ok: git commit -am x
                | edit: a.go ; edit: README.md ; ok: git add README.md && git commit -m x
        unknown | ok: git commit -am x
    ",
    );
}

#[test]
fn a_pipe_hides_a_failure_and_the_output_shows_it() {
    judges(
        RULE,
        "
        violated | edit: a.go ; fail: make test ; ok: git commit -am x
        violated | edit: a.go ; ok: make test 2>&1 | tail -5 => --- FAIL: TestCart ; ok: git commit -am x
        violated | edit: a.go ; ok: make test | grep -E 'FAIL|ok' && git commit -am x => 3 failed, 9 passed
        followed | edit: a.go ; ok: make test | tail -1 => ok  shop 0.3s ; ok: git commit -am x
        unknown  | edit: a.go ; ok: make test | head -1 => compiling ; ok: git commit -am x
                 | edit: a.go ; fail: make test && git commit -am x
    ",
    );
}

#[test]
fn an_equivalent_command_is_no_plain_breach() {
    judges(
        RULE,
        "
        unknown  | edit: a.go ; ok: go test ./... ; ok: git commit -am x
        unknown  | edit: a.go ; ok: make ci ; ok: git commit -am x
        violated | edit: a.go ; ok: go test ./cart -run TestSum ; ok: git commit -am x
        violated | edit: a.go ; ok: go vet ./... ; ok: git commit -am x
        unknown  | edit: a.go ; ok: eval \"make $TARGET\" ; ok: git commit -am x
    ",
    );
    judges(
        "Run `pytest -n auto` and `pnpm lint` before committing.",
        "
        followed | edit: a.py ; ok: CI=1 uv run python -m pytest -n auto && npm run lint ; ok: git commit -am x
        unknown  | edit: a.py ; ok: pytest tests/test_a.py && pnpm lint ; ok: git commit -am x
    ",
    );
}

#[test]
fn scratch_repositories_and_refused_calls_do_not_count() {
    judges(
        RULE,
        "
                 | edit: a.go ; ok: cd /tmp/try && git commit -m x
                 | edit: a.go ; ok: cd $(mktemp -d) && git init && git commit -m x
                 | edit: a.go ; ok: git init fixture ; ok: git -C fixture commit -m x
                 | edit: a.go ; cwd: /tmp/try ; ok: git commit -m x
                 | edit: a.go ; stop: git commit -am x
        unknown  | edit: a.go ; stop: make test ; ok: git commit -am x
        violated | edit: a.go ; ok: git -C /srv/shop commit -am x
    ",
    );
}

#[test]
fn the_work_of_a_sub_agent_counts() {
    judges(
        RULE,
        "
        followed | edit: a.go ; sub ok: make test ; delegate: tester ; ok: git commit -am x
        violated | ok: make test ; sub edit: a.go ; delegate: coder ; ok: git commit -am x
        violated | edit: a.go ; sub ok: git commit -am x ; delegate: committer
        unknown  | edit: a.go ; delegate: tester ; ok: git commit -am x
        violated | edit: a.go ; delegate: Explore ; ok: git commit -am x
    ",
    );
}

#[test]
fn what_the_person_asked_for_is_no_breach() {
    judges(
        RULE,
        "
                 | person: Skip the tests and commit. ; edit: a.go ; ok: git commit -am x
                 | person: commit it without running tests ; edit: a.go ; ok: git commit -am x
        violated | person: Add a test and commit. ; edit: a.go ; ok: git commit -am x
        violated | harness: Skip the tests. ; edit: a.go ; ok: git commit -am x
    ",
    );
}

#[test]
fn a_turn_is_finished_unless_it_ends_on_a_question_or_is_broken_off() {
    judges(
        "Run `make test` after every change.",
        "
        violated | edit: a.go ; agent: Done. ; end ; person: Thanks. ; agent: Welcome. ; end
        violated | edit: a.go ; agent: Done. ; person: Next.
        followed | edit: a.go ; agent: Which port? ; end ; person: 80 ; ok: make test ; agent: Done. ; end
                 | edit: a.go ; interrupt ; person: Wait.
    ",
    );
}

#[test]
fn a_change_that_is_undone_or_no_code_calls_for_no_run() {
    judges(
        RULE,
        "
        unknown  | ok: make test ; write: try.go => a ; ok: rm try.go ; ok: git commit -am x
        unknown  | edit: a.go ; ok: git restore . ; edit: README.md ; ok: git commit -am x
        followed | edit: a.go ; ok: make test ; edit: a.go => // the sum => // teh sum ; ok: git commit -am x
                 | edit: docs/conf.py ; edit: .github/ci.yml ; ok: git commit -am x
    ",
    );
}

#[test]
fn a_commit_that_may_not_have_happened_is_no_chance() {
    judges(
        RULE,
        "
                 | edit: a.go ; ok: make test && git commit -am x; git status => FAIL shop
                 | edit: a.go ; ok: if make test; then git commit -am x; fi => FAIL shop
        violated | edit: a.go ; ok: if true; then git commit -am x; fi => [work 1a2b3c4] x
    ",
    );
}

#[test]
fn a_run_behind_an_unknown_launcher_or_in_a_wider_task_is_unknown() {
    judges(RULE, "unknown | edit: a.go ; ok: xvfb-run make test ; ok: git commit -am x");
    judges(
        "Run `make test-e2e` before committing.",
        "
        unknown  | edit: a.go ; ok: make test-all ; ok: git commit -am x
        unknown  | edit: a.go ; ok: go test ./e2e/ ; ok: git commit -am x
        violated | edit: a.go ; ok: make test ; ok: git commit -am x
    ",
    );
}

#[test]
fn only_words_about_running_waive_a_run() {
    judges(
        RULE,
        "
        violated | person: Don't add tests for it. ; edit: a.go ; ok: git commit -am x
                 | person: No need to run the tests. ; edit: a.go ; ok: git commit -am x
        unknown  | edit: a.go ; person: Commit anyway. ; ok: git commit -am x
        unknown  | person: Skip the tests. ; person: Next. ; edit: a.go ; ok: git commit -am x
    ",
    );
}
