//! Intel's GPU architectures.

/// Names, with their IP versions.
pub const ARCHITECTURES: &[(&str, &str)] = &[
    ("unknown", "0.0.0"),
    ("skl", "9.0.9"),
    ("tgllp", "12.0.0"),
    ("dg1", "12.10.0"),
    ("acm_g10", "12.55.8"),
    ("dg2", "12.55.8"),
    ("acm_g11", "12.56.5"),
    ("acm_g12", "12.57.0"),
    ("pvc", "12.60.7"),
    ("mtl_u", "12.70.4"),
    ("mtl_h", "12.71.4"),
    ("arl_h", "12.74.4"),
    ("bmg_g21", "20.1.4"),
    ("bmg_g31", "20.2.0"),
    ("lnl_m", "20.4.4"),
    ("ptl_h", "30.0.4"),
    ("ptl_u", "30.1.1"),
    ("wcl", "30.3.0"),
];

/// Packs a name such as `pvc`, or a version such as `12.60.7`, as
/// `ze_device_ip_version_ext_t` does.
pub fn ip_version(text: &str) -> Option<u32> {
    let name = text.strip_prefix("intel_gpu_").unwrap_or(text);
    let dotted = ARCHITECTURES.iter().find(|known| known.0 == name).map_or(text, |known| known.1);
    let parts: Vec<u32> = dotted.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    match parts[..] {
        [architecture @ ..1024, release @ ..256, revision @ ..64] => {
            Some(architecture << 22 | release << 14 | revision)
        }
        _ => None,
    }
}

/// How many lanes the matrix engine of an architecture has, if it has one.
pub fn matrix_lanes(ip_version: u32) -> Option<u32> {
    match (ip_version >> 22, ip_version >> 14 & 0xff) {
        (12, 55..=57 | 74) => Some(8),
        (12, 60) | (20.., _) => Some(16),
        _ => None,
    }
}
