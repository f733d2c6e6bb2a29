//! Places in the source.

use zesim_contract::{Line, Place};
use zesim_spirv::debug::{DebugInfo, Position};

use super::Decoded;

/// More callers than this would bury a report.
const CALLERS: usize = 6;

impl Decoded {
    pub fn debug_info(&self) -> &DebugInfo {
        self.debug.get_or_init(|| DebugInfo::read(&self.words))
    }

    pub(crate) fn place(&self, position: Position, caller: &Place) -> Place {
        if position == Position::default() {
            return caller.clone();
        }
        let lines = self.debug_info().frames(position).filter_map(|frame| frame.line);
        let lines = lines.map(|(file, number)| Line { file: file.clone(), number });
        lines.chain(caller.lines().iter().cloned()).take(CALLERS + 1).collect::<Vec<_>>().into()
    }
}
