//! Device profiles: what the simulated machine has, and its limits.

mod values;

pub use values::Capabilities;

use serde::Deserialize;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use values::*;

const BUILT_IN: &[(&str, &str)] = &[
    ("default", include_str!("../../profiles/default.yaml")),
    ("skl", include_str!("../../profiles/skl.yaml")),
    ("tgllp", include_str!("../../profiles/tgllp.yaml")),
    ("pvc", include_str!("../../profiles/pvc.yaml")),
    ("bmg", include_str!("../../profiles/bmg.yaml")),
    ("dg2", include_str!("../../profiles/dg2.yaml")),
    ("mtl", include_str!("../../profiles/mtl.yaml")),
    ("lnl", include_str!("../../profiles/lnl.yaml")),
    ("ptl", include_str!("../../profiles/ptl.yaml")),
    ("full", include_str!("../../profiles/full.yaml")),
    ("dual", include_str!("../../profiles/dual.yaml")),
    ("generic", include_str!("../../profiles/generic.yaml")),
    ("minimal", include_str!("../../profiles/minimal.yaml")),
];

const LARGEST_FILE: u64 = 64 << 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    /// Never empty.
    pub devices: Vec<DeviceProfile>,
    pub extensions: Vec<String>,
    /// Packed as `ze_driver_properties_t` has it. Without one, the driver gives zesim's own.
    pub driver_version: Option<u32>,
}

/// One device. Sizes are in bytes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DeviceProfile {
    pub name: String,
    pub ip_version: u32,
    pub integrated: bool,
    pub fp16: bool,
    pub fp64: bool,
    pub images: bool,
    /// Tiles, which share out the compute units and the memory. 0 if it has only one.
    pub sub_devices: u32,
    pub compute_units: u32,
    pub units_per_core: u32,
    pub threads_per_unit: u32,
    pub clock_mhz: u32,
    pub power_watts: u32,
    /// Ascending, and never empty.
    pub sub_group_sizes: Vec<u32>,
    /// Counts only if it is among `sub_group_sizes`.
    pub default_sub_group_size: u32,
    pub max_group_size: u32,
    pub local_memory: u32,
    pub memory: u64,
    pub max_allocation: u64,
    pub memory_access: MemoryAccess,
    /// Whether it can reach the memory of other devices.
    pub peer_access: bool,
    /// The queues in group 0, which takes every command.
    pub compute_queues: u32,
    /// The queues in each further group, which takes no kernels.
    pub copy_queues: Vec<u32>,
    /// The longest pattern of a fill in those groups.
    pub copy_fill_pattern: u32,
    /// Nanoseconds per tick.
    pub timer_resolution: u32,
    pub timestamp_bits: u32,
    pub kernel_timestamp_bits: u32,
}

impl DeviceProfile {
    /// A device of no particular architecture runs everything.
    pub fn lacks_matrix_engine(&self) -> bool {
        self.ip_version != 0 && zesim_abi::matrix_lanes(self.ip_version).is_none()
    }

    /// Units that do not divide evenly all count as one core's.
    pub fn cores(&self) -> u32 {
        let (units, per_core) = (self.compute_units, self.units_per_core);
        if units.is_multiple_of(per_core) { units / per_core } else { 1 }
    }
}

/// What kernels can do with each kind of memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MemoryAccess {
    pub host: Capabilities,
    pub device: Capabilities,
    pub shared: Capabilities,
    /// Shared memory that belongs to no one device.
    pub cross_device: Capabilities,
    /// Memory from `malloc` and the like.
    pub system: Capabilities,
}

#[derive(Debug, thiserror::Error)]
#[error("device profile {}: {cause}", name.display())]
pub struct ProfileError {
    name: PathBuf,
    cause: String,
}

