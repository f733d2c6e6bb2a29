//! As much of a mangled name as overloads of the built-ins depend on.

use smallvec::SmallVec;

/// What a parameter is made of, or points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Element {
    Signed,
    Unsigned,
    Float,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Parameter {
    pub(super) element: Element,
    pub(super) is_pointer: bool,
}

pub(super) struct Function<'a> {
    pub(super) name: &'a str,
    pub(super) parameters: SmallVec<[Parameter; 6]>,
}

impl<'a> Function<'a> {
    /// Reads the name of a function that is in no namespace.
    pub(super) fn parse(symbol: &'a str) -> Option<Self> {
        let mut rest = symbol.strip_prefix("_Z")?;
        let mut function = Self { name: take_name(&mut rest)?, parameters: SmallVec::new() };
        while !matches!(rest, "" | "v" | "z") {
            let previous = function.parameters.last().map_or(Element::Other, |last| last.element);
            let Some(parameter) = take_parameter(&mut rest, previous) else {
                function.parameters.push(Parameter { element: Element::Other, is_pointer: false });
                break;
            };
            function.parameters.push(parameter);
        }
        Some(function)
    }

    pub(super) fn element(&self, index: usize) -> Element {
        self.parameters.get(index).map_or(Element::Other, |parameter| parameter.element)
    }

    /// One of three choices, as the first parameter is signed, unsigned or floating-point.
    pub(super) fn overload<T>(&self, [signed, unsigned, float]: [T; 3]) -> Option<T> {
        match self.element(0) {
            Element::Signed => Some(signed),
            Element::Unsigned => Some(unsigned),
            Element::Float => Some(float),
            Element::Other => None,
        }
    }
}

/// Takes a name that has its length before it.
fn take_name<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let (length, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    let (name, after) = after.split_at_checked(length.parse().ok()?)?;
    *rest = after;
    Some(name)
}

/// Built-ins only refer back to the type of the parameter before, whose element is `previous`.
fn take_parameter(rest: &mut &str, previous: Element) -> Option<Parameter> {
    let mut is_pointer = false;
    let element = loop {
        if rest.starts_with(|c: char| c.is_ascii_digit()) {
            take_name(rest)?;
            break Element::Other;
        }
        let (code, after) = rest.split_at_checked(if rest.starts_with('D') { 2 } else { 1 })?;
        *rest = after;
        match code {
            "P" => is_pointer = true,
            "K" | "V" | "r" => {}
            "U" => _ = take_name(rest)?,
            "Dv" | "DF" | "S" => {
                *rest = rest.split_once('_')?.1;
                match code {
                    "DF" => break Element::Float,
                    "S" => break previous,
                    _ => {}
                }
            }
            "a" | "c" | "s" | "i" | "l" | "x" => break Element::Signed,
            "b" | "h" | "t" | "j" | "m" | "y" => break Element::Unsigned,
            "Dh" | "f" | "d" => break Element::Float,
            "v" => break Element::Other,
            _ => return None,
        }
    };
    Some(Parameter { element, is_pointer })
}
