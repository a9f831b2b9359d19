//! Child processes that cannot outlive this one.

use std::{
    ffi::OsStr,
    io,
    os::unix::process::CommandExt,
    path::Path,
    process::{Child, Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process_group};

/// Leaves a watcher in the child's process group, then becomes the child. The watcher reads a pipe that only the
/// parent can write to, so it wakes when the parent is gone, even by `kill -9`, and clears up.
const WRAPPER_SCRIPT: &str = r#"
scratch=$1; shift
exec 3<&0
(read -r _ <&3; kill -9 $$; rm -rf -- "$scratch"; kill -9 0) >/dev/null 2>&1 &
exec "$@" </dev/null 3<&-
"#;

/// A process that is killed, with its own children, when this is dropped or this process dies.
#[derive(Debug)]
pub struct OwnedChild(Child);

impl OwnedChild {
    /// A command to give arguments and pass to [`Self::spawn`]. If this process dies, `scratch` is removed too.
    pub fn command(program: impl AsRef<OsStr>, scratch: &Path) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", WRAPPER_SCRIPT, "sh"]).arg(scratch).arg(program);
        command
    }

    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        // In a group of its own it does not hear Ctrl-C, and so serves until the parent has finished with it.
        command.stdin(Stdio::piped()).process_group(0).spawn().map(Self)
    }

    pub fn process(&mut self) -> &mut Child {
        &mut self.0
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.0)
    }
}

impl Drop for OwnedChild {
    fn drop(&mut self) {
        // The watcher keeps the group in being, so its id cannot have passed to another process.
        if kill_process_group(self.pid(), Signal::KILL).is_ok() {
            drop(self.0.wait());
        }
    }
}
