//! Child processes, with a deadline.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    process::Child,
};

use kasper_core::ports::{Command, Output, Process};
use wait_timeout::ChildExt;

use crate::Native;

/// The most that is read of each output stream.
const OUTPUT_LIMIT: u64 = 8 << 20;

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

        let mut child = builder.spawn()?;
        let Some(status) = child.wait_timeout(command.timeout)? else {
            kill(&mut child)?;
            return Err(io::ErrorKind::TimedOut.into());
        };
        Ok(Output { code: status.code(), stdout: written(stdout)?, stderr: written(stderr)? })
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
