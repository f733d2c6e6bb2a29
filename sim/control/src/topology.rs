//! Which of a profile's devices and tiles the program sees: `ZE_FLAT_DEVICE_HIERARCHY` and
//! `ZE_AFFINITY_MASK`, as the programming guide defines them.

use crate::Profile;

/// How the tiles of a device are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hierarchy {
    /// As the sub-devices of one device.
    Composite,
    /// As devices that have no root.
    Flat,
    /// As devices, from which the root can be reached.
    Combined,
}

impl Hierarchy {
    pub(crate) fn named(name: &str) -> Option<Self> {
        match name {
            "COMPOSITE" => Some(Self::Composite),
            "FLAT" => Some(Self::Flat),
            "COMBINED" => Some(Self::Combined),
            _ => None,
        }
    }
}

/// A device of the profile that the mask leaves visible.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Card {
    /// Its place in the profile.
    pub number: usize,
    /// The visible ones. Empty if it has no sub-devices.
    pub tiles: Vec<u32>,
}

/// As on Intel's driver, an entry of the mask that names nothing is skipped.
pub(crate) fn visible(profile: &Profile, hierarchy: Hierarchy, mask: &str) -> Vec<Card> {
    let entries = Vec::from_iter(mask.split(',').map(str::trim));
    let named = |name: String| mask.is_empty() || mask == "default" || entries.contains(&&*name);
    let mut flat_numbers = 0..;
    let cards = profile.devices.iter().enumerate().filter_map(|(number, device)| {
        let shown = |tile: &u32| match hierarchy {
            Hierarchy::Composite => named(number.to_string()) || named(format!("{number}.{tile}")),
            _ => flat_numbers.next().is_some_and(|flat: usize| {
                named(flat.to_string()) || device.sub_devices == 0 && named(format!("{flat}.0"))
            }),
        };
        let mut tiles = Vec::from_iter((0..device.sub_devices.max(1)).filter(shown));
        tiles.first()?;
        tiles.truncate(device.sub_devices as usize);
        Some(Card { number, tiles })
    });
    cards.collect()
}

#[cfg(test)]
mod tests {
    use super::{Hierarchy::*, *};
    use rstest::rstest;

    #[rstest]
    #[case("dual", Flat, "", "0[] 1[]")]
    #[case("dual", Flat, "1", "1[]")]
    #[case("dual", Flat, "1.0", "1[]")]
    #[case("dual", Composite, "1, 0,7,x", "0[] 1[]")]
    #[case("dual", Composite, "0.1", "")]
    #[case("full", Composite, "1", "1[0, 1]")]
    #[case("full", Composite, "0.1,1.0,1.1", "0[1] 1[0, 1]")]
    #[case("full", Flat, "1,2", "0[1] 1[0]")]
    #[case("full", Combined, "3", "1[1]")]
    #[case("full", Flat, "0.1", "")]
    fn a_mask_counts_devices_or_tiles(
        #[case] profile: &str,
        #[case] hierarchy: Hierarchy,
        #[case] mask: &str,
        #[case] expected: &str,
    ) {
        let cards = visible(&Profile::load(profile).unwrap(), hierarchy, mask);
        let cards = cards.iter().map(|card| format!("{}{:?}", card.number, card.tiles));
        assert_eq!(Vec::from_iter(cards).join(" "), expected);
    }
}
