//! The object behind a graph's handle, which lists record into.

use parking_lot::Mutex;
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::Lifetime;

pub(crate) struct Graph {
    pub(super) lifetime: Arc<Lifetime>,
    pub(super) state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    pub core: zesim_core::Graph,
    pub handle: ze_graph_handle_t,
    /// The list that began to record it.
    pub primary: ze_command_list_handle_t,
    pub is_recording: bool,
    /// Each function with its data.
    pub on_destruction: Vec<(ze_host_function_callback_t, usize)>,
}

impl Graph {
    pub(super) fn is_recording(&self) -> bool {
        self.state.lock().is_recording
    }
}
