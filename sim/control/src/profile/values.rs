//! The values in a profile. Each is checked as it is read, so that an error has its line.

use serde::de::{self, Deserialize, Deserializer, Visitor};
use std::fmt;
use zesim_abi::{ARCHITECTURES, ip_version};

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
