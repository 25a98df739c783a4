//! What the hosts' own programs have in common as judges.

use std::{
    iter,
    path::{Path, PathBuf},
};

use serde_json::{Deserializer, Map, Value};

/// The most that is read of a host's settings.
pub(crate) const FILE_LIMIT: u64 = 4 << 20;

/// The JSON objects and arrays that begin a line of `printed`. Programs print warnings around them.
pub(crate) fn json_values(printed: &str) -> impl Iterator<Item = Value> {
    let mut rest = printed;
    iter::from_fn(move || {
        while !rest.is_empty() {
            let mut values = Deserializer::from_str(rest).into_iter();
            let value = if rest.starts_with(['{', '[']) { values.next().and_then(Result::ok) } else { None };
            rest = rest[values.byte_offset()..].split_once('\n').map_or("", |(_, next_line)| next_line);
            if value.is_some() {
                return value;
            }
        }
        None
    })
}

/// A host's settings, which may have comments.
pub(crate) fn settings(jsonc: &str) -> Option<Map<String, Value>> {
    jsonc_parser::parse_to_serde_value(jsonc, &Default::default()).ok()
}

/// A link in the folder `within` to each of `names` in the user's `folder`.
pub(crate) fn links(
    within: &str,
    folder: &Path,
    names: impl IntoIterator<Item: AsRef<Path>>,
) -> Vec<(PathBuf, PathBuf)> {
    names.into_iter().map(|name| (Path::new(within).join(&name), folder.join(&name))).collect()
}

/// Why the program of `host` is no default judge here, and how to use it all the same.
pub(crate) fn needs_opt_in(host: &str, why: &str) -> String {
    format!("{why}; to accept that, set `judge.host` to \"{host}\", or else set `judge.url`")
}

