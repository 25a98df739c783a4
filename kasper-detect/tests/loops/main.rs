//! The loop detector, through its public interface.
#![cfg(test)]

mod episodes;
mod false_alarms;
mod missed_loops;
mod policy;
mod properties;
mod session;
mod signals;
