//! Indexes decorations by their target.

use crate::module::AnnotationEntry;
use crate::{Module, Op};
use crate::{ParseError, limits};

pub(super) fn index(module: &Module) -> Result<Vec<AnnotationEntry>, ParseError> {
    let mut entries = Vec::new();
    let mut group_uses = Vec::new();
    for instruction in module.globals() {
        let (operands, offset) = (instruction.operands(), instruction.offset() as u32);
        let member = match instruction.op() {
            Op::Decorate | Op::DecorateId | Op::DecorateString => None,
            Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT => {
                Some(operands[1])
            }
            Op::GroupDecorate | Op::GroupMemberDecorate => {
                group_uses.push(instruction);
                continue;
            }
            _ => continue,
        };
        entries.push(AnnotationEntry { target: operands[0], member, offset });
    }
    entries.sort_by_key(|entry| entry.target);
    if group_uses.is_empty() {
        return Ok(entries);
    }

    let mut expanded = Vec::new();
    for instruction in group_uses {
        let (group, targets) = (instruction.operands()[0], &instruction.operands()[1..]);
        if module.defined(group).op() != Op::DecorationGroup {
            return Err(ParseError::at(instruction, format!("%{group} is not a decoration group")));
        }
        let shared = &entries[entries.partition_point(|entry| entry.target < group)
            ..entries.partition_point(|entry| entry.target <= group)];
        let with_members = instruction.op() == Op::GroupMemberDecorate;
        for target in targets.chunks(1 + usize::from(with_members)) {
            let (target, member) = (target[0], target.get(1).copied());
            expanded.extend(shared.iter().map(|&entry| AnnotationEntry {
                target,
                member,
                ..entry
            }));
            if expanded.len() > limits::GROUP_DECORATIONS {
                let cause =
                    format!("groups stand for over {} decorations", limits::GROUP_DECORATIONS);
                return Err(ParseError::at(instruction, cause));
            }
        }
    }
    entries.append(&mut expanded);
    entries.retain(|entry| module.defined(entry.target).op() != Op::DecorationGroup);
    entries.sort_by_key(|entry| entry.target);
    Ok(entries)
}