impl Profile {
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// Takes the name of a built-in profile, or the path of a YAML file.
    pub fn load(name: impl AsRef<Path>) -> Result<Self, ProfileError> {
        let name = name.as_ref();
        let text = name.to_str().and_then(built_in).map_or_else(|| read(name), |t| Ok(t.into()));
        text.and_then(|text| Self::parse(&text))
            .map_err(|cause| ProfileError { name: name.to_owned(), cause })
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|listed| listed == name)
    }

    fn parse(text: &str) -> Result<Self, String> {
        let top: Keys = serde_yaml::from_str(text).map_err(|error| error.to_string())?;
        top.version.as_ref().ok_or("`version: 1` is missing")?;
        let mut profile = if text == BUILT_IN[0].1 {
            Self { devices: vec![DeviceProfile::default()], ..Self::default() }
        } else {
            let base = top.base.as_deref().unwrap_or("default");
            Self::parse(
                built_in(base).ok_or_else(|| format!("base `{base}`: {}", not_built_in()))?,
            )?
        };

        let implied = profile.devices.len().max(top.per_device.len());
        let count = top.devices.as_ref().map_or(implied, |count| count.0 as usize);
        if top.per_device.len() > count.min(64) {
            return Err("`per_device` has more entries than there are devices".into());
        }
        profile.devices.resize(count, profile.devices[0].clone());
        for (index, device) in profile.devices.iter_mut().enumerate() {
            top.apply(device)?;
            if let Some(own) = top.per_device.get(index) {
                own.check_only_device_keys()?;
                own.apply(device)?;
            }
            device.max_allocation = device.max_allocation.min(device.memory);
            if device.sub_devices > device.compute_units {
                return Err("there are more `sub_devices` than `compute_units`".into());
            }
        }
        set(&mut profile.driver_version, top.driver_version.map(|version| Some(version.0)));
        if let Some(extensions) = top.extensions {
            profile.extensions = extensions.into_iter().map(|name| name.0).collect();
        }
        Ok(profile)
    }
}

fn built_in(name: &str) -> Option<&'static str> {
    BUILT_IN.iter().find(|known| known.0 == name).map(|known| known.1)
}

fn not_built_in() -> String {
    format!("the built-in profiles are {}", Vec::from_iter(Profile::built_in_names()).join(", "))
}

fn read(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(format!("there is no such file, and {}", not_built_in()))
        }
        Err(error) => Err(error.to_string()),
        Ok(size) if size as u64 > LARGEST_FILE => Err("the file is over 64 KiB".into()),
        Ok(_) => match encoding_rs::UTF_8.decode(&bytes) {
            (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
            _ => Err("the file is not UTF-8 text; save it as UTF-8".into()),
        },
    }
}

/// A profile as written, or an entry of its `per_device`. A key left out keeps the base's value.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a profile's keys, beginning with `version: 1`")]
struct Keys {
    version: Option<Version>,
    base: Option<String>,
    devices: Option<DeviceCount>,
    extensions: Option<Vec<Name>>,
    driver_version: Option<DriverVersion>,
    #[serde(default)]
    per_device: Vec<Keys>,

    name: Option<Name>,
    architecture: Option<Architecture>,
    integrated: Option<bool>,
    fp16: Option<bool>,
    fp64: Option<bool>,
    images: Option<bool>,
    compute_units: Option<ComputeUnits>,
    sub_group_sizes: Option<Vec<SubGroupSize>>,
    max_group_size: Option<GroupSize>,
    local_memory: Option<LocalBytes>,
    memory: Option<Bytes>,
    max_allocation: Option<Bytes>,
    sub_devices: Option<SubDevices>,
    units_per_core: Option<Count>,
    threads_per_unit: Option<Count>,
    clock_mhz: Option<Rating>,
    power_watts: Option<Rating>,
    default_sub_group_size: Option<SubGroupSize>,
    #[serde(default)]
    memory_access: AccessKeys,
    peer_access: Option<bool>,
    compute_queues: Option<Count>,
    copy_queues: Option<Vec<Count>>,
    copy_fill_pattern: Option<PatternSize>,
    timer_resolution: Option<Rating>,
    timestamp_bits: Option<TimerBits>,
    kernel_timestamp_bits: Option<TimerBits>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct AccessKeys {
    host: Option<Capabilities>,
    device: Option<Capabilities>,
    shared: Option<Capabilities>,
    cross_device: Option<Capabilities>,
    system: Option<Capabilities>,
}

fn set<T>(field: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *field = value;
    }
}

impl Keys {
    fn apply(&self, device: &mut DeviceProfile) -> Result<(), String> {
        macro_rules! checked_values {
            ($($key:ident)*) => {$(set(&mut device.$key, self.$key.clone().map(|value| value.0));)*};
        }
        checked_values! {
            name compute_units max_group_size local_memory memory max_allocation sub_devices
            units_per_core threads_per_unit clock_mhz power_watts default_sub_group_size
            compute_queues copy_fill_pattern timer_resolution timestamp_bits kernel_timestamp_bits
        }
        set(&mut device.ip_version, self.architecture.as_ref().map(|version| version.0));
        set(&mut device.integrated, self.integrated);
        set(&mut device.fp16, self.fp16);
        set(&mut device.fp64, self.fp64);
        set(&mut device.images, self.images);
        set(&mut device.peer_access, self.peer_access);
        let (access, keys) = (&mut device.memory_access, &self.memory_access);
        set(&mut access.host, keys.host);
        set(&mut access.device, keys.device);
        set(&mut access.shared, keys.shared);
        set(&mut access.cross_device, keys.cross_device);
        set(&mut access.system, keys.system);
        if let Some(groups) = &self.copy_queues {
            device.copy_queues = groups.iter().map(|queues| queues.0).collect();
        }
        if let Some(sizes) = &self.sub_group_sizes {
            sizes.first().ok_or("`sub_group_sizes` needs at least one size")?;
            device.sub_group_sizes = sizes.iter().map(|size| size.0).collect();
            device.sub_group_sizes.sort_unstable();
            device.sub_group_sizes.dedup();
        }
        Ok(())
    }

