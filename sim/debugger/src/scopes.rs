//! The entries that describe code: functions, their inlined calls and blocks, variables and lines.

use std::ops::Range;

use gimli::constants::*;
use gimli::write::{self, Address, AttributeValue, DwarfUnit, Expression, RangeList, UnitEntryId};
use rustc_hash::FxHashMap;
use zesim_contract::context::{FRAME_HEADER, LOCAL};
use zesim_contract::debug::{Declared, Mark, Part, PartKind};
use zesim_spirv::Id;
use zesim_spirv::debug::{Scope, Step, Variable};

use crate::subject::{CONTEXT, FRAME, Subject};
use crate::unit::{Key, Unit};
use crate::work_item::{WorkItem, lane_times};

/// The variables of each function and block.
type Variables<'a> = FxHashMap<Key, Vec<Variable<'a>>>;

pub(crate) fn describe(subject: &Subject<'_>) -> DwarfUnit {
    let mut unit = Unit::new(subject);
    let (work_item, mut variables) = (WorkItem::declare(&mut unit), Variables::default());
    for (module, info) in subject.modules.iter().enumerate() {
        for variable in info.variables() {
            match (variable.parent, info.function_around(variable.parent)) {
                (Some(scope), Some(_)) => {
                    variables.entry((module, scope)).or_default().push(variable)
                }
                _ if let Some(location) = static_location(subject, module, &variable) => {
                    let home = unit.home(module, variable.parent);
                    add_variable(&mut unit, home, module, &variable, Some(location));
                }
                _ => {}
            }
        }
    }
    let is_function = |part: &&Part| matches!(part.kind, PartKind::Kernel | PartKind::Called);
    for part in subject.map.parts.iter().filter(is_function) {
        let tree = Tree::of(subject, part);
        tree.write(&mut unit, &variables, &work_item);
        add_lines(&mut unit, &tree);
    }
    unit.finish_types();
    unit.dwarf
}

/// A function, an inlined call or a block.
#[derive(Default)]
struct Node<'a> {
    /// It comes before its children. The first node is its own parent.
    parent: usize,
    /// The copy of a source function that it is part of.
    body: usize,
    inlined_at: Option<Id>,
    /// A function or a block of the source.
    scope: Option<Id>,
    is_block: bool,
    call: Option<(&'a str, u64)>,
    ranges: Vec<Range<usize>>,
}

struct Tree<'a> {
    subject: &'a Subject<'a>,
    part: &'a Part,
    nodes: Vec<Node<'a>>,
    /// By parent, body, inlined call and block.
    children: FxHashMap<(usize, usize, Option<Id>, Option<Id>), usize>,
}

impl<'a> Tree<'a> {
    fn of(subject: &'a Subject<'a>, part: &'a Part) -> Self {
        let mut tree =
            Self { subject, part, nodes: vec![Node::default()], children: <_>::default() };
        let innermost: Vec<_> = part.source.marks.iter().map(|&mark| tree.node(mark)).collect();
        let ends = part.rows.iter().skip(1).map(|row| row.offset).chain([part.offsets.end]);
        for (row, end) in part.rows.iter().zip(ends) {
            let mut index = innermost[row.mark];
            while index != 0 {
                let Node { parent, ranges, .. } = &mut tree.nodes[index];
                match ranges.last_mut().filter(|last| last.end == row.offset) {
                    Some(last) => last.end = end,
                    None => ranges.push(row.offset..end),
                }
                index = *parent;
            }
        }
        tree
    }

    fn module(&self, body: usize) -> usize {
        self.part.source.bodies.get(body).map_or(0, |body| body.module)
    }

    fn line(&self, mark: Mark) -> Option<(&'a str, u64)> {
        let frame = self.subject.modules[self.module(mark.body)].frames(mark.position).next()?;
        frame.line.map(|(file, line)| (&**file, line))
    }

    /// The innermost node around a mark: within the calls that we inlined, those that came inlined.
    fn node(&mut self, Mark { body, position }: Mark) -> usize {
        let (info, caller) =
            (self.subject.modules[self.module(body)], self.part.source.bodies[body].call);
        let (mut node, mut call) =
            (caller.map(|it| self.node(it)), caller.and_then(|it| self.line(it)));
        for frame in Vec::from_iter(info.frames(position)).into_iter().rev() {
            let inlined_at = frame.inlined_at;
            let child = |parent| Node { parent, body, inlined_at, ..Node::default() };
            let mut index = node.map_or(0, |parent| self.child(Node { call, ..child(parent) }));
            if let Some((function, _)) = info.function_around(frame.scope) {
                let Node { scope, body: own, .. } = &mut self.nodes[index];
                (*scope, *own) = (scope.or(Some(function)), body);
            }
            for (id, scope) in Vec::from_iter(info.enclosing(frame.scope)).into_iter().rev() {
                if let Scope::Block { .. } = scope {
                    index = self.child(Node { scope: Some(id), is_block: true, ..child(index) });
                }
            }
            (node, call) = (Some(index), frame.line.map(|(file, line)| (&**file, line)));
        }
        node.unwrap_or(0)
    }

    fn child(&mut self, node: Node<'a>) -> usize {
        *self.children.entry((node.parent, node.body, node.inlined_at, node.scope)).or_insert_with(
            || {
                self.nodes.push(node);
                self.nodes.len() - 1
            },
        )
    }

