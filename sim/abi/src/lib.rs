//! Level Zero's types, constants and table layouts.