pub(crate) fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use kasper_core::ports::{Environment, Invocation, ModelCall, ModelChoice, ModelProgram, Output, Request};
    use kasper_native::Native;
    use tempfile::TempDir;

    use super::*;
    use crate::judge_programs;

    const CODEX: [&str; 3] = [
        "hooks  stable  true\nshell_tool  stable  true\nfast_mode  stable  true\n",
        r#"[{"name": "docs.search"}, {"name": "db"}]"#,
        r#"{"models": [{"slug": "big", "tool_mode": "code_mode_only", "apply_patch_tool_type": "freeform"}]}"#,
    ];

    const INSTRUCTED: &str = r#"{"instructions": ["style.md"]}"#;

    fn program(name: &str) -> ModelProgram {
        judge_programs().into_iter().find(|program| program.program == name).unwrap()
    }

    fn choice(provider: Option<&str>, model: Option<&str>) -> ModelChoice {
        ModelChoice { provider: provider.map(Into::into), model: model.map(Into::into), opted_in: false }
    }

    /// The call to `name`, whose probes print `printed`.
    fn invoke_in(
        env: &[(&str, &str)],
        name: &str,
        printed: &[&str],
        choice: &ModelChoice,
    ) -> Result<Invocation, String> {
        let (program, environment) = (program(name), &env.iter().copied().collect::<Environment>());
        let request = &Request { system: "SYSTEM ".into(), prompt: "PROMPT $skill".into(), schema: Value::Null };
        let printed: Vec<_> = printed.iter().map(|&text| text.to_owned()).collect();
        let folder = Path::new("/judge");
        let call = |done| ModelCall { request, choice, folder, probed: &printed[..done], environment, files: &Native };
        let done = (0..).find(|&done| (program.probe)(&call(done)).is_none()).unwrap();
        (program.invoke)(&call(done))
    }

    fn invoke(name: &str, printed: &[&str], provider: Option<&str>, model: Option<&str>) -> Result<Invocation, String> {
        invoke_in(&[], name, printed, &choice(provider, model))
    }

    /// A user's home folder.
    struct Home(TempDir);

    impl Home {
        fn with(files: &[(&str, &str)]) -> Self {
            let home = tempfile::tempdir().unwrap();
            for (name, content) in files {
                let path = home.path().join(name);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, content).unwrap();
            }
            Self(home)
        }

        fn invoke(&self, name: &str, printed: &[&str], opted_in: bool) -> Result<Invocation, String> {
            let choice = ModelChoice { opted_in, ..choice(Some("vendor"), Some("big")) };
            invoke_in(&[("HOME", self.0.path().to_str().unwrap())], name, printed, &choice)
        }

        /// Where `run` first links the user's `name`.
        fn link<'a>(&self, run: &'a Invocation, name: &str) -> Option<&'a Path> {
            run.links.iter().find(|(_, target)| *target == self.0.path().join(name)).map(|(path, _)| &**path)
        }
    }

    fn variable<'a>(run: &'a Invocation, name: &str) -> Option<&'a str> {
        run.env.iter().find(|(set, _)| set == name).map(|(_, value)| &**value)
    }

    #[test]
    #[cfg(unix)]
    fn each_program_is_run_without_tools_hooks_or_servers() {
        for (snapshot, name, printed) in [
            ("claude", "claude", &[][..]),
            ("codex", "codex", &CODEX),
            ("gemini", "gemini", &[]),
            ("opencode_1", "opencode", &["1.19.5\n", "{\n \"mcp\": {\"db\": {}}\n}"]),
            ("opencode_2", "opencode", &["opencode v2.2.5\n"]),
        ] {
            let choice = ModelChoice { opted_in: true, ..choice(Some("vendor"), Some("big")) };
            let mut run = invoke_in(&[], name, printed, &choice).unwrap();
            assert!(!format!("{:?}{:?}", run.args, run.env).contains("PROMPT"), "{name} shows the prompt");
            run.files.retain(|(name, _)| !name.ends_with(".js"));
            insta::assert_debug_snapshot!(snapshot, run);
        }
    }

    #[test]
    fn gemini_gets_the_login_without_the_rules_or_the_sessions() {
        let settings = "// Mine.\n{\"security\": {}, \"context\": {\"includeDirectories\": [\"notes\"]}}";
        let home = Home::with(&[(".gemini/settings.json", settings)]);
        let run = home.invoke("gemini", &[], false).unwrap();
        assert!(run.files.contains(&("home/.gemini/settings.json", r#"{"security":{}}"#.into())));
        assert_eq!(home.link(&run, ".gemini/oauth_creds.json"), Some(Path::new("home/.gemini/oauth_creds.json")));
        for private in [".gemini", ".gemini/GEMINI.md", ".gemini/tmp", ".gemini/projects.json"] {
            assert_eq!(home.link(&run, private), None);
        }
    }

    #[test]
    fn codex_leaves_a_home_with_rules_and_renews_no_login_outside_it() {
        assert_eq!(variable(&Home::with(&[]).invoke("codex", &CODEX, false).unwrap(), "CODEX_HOME"), None);
        let config = "names = ['AGENTS.md', '../up.md']\nconfig_file = \"./agents/a.toml\"";
        let home = Home::with(&[(".codex/AGENTS.md", "Rhyme."), (".codex/config.toml", config)]);
        let run = home.invoke("codex", &CODEX, false).unwrap();
        assert!(variable(&run, "CODEX_HOME").and(variable(&run, "CODEX_REFRESH_TOKEN_URL_OVERRIDE")).is_some());
        assert!(home.link(&run, ".codex/auth.json").and(home.link(&run, ".codex/agents")).is_some());
        assert_eq!(home.link(&run, ".codex/AGENTS.md").or(home.link(&run, ".codex/..")), None);
    }

    #[test]
    fn opencode_1_reads_the_users_configuration_before_one_that_empties_its_instructions() {
        let home = Home::with(&[(".config/opencode/opencode.jsonc", "{}"), (".config/opencode/config", "")]);
        let run = home.invoke("opencode", &["1.19.5", INSTRUCTED, "{}"], false).unwrap();
        assert_eq!(home.link(&run, ".config/opencode/opencode.jsonc"), Some(Path::new("global/opencode/config.json")));
        assert_eq!(home.link(&run, ".config/opencode/config"), None);
        assert!(run.files.contains(&("global/opencode/opencode.jsonc", r#"{"instructions":[]}"#.into())));
    }

    #[test]
    fn opencode_2_keeps_the_providers_that_a_variable_configures() {
        let choice = choice(Some("vendor"), Some("big"));
        let invoke = |content| invoke_in(&[("OPENCODE_CONFIG_CONTENT", content)], "opencode", &["v2.2.5"], &choice);
        let run = invoke(r#"{"providers": {"vendor": {}}, "plugins": ["other"]}"#).unwrap();
        let content = variable(&run, "OPENCODE_CONFIG_CONTENT").unwrap();
        assert!(content.contains("vendor") && !content.contains("other"), "{content}");
        assert!(invoke("{ // note\n}").is_ok() && invoke("{ torn").is_err());
    }

    #[test]
    fn a_program_that_would_send_more_or_elsewhere_runs_only_if_the_user_named_it() {
        let allowed = r#"{"policies": [{"action": "plugin.use", "resource": "mine", "effect": "allow"}]}"#;
        let keyring = (".codex/config.toml", r#"cli_auth_credentials_store = "keyring""#);
        let home = Home::with(&[
            (".codex/AGENTS.override.md", "Rhyme."),
            keyring,
            (".config/opencode/opencode.json", allowed),
        ]);
        for (name, printed) in [
            ("claude", &[][..]),
            ("codex", &CODEX),
            ("opencode", &["v2.2.5"]),
            ("opencode", &["1.19.5", INSTRUCTED, INSTRUCTED]),
        ] {
            assert!(home.invoke(name, printed, false).unwrap_err().contains("set `judge.host`"));
            assert!(home.invoke(name, printed, true).is_ok());
        }
        let redirected = Home::with(&[(".claude/settings.json", r#"{"env": {"ANTHROPIC_BASE_URL": "URL"}}"#)]);
        assert!(redirected.invoke("claude", &[], false).is_ok());
        assert!(invoke("claude", &[], None, Some("claude-sonnet-4-5")).is_ok());
    }

    #[test]
    fn codex_is_not_run_unless_all_its_tools_could_be_listed() {
        for unreadable in 0..CODEX.len() {
            let mut printed = CODEX;
            printed[unreadable] = "something else";
            assert!(invoke("codex", &printed, None, None).unwrap_err().contains("does not list its tools"));
        }
    }

    #[test]
    fn opencode_never_picks_a_provider_itself() {
        let invoke = |provider, model| invoke("opencode", &["1.19.5", "{}"], provider, model);
        assert!(
            invoke(None, None).is_err() && invoke(Some("vendor"), None).is_err() && invoke(None, Some("big")).is_err()
        );
        assert_eq!(invoke(None, Some("vendor/org/big")).unwrap(), invoke(Some("vendor"), Some("org/big")).unwrap());
    }

    #[test]
    fn replies_and_failures_are_told_apart_among_warnings() {
        for (name, printed, expected) in [
            ("claude", r#"{"type":"result","is_error":false,"result":"A"}"#, Ok("A")),
            ("claude", r#"[{"type":"system"},{"type":"result","result":"A"}]"#, Ok("A")),
            ("claude", r#"{"type":"result","subtype":"success","is_error":true,"result":"no login"}"#, Err("no login")),
            ("codex", r#"{"type":"item.completed","item":{"type":"agent_message","text":"A"}}"#, Ok("A")),
            ("codex", r#"{"type":"item.completed","item":{"type":"reasoning","text":"A"}}"#, Err("")),
            ("codex", r#"{"type":"turn.failed","error":{"message":"status 401"}}"#, Err("status 401")),
            ("gemini", "{\n  \"response\": \"A\"\n}", Ok("A")),
            ("gemini", r#"{"error":{"message":"bad token","code":401}}"#, Err("bad token (401)")),
            ("opencode", r#"{"type":"text","part":{"text":"A"}}"#, Ok("A")),
            ("opencode", r#"{"output":{"text":"A"}}"#, Ok("A")),
            ("opencode", r#"{"output":{"failure":{"name":"E","status":null,"message":"no"}}}"#, Err("E: no")),
            (
                "codex",
                r#"{"type":"turn.failed","error":{"message":"builder error"}}"#,
                Err("the login was not accepted"),
            ),
            ("opencode", r#"{"type":"error","error":{"name":"E","data":{"statusCode":401}}}"#, Err("E: 401")),
            ("opencode", r#"{"_tag":"E","status":429,"message":"slow"}"#, Err("E: 429: slow")),
        ] {
            let output = Output { stdout: format!("[warn] {{é\n{printed}\n{{\"torn"), ..Output::default() };
            assert_eq!((program(name).reply)(&output), expected.map(Into::into).map_err(Into::into), "{printed}");
        }
    }
}
