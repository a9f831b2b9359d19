//! The peer, with no append-only file, as Nearhand's Redis has none.

use std::process::Stdio;

use nearhand::{spatial::Position, store::child::OwnedChild};
use tempfile::TempDir;

use crate::{
    harness::{free_port, until},
    load::Load,
    wire::{Target, resp},
    world::World,
};

pub struct Tile38 {
    pub pids: [u32; 1],
    address: String,
    _process: OwnedChild,
    _directory: TempDir,
}

fn set(rider: usize, at: Position) -> String {
    format!("SET fleet rider{rider} EX 3600 POINT {:.6} {:.6}", at.lat(), at.lon())
}

impl Tile38 {
    pub async fn with_riders(world: &World) -> Option<Self> {
        let program = std::env::var("TILE38").ok().filter(|path| !path.is_empty())?;
        let (directory, port) = (TempDir::new().unwrap(), free_port().to_string());
        let mut command = OwnedChild::command(program, directory.path());
        command
            .args(["-h", "127.0.0.1", "-p", &port, "--appendonly", "no", "-q", "-d"])
            .arg(directory.path())
            .stdout(Stdio::null());
        let (process, address) = (OwnedChild::spawn(&mut command).unwrap(), format!("127.0.0.1:{port}"));
        until("Tile38 listens", async || std::net::TcpStream::connect(&address).is_ok()).await;
        let peer =
            Self { pids: [process.pid().as_raw_pid() as u32], address, _process: process, _directory: directory };
        peer.commands(world.riders.iter().enumerate().map(|(rider, at)| set(rider, *at)), ("OK", 1))
            .run_once(|_| ())
            .await;
        Some(peer)
    }

    pub fn commands(&self, commands: impl Iterator<Item = String>, expected: (&'static str, usize)) -> Load {
        Load::new(Target::Resp(self.address.clone(), 1), commands.map(|words| resp(&words)), expected)
    }

    pub fn nearest(&self, world: &World, filter: &str) -> Load {
        let search =
            |at: &Position| format!("NEARBY fleet {filter}LIMIT 10 POINTS POINT {:.6} {:.6} 3000", at.lat(), at.lon());
        self.commands(world.places.iter().map(search), ("rider", if filter.is_empty() { 10 } else { 1 }))
    }

    pub fn pings(&self, world: &World, pipelined: usize) -> Load {
        let commands: Vec<_> = world.pings().map(|(rider, to)| resp(&set(rider, to))).collect();
        let requests = commands.chunks_exact(pipelined).map(<[_]>::concat);
        Load::new(Target::Resp(self.address.clone(), pipelined), requests, ("OK", pipelined)).carrying(pipelined)
    }

    pub fn pings_over_http(&self, world: &World) -> Load {
        let request = |(rider, to)| {
            format!("GET /{} HTTP/1.1\r\nHost: localhost\r\n\r\n", set(rider, to).replace(' ', "+")).into_bytes()
        };
        Load::new(Target::HttpOnce(self.address.clone()), world.pings().map(request), ("\"ok\":true", 1))
    }
}
