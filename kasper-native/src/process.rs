//! Child processes, with a deadline.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    process::Child,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use kasper_core::ports::{Command, Output, Process};
use wait_timeout::ChildExt;

use crate::Native;

/// The most that is read of each output stream.
const OUTPUT_LIMIT: u64 = 8 << 20;

/// How soon a wait notices [`Native::stop_programs`].
const STOP_CHECK: Duration = Duration::from_millis(50);

static STOPPED: AtomicBool = AtomicBool::new(false);

impl Native {
    /// Makes every run, now or later, kill its program and fail as interrupted. It is for a process that is to end.
    ///
    /// Each program has its own process group, which the terminal's Ctrl-C does not reach.
    pub fn stop_programs() {
        STOPPED.store(true, Ordering::Relaxed);
    }
}

impl Process for Native {
    fn exists(&self, program: &str) -> bool {
        which::which(program).is_ok()
    }

    fn run(&self, command: &Command) -> io::Result<Output> {
        // Unnamed files rather than pipes: nothing blocks on a child that does not read, or on a grandchild.
        let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all(command.stdin.as_bytes())?;
        stdin.rewind()?;

        let program = which::which(&command.program).map_err(|error| io::Error::new(io::ErrorKind::NotFound, error))?;
        let mut builder = std::process::Command::new(program);
        builder.args(&command.args).envs(command.env.iter().cloned()).current_dir(&command.cwd);
        builder.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut builder, 0);

        let (mut child, started) = (builder.spawn()?, Instant::now());
        let failure = loop {
            let left = command.timeout.saturating_sub(started.elapsed());
            if let Some(status) = child.wait_timeout(left.min(STOP_CHECK))? {
                return Ok(Output { code: status.code(), stdout: written(stdout)?, stderr: written(stderr)? });
            } else if STOPPED.load(Ordering::Relaxed) {
                break io::ErrorKind::Interrupted;
            } else if left.is_zero() {
                break io::ErrorKind::TimedOut;
            }
        };
        kill(&mut child)?;
        Err(failure.into())
    }
}

fn kill(child: &mut Child) -> io::Result<()> {
    #[cfg(unix)]
    rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL)?;
    child.kill()?;
    child.wait().map(drop)
}

fn written(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(OUTPUT_LIMIT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
