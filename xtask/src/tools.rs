//! Installs what the checks need. Whatever is there already is left alone.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

pub const WASM: &str = "wasm32-unknown-unknown";
/// A version for which conda-forge has both the compiler and the WebAssembly library.
const CONDA_RUST: &str = "1.96.0";

pub fn rust_linters(sh: &Shell) -> Result<()> {
    for (command, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if cmd!(sh, "cargo {command} --version").quiet().ignore_stderr().read().is_err() {
            cmd!(sh, "rustup component add {component}").run()?;
        }
    }
    Ok(())
}

/// Biome, TypeScript and Bun, at the locked versions.
pub fn node_packages(sh: &Shell) -> Result<()> {
    let stamp = "node_modules/.installed-from";
    let locked = sh.read_file("package-lock.json")?;
    if sh.read_file(stamp).ok().as_ref() != Some(&locked) {
        cmd!(sh, "npm ci --ignore-scripts --no-audit --no-fund").run().context("the checks need Node.js and npm")?;
        sh.write_file(stamp, locked)?;
    }
    Ok(())
}

/// Bun has `node:sqlite` and runs TypeScript, whichever Node.js is installed.
pub fn bun(sh: &Shell) -> Result<PathBuf> {
    let builds = sh.read_dir("node_modules/@oven")?.into_iter();
    let mut programs = builds.map(|build| build.join(format!("bin/bun{}", std::env::consts::EXE_SUFFIX)));
    programs
        .find(|bun| cmd!(sh, "{bun} --version").quiet().read().is_ok())
        .context("npm installed no Bun that runs here")
}

/// A shell whose `cargo` can build for WebAssembly, and the folder that it builds in.
pub fn wasm_shell(sh: &Shell, target: &Path) -> Result<(Shell, PathBuf)> {
    let library = cmd!(sh, "rustc --print target-libdir --target {WASM}").quiet().read()?;
    if sh.path_exists(library) || cmd!(sh, "rustup target add {WASM}").run().is_ok() {
        return Ok((sh.clone(), target.to_owned()));
    }
    // A library fits only its own compiler, so without rustup both come from conda-forge.
    let prefix = target.join("tools/rust");
    if !sh.path_exists(prefix.join("bin/cargo")) {
        cmd!(sh, "micromamba create -y -p {prefix} -c conda-forge rust={CONDA_RUST} rust-std-{WASM}={CONDA_RUST}")
            .run()
            .with_context(|| format!("install Rust's {WASM} target, or micromamba"))?;
    }
    let (conda, builds) = (sh.clone(), target.join("conda"));
    let path = sh.var_os("PATH").unwrap_or_default();
    conda.set_var("PATH", std::env::join_paths([prefix.join("bin")].into_iter().chain(std::env::split_paths(&path)))?);
    conda.set_var("CARGO", prefix.join("bin/cargo"));
    conda.set_var("CARGO_TARGET_DIR", &builds);
    Ok((conda, builds))
}
