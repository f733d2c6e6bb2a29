//! Compile SPIR-V kernels to machine code and run them.
