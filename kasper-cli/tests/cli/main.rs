//! The `kasper` binary, run as a person would, in a throw-away home.
#![cfg(test)]
#![cfg(unix)]

mod audit;
mod bad_input;
mod config;
mod embedding;
mod lessons;
mod sandbox;
mod score;
mod terminal;
mod transcript;
