//! Walks an archive's members.

use super::{Label, Walker};
use crate::Entry;
use crate::error::Result;
use crate::format::archive::{Member, check_index, members};
use crate::region::{Region, Tables};

impl Walker<'_> {
    pub(super) fn archive(&mut self, region: Region, label: &Label) -> Result<()> {
        let tables = Tables::new(region);
        for (index, member) in members(region, &tables)?.enumerate() {
            let Member { name, data, .. } = member?;
            self.member(data.at(&region.origin.in_member(&name, index)), label)?;
        }
        check_index(region, &tables)
    }

    pub(super) fn member(&mut self, data: Region, label: &Label) -> Result<()> {
        self.report(data, Entry::Member(data.origin.clone()))?;
        self.contents(data, label)
    }
}
