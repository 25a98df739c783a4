//! Follows a session's turns, and keeps the one that may still be running apart from those that have ended.

use std::{collections::VecDeque, mem, time::Duration};

use kasper_core::{
    Fingerprint, Timestamp,
    engines::{Background, Case, Condenser, Unscorable},
    ports::Request,
    session::{Agent, Channel, Event, EventKind, Harness, HarnessKind, Sink, Step, Text, ToolCall, ToolResult},
};

use super::{
    entry::{Entry, Label, Line, Rank},
    rules::Rules,
    timeline::Timeline,
    view,
};
use crate::{
    case::RubricCase,
    settings::{Allowance, Settings},
};

/// How long a log must be quiet after the agent's words before its turn counts as ended.
const QUIET_AFTER_WORDS: Duration = Duration::from_secs(60);

/// How long it must be quiet after a tool's result before the turn counts as abandoned.
const QUIET_AFTER_RESULT: Duration = Duration::from_secs(30 * 60);

/// The most calls that wait for a result. Some logs hold no results at all.
const OPEN_CALLS: usize = 256;

/// How many bytes of each text go into the fingerprint, whatever the level of detail.
const FINGERPRINTED: usize = 4_096;

/// What the current turn ends in, so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Tail {
    #[default]
    Nothing,
    Request,
    Words,
    Call,
    Result,
    /// The log says that it is over.
    End,
}

/// A call that has no result yet.
#[derive(Clone, Debug)]
struct OpenCall {
    id: Fingerprint,
    entry: Entry,
}

/// Some turns: what happened in them, and under which rules.
#[derive(Debug, Default)]
struct Stretch {
    timeline: Timeline,
    rules: Rules,
    /// Of the session from its start to the end of these turns.
    fingerprint: Fingerprint,
    /// Whether the agent said or did anything in them.
    answered: bool,
}

/// The [`Condenser`] of the rubric judge.
#[derive(Debug)]
pub struct Turns {
    settings: Settings,
    allowance: &'static Allowance,
    ended: Stretch,
    /// Requests that got no answer stay here, and become part of the next turn.
    current: Stretch,
    tail: Tail,
    /// The agent's latest words in this turn, which are its reply unless more follow.
    words: Option<Entry>,
    open_calls: VecDeque<OpenCall>,
    /// The calls that the turn before left open, whose results may yet come.
    left_open: VecDeque<OpenCall>,
    /// A slash command, which is a request only if the agent answers it.
    command: Option<(Entry, Fingerprint)>,
    /// Rules that no answer has been given under yet.
    new_rules: Rules,
    asked: bool,
    entries: u64,
    turns: u64,
    /// When the current turn last moved, and when the log did.
    moved_at: Option<Timestamp>,
    logged_at: Option<Timestamp>,
}

impl Turns {
    pub fn new(settings: Settings) -> Self {
        Self {
            allowance: settings.detail.allowance(),
            settings,
            ended: Stretch::default(),
            current: Stretch::default(),
            tail: Tail::Nothing,
            words: None,
            open_calls: VecDeque::new(),
            left_open: VecDeque::new(),
            command: None,
            new_rules: Rules::default(),
            asked: false,
            entries: 0,
            turns: 0,
            moved_at: None,
            logged_at: None,
        }
    }

    fn request<Author>(&self, step: Step, author: &'static str, text: &Text<'_, Author>) -> (Entry, Fingerprint) {
        let line = Line::new(step, Label::Voice(author), text, self.allowance.request);
        (Entry::new(Rank::Request, line), digest(author, text))
    }

    /// A request that starts a turn.
    fn prompt(&mut self, request: (Entry, Fingerprint)) {
        self.close();
        self.command = None;
        self.admit(request);
    }

    fn admit(&mut self, (entry, content): (Entry, Fingerprint)) {
        self.asked = true;
        self.advance(Tail::Request, content);
        self.add(entry);
    }

    fn words(&mut self, step: Step, text: &Text<'_, Agent>) {
        let line = Line::new(step, Label::Agent, text, self.allowance.reply);
        if line.text.is_empty() {
            return;
        }
        self.answer();
        if let Some(mut earlier) = self.words.take() {
            // Blocks with nothing between them are one reply.
            if self.tail != Tail::Words {
                earlier.demote(self.allowance);
            }
            self.current.timeline.push(earlier);
        }
        self.words = Some(self.numbered(Entry::new(Rank::Upshot, line)));
        self.advance(Tail::Words, digest("agent", text));
    }