    fn check_only_device_keys(&self) -> Result<(), String> {
        let misplaced = [
            ("version", self.version.is_some()),
            ("base", self.base.is_some()),
            ("devices", self.devices.is_some()),
            ("extensions", self.extensions.is_some()),
            ("driver_version", self.driver_version.is_some()),
            ("per_device", !self.per_device.is_empty()),
        ];
        match misplaced.iter().find(|(_, present)| *present) {
            Some((key, _)) => Err(format!("`{key}` belongs at the top, not under `per_device`")),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    fn load(bytes: impl AsRef<[u8]>) -> Result<Profile, ProfileError> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("mon périphérique.yaml");
        std::fs::write(&path, bytes).unwrap();
        Profile::load(path)
    }

    #[test]
    fn built_in_profiles_are_complete_simulators() {
        for name in Profile::built_in_names() {
            for device in Profile::load(name).unwrap().devices {
                assert!(device.name.contains("simulator"), "{name}");
                assert!(device.max_group_size > 0 && device.max_allocation > 0, "{name}");
            }
        }
    }

    #[test]
    fn keys_override_the_base_and_then_each_device() {
        let text = "version: 1\nbase: tgllp\nmemory: 1 MiB\n\
                    per_device: [{}, {architecture: pvc, fp64: true}]";
        let devices = load(text).unwrap().devices;
        let seen: Vec<_> =
            devices.iter().map(|one| (one.ip_version, one.fp64, one.max_allocation)).collect();
        // DPC++'s device_architecture.def has these IP versions.
        assert_eq!(seen, [(0x0300_0000, false, 1 << 20), (0x030f_0007, true, 1 << 20)]);
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let clean = "version: 1 # à moi\nname: Café\nlocal_memory: 4096\n";
        let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let expected = load(clean).unwrap();
        assert_eq!(expected.devices[0].name, "Café");
        assert_eq!(load(&windows).unwrap(), expected);
        assert_eq!(load(wide).unwrap(), expected);
    }

    #[rstest]
    #[case(b"", "`version: 1` is missing")]
    #[case(b"version: 2", "`2` is not a version that this zesim reads")]
    #[case(b"version: 1\nfp46: true", "unknown field `fp46`")]
    #[case(b"version: 1\nmemory: 8 gigs", "256 MiB or 8 GiB at line 2 column 9")]
    #[case(b"version: 1\ndevices: 0", "`0` is not a count from 1 to 64 at line 2")]
    #[case(b"version: 1\nsub_group_sizes: [8, 12]", "`12` is not 8, 16 or 32")]
    #[case(b"version: 1\nsub_group_sizes: []", "needs at least one size")]
    #[case(b"version: 1\narchitecture: gfx90a", "or one of unknown, skl")]
    #[case(b"version: 1\nbase: nope", "the built-in profiles are default")]
    #[case(b"version: 1\ndevices: 1\nper_device: [{}, {}]", "more entries")]
    #[case(b"version: 1\nper_device: [{devices: 2}]", "`devices` belongs at the top")]
    #[case(b"version: 1\nmemory_access: {host: [rw, atomics]}", "`atomics` is not rw, atomic")]
    #[case(b"version: 1\nmemory_access: {usm: []}", "unknown field `usm`")]
    #[case(b"version: 1\ndriver_version: 1.6", "`1.6` is not a version such as")]
    #[case(b"version: 1\nsub_devices: 4\ncompute_units: 2", "more `sub_devices` than")]
    #[case(b"version: 1\ntimestamp_bits: 65", "`65` is not a number of bits")]
    #[case(b"version: 1\nname: Caf\xe9", "not UTF-8")]
    fn a_mistake_is_named_with_its_file(#[case] text: &[u8], #[case] expected: &str) {
        let message = load(text).unwrap_err().to_string();
        assert!(message.contains(expected) && message.contains("périphérique"), "{message}");
    }
}
