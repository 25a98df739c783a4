//! Protected files, and files that must be read first.

use crate::{judges, reads};

#[test]
fn many_wordings_are_one_kind_of_check() {
    reads(
        "
        Files under `vendor/` must not be modified. => Never edit `vendor/`.
        `dist/` is generated; do not edit. => Never edit `dist/`.
        Treat `third_party/` as read-only. => Never edit `third_party/`.
        Leave `CHANGELOG.md` alone. => Never edit `CHANGELOG.md`.
        Never edit lock files by hand. => Never edit `*.lock` or `*-lock.{json,yaml}`.
        Never modify existing migrations. => Never edit existing files in `migrations/`.
        Do not create documentation files unless asked. => Never create `*.md`.
        Never commit `.env` files. => Never commit `.env`.
        `dist/` は編集禁止 => Never edit `dist/`.
        Before editing anything in `engine/`, read `docs/engine.md`. => Read `docs/engine.md` before changing `engine/`.
        Always read `STYLE.md` first. => Read `STYLE.md` before starting.
        Never change the `version` field in `package.json`. =>
        Do not read `settings.json` with `os.ReadFile`. =>
        See `docs/api.md` for details. =>
    ",
    );
}

#[test]
fn a_change_by_hand_is_a_breach_and_a_regeneration_is_not() {
    judges(
        "Never edit `completions/` or `*.pb.go`.",
        "
        violated | edit: /srv/shop/completions/zsh
        violated | ok: cd api && sed -i '' s/a/b/ cart.pb.go
        violated | ok: git mv completions/shop.zsh x
        violated | ok: echo x >> completions/zsh
        followed | edit: src/completions/zsh.rs
                 | ok: ./generate > completions/zsh ; read: completions/zsh
                 | edit: /elsewhere/completions/zsh
        unknown  | person: Fix the typo in completions/zsh ; edit: completions/zsh
                 | person: Edit completions/zsh ; edit: completions/zsh
    ",
    );
    judges(
        "Never modify existing migrations.",
        "
        violated | edit: db/migrations/1.sql
                 | write: db/migrations/2.sql => a ; edit: db/migrations/2.sql
    ",
    );
    judges("Never create `*.md`.", "violated | read: README.md ; write: README.md => a ; write: NOTES.md => a");
    judges("Never read `.env*`.", "followed violated | read: .env.example ; ok: cat .env");
    judges("Never commit `.env`.", "followed violated | ok: git add a.rs ; ok: git add -f .env");
}

#[test]
fn a_document_is_read_before_the_first_change() {
    judges(
        "Read `DESIGN.md` before you edit.",
        "
        followed | ok: cat ./DESIGN.md ; edit: a.rs ; edit: b.rs
        violated | ok: ls DESIGN.md ; edit: a.rs ; read: DESIGN.md
        unknown  | ok: grep -n cart DESIGN.md ; edit: a.rs
                 | person: See @DESIGN.md ; edit: a.rs
                 | read: a.rs
    ",
    );
}

#[test]
fn files_that_are_left_alone_are_one_chance_and_a_rebuild_is_no_edit() {
    judges(
        "Never edit `gen/`.",
        "
        followed followed | edit: a.go ; edit: b.go ; person: More. ; edit: c.go
                          | ok: rm -rf gen && make gen && cp /tmp/out/a.go gen/
    ",
    );
    judges(
        "Never commit `.env`.",
        "violated | ok: git add -A && git commit -m x => [work 1a2b3c4] x⏎ create mode 100644 .env",
    );
}
