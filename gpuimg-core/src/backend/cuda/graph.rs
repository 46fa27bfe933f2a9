//! CUDA graphs: a chain of kernel nodes.

use std::ptr::null_mut;
use std::sync::Arc;

use cuda_sys::driver::CUfunction;
use cuda_sys::graph::*;

use super::Cuda;
use crate::Result;
use crate::backend::{Command, Graphs, RawGraph, RawStream};

/// The template is kept because its nodes name those of the executable graph. Null handles are not yet made.
struct CudaGraph {
    cuda: Arc<Cuda>,
    template: CUgraph,
    nodes: Vec<CUgraphNode>,
    executable: CUgraphExec,
}

// SAFETY: any thread may use a graph, if only one does at a time, and this is not `Sync`.
unsafe impl Send for CudaGraph {}

impl Graphs for Cuda {
    unsafe fn create_graph(self: Arc<Self>, commands: &[Command]) -> Result<Box<dyn RawGraph>> {
        let mut graph =
            CudaGraph { cuda: self, template: null_mut(), nodes: Vec::new(), executable: null_mut() };
        let CudaGraph { cuda, template, nodes, executable } = &mut graph;
        // SAFETY: each pointer is to a live handle or slice, and the caller vouches for the parameters.
        unsafe {
            call!(cuda, cuGraphCreate(template, 0))?;
            for command in commands {
                let (mut node, previous) = (null_mut(), &nodes[nodes.len().saturating_sub(1)..]);
                let first = previous.first().map_or(std::ptr::null(), std::ptr::from_ref);
                with_node(command, |kernel| {
                    call!(cuda, cuGraphAddKernelNode(&mut node, *template, first, previous.len(), kernel))
                })?;
                nodes.push(node);
            }
            call!(cuda, cuGraphInstantiateWithFlags(executable, *template, 0))?;
        }
        Ok(Box::new(graph))
    }
}

impl RawGraph for CudaGraph {
    unsafe fn patch(&mut self, index: usize, command: &Command) -> Result<()> {
        // SAFETY: the handles are live, and the caller vouches for the parameters, which the driver copies.
        with_node(command, |kernel| unsafe {
            call!(self.cuda, cuGraphExecKernelNodeSetParams(self.executable, self.nodes[index], kernel))
        })
    }

    unsafe fn launch(&self, stream: RawStream) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { call!(self.cuda, cuGraphLaunch(self.executable, stream.cuda())) }
    }
}

impl Drop for CudaGraph {
    fn drop(&mut self) {
        let context = &self.cuda.context;
        if !self.executable.is_null() {
            // SAFETY: the handle is live. The driver frees a graph in flight once it completes.
            let _ = context.enter(|driver| unsafe { (driver.cuGraphExecDestroy)(self.executable) });
        }
        if !self.template.is_null() {
            // SAFETY: the handle is live.
            let _ = context.enter(|driver| unsafe { (driver.cuGraphDestroy)(self.template) });
        }
    }
}

fn with_node<T>(command: &Command, then: impl FnOnce(&CUDA_KERNEL_NODE_PARAMS) -> T) -> T {
    command.with_launch(|launch| {
        let mut parameters = super::parameter_pointers(launch);
        let ([gx, gy, gz], [bx, by, bz]) = (launch.shape.grid, launch.shape.block);
        then(&CUDA_KERNEL_NODE_PARAMS {
            func: launch.kernel.0 as CUfunction,
            gridDimX: gx,
            gridDimY: gy,
            gridDimZ: gz,
            blockDimX: bx,
            blockDimY: by,
            blockDimZ: bz,
            sharedMemBytes: launch.shape.shared_bytes,
            kernelParams: parameters.as_mut_ptr(),
            ..Default::default()
        })
    })
}
