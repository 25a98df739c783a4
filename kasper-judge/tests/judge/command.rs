//! `CommandModel` with real shell scripts as the programs.

use std::{fs, path::Path, sync::Arc, time::Duration};

use kasper_core::{
    engines::JudgeError,
    ports::{Environment, Invocation, Model, ModelChoice, ModelError, ModelProgram, Request},
};
use kasper_judge::CommandModel;
use kasper_native::Native;

use crate::{
    model::Reply,
    session::{Session, sent},
};

const PATIENCE: Duration = Duration::from_secs(60);

fn argv(script: &str, args: &[&str]) -> Vec<String> {
    ["sh", "-c", script, "sh"].iter().chain(args).map(|&arg| arg.to_owned()).collect()
}

fn script(script: &str, args: &[&str]) -> CommandModel {
    CommandModel::plain(Arc::new(Native), argv(script, args), PATIENCE)
}

fn ask(model: &CommandModel, prompt: &str) -> Result<String, ModelError> {
    let request = Request { system: "Judge.\n".into(), prompt: prompt.into(), schema: serde_json::Value::Null };
    pollster::block_on(model.complete(&request))
}

/// A host whose program runs the prompt as a script, and whose model is a file of the user's that it links to.
fn host(settings: &Path) -> CommandModel {
    let program = ModelProgram {
        host: "shell",
        program: "sh",
        provider: None,
        login: "sh login",
        probe: |call| call.probed.is_empty().then(|| Invocation::of(&["-c", "echo $$"])),
        invoke: |call| {
            let settings = Path::new(call.choice.model.as_deref().ok_or("name a model")?);
            let run = Invocation::of(&[]).with_env(&[("PROBED", call.probed[0].trim())]);
            let files = vec![("deep/system", call.request.system.clone())];
            let mut links = ["deep/system", "home/settings"].map(|name| (name.into(), settings.to_owned())).to_vec();
            links.extend([("home/all".into(), settings.with_file_name("")), ("home/no".into(), settings.join("no"))]);
            Ok(Invocation { files, links, stdin: call.request.prompt.clone(), ..run })
        },
        reply: |output| output.stdout.strip_prefix("error: ").map_or(Ok(output.stdout.clone()), |why| Err(why.into())),
    };
    let choice = ModelChoice { model: Some(settings.display().to_string()), ..ModelChoice::default() };
    CommandModel::host(Arc::new(Native), Environment::default(), program, choice, PATIENCE)
}

#[test]
fn a_command_reads_exactly_the_request_and_its_output_is_scored() {
    let copy = tempfile::NamedTempFile::new().unwrap();
    let verdict = Reply::all("yes").no("instructions", "npm install date-fns").text();
    let model = script(r#"cat > "$1"; printf %s "$2""#, &[copy.path().to_str().unwrap(), &verdict]);
    let card = Session::flawed().score(&model).unwrap();
    assert_eq!((card.weaknesses[0].kind.as_str(), card.model.as_str()), ("ignored_instruction", "sh"));
    assert_eq!(fs::read_to_string(copy).unwrap(), sent(&Session::flawed().case().requests()[0]));
}

#[test]
fn a_command_that_echoes_its_input_is_no_judge() {
    let result = Session::flawed().score(&script("cat", &[]));
    assert!(matches!(result, Err(JudgeError::NoVerdict { attempts: 3, .. })), "{result:?}");
}

#[test]
fn it_runs_behind_the_guard_in_an_empty_private_folder_that_is_then_deleted() {
    let reply = ask(&script("pwd; echo $KASPER_JUDGE; ls -ld . | cut -c1-10; ls -A; touch litter", &[]), "").unwrap();
    let (folder, rest) = reply.split_once('\n').unwrap();
    assert_eq!(rest, "1\ndrwx------\n");
    assert!(!Path::new(folder).exists());
}

#[test]
fn a_command_that_hangs_is_ended() {
    let model = CommandModel::plain(Arc::new(Native), argv("sleep 600", &[]), Duration::from_millis(100));
    assert!(matches!(
        Session::flawed().score(&model),
        Err(JudgeError::Model { source: ModelError::Timeout(_), attempts: 1 })
    ));
}

#[test]
fn each_failure_has_its_kind_and_its_next_step() {
    let plain = |argv| CommandModel::plain(Arc::new(Native), argv, PATIENCE);
    let failing = |message: &str| script(r#"echo '{}'; echo "$1" >&2; exit 3"#, &[message]);
    for (model, kind, words) in [
        (plain(vec!["./no/such-judge".into()]), "Unavailable", "no program `such-judge` was found; install it"),
        (plain(Vec::new()), "Unavailable", "no program `` was found"),
        (failing(&format!("bad API key sk-{}", "a1".repeat(12))), "Unavailable", "key [redacted]; check the login"),
        (failing("You have hit your usage limit"), "Unavailable", "choose another `model`"),
        (failing("HTTP 429"), "Busy", "HTTP 429"),
        (failing("Traceback"), "Refused", "`sh` failed with exit code 3: Traceback"),
        (script("kill -9 $$", &[]), "Refused", "`sh` was killed: it printed nothing"),
    ] {
        let found = format!("{:?}", ask(&model, "").unwrap_err());
        assert!(found.starts_with(kind) && found.contains(words), "{found}");
    }
}

#[test]
fn a_host_is_probed_once_and_given_its_files_and_links_without_harm_to_the_users() {
    let home = tempfile::tempdir().unwrap();
    let settings = home.path().join("settings");
    fs::write(&settings, "mine").unwrap();
    let model = host(&settings);
    let replies = [(); 2].map(|()| ask(&model, "cat deep/system; printf '%s\\n' '@notes.md' $PROBED").unwrap());
    assert!(replies[0].starts_with("Judge.\n\\@notes.md\n"), "{replies:?}");
    assert_eq!(replies[0], replies[1], "the probe's process id is the same");
    assert_eq!(ask(&model, "ls home; cat home/settings").unwrap(), "all\nsettings\nmine");
    assert_eq!(fs::read_to_string(settings).unwrap(), "mine");
}

#[test]
fn a_host_that_is_not_logged_in_says_how_to_log_in_whatever_its_exit_code() {
    let home = tempfile::tempdir().unwrap();
    let error = ask(&host(&home.path().join("settings")), "echo error: Not logged in").unwrap_err();
    assert!(matches!(&error, ModelError::Unavailable(text) if text.ends_with("run `sh login` to log in")), "{error}");
}
