//! The commands, as methods of [`Kasper`](crate::Kasper).

mod audit;
mod decide;
mod history;
mod improve;
mod score;
mod selector;
mod settings;
mod status;

pub use audit::AuditOptions;
pub use decide::Choice;
pub use score::ScoreOptions;
pub use selector::Selector;
