//! What is noted, what founds a lesson, what may be written, and what a lesson did.
#![cfg(test)]

mod consulting;
mod effect;
mod grouping;
mod history;
mod noting;
mod properties;
mod vetting;
