//! Matrices that a sub-group holds together.

mod cells;
mod joint;
mod sub_group;
