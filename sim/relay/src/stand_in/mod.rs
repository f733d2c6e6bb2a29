//! A loader for one driver, without layers. The program gets the driver's own handles.

mod names;
mod routes;
mod services;
