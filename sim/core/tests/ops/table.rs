//! Reads the tables of expected results.
//!
//! ```text
//! = f32 i32 -> f32 : lanewise ulps=15     operand and result types, then options
//! @ pown | llvm.powi.f32                  the spellings that must give these results
//! | 0 2                                   values of the last operand
//! -3 | 1 9                                the other operands, then a result for each column
//! ```
//!
//! Integers are hexadecimal. Commas join components, semicolons join results, and `?` is a result
//! that may be anything. `*T` points to a value and `&T` to room for one; what they hold afterwards
//! counts as further results. After a spelling's name come `+Decoration`s and literal operands.
//! `lanewise` also runs the table on vectors, and `constant` with a constant last operand.

use half::f16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Bool,
    Int(u32),
    Real(u32),
    Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passing {
    Value,
    InAndOut,
    Out,
}

#[derive(Clone, Copy, Debug)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: usize,
    pub passing: Passing,
}

/// The bits of each component, where they are known.
pub type Value = Vec<Option<u64>>;

#[derive(Clone)]
pub struct Row {
    pub operands: Vec<Value>,
    pub results: Vec<Value>,
}

#[derive(Clone)]
pub struct Table<'a> {
    pub signature: &'a str,
    pub spellings: Vec<&'a str>,
    pub operands: Vec<Type>,
    pub results: Vec<Type>,
    options: &'a str,
    pub rows: Vec<Row>,
}

impl Scalar {
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Int(bits) | Self::Real(bits) => bits.div_ceil(8).next_power_of_two() as usize,
            Self::Pointer => 8,
        }
    }

    fn parse(self, text: &str) -> Option<u64> {
        let integer =
            |bits: u32| i64::from_str_radix(text, 16).unwrap() as u64 & (!0 >> (64 - bits));
        Some(match self {
            _ if text == "?" => return None,
            Self::Bool => integer(1),
            Self::Int(bits) => integer(bits),
            Self::Pointer => integer(64),
            Self::Real(16) => f16::from_f32(text.parse().unwrap()).to_bits().into(),
            Self::Real(32) => text.parse::<f32>().unwrap().to_bits().into(),
            Self::Real(_) => text.parse::<f64>().unwrap().to_bits(),
        })
    }

    fn real(self, bits: u64) -> Option<f64> {
        match self {
            Self::Real(16) => Some(f16::from_bits(bits as u16).into()),
            Self::Real(32) => Some(f32::from_bits(bits as u32).into()),
            Self::Real(_) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// Any NaN stands for another. Zeros and infinities must be exact, signs included.
    fn agrees(self, expected: u64, actual: u64, ulps: u64) -> bool {
        match self.real(expected) {
            Some(x) if x.is_nan() => self.real(actual).is_some_and(f64::is_nan),
            Some(x) if x.is_finite() && x != 0.0 => expected.abs_diff(actual) <= ulps,
            _ => expected == actual,
        }
    }
}

impl Type {
    fn parse(text: &str) -> Self {
        let (passing, text) = match text.split_at(1) {
            ("*", rest) => (Passing::InAndOut, rest),
            ("&", rest) => (Passing::Out, rest),
            _ => (Passing::Value, text),
        };
        let (scalar, lanes) = text.split_once('x').unwrap_or((text, "1"));
        let scalar = match scalar.split_at(1) {
            ("i", bits) => Scalar::Int(bits.parse().unwrap()),
            ("f", bits) => Scalar::Real(bits.parse().unwrap()),
            ("b", _) => Scalar::Bool,
            _ => Scalar::Pointer,
        };
        Self { scalar, lanes: lanes.parse().unwrap(), passing }
    }

    fn parse_value(self, text: &str) -> Value {
        let value: Value = text.split(',').map(|lane| self.scalar.parse(lane)).collect();
        assert_eq!(value.len(), self.lanes, "{text} is not a {self:?}");
        value
    }

    pub fn show(self, value: &Value) -> String {
        let lane = |bits: &Option<u64>| match bits.map(|bits| (bits, self.scalar.real(bits))) {
            None => "?".into(),
            Some((_, Some(real))) => format!("{real:e}"),
            Some((bits, None)) => format!("{bits:x}"),
        };
        value.iter().map(lane).collect::<Vec<_>>().join(",")
    }
}

pub fn parse(text: &str) -> impl Iterator<Item = Table<'_>> {
    text.split("\n= ").skip(1).map(Table::parse)
}

