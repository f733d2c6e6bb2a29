//! What the zesim command and the driver tell each other.
