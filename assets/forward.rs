//! `forward SOCKET PORT` makes a unix socket reachable on a loopback port. It exits once the port is open, and leaves a
//! copy of itself behind to serve it.

use std::io::{copy, stdin, BufReader, Result};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::{net::UnixStream, process::CommandExt};
use std::process::Command;
use std::{env, thread};

/// A request holds a whole conversation, which `copy` alone would pass on in pieces of 8 KiB.
const REQUEST_BUFFER: usize = 256 * 1024;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().collect();
    let socket = &arguments[1];
    if let Some(port) = arguments.get(2) {
        let listener = OwnedFd::from(TcpListener::bind(format!("127.0.0.1:{port}"))?);
        // In a group of its own, it outlives a `kill 0` of the program that it serves.
        return Command::new(&arguments[0]).arg(socket).stdin(listener).process_group(0).spawn().map(drop);
    }
    let listener = TcpListener::from(stdin().as_fd().try_clone_to_owned()?);
    for client in listener.incoming().flatten() {
        // A connection that cannot be served is closed, which its client notices.
        let _ = join(client, socket);
    }
    Ok(())
}

fn join(client: TcpStream, socket: &str) -> Result<()> {
    client.set_nodelay(true)?;
    let host = UnixStream::connect(socket)?;
    let (from_client, to_host) = (client.try_clone()?, host.try_clone()?);
    thread::Builder::new().spawn(move || {
        let _ = copy(&mut BufReader::with_capacity(REQUEST_BUFFER, &from_client), &mut &to_host);
        to_host.shutdown(Shutdown::Write)
    })?;
    thread::Builder::new().spawn(move || {
        let _ = copy(&mut &host, &mut &client);
        let _ = host.shutdown(Shutdown::Both);
        client.shutdown(Shutdown::Both)
    })?;
    Ok(())
}
