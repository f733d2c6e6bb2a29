//! Read, assemble, print, specialise and link SPIR-V.