impl<'a> Table<'a> {
    fn parse(text: &'a str) -> Self {
        let mut lines = text.lines();
        let [header, spellings, columns] = [(); 3].map(|()| lines.next().unwrap());
        let (signature, options) = header.split_once(" : ").unwrap_or((header, ""));
        let (operands, results) = signature.split_once("->").unwrap();
        let types = |text: &str| text.split_whitespace().map(Type::parse).collect();
        let spellings = spellings[2..].split(" | ").collect();
        let (operands, results) = (types(operands), types(results));
        let mut table = Self { signature, spellings, operands, results, options, rows: Vec::new() };
        for (leading, cells) in lines.filter_map(|line| line.split_once("| ")) {
            for (last, cell) in columns[2..].split(' ').zip(cells.split(' ')) {
                let operands = table.operands.iter().zip(leading.split_whitespace().chain([last]));
                let operands = operands.map(|(ty, text)| ty.parse_value(text)).collect();
                let results = table.outputs().zip(cell.split(';'));
                let results = results.map(|((_, ty), text)| ty.parse_value(text)).collect();
                table.rows.push(Row { operands, results });
            }
        }
        assert!(!table.rows.is_empty(), "{header} has no rows");
        table
    }

    pub fn has_option(&self, name: &str) -> bool {
        self.options.split(' ').any(|option| option == name)
    }

    /// The results and then the pointer operands, each with its place among operands and results.
    pub fn outputs(&self) -> impl Iterator<Item = (usize, Type)> {
        let pointers = self.operands.iter().copied().enumerate();
        (self.operands.len()..)
            .zip(self.results.iter().copied())
            .chain(pointers.filter(|(_, ty)| ty.passing != Passing::Value))
    }

    pub fn agrees(&self, ty: Type, expected: &Value, actual: &Value) -> bool {
        let ulps = self.options.split_once("ulps=").map_or(0, |(_, ulps)| ulps.parse().unwrap());
        let mut known = expected.iter().zip(actual).filter_map(|(x, y)| x.zip(*y));
        known.all(|(expected, actual)| ty.scalar.agrees(expected, actual, ulps))
    }

    /// The same rows, gathered into vectors.
    pub fn widened(&self, lanes: usize) -> Self {
        let widen = |types: &[Type]| types.iter().map(|&ty| Type { lanes, ..ty }).collect();
        let gather = |start: usize| {
            let rows = self.rows.iter().cycle().skip(start).take(lanes);
            let join = |part: fn(&Row) -> &[Value]| {
                let column = |index: usize| rows.clone().map(|row| part(row)[index][0]).collect();
                (0..part(&self.rows[0]).len()).map(column).collect()
            };
            Row { operands: join(|row| &row.operands), results: join(|row| &row.results) }
        };
        let rows = (0..self.rows.len()).step_by(lanes).map(gather).collect();
        Self {
            operands: widen(&self.operands),
            results: widen(&self.results),
            rows,
            ..self.clone()
        }
    }

    /// A table for each value of the last operand.
    pub fn columns(&self) -> impl Iterator<Item = (u64, Self)> {
        let last = |row: &Row| row.operands.last().and_then(|value| value[0]).unwrap();
        let values: std::collections::BTreeSet<_> = self.rows.iter().map(last).collect();
        values.into_iter().map(move |value| {
            let rows = self.rows.iter().filter(|row| last(row) == value).cloned().collect();
            (value, Self { rows, ..self.clone() })
        })
    }
}
