//! Tests through the public interface.

mod link_corpus;
mod link_kernels;
mod link_types;
mod mutation;
mod reader;
mod split_programs;
mod support;
mod symbols;
mod text;