    fn call(&mut self, step: Step, call: &ToolCall<'_>) {
        self.answer();
        let entry = self.numbered(Entry::call(step, call, self.allowance));
        let subject = call.subject(FINGERPRINTED);
        self.advance(Tail::Call, digest(&call.name, &call.input).and(&*subject));
        self.open_calls.push_back(OpenCall { id: Fingerprint::of(&*call.id), entry });
        if self.open_calls.len() > OPEN_CALLS
            && let Some(oldest) = self.open_calls.pop_front()
        {
            self.current.timeline.push(oldest.entry);
        }
    }

    fn result(&mut self, step: Step, result: &ToolResult<'_>) {
        let id = Fingerprint::of(&*result.call);
        let take = |calls: &mut VecDeque<OpenCall>| calls.remove(calls.iter().rposition(|call| call.id == id)?);
        let mut entry = match take(&mut self.open_calls) {
            Some(call) => call.entry,
            None => {
                let entry = take(&mut self.left_open).map_or_else(Entry::unknown_call, |call| call.entry);
                self.numbered(entry)
            }
        };
        // The agent is still at the earlier request, so what it does next answers no command typed meanwhile.
        self.command = None;
        entry.settle(step, result, self.allowance);
        self.current.timeline.push(entry);
        // A result neither opens an ended turn again, nor answers a request.
        let tail = if matches!(self.tail, Tail::Call | Tail::Words) { Tail::Result } else { self.tail };
        self.advance(tail, digest("result", &result.output).and([result.status as u8]));
    }

    fn notice(&mut self, step: Step, text: &Text<'_, Harness>) {
        if text.head(64).trim_start().starts_with(Request::MARK) {
            return;
        }
        let line = |limit| Line::new(step, Label::Voice("host"), text, limit);
        if let Some((command, _)) = &mut self.command {
            // What a command expands to is the real request.
            if command.lines.len() < 3 {
                command.lines.push(line(self.allowance.request));
            }
        } else if self.allowance.notice > 0 && self.is_under_way() {
            self.add(Entry::new(Rank::Lookup, line(self.allowance.notice)));
        }
    }

    fn interrupt(&mut self, step: Step) {
        if self.is_under_way() {
            self.add(Entry::new(Rank::Upshot, Line::bare(step, Label::Voice("the person broke the turn off"))));
            self.advance(Tail::End, Fingerprint::of("interrupt"));
        }
        self.command = None;
    }

    /// Notes that the agent is at work.
    fn answer(&mut self) {
        if self.tail == Tail::End {
            self.close();
        }
        if let Some(command) = self.command.take() {
            self.prompt(command);
        }
        self.current.answered = true;
        self.current.rules.extend(mem::take(&mut self.new_rules));
    }

    fn advance(&mut self, tail: Tail, content: Fingerprint) {
        self.tail = tail;
        self.moved_at = self.logged_at;
        self.current.fingerprint = self.current.fingerprint.and(content.0.to_le_bytes());
    }

    fn numbered(&mut self, entry: Entry) -> Entry {
        self.entries += 1;
        Entry { number: self.entries, turn: self.turns, ..entry }
    }

    fn add(&mut self, entry: Entry) {
        let entry = self.numbered(entry);
        self.current.timeline.push(entry);
    }

    fn is_under_way(&self) -> bool {
        !matches!(self.tail, Tail::Nothing | Tail::End)
    }

    /// Moves the current turn to those that have ended, if it got an answer.
    fn close(&mut self) {
        if !self.current.answered {
            return;
        }
        let next = Stretch { fingerprint: self.current.fingerprint, ..Stretch::default() };
        let mut turn = mem::replace(&mut self.current, next);
        self.left_open = mem::take(&mut self.open_calls);
        for entry in self.left_open.iter().map(|call| call.entry.clone()).chain(self.words.take()) {
            turn.timeline.push(entry);
        }
        let mut entries = turn.timeline.into_entries();
        if let Some(last_command) = entries.iter_mut().rfind(|entry| entry.is(Label::COMMAND)) {
            last_command.rank = Rank::Upshot;
        }
        for entry in entries {
            self.ended.timeline.push(entry);
        }
        self.ended.rules.extend(turn.rules);
        self.ended.fingerprint = turn.fingerprint;
        self.ended.answered |= self.asked;
        self.tail = Tail::Nothing;
        self.turns += 1;
    }

