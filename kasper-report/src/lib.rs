//! What each command returns. Serialised, a result is the command's `--json`; through [`Report`] it is terminal text.

mod audit;
mod caption;
mod changes;
mod history;
mod lessons;
mod page;
mod score;
mod scored;
mod status;
mod words;

pub use audit::{Audit, Excerpt, LoopReport, RuleReport, SessionReport, Unread};
pub use caption::Caption;
pub use changes::{Auto, Changes, Decision, FileDiff, LessonChange, Reset};
pub use history::{History, PastLesson};
pub use lessons::{Improve, Proposal};
pub use page::{Page, Report, Terminal, plain};
pub use score::{Attempt, AttemptOutcome, ScoreRun};
pub use scored::ScoredReport;
pub use status::{AgentScores, Aggregate, Recurring, Status};
