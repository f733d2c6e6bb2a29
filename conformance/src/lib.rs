//! Conformance cases, and a client that runs them on any Level Zero driver.