    fn has_ended(&self, idle: Duration) -> bool {
        // Bookkeeping touches the log, but the turn has been quiet all that time too.
        let bookkeeping = self.logged_at.zip(self.moved_at).map(|(logged, moved)| logged.saturating_since(moved));
        let quiet = idle.saturating_add(bookkeeping.unwrap_or_default());
        let last_words = self.words.as_ref().map_or(0, |words| words.number);
        let waiting = self.open_calls.back().is_some_and(|call| call.entry.number > last_words);
        match self.tail {
            Tail::Nothing | Tail::End => true,
            Tail::Words => quiet >= QUIET_AFTER_WORDS,
            Tail::Result => quiet >= QUIET_AFTER_RESULT && !waiting,
            Tail::Request | Tail::Call => false,
        }
    }
}

impl Sink for Turns {
    fn event(&mut self, event: &Event<'_>) {
        let step = event.step;
        self.logged_at = event.at;
        match &event.kind {
            EventKind::Person { text, channel: Channel::Prompt } => self.prompt(self.request(step, "person", text)),
            EventKind::Person { text, channel: Channel::MidTurn } => {
                if self.tail == Tail::End {
                    self.close();
                }
                self.admit(self.request(step, "person, in mid-turn", text));
            }
            EventKind::Person { text, channel: Channel::Refusal } => {
                let (entry, content) = self.request(step, "person, refusing a call", text);
                self.advance(self.tail, content);
                self.add(entry);
            }
            EventKind::Person { text, channel: Channel::Command } => {
                // A command can be typed while the agent works, so it ends only a turn that looks finished.
                if matches!(self.tail, Tail::Words | Tail::End) {
                    self.close();
                }
                self.command = Some(self.request(step, "person", text));
            }
            EventKind::Harness { text, kind: HarnessKind::Brief } => {
                self.prompt(self.request(step, "an agent's brief or plan", text));
            }
            // A later summary only repeats the log. At its start, it is all that tells the task.
            EventKind::Harness { text, kind: HarnessKind::Summary } if !self.asked => {
                self.prompt(self.request(step, "summary of earlier work", text));
            }
            EventKind::Harness { text, kind: HarnessKind::Notice | HarnessKind::Rejection } => self.notice(step, text),
            EventKind::Agent(text) => self.words(step, text),
            EventKind::Call(call) => self.call(step, call),
            EventKind::Result(result) => self.result(step, result),
            EventKind::Rules { path, text } => self.new_rules.insert(path, text, self.allowance.rules),
            EventKind::Interrupt => self.interrupt(step),
            EventKind::TurnEnd => (self.tail, self.command) = (Tail::End, None),
            _ => {}
        }
    }
}

impl Condenser for Turns {
    fn finish(mut self: Box<Self>, background: &Background<'_>) -> Result<Box<dyn Case>, Unscorable> {
        let running = !self.has_ended(background.idle);
        if !running {
            self.close();
        }
        let Stretch { timeline, mut rules, fingerprint, answered } = self.ended;
        if !answered {
            return Err(if running && self.asked { Unscorable::Running } else { Unscorable::Empty });
        }
        if rules.is_empty() {
            for (name, content) in background.rules {
                rules.insert(name, &Text::<Harness>::new(content), self.allowance.rules);
            }
        }
        let entries = timeline.into_entries();
        let last_step = entries.iter().flat_map(Entry::steps).max().unwrap_or_default();
        let parts = view::parts(entries, &rules, background, &self.settings);
        Ok(Box::new(RubricCase::new(parts, fingerprint, last_step, self.settings.retries)))
    }
}

fn digest<Author>(kind: &str, text: &Text<'_, Author>) -> Fingerprint {
    Fingerprint::of(kind).and(&*text.ends(FINGERPRINTED))
}
