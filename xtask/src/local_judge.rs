//! Runs the judge against a real model that is far too small for the job, to see that its guards hold.

use std::{
    fs::File,
    io::{Read, Write},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Child, Command},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use xshell::{Shell, cmd};

const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const CONVERTER: &str = include_str!("../scripts/to_gguf.py");
const START_TIMEOUT: Duration = Duration::from_secs(120);

/// Installs llama.cpp and the model under `tools`, serves it on loopback and runs the test that needs it.
pub fn run(sh: &Shell, tools: &Path) -> Result<()> {
    let tools = sh.create_dir(tools)?;
    let (program, model) = (llama_server(sh, &tools)?, model(sh, &tools)?);
    let server = Server::start(&program, &model, &tools.join("llama-server.log"))?;
    cmd!(sh, "cargo test -p kasper-judge --all-features --test judge local_model -- --ignored --nocapture")
        .env("KASPER_TEST_JUDGE_URL", format!("http://{}", server.address))
        .run()?;
    Ok(())
}

/// The one on the `PATH`, or else conda-forge's.
fn llama_server(sh: &Shell, tools: &Path) -> Result<PathBuf> {
    if cmd!(sh, "llama-server --version").quiet().ignore_stdout().ignore_stderr().run().is_ok() {
        return Ok("llama-server".into());
    }
    let prefix = tools.join("llama");
    let program = prefix.join("bin/llama-server");
    if !program.exists() {
        cmd!(sh, "micromamba create --yes --quiet --prefix {prefix} --channel conda-forge llama.cpp")
            .run()
            .context("put llama.cpp's `llama-server` on the PATH, or `micromamba` to install it with")?;
    }
    Ok(program)
}

fn model(sh: &Shell, tools: &Path) -> Result<PathBuf> {
    let model = tools.join("smollm2-135m.gguf");
    if !model.exists() {
        let environment = tools.join("gguf-python");
        let python = environment.join("bin/python");
        cmd!(sh, "python3 -m venv {environment}").run()?;
        cmd!(sh, "{python} -m pip install --quiet gguf huggingface_hub safetensors").run()?;
        cmd!(sh, "{python} - {MODEL} {model}").stdin(CONVERTER).env("HF_HUB_CACHE", tools.join("models")).run()?;
    }
    Ok(model)
}

/// A running `llama-server`, which is stopped when this is dropped.
struct Server {
    process: Child,
    address: SocketAddr,
}

impl Server {
    fn start(program: &Path, model: &Path, log: &Path) -> Result<Self> {
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let output = File::create(log)?;
        let process = Command::new(program)
            .args(["--host", &address.ip().to_string(), "--port", &address.port().to_string()])
            // A small context also ends a reply that rambles.
            .args(["--ctx-size", "2048", "--parallel", "1", "--threads", "1", "--model"])
            .arg(model)
            .stdout(output.try_clone()?)
            .stderr(output)
            .spawn()
            .with_context(|| format!("could not start {}", program.display()))?;
        let mut server = Self { process, address };
        let started = Instant::now();
        while !server.is_healthy().unwrap_or(false) {
            if server.process.try_wait()?.is_some() || started.elapsed() > START_TIMEOUT {
                bail!("llama-server did not start; see {}", log.display());
            }
            thread::sleep(Duration::from_millis(200));
        }
        Ok(server)
    }

    /// It listens at once, but answers 503 until the model is loaded.
    fn is_healthy(&self) -> Result<bool> {
        let mut connection = TcpStream::connect(self.address)?;
        connection.set_read_timeout(Some(Duration::from_secs(5)))?;
        connection.write_all(b"GET /health HTTP/1.0\r\n\r\n")?;
        let mut status = [0; b"HTTP/1.1 200".len()];
        connection.read_exact(&mut status)?;
        Ok(status.ends_with(b"200"))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
