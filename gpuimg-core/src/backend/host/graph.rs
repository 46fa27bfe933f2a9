//! Host graphs. As CUDA's do, they keep their own copy of the commands, so a missed patch shows.

use std::sync::Arc;

use super::Host;
use crate::Result;
use crate::backend::{Backend, Command, Graphs, RawGraph, RawStream};

struct HostGraph {
    host: Arc<Host>,
    commands: Vec<Command>,
}

impl Graphs for Host {
    unsafe fn create_graph(self: Arc<Self>, commands: &[Command]) -> Result<Box<dyn RawGraph>> {
        Ok(Box::new(HostGraph { host: self, commands: commands.to_vec() }))
    }
}

impl RawGraph for HostGraph {
    unsafe fn patch(&mut self, index: usize, command: &Command) -> Result<()> {
        self.commands[index] = command.clone();
        Ok(())
    }

    unsafe fn launch(&self, stream: RawStream) -> Result<()> {
        // SAFETY: the caller's contract.
        let launch = |command: &Command| command.with_launch(|it| unsafe { self.host.launch(stream, it) });
        self.commands.iter().try_for_each(launch)
    }
}
