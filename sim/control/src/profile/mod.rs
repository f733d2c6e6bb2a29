//! Device profiles: what the simulated machine has, and its limits.

mod values;

use serde::Deserialize;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use values::*;

const BUILT_IN: &[(&str, &str)] = &[
    ("default", include_str!("../../profiles/default.yaml")),
    ("tgllp", include_str!("../../profiles/tgllp.yaml")),
    ("pvc", include_str!("../../profiles/pvc.yaml")),
    ("bmg", include_str!("../../profiles/bmg.yaml")),
    ("dual", include_str!("../../profiles/dual.yaml")),
    ("minimal", include_str!("../../profiles/minimal.yaml")),
];

const LARGEST_FILE: u64 = 64 << 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    /// Never empty.
    pub devices: Vec<DeviceProfile>,
    pub extensions: Vec<String>,
}

/// One device. Sizes are in bytes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DeviceProfile {
    pub name: String,
    pub ip_version: u32,
    pub integrated: bool,
    pub fp16: bool,
    pub fp64: bool,
    pub compute_units: u32,
    /// Ascending, and never empty.
    pub sub_group_sizes: Vec<u32>,
    pub max_group_size: u32,
    pub local_memory: u32,
    pub memory: u64,
    pub max_allocation: u64,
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
        }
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
    #[serde(default)]
    per_device: Vec<Keys>,

    name: Option<Name>,
    architecture: Option<Architecture>,
    integrated: Option<bool>,
    fp16: Option<bool>,
    fp64: Option<bool>,
    compute_units: Option<ComputeUnits>,
    sub_group_sizes: Option<Vec<SubGroupSize>>,
    max_group_size: Option<GroupSize>,
    local_memory: Option<LocalBytes>,
    memory: Option<Bytes>,
    max_allocation: Option<Bytes>,
}

impl Keys {
    fn apply(&self, device: &mut DeviceProfile) -> Result<(), String> {
        fn set<T>(field: &mut T, value: Option<T>) {
            if let Some(value) = value {
                *field = value;
            }
        }
        set(&mut device.name, self.name.clone().map(|name| name.0));
        set(&mut device.ip_version, self.architecture.as_ref().map(|version| version.0));
        set(&mut device.integrated, self.integrated);
        set(&mut device.fp16, self.fp16);
        set(&mut device.fp64, self.fp64);
        set(&mut device.compute_units, self.compute_units.as_ref().map(|count| count.0));
        set(&mut device.max_group_size, self.max_group_size.as_ref().map(|size| size.0));
        set(&mut device.local_memory, self.local_memory.as_ref().map(|size| size.0));
        set(&mut device.memory, self.memory.as_ref().map(|size| size.0));
        set(&mut device.max_allocation, self.max_allocation.as_ref().map(|size| size.0));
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
    #[case(b"version: 1\nname: Caf\xe9", "not UTF-8")]
    fn a_mistake_is_named_with_its_file(#[case] text: &[u8], #[case] expected: &str) {
        let message = load(text).unwrap_err().to_string();
        assert!(message.contains(expected) && message.contains("périphérique"), "{message}");
    }
}
