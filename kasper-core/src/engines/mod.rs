//! The engines' traits, and the findings that they return. The runtime knows engines only through these.

mod effect;
mod injection;
mod judging;
mod learning;
mod loops;
mod observer;
mod rules;

pub use effect::{Conclusion, Effect, Rate};
pub use injection::{Edit, Entry, InjectError, Injector, Loaded, RulesFiles, Targets, Tree, UserFile, path_from};
pub use judging::{
    Background, Case, Condenser, Dimension, Judge, JudgeError, Scorecard, Scores, Strength, Target, Unscorable,
    Weakness,
};
pub use learning::{
    Consultation, Criteria, Evidence, Fault, Learner, Note, Notes, Occasion, Paraphrase, Record, Recovery, Relation,
    Remark, Source, Suggestion, Unfit,
};
pub use loops::{Confidence, Episode, Extent, Key, Loop, LoopDetector, Nudge, NudgeMode};
pub use observer::{Observer, SavedState, StateError};
pub use rules::{
    Advice, Check, Checklist, Delivery, Level, Outcome, Profile, Rule, Scope, Severity, Validator, Verdict,
};
