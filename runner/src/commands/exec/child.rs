//! Runs a program so that signals and its end pass through us.

use std::io;
use std::mem::zeroed;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus};
use std::ptr::null_mut;

const FORWARDED: [i32; 6] =
    [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGUSR1, libc::SIGUSR2];

/// Waits for the program. The signals that it forwards stay blocked afterwards, so that a second
/// Ctrl-C cannot cost the summary or the recording.
pub fn run(command: &mut Command) -> io::Result<ExitStatus> {
    let awaited = signal_set(FORWARDED.into_iter().chain([libc::SIGCHLD]));
    let mut original = signal_set([]);
    // SAFETY: the sets are valid, and the hook makes only calls that are allowed after a fork.
    unsafe {
        // If it is ignored, the child's status is thrown away.
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        libc::sigprocmask(libc::SIG_BLOCK, &awaited, &mut original);
        command.pre_exec(move || {
            libc::sigprocmask(libc::SIG_SETMASK, &original, null_mut());
            // SIGKILL cannot be forwarded.
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
    }
    let mut child = command.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        // SAFETY: the pointers are valid, and the id is the child's until we reap it.
        unsafe {
            let mut details: libc::siginfo_t = zeroed();
            let signal = libc::sigwaitinfo(&awaited, &mut details);
            // The terminal sends these to the program too.
            let typed = details.si_code == libc::SI_KERNEL && signal != libc::SIGHUP;
            if FORWARDED.contains(&signal) && !typed {
                libc::kill(child.id() as libc::pid_t, signal);
            }
        }
    }
}

/// Gives the program's exit code, or dies of the signal that it died of.
pub fn end_like(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    // SAFETY: these only change how this process ends.
    unsafe {
        // Our core dump would replace the program's.
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::signal(signal, libc::SIG_DFL);
        libc::sigprocmask(libc::SIG_UNBLOCK, &signal_set([signal]), null_mut());
        libc::raise(signal);
    }
    ExitCode::from(128 + signal as u8)
}

fn signal_set(signals: impl IntoIterator<Item = i32>) -> libc::sigset_t {
    // SAFETY: the set is plain data, which sigemptyset initialises.
    unsafe {
        let mut set = zeroed();
        libc::sigemptyset(&mut set);
        signals.into_iter().for_each(|signal| _ = libc::sigaddset(&mut set, signal));
        set
    }
}
