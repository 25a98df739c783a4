//! A made-up harness with one tool and a stubborn model, which only the detector's nudge gets out of its loop.
//!
//! Run it with `cargo run -p example-loops`.

use std::error::Error;

use kasper_detect::{
    Key, Loop, Observer, Settings, Watcher,
    session::{Action, Event, EventKind, Status, ToolCall, ToolResult},
};

const MAX_STEPS: u32 = 20;

fn main() -> Result<(), Box<dyn Error>> {
    let mut key = Key([0; 16]);
    getrandom::fill(&mut key.0).map_err(|error| error.to_string())?;
    let mut watcher = Watcher::new(Settings { min_relevant_actions: 3, ..Settings::default() }, key);
    let mut conversation = vec!["Build the site.".to_owned()];

    for step in 1..=MAX_STEPS {
        let command = model(&conversation);
        let (exit_code, output) = shell(command);
        println!("{step}. $ {command}\n   {output}");
        conversation.push(output.to_owned());

        for found in exchange(step, command, exit_code, output).iter().flat_map(|event| watcher.observe(event)) {
            if let Loop::Nudge(nudge) = found {
                println!("   {}", nudge.message);
                conversation.push(nudge.message);
            }
        }
        if exit_code == 0 {
            return Ok(());
        }
    }
    Err("the model never got out of its loop".into())
}

/// One call and its result, as the detector's events.
fn exchange<'a>(step: u32, command: &'a str, exit_code: i32, output: &'a str) -> [Event<'a>; 2] {
    let action = Action::Shell { command: command.into(), cwd: None };
    let call = ToolCall { id: step.to_string().into(), name: "shell".into(), input: command.into(), action };
    let status = if exit_code == 0 { Status::Succeeded } else { Status::Failed };
    let result = ToolResult { call: call.id.clone(), status, exit_code: Some(exit_code), output: output.into() };
    [Event::new(step, EventKind::Call(call)), Event::new(step, EventKind::Result(result))]
}

fn model(conversation: &[String]) -> &'static str {
    if conversation.iter().any(|message| message.starts_with("[Kasper]")) { "make -C site" } else { "make" }
}

fn shell(command: &str) -> (i32, &'static str) {
    match command {
        "make -C site" => (0, "Built 12 pages."),
        _ => (2, "make: *** No targets specified and no makefile found.  Stop."),
    }
}