    fn write(&self, unit: &mut Unit<'_>, variables: &Variables<'_>, work_item: &WorkItem) {
        let key = |it: &'a Declared| ((it.at.body, it.at.position.inlined_at(), it.variable), it);
        let declared: FxHashMap<_, _> = self.part.source.variables.iter().map(key).collect();
        let mut entries = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            // The compiler may have found that its code can never run.
            if index > 0 && node.ranges.is_empty() {
                entries.push(entries[node.parent]);
                continue;
            }
            let (module, parent) = (self.module(node.body), entries.get(node.parent).copied());
            let entry = self.add_entry(unit, parent, node);
            entries.push(entry);
            for variable in
                node.scope.and_then(|it| variables.get(&(module, it))).into_iter().flatten()
            {
                let private = declared.get(&(node.body, node.inlined_at, variable.id));
                let location = private.map(|it| private_location(it, self.part.lane_stride));
                let location = location.or_else(|| static_location(self.subject, module, variable));
                add_variable(unit, entry, module, variable, location);
            }
            if !node.is_block {
                work_item.add_parameter(unit, entry);
            }
        }
    }

    fn add_entry(
        &self,
        unit: &mut Unit<'_>,
        parent: Option<UnitEntryId>,
        node: &Node,
    ) -> UnitEntryId {
        let entry = match parent {
            None => {
                let entry = unit.add(unit.root(), DW_TAG_subprogram, None);
                unit.set_extent(entry, self.part.offsets.clone());
                // Neither arguments nor results are where a debugger would expect them.
                unit.set(
                    entry,
                    DW_AT_calling_convention,
                    AttributeValue::CallingConvention(DW_CC_nocall),
                );
                entry
            }
            Some(parent) => {
                let tag =
                    if node.is_block { DW_TAG_lexical_block } else { DW_TAG_inlined_subroutine };
                let range = |it: &Range<usize>| write::Range::OffsetPair {
                    begin: it.start as u64,
                    end: it.end as u64,
                };
                let ranges =
                    unit.dwarf.unit.ranges.add(RangeList(node.ranges.iter().map(range).collect()));
                let entry = unit.add(parent, tag, None);
                unit.set(entry, DW_AT_ranges, AttributeValue::RangeListRef(ranges));
                node.call.inspect(|&call| {
                    unit.set_line(entry, [DW_AT_call_file, DW_AT_call_line], call)
                });
                entry
            }
        };
        let module = self.module(node.body);
        match self.subject.modules[module].function_around(node.scope) {
            _ if node.is_block => {}
            Some((id, function)) => {
                let origin = unit.function((module, id), function);
                unit.set(entry, DW_AT_abstract_origin, AttributeValue::UnitRef(origin));
            }
            None if parent.is_none() => unit.set_text(entry, DW_AT_name, &self.part.name),
            None => unit.set_text(entry, DW_AT_name, "<inlined function>"),
        }
        entry
    }
}

fn add_lines(unit: &mut Unit<'_>, tree: &Tree<'_>) {
    let (part, root) = (tree.part, &tree.nodes[0]);
    let rows = part.rows.iter().filter_map(|row| {
        Some((
            row.offset - part.offsets.start,
            tree.line(part.source.marks[row.mark])?,
            row.is_statement,
        ))
    });
    let Some((_, first, _)) = rows.clone().next() else { return };
    let function = tree.subject.modules[tree.module(root.body)].function_around(root.scope);
    let heading = function.and_then(|it| it.1.line).map_or(first, |(file, line)| (file, line));
    let start = Address::Constant(tree.subject.address(part.offsets.start));
    unit.dwarf.unit.line_program.begin_sequence(Some(start));
    // No work-item is shown in the prologue, so a breakpoint on its line must move on.
    for (index, (offset, (file, line), is_statement)) in
        [(0, heading, false)].into_iter().chain(rows).enumerate()
    {
        let (file, lines) = (unit.file(file), &mut unit.dwarf.unit.line_program);
        let row = lines.row();
        (row.address_offset, row.file, row.line) = (offset as u64, file, line.min(i32::MAX as u64));
        (row.is_statement, row.prologue_end) = (is_statement, index == 1);
        lines.generate_row();
    }
    unit.dwarf.unit.line_program.end_sequence(part.offsets.len() as u64);
}

fn private_location(declared: &Declared, lane_stride: u64) -> Expression {
    let mut address = lane_times(lane_stride);
    address.op_breg(FRAME, FRAME_HEADER.wrapping_add(declared.offset) as i64);
    address.op(DW_OP_plus);
    for step in &declared.steps {
        match *step {
            Step::Load => address.op_deref(),
            Step::Add(bytes) => address.op_plus_uconst(bytes),
        }
    }
    address
}

fn static_location(
    subject: &Subject<'_>,
    module: usize,
    variable: &Variable,
) -> Option<Expression> {
    let key = (module, variable.storage?);
    let (found, mut address) =
        (subject.map.statics.iter().find(|it| (it.module, it.id) == key)?, Expression::new());
    match found.local {
        Some(offset) => address.op_breg(CONTEXT, i64::from(LOCAL) + offset as i64),
        None => address.op_addr(Address::Constant((subject.address_of)(found)?)),
    }
    Some(address)
}

/// Without a location, a debugger calls it optimised out.
fn add_variable(
    unit: &mut Unit<'_>,
    parent: UnitEntryId,
    module: usize,
    variable: &Variable<'_>,
    location: Option<Expression>,
) {
    let tag = if variable.is_parameter { DW_TAG_formal_parameter } else { DW_TAG_variable };
    let entry = unit.add(parent, tag, Some(variable.name));
    unit.set_type(entry, (module, variable.ty));
    unit.set_flag(entry, DW_AT_artificial, variable.is_artificial);
    if let Some(location) = location {
        unit.set(entry, DW_AT_location, AttributeValue::Exprloc(location));
    }
}
