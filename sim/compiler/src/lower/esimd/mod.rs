//! ESIMD, in which one work-item computes on long vectors and sends messages to memory.

mod arguments;
mod atomic;
mod barrier;
mod dispatch;
mod invoke;
mod media;
mod message;
mod region;
mod surface;
mod systolic;
mod tile;
