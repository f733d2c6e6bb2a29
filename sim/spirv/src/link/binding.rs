//! Decides whether a definition can stand for an import.

use super::types::{Likeness, Type, address_space};
use super::{LinkInput, Mismatch};
use crate::{Function, Id, Module, Op};
use spirv::{Decoration, FunctionParameterAttribute as Attribute};

/// Checks that the symbol `export` can stand for the symbol `import`, as the static linker does.
/// Pointers may differ in what they point at, and a variable may be larger than its import.
///
/// # Panics
/// If an id is not that of a [`Symbol`](crate::Symbol) in its module.
pub fn check_binding(
    importer: LinkInput,
    import: Id,
    exporter: LinkInput,
    export: Id,
) -> Result<(), Box<Mismatch>> {
    let (wanted, found) =
        (Entity::new(importer.module, import), Entity::new(exporter.module, export));
    let outcome = match (&wanted, &found) {
        (Entity::Function(wanted), Entity::Function(found)) => check_functions(wanted, found),
        (Entity::Variable(wanted), Entity::Variable(found)) => check_variables(wanted, found),
        _ => Err("one is a function and the other a variable".to_owned()),
    };
    outcome.map_err(|reason| {
        Box::new(Mismatch {
            name: importer.module.label(import),
            reason,
            importer: importer.name.to_owned(),
            imported: wanted.describe(),
            exporter: exporter.name.to_owned(),
            exported: found.describe(),
        })
    })
}

enum Entity<'a> {
    Function(Callable<'a>),
    Variable(Variable<'a>),
}

struct Callable<'a> {
    function: Function<'a>,
    signature: Type<'a>,
}

struct Variable<'a> {
    storage_class: u32,
    contents: Option<Type<'a>>,
}

impl<'a> Entity<'a> {
    fn new(module: &'a Module, id: Id) -> Self {
        if let Some(function) = module.function(id) {
            let signature = Type { module, id: function.header.operands()[1] };
            return Self::Function(Callable { function, signature });
        }
        let variable = module.defined(id);
        let pointer = Type { module, id: variable.words()[1] };
        let contents = match variable.op() {
            Op::UntypedVariableKHR => variable.operands().get(1).map(|&id| pointer.with(id)),
            _ => pointer.pointee(),
        };
        Self::Variable(Variable { storage_class: variable.operands()[0], contents })
    }

    fn describe(&self) -> String {
        match self {
            Self::Function(callable) => format!("function {}", callable.signature.describe()),
            Self::Variable(Variable { storage_class, contents }) => {
                let contents = contents.map_or("void".to_owned(), Type::describe);
                format!("variable {} {contents}", address_space(*storage_class))
            }
        }
    }
}

impl<'a> Callable<'a> {
    fn result(&self) -> Type<'a> {
        self.signature.with(self.signature.definition().operands()[0])
    }

    /// Each parameter's type, and the size of the object that it passes by value, if it does.
    fn parameters(&self) -> impl Iterator<Item = (Type<'a>, Option<u64>)> {
        let types = self.signature.definition().operands()[1..].iter();
        types.zip(self.function.parameters()).map(|(&id, parameter)| {
            let declared = self.signature.with(id);
            let by_value = declared.module.annotations(parameter.words()[2]).any(|annotation| {
                annotation.decoration == Decoration::FuncParamAttr as u32
                    && [Attribute::ByVal as u32, Attribute::Sret as u32]
                        .contains(&annotation.operands[0])
            });
            (declared, declared.pointee().filter(|_| by_value).and_then(Type::size))
        })
    }

    fn arity(&self) -> usize {
        self.signature.definition().operands().len() - 1
    }
}

fn check_functions(wanted: &Callable, found: &Callable) -> Result<(), String> {
    if wanted.arity() != found.arity() {
        return Err(format!("the parameter counts are {} and {}", wanted.arity(), found.arity()));
    }
    for (number, (wanted, found)) in (1..).zip(wanted.parameters().zip(found.parameters())) {
        if !wanted.0.is_like(found.0, Likeness::SameLayout) {
            return Err(format!("parameter {number} differs"));
        }
        if let (Some(wanted), Some(found)) = (wanted.1, found.1)
            && wanted != found
        {
            return Err(format!("parameter {number} is an object of {wanted} or of {found} bytes"));
        }
    }
    if !wanted.result().is_like(found.result(), Likeness::SameLayout) {
        return Err("the return types differ".to_owned());
    }
    Ok(())
}

fn check_variables(wanted: &Variable, found: &Variable) -> Result<(), String> {
    if wanted.storage_class != found.storage_class {
        return Err("the storage classes differ".to_owned());
    }
    match (wanted.contents.and_then(Type::size), found.contents.and_then(Type::size)) {
        (Some(wanted), Some(found)) if found < wanted => {
            Err(format!("the definition has {found} bytes, but {wanted} are expected"))
        }
        _ => Ok(()),
    }
}
