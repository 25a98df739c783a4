//! Finds the answers in whatever a model wrote around them.

use serde_json::{Deserializer, Map, Value};

use super::{Fault, quote};
use crate::condense::Part;

/// The most bytes of a reply that are searched. A verdict has about two thousand.
const LONGEST_REPLY: usize = 256 << 10;

/// An answer as the model gave it.
#[derive(Debug)]
pub enum Answer {
    Yes,
    No { quote: String, remedy: String },
    NotApplicable,
}

/// One answer for each of `part`'s questions, in their order.
pub fn answers(reply: &str, part: &Part) -> Result<Vec<Answer>, Fault> {
    if reply.len() > LONGEST_REPLY {
        return Err(Fault::TooLong);
    }
    if reply.trim().is_empty() {
        return Err(Fault::Empty);
    }
    let is_verdict = |object: &Map<_, _>| part.questions.iter().any(|question| object.contains_key(question.id));
    let (source, object) = last_object(without_thinking(reply), is_verdict).ok_or(Fault::NoObject)?;
    // Anyone can plant a verdict in a log. One that is found there is not the judge's own.
    if quote::occurs(source, &part.request.prompt) {
        return Err(Fault::Echo);
    }
    let (mut answers, mut unanswered) = (Vec::new(), Vec::new());
    for question in &part.questions {
        match object.get(question.id).and_then(answer) {
            Some(answer) => answers.push(answer),
            None => unanswered.push(question.id),
        }
    }
    if unanswered.is_empty() { Ok(answers) } else { Err(Fault::Unanswered(unanswered)) }
}

/// What follows a leading block of reasoning. A verdict inside that block is only a draft.
fn without_thinking(reply: &str) -> &str {
    let thought = [("<think>", "</think>"), ("<thinking>", "</thinking>")].into_iter().find_map(|(open, close)| {
        let rest = reply.trim_start().strip_prefix(open)?;
        Some(rest.split_once(close).map_or("", |(_, after)| after))
    });
    thought.unwrap_or(reply)
}

/// The last JSON object in `text`, at any depth, that is `wanted`, and the text that it was read from.
fn last_object(text: &str, wanted: impl Fn(&Map<String, Value>) -> bool) -> Option<(&str, Map<String, Value>)> {
    let (mut last, mut rest) = (None, text);
    while let Some(start) = rest.find('{') {
        rest = &rest[start..];
        let mut objects = Deserializer::from_str(rest).into_iter();
        let mut read = 1;
        if let Some(Ok(object)) = objects.next()
            && wanted(&object)
        {
            read = objects.byte_offset();
            last = Some((&rest[..read], object));
        }
        rest = &rest[read..];
    }
    last
}

/// Reads `{"answer": "no", "quote": "…"}`, or the answer alone.
fn answer(member: &Value) -> Option<Answer> {
    let text = |name| member[name].as_str().unwrap_or_default().to_owned();
    let word = match member.get("answer").unwrap_or(member) {
        Value::Bool(true) => "yes".to_owned(),
        Value::Bool(false) => "no".to_owned(),
        Value::String(word) => word.to_lowercase().replace([' ', '_', '-', '/', '.'], ""),
        _ => return None,
    };
    match word.as_str() {
        "yes" => Some(Answer::Yes),
        "no" => Some(Answer::No { quote: text("quote"), remedy: text("remedy") }),
        "na" | "notapplicable" => Some(Answer::NotApplicable),
        _ => None,
    }
}
