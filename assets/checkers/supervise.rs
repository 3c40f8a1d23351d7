//! Usage: supervise CPU_SECONDS PROGRAM [ARGUMENT]...
//!
//! Runs a program, and writes the file `result`: the text of the file `key`, how the program ended, and all that its
//! checker sent. Safe Rust can print, write files and exit as it likes, so none of these is trusted. It cannot write to
//! a descriptor that it did not open, and a socket cannot be opened again through /proc: the checker gets one of those.
use std::io::{Error, Read, Result};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::{env, fs, process::Command};

extern "C" {
    fn prctl(option: i32, ...) -> i32;
    fn dup2(old: i32, new: i32) -> i32;
    fn setrlimit(resource: i32, limits: *const [u64; 2]) -> i32;
}

/// For valgrind, and for guard.rs.
const CHANNELS: [i32; 2] = [8, 9];
const MAX_REPORT_BYTES: u64 = 256 * 1024;

const PR_SET_DUMPABLE: i32 = 4;
const PR_SET_SECCOMP: i32 = 22;
const PR_SET_NO_NEW_PRIVS: i32 = 38;
const RLIMIT_CPU: i32 = 0;

#[cfg(target_arch = "x86_64")]
mod calls {
    pub const ARCHITECTURE: u32 = 0xc000_003e;
    pub const CLONE: u32 = 56;
    /// fork, vfork, ptrace, process_vm_writev
    pub const REFUSED: &[u32] = &[57, 58, 101, 311];
}
#[cfg(target_arch = "aarch64")]
mod calls {
    pub const ARCHITECTURE: u32 = 0xc000_00b7;
    pub const CLONE: u32 = 220;
    /// ptrace, process_vm_writev
    pub const REFUSED: &[u32] = &[117, 271];
}

/// A step of a seccomp filter: the operation, how many steps to skip if true and if false, and the operand.
#[repr(C)]
struct Step(u16, u8, u8, u32);
#[repr(C)]
struct Filter(u16, *const Step);

/// Allows threads but no other process, which could signal the program or write to its memory.
fn one_process() -> Vec<Step> {
    const LOAD: u16 = 0x20;
    const IF_EQUAL: u16 = 0x15;
    const IF_SET: u16 = 0x45;
    const RETURN: u16 = 0x06;
    const ALLOW: u32 = 0x7fff_0000;
    const EPERM: u32 = 0x5_0001;
    const ENOSYS: u32 = 0x5_0026;
    const CLONE3: u32 = 435;
    const CLONE_THREAD: u32 = 0x1_0000;
    const X32: u32 = 0x4000_0000;
    // The same calls have other numbers in the kernel's 32-bit interfaces.
    let mut steps = vec![Step(LOAD, 0, 0, 4), Step(IF_EQUAL, 1, 0, calls::ARCHITECTURE), Step(RETURN, 0, 0, ENOSYS)];
    steps.extend([Step(LOAD, 0, 0, 0), Step(IF_SET, 0, 1, X32), Step(RETURN, 0, 0, ENOSYS)]);
    // A filter cannot see the flags of clone3. Told that there is no such call, the C library uses clone.
    steps.extend([Step(IF_EQUAL, 0, 1, CLONE3), Step(RETURN, 0, 0, ENOSYS)]);
    for &call in calls::REFUSED {
        steps.extend([Step(IF_EQUAL, 0, 1, call), Step(RETURN, 0, 0, EPERM)]);
    }
    steps.extend([
        Step(IF_EQUAL, 0, 3, calls::CLONE),
        Step(LOAD, 0, 0, 16),
        Step(IF_SET, 1, 0, CLONE_THREAD),
        Step(RETURN, 0, 0, EPERM),
        Step(RETURN, 0, 0, ALLOW),
    ]);
    steps
}

fn must(returned: i32) -> Result<()> {
    if returned < 0 {
        return Err(Error::last_os_error());
    }
    Ok(())
}

fn main() -> Result<()> {
    // From here on the key is only in memory that the program cannot read.
    must(unsafe { prctl(PR_SET_DUMPABLE, 0usize) })?;
    let key = fs::read_to_string("key")?;
    fs::remove_file("key")?;

    let arguments: Vec<String> = env::args().collect();
    let seconds: u64 = arguments[1].parse().expect("a number of seconds");
    let (ours, theirs) = UnixStream::pair()?;
    let (socket, steps) = (theirs.as_raw_fd(), one_process());
    let confine = move || unsafe {
        for channel in CHANNELS {
            must(dup2(socket, channel))?;
        }
        must(setrlimit(RLIMIT_CPU, &[seconds, seconds + 1]))?;
        must(prctl(PR_SET_NO_NEW_PRIVS, 1usize, 0usize, 0usize, 0usize))?;
        must(prctl(PR_SET_SECCOMP, 2usize, &Filter(steps.len() as u16, steps.as_ptr())))
    };
    let mut child = unsafe { Command::new(&arguments[2]).args(&arguments[3..]).pre_exec(confine) }.spawn()?;
    drop(theirs);

    let mut report = Vec::new();
    (&ours).take(MAX_REPORT_BYTES).read_to_end(&mut report)?;
    std::io::copy(&mut &ours, &mut std::io::sink())?;
    let status = child.wait()?;
    let ending = match status.signal() {
        Some(signal) => format!("signal {signal}"),
        None => format!("exit {}", status.code().unwrap_or(0)),
    };
    let _ = fs::remove_file("result");
    fs::write("result", format!("{key}\n{ending}\n{}", String::from_utf8_lossy(&report)))
}
