//! The Level Zero driver library, libze_sim.so.
