//! Which device an image is for. Every tool spells that differently.

use crate::Printable;
use crate::error::{Cause, Result};
use std::collections::BTreeSet;
use std::fmt::{self, Display};

const OFFLOAD_KINDS: [&str; 7] = ["sycl", "openmp", "hip", "hipv4", "cuda", "fpga", "host"];

/// Words that stand after a triple's third part without naming a device.
const NOT_DEVICES: [&str; 7] = ["", "unknown", "sycldevice", "generic", "gnu", "msvc", "musl"];

/// An image's target as its container stores it. Any part may be empty.
///
/// It prints in a short form that is the same whichever tool wrote it, such as `sycl-spir64`, and
/// that [`Target::matches`] accepts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Target {
    /// The offload kind, such as `sycl` or `openmp`.
    pub offload: String,
    /// Such as `spir64`, `spir64-unknown-unknown` or `spir64_gen-unknown-unknown-pvc`.
    pub triple: String,
    /// The device, where the container has a field for it.
    pub arch: Option<String>,
}

impl Target {
    pub(crate) fn new(offload: &str, triple: impl Into<String>) -> Self {
        Self { offload: offload.to_owned(), triple: triple.into(), arch: None }
    }

    /// For a container whose own field holds free text, which may start with the offload kind.
    pub(crate) fn stored(offload: &str, text: &str) -> Self {
        Some(Self::parse(text))
            .filter(|parsed| !parsed.offload.is_empty())
            .unwrap_or_else(|| Self::new(offload, text))
    }

    /// Reads a bundle ID, or a user's choice: an offload kind, a triple, or both.
    pub fn parse(text: &str) -> Self {
        let (first, rest) = text.split_once('-').unwrap_or((text, ""));
        if OFFLOAD_KINDS.contains(&first) { Self::new(first, rest) } else { Self::new("", text) }
    }

    /// The triple's first part, such as `spir64` or `spir64_gen`.
    pub fn architecture(&self) -> &str {
        self.triple.split('-').next().unwrap_or_default()
    }

    /// The particular device, such as `pvc`.
    pub fn device(&self) -> Option<&str> {
        let tail = self.triple.splitn(4, '-').nth(3).unwrap_or_default();
        let after_environment = match tail.split_once('-') {
            Some((environment, device)) if NOT_DEVICES.contains(&environment) => device,
            _ => tail,
        };
        let named = [self.arch.as_deref().unwrap_or_default(), after_environment];
        named.into_iter().find(|name| !NOT_DEVICES.contains(name))
    }

    /// Whether the container named a target at all. An image without one suits every target.
    pub fn is_known(&self) -> bool {
        !self.triple.is_empty()
    }

    /// Whether this is another vendor's GPU.
    pub fn is_foreign(&self) -> bool {
        ["nvptx", "amdgcn", "r600"].iter().any(|name| self.architecture().starts_with(name))
    }

    /// Whether `wanted` chooses this target. What it leaves out, of offload kind, architecture and
    /// device, may be anything; a device's name alone will do.
    pub fn matches(&self, wanted: &Target) -> bool {
        let agrees = |wanted: &str, own: &str| wanted.is_empty() || own.is_empty() || wanted == own;
        let architecture = agrees(wanted.architecture(), self.architecture())
            && wanted
                .device()
                .is_none_or(|device| !self.is_known() || self.device() == Some(device));
        agrees(&wanted.offload, &self.offload)
            && (architecture || self.device() == Some(&wanted.triple))
    }

    /// The one target among `found` to link for, or `None` if no image names a target.
    pub(crate) fn choose<'t>(
        found: impl IntoIterator<Item = &'t Target>,
        wanted: Option<&str>,
    ) -> Result<Option<&'t Target>> {
        let found: Vec<_> = found.into_iter().filter(|target| target.is_known()).collect();
        let mut fitting = found.clone();
        match wanted.map(Target::parse) {
            None => fitting.retain(|target| !target.is_foreign()),
            Some(pattern) => {
                fitting.retain(|target| target.matches(&pattern));
                if fitting.iter().any(|target| target.device() == pattern.device()) {
                    fitting.retain(|target| target.device() == pattern.device());
                }
            }
        }
        match wanted {
            Some(wanted) if fitting.is_empty() && !found.is_empty() => {
                Err(Self::not_among(wanted, found))
            }
            _ => Self::only_one(fitting),
        }
    }

    /// The target that all of `targets` name, or an error that lists them.
    pub fn only_one<'t>(
        targets: impl IntoIterator<Item = &'t Target>,
    ) -> Result<Option<&'t Target>> {
        let known: Vec<_> = targets.into_iter().filter(|target| target.is_known()).collect();
        let fullest = known.iter().copied().min_by_key(|target| target.offload.is_empty());
        if fullest.is_some_and(|fullest| known.iter().any(|other| !other.is_same(fullest))) {
            return Err(Cause::SeveralTargets(spellings(known)).into());
        }
        Ok(fullest)
    }

    /// The error for a `--target` that matches none of `found`.
    pub fn not_among<'t>(
        wanted: &str,
        found: impl IntoIterator<Item = &'t Target>,
    ) -> crate::Error {
        Cause::NoSuchTarget { wanted: wanted.to_owned(), found: spellings(found) }.into()
    }

    /// Whether the two differ at most in spelling.
    pub(crate) fn is_same(&self, other: &Target) -> bool {
        (self.offload.is_empty() || other.offload.is_empty() || self.offload == other.offload)
            && (self.architecture(), self.device()) == (other.architecture(), other.device())
    }

    /// The stored spelling, completed so that it chooses this target alone.
    fn id(&self) -> String {
        let spelt_out = self.device().is_none_or(|device| self.triple.ends_with(device));
        match (spelt_out, self.offload.as_str()) {
            (false, _) => self.to_string(),
            (true, "") => Printable(&self.triple).to_string(),
            (true, offload) => format!("{offload}-{}", Printable(&self.triple)),
        }
    }
}

/// One spelling of each distinct target.
fn spellings<'t>(targets: impl IntoIterator<Item = &'t Target>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    targets.into_iter().filter(|target| seen.insert(target.to_string())).map(Target::id).collect()
}

impl Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut parts = vec![self.offload.as_str(), self.architecture()];
        if let Some(device) = self.device() {
            parts.extend(["unknown", "unknown", device]);
        }
        parts.retain(|part| !part.is_empty());
        Printable(&parts.join("-")).fmt(f)
    }
}
