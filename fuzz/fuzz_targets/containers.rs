//! Reads the input as a container, as a SYCLBIN and as a host object to bundle into.

#![no_main]

use libfuzzer_sys::fuzz_target;
use zesim_offload::{Syclbin, bundle, images_in};

fuzz_target!(|data: &[u8]| {
    for image in images_in("input", data).unwrap_or_default() {
        _ = (image.symbols(), image.spirv(), image.target.to_string());
    }
    if let Ok(syclbin) = Syclbin::parse("input", data) {
        let again = Syclbin::parse("written", &syclbin.to_bytes()).expect("it reads back");
        assert_eq!(again.modules.len(), syclbin.modules.len());
    }
    _ = bundle("input", data, &[("sycl-fuzz", b"image")]);
});
