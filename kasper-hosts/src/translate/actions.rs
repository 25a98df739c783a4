//! What a tool call does, from its name and arguments.
//!
//! There is one vocabulary, because hosts borrow each other's tools and an ATIF log may come from any of them.

use std::{borrow::Cow, path::Path};

use kasper_core::session::{Action, Agent, FileChange, Text};

use super::patch;
use crate::json::{Json, Object};

const PATH: &[&str] =
    &["file_path", "filePath", "path", "filepath", "absolute_path", "target_file", "notebook_path", "file_name"];
const OLD_TEXT: &[&str] = &["old_string", "oldString", "old_str", "oldText"];
const NEW_TEXT: &[&str] =
    &["new_string", "newString", "new_str", "newText", "content", "contents", "file_text", "new_source", "code_edit"];

/// The action of the tool `name`, whose `input` is an object or, for a patch, a bare string.
pub(crate) fn action<'a>(name: &str, input: Json<'a>) -> Action<'a> {
    // `read_file`, `ReadFile` and `read-file` are one tool.
    let name: String = name.chars().filter(|c| !matches!(c, '_' | '-')).map(|c| c.to_ascii_lowercase()).collect();
    let action = match name.as_str() {
        "bash" | "shell" | "powershell" | "shellcommand" | "execcommand" | "localshell" | "container.exec"
        | "runshellcommand" | "runterminalcmd" | "runcommand" | "execute" | "executebash" | "bashexecute"
        | "bashcommand" | "terminal" => shell(&input.object()),
        "writestdin"
        | "bashoutput"
        | "taskoutput"
        | "agentoutputtool"
        | "readbash"
        | "writebash"
        | "readpowershell"
        | "writepowershell"
        | "readagent"
        | "readbackgroundoutput"
        | "await"
        | "awaitshell"
        | "wait"
        | "waitagent"
        | "continuewait"
        | "sleep"
        | "job" => Some(Action::Poll),
        "read" | "readfile" | "readrange" | "notebookread" | "view" | "viewimage" => read(&input.object()),
        "edit" | "editfile" | "multiedit" | "notebookedit" | "replace" | "strreplace" | "searchreplace" | "write"
        | "writefile" | "writefix" | "create" | "createfile" | "delete" | "deletefile" => Some(edit(&input.object())),
        "strreplaceeditor" | "strreplacebasededittool" | "fileeditor" => match input.object() {
            arguments if arguments["command"].tag() == "view" => read(&arguments),
            arguments => Some(edit(&arguments)),
        },
        "applypatch" | "patch" => {
            let text = if input.is_string() { input } else { input.object().first(&["patchText", "input", "patch"]) };
            Some(Action::Edit { changes: patch::changes(&text.string()) })
        }
        "grep" | "rg" | "grepsearch" | "grepfiles" | "searchfilecontent" | "glob" | "globfilesearch" | "find"
        | "findfile" | "searchfile" | "searchdir" | "searchcodebase" | "codebasesearch" | "semanticsearch" | "ls"
        | "list" | "listdir" | "listdirectory" => Some(search(&input.object())),
        "webfetch" | "websearch" | "googlewebsearch" | "codesearch" | "fetch" | "browser" => Some(Action::Web),
        "task" | "agent" | "subagent" | "spawnagent" | "invokeagent" | "delegatetoagent" => {
            let agent = input.object().first(&["subagent_type", "agent_type", "agent_name", "agent"]).name();
            Some(Action::Delegate { agent })
        }
        "todowrite" | "todoread" | "writetodos" | "updatetodo" | "updateplan" | "createplan" | "taskcreate"
        | "taskupdate" | "tasklist" | "taskget" | "tasktracker" | "enterplanmode" | "exitplanmode" | "planenter"
        | "planexit" | "reportintent" => Some(Action::Plan),
        "askuserquestion" | "askuser" | "askquestion" | "question" | "requestuserinput" => Some(Action::Ask),
        _ => None,
    };
    action.unwrap_or(Action::Other)
}

fn shell<'a>(arguments: &Object<'a>) -> Option<Action<'a>> {
    let command = arguments.first(&["command", "cmd", "keystrokes", "content"]);
    if !command.is_string() && !command.is_array() {
        return None;
    }
    let command = command_line(command);
    if command.is_empty() || arguments["is_input"].is_true() || arguments["is_input"].tag() == "true" {
        return Some(Action::Poll);
    }
    if command.head(64).trim_start().starts_with("apply_patch") {
        return Some(Action::Edit { changes: patch::changes(&command.get()) });
    }
    let cwd = arguments.first(&["workdir", "cwd", "working_directory", "dir_path", "directory"]).name();
    Some(Action::Shell { command, cwd })
}

/// A command line, given as a string or as an argument vector. `bash -lc X` is the command `X`.
pub(crate) fn command_line(command: Json<'_>) -> Text<'_, Agent> {
    if !command.is_array() {
        return command.text();
    }
    let words = command.items();
    if let [program, .., flag, script] = words[..]
        && is_shell(&program.string())
        && matches!(flag.tag(), "-c" | "-lc" | "-ic" | "-Command" | "/c" | "/C")
    {
        return script.text();
    }
    let words: Vec<_> = words.into_iter().map(Json::string).collect();
    let quoted = shlex::try_join(words.iter().map(Cow::as_ref)).ok();
    // A patch is no shell word, and quoting would hide its lines.
    let is_patch = words.first().is_some_and(|program| program == "apply_patch");
    Text::new(quoted.filter(|_| !is_patch).unwrap_or_else(|| words.join(" ")))
}

fn is_shell(program: &str) -> bool {
    let name = Path::new(program.rsplit('\\').next().unwrap_or(program)).file_stem().unwrap_or_default();
    ["sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell", "cmd"].iter().any(|shell| name == *shell)
}

fn read<'a>(arguments: &Object<'a>) -> Option<Action<'a>> {
    let range = arguments["view_range"].items();
    let bound = |index: usize, keys| range.get(index).copied().unwrap_or_else(|| arguments.first(keys)).unsigned();
    let offset = bound(0, &["offset", "start_line", "startline"]);
    let lines = bound(1, &["end_line", "endline"]).and_then(|last| (last + 1).checked_sub(offset.unwrap_or(1)));
    Some(Action::Read { path: arguments.first(PATH).name()?, offset, limit: arguments["limit"].unsigned().or(lines) })
}

fn edit<'a>(arguments: &Object<'a>) -> Action<'a> {
    let shared_path = arguments.first(PATH);
    let change = |edit: &Object<'a>| {
        let path = shared_path.or(edit.first(PATH)).name()?;
        Some(FileChange { path, old: edit.first(OLD_TEXT).text(), new: edit.first(NEW_TEXT).text() })
    };
    let edits = arguments.first(&["edits", "changes_dicts"]);
    let changes = if edits.is_array() {
        edits.objects().filter_map(|edit| change(&edit)).collect()
    } else {
        change(arguments).into_iter().collect()
    };
    Action::Edit { changes }
}

fn search<'a>(arguments: &Object<'a>) -> Action<'a> {
    let pattern = arguments.first(&["pattern", "glob_pattern", "query", "key_words", "content"]).content();
    let path = arguments.first(&["path", "dir_path", "dirPath", "target_directory", "paths"]);
    Action::Search { pattern, path: path.items().first().copied().unwrap_or(path).name() }
}
