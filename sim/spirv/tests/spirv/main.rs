//! Tests through the public interface.

mod link_corpus;
mod support;
mod text;
