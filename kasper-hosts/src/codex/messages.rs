//! Codex's messages: who wrote which, and the rules that they carry.

use kasper_core::session::{Channel, Harness, HarnessKind, Role, Text};

use crate::{
    json::Object,
    translate::{
        Events,
        markup::{inside, starts_with_any},
    },
};

/// How the texts start that Codex sends in the person's name.
const NOTICES: &[&str] = &[
    "<environment_context>",
    "<turn_aborted>",
    "<skill>",
    "<user_shell_command>",
    "<user_action>",
    "<hook_prompt",
    "<subagent_notification>",
    "<recommended_plugins>",
    "<heartbeat>",
];
const RULES_HEADING: &str = "# AGENTS.md instructions";
const OLDER_RULES_TAG: &str = "<user_instructions>";
const APPROVED_PLANS: &[&str] = &["PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below"];
/// An editor puts open files and selections above this heading.
const REQUEST_HEADING: &str = "## My request for Codex:";

/// Takes a text that the log presents as a prompt.
pub(super) fn prompt(text: &str, channel: Channel, events: &mut Events<'_>) {
    if from_harness(&text.into(), events) {
        return;
    }
    let words = text.rsplit_once(REQUEST_HEADING).map_or(text, |(_, words)| words).trim();
    if starts_with_any(words, APPROVED_PLANS) || words == "Implement the plan." {
        events.approved_plan(words);
    } else {
        events.person(words, channel);
    }
}

/// Takes a `message` item. What a person typed is left out, since the event layer has it.
pub(super) fn message(item: &Object<'_>, events: &mut Events<'_>) {
    match item["role"].tag() {
        "assistant" => events.agent(item["content"].content()),
        "user" => item["content"].objects().for_each(|part| _ = from_harness(&part["text"].text(), events)),
        _ => events.notice(item["content"].content()),
    }
}

/// Takes a message between a parent and its sub-agent.
pub(super) fn from_other_agent(item: &Object<'_>, events: &mut Events<'_>) {
    let text = item["content"].content();
    let is_task = events.info().role == Role::Subagent && text.head(64).starts_with("Message Type: NEW_TASK");
    events.harness(text, if is_task { HarnessKind::Brief } else { HarnessKind::Notice });
}

/// Takes only the rules from a replayed item: they hold for the fork too, and are not sent again.
pub(super) fn inherited_rules(item: &Object<'_>, events: &mut Events<'_>) {
    if item["role"].tag() == "user" {
        for text in item["content"].objects().map(|part| part["text"].string()).filter(|text| is_rules(text)) {
            rules(&text, events);
        }
    }
}

/// The folder that an `<environment_context>` names.
pub(super) fn working_folder(text: &str) -> Option<String> {
    let (_, context) = text.split_once("<environment_context>")?;
    let (_, rest) = context.split_once("<cwd>")?;
    Some(rest.split_once("</cwd>")?.0.to_owned())
}

/// Emits `text` if Codex wrote it, and says whether it did.
fn from_harness(text: &Text<'_, Harness>, events: &mut Events<'_>) -> bool {
    let start = text.head(512);
    if is_rules(&start) {
        rules(&text.get(), events);
    } else if starts_with_any(&start, NOTICES) {
        events.notice(text.clone());
    } else {
        return false;
    }
    true
}

fn is_rules(text: &str) -> bool {
    text.starts_with(OLDER_RULES_TAG) || text.starts_with(RULES_HEADING) && text.contains("<INSTRUCTIONS>")
}

/// Splits the instructions into the user's own file and the project's, without the list of skills that may follow.
fn rules(text: &str, events: &mut Events<'_>) {
    const SKILLS: [&str; 2] = ["## Skills\nA skill is a set of", "## Skills\nThese skills are discovered"];
    let Some(all) = inside(text, "INSTRUCTIONS").or_else(|| inside(text, "user_instructions")) else { return };
    let all = SKILLS.iter().find_map(|start| all.rsplit_once(start)).map_or(all, |(rules, _)| rules);
    let (global, project) = all.split_once("\n--- project-doc ---\n").unwrap_or(("", all));

    let named = text.lines().next().and_then(|heading| heading.strip_prefix(RULES_HEADING)?.strip_prefix(" for "));
    let folder = named.map(str::to_owned).or_else(|| events.info().cwd.clone());
    let path = folder.map_or("AGENTS.md".into(), |folder| format!("{folder}/AGENTS.md"));
    for (path, text) in [("~/.codex/AGENTS.md", global), (&path, project)] {
        if !text.trim().is_empty() {
            events.rules(path.into(), text.trim_matches('\n').into());
        }
    }
}
