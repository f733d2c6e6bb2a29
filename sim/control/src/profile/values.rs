//! The values in a profile. Each is checked as it is read, so that an error has its line.

use serde::de::{self, Deserialize, Deserializer, Visitor};
use std::fmt;
use zesim_abi::{
    ARCHITECTURES, ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC, ZE_MEMORY_ACCESS_CAP_FLAG_RW, ip_version,
};

/// Reads any scalar as text and converts it.
fn scalar<'de, D: Deserializer<'de>, T>(
    input: D,
    expected: &str,
    convert: impl FnOnce(&str) -> Option<T>,
) -> Result<T, D::Error> {
    struct Scalar<'a, F>(&'a str, F);

    impl<T, F: FnOnce(&str) -> Option<T>> Visitor<'_> for Scalar<'_, F> {
        type Value = T;

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str(self.0)
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            self.1(text).ok_or_else(|| E::custom(format!("`{text}` is not {}", self.0)))
        }
    }

    input.deserialize_str(Scalar(expected, convert))
}

macro_rules! values {
    ($($name:ident($type:ty): $expected:expr, $convert:expr;)*) => {$(
        #[derive(Clone)]
        pub(super) struct $name(pub $type);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                scalar(input, $expected, $convert).map(Self)
            }
        }
    )*};
}

values! {
    Version(()): "a version that this zesim reads: 1", |text| (text == "1").then_some(());
    DeviceCount(u32): "a count from 1 to 64", |text| up_to(64, text);
    ComputeUnits(u32): "a count from 1 to 4096", |text| up_to(4096, text);
    Count(u32): "a count from 1 to 64", |text| up_to(64, text);
    SubDevices(u32): "0, or a count from 2 to 8", |text| {
        text.parse().ok().filter(|count| matches!(count, 0 | 2..=8))
    };
    Rating(u32): "a number from 1 to 100000", |text| up_to(100_000, text);
    TimerBits(u32): "a number of bits from 32 to 64", |text| up_to(64, text).filter(|&n| n >= 32);
    PatternSize(u32): "a power of two up to 1024", |text| {
        up_to(1024, text).filter(|size| size.is_power_of_two())
    };
    DriverVersion(u32): "a version such as 1.6.33578", driver_version;
    Capability(u32): "rw, atomic, concurrent or concurrent_atomic", |text| {
        let names = ["rw", "atomic", "concurrent", "concurrent_atomic"];
        names.iter().position(|name| *name == text).map(|bit| 1 << bit)
    };
    GroupSize(u32): "a size from 1 to 1024", |text| up_to(1024, text);
    SubGroupSize(u32): "8, 16 or 32", |text| text.parse().ok().filter(|n| [8, 16, 32].contains(n));
    Bytes(u64): "a size such as 4096, 64 KiB, 256 MiB or 8 GiB", bytes;
    LocalBytes(u32): "a size up to 16 MiB, such as 64 KiB", |text| {
        bytes(text).filter(|&size| size <= 16 << 20).map(|size| size as u32)
    };
    Name(String): "a name of 1 to 255 bytes", |text| {
        ((1..256).contains(&text.len()) && !text.contains('\0')).then(|| text.to_owned())
    };
    Architecture(u32): &architectures(), ip_version;
}

/// A set of `ze_memory_access_cap_flag_t`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Capabilities(pub u32);

impl Capabilities {
    pub fn has_access(self) -> bool {
        self.0 & ZE_MEMORY_ACCESS_CAP_FLAG_RW != 0
    }

    pub fn has_atomics(self) -> bool {
        self.0 & ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC != 0
    }
}

impl<'de> Deserialize<'de> for Capabilities {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let listed = Vec::<Capability>::deserialize(input)?;
        Ok(Self(listed.iter().fold(0, |flags, one| flags | one.0)))
    }
}

fn driver_version(text: &str) -> Option<u32> {
    let parts: Vec<u32> = text.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let [major @ ..256, minor @ ..256, build @ ..65536] = parts[..] else { return None };
    Some(major << 24 | minor << 16 | build)
}

fn up_to(limit: u32, text: &str) -> Option<u32> {
    text.parse().ok().filter(|count| (1..=limit).contains(count))
}

fn bytes(text: &str) -> Option<u64> {
    let units = [("KiB", 10), ("MiB", 20), ("GiB", 30), ("TiB", 40), ("", 0)];
    let (number, shift) =
        units.iter().find_map(|(unit, shift)| Some((text.strip_suffix(unit)?, shift)))?;
    number.trim().parse::<u64>().ok()?.checked_mul(1 << shift).filter(|&size| size > 0)
}

fn architectures() -> String {
    let names: Vec<_> = ARCHITECTURES.iter().map(|(name, _)| *name).collect();
    format!("an IP version such as 12.60.7, or one of {}", names.join(", "))
}
