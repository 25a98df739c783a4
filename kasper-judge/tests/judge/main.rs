//! The judge through its public interface. Only the model is scripted.

#![cfg(test)]

#[cfg(all(feature = "command", unix))]
mod command;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "http")]
mod local_model;
mod model;
mod properties;
mod quotes;
mod retries;
mod scores;
mod session;
mod turns;
mod view;
