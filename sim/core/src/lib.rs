//! The simulated device: memory, modules, queues and events.
