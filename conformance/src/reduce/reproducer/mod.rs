//! Writes a case as a C program that needs only the Level Zero headers.
//!
//! The program takes the same steps, and exits with 1 at the first expectation that does not hold.

mod memory;
mod modules;
mod replay;

use crate::case::{Action, Code, Element, Expect, Step};
use crate::harness::Target;
use crate::{Case, Mode};
use anyhow::{Result, bail};
use std::fmt::Write;

const SUPPORT: &str = include_str!("support.c");

/// Where the failure was seen.
pub struct Setting<'a> {
    pub target: &'a Target,
    pub mode: Mode,
    pub is_simulator: bool,
    /// False if the driver executes nothing, so that values are looked for in its native binaries.
    pub executes: bool,
}

/// Something that a step named, and the C variable that holds it.
struct Object {
    kind: Kind,
    name: String,
    variable: String,
    device: usize,
    /// For a kernel, the variable of its module.
    module: String,
    element: Element,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Module,
    Kernel,
    Buffer,
}

struct Program<'a> {
    case: &'a Case,
    setting: &'a Setting<'a>,
    objects: Vec<Object>,
    /// The inputs and the handles, at file scope.
    declarations: String,
    body: String,
    names_made: usize,
}

/// Appends a line to the current step.
macro_rules! emit {
    ($program:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $program.body += &format!("    {line}\n");
    }};
}
use emit;

pub fn write(case: &Case, setting: &Setting) -> Result<String> {
    let (objects, declarations, body) = Default::default();
    let mut program = Program { case, setting, objects, declarations, body, names_made: 0 };
    let mut calls = String::new();
    for (number, step) in (1..).zip(&case.steps) {
        writeln!(program.body, "\nstatic void step_{number}(void) {{")?;
        emit!(program, "puts(\"step {number}: {}\");", step.action.key());
        emit!(program, "ze_result_t result = ZE_RESULT_SUCCESS;");
        program.step(step)?;
        program.body += "}\n";
        writeln!(calls, "    step_{number}();")?;
    }
    let Program { declarations, body, .. } = program;
    let main =
        format!("int main(void) {{\n    start();\n{calls}    puts(\"PASS\");\n    return 0;\n}}\n");
    let code = format!("\n{declarations}{body}\n{main}");
    Ok(format!("{}\n{}{code}", preface(case, setting), helpers_for(&code)))
}

fn preface(case: &Case, setting: &Setting) -> String {
    let quoted = |word: &str| shlex::try_quote(word).map_or_else(|_| String::new(), Into::into);
    let mut words = Vec::new();
    if setting.is_simulator {
        words.extend(["zesim".to_owned(), "exec".to_owned()]);
        let mut options = setting.target.options.as_chunks().0.iter();
        let quirks = options.find(|[option, _]| option == "--quirk").map(|[_, quirks]| quirks);
        words.extend(quirks.map(|quirks| format!("--quirk {quirks}")));
        words.extend(case.device.as_ref().map(|device| format!("--device {}", quoted(device))));
        words.push("--".to_owned());
    } else {
        let variables = setting.target.variables.iter();
        words.extend(
            variables.map(|(name, value)| format!("{name}={}", quoted(&value.to_string_lossy()))),
        );
    }
    words.push("./reproducer".to_owned());
    let comment = format!(
        "{}\nIt fails on {}. To build and run it:\n\n    \
         cc reproducer.c -lze_loader -o reproducer\n    {}",
        case.title,
        setting.target.label,
        words.join(" ")
    );
    // Neither a title nor a path may end the comment or splice its lines.
    let lines = comment.replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?");
    let lines = lines.lines().map(|line| line.replace(|c: char| c.is_control() || c == '\\', " "));
    let lines: String =
        lines.map(|line| format!(" * {line}").trim_end().to_owned() + "\n").collect();
    format!("/*\n{lines} */")
}

/// The parts of `support.c` that `code` needs.
fn helpers_for(code: &str) -> String {
    let mut needed = String::new();
    for part in SUPPORT.rsplit("//@ ").take(SUPPORT.matches("\n//@ ").count()) {
        let (name, text) = part.split_once('\n').unwrap_or_default();
        let is_used =
            |code: &str| ["(", ")", ","].iter().any(|end| code.contains(&format!("{name}{end}")));
        if is_used(code) || is_used(&needed) {
            needed = format!("\n{text}{needed}");
        }
    }
    needed
}

/// A C string literal. Three octal digits end an escape, whatever follows.
fn literal(bytes: impl AsRef<[u8]>) -> String {
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", bytes.as_ref().iter().map(escape).collect::<String>())
}

/// A literal for data, which is easier to read in hexadecimal.
fn data_literal(bytes: &[u8]) -> String {
    let line = |bytes: &[u8]| bytes.iter().map(|byte| format!("\\x{byte:02x}")).collect::<String>();
    format!("\"{}\"", bytes.chunks(20).map(line).collect::<Vec<_>>().join("\"\n        \""))
}

impl Program<'_> {
    fn step(&mut self, step: &Step) -> Result<()> {
        let expect = &step.expect;
        match &step.action {
            Action::Create(it) => self.create(it, expect),
            Action::DynamicLink(it) => self.dynamic_link(it, expect),
            Action::Properties(it) => self.properties(it, expect),
            Action::InspectLinkage(it) => self.inspect_linkage(it, expect),
            Action::Kernel(it) => self.kernel(it, expect),
            Action::KernelName(it) => self.kernel_name(it, expect),
            Action::KernelNames(it) => self.kernel_names(it, expect),
            Action::BuildLog(it) => self.build_log(it, expect),
            Action::NativeBinary(it) => self.native_binary(it, expect),
            Action::FunctionPointer(it) => self.function_pointer(it, expect),
            Action::GlobalPointer(it) => self.global_pointer(it, expect),
            Action::Destroy(it) => self.destroy(it, expect),
            Action::Launch(it) => self.launch(it, expect),
            Action::Replay(it) => self.replay(it, expect),
            Action::Allocate(it) => self.allocate(it, expect),
            Action::Copy(it) => self.copy(it, expect),
            Action::Read(it) => self.read(it, expect),
            Action::Free(it) => self.free(it, expect),
            other => {
                bail!("the failure needs a `{}` step, which zesim cannot write in C", other.key())
            }
        }
    }

    fn new_name(&mut self, stem: &str) -> String {
        self.names_made += 1;
        format!("{stem}_{}", self.names_made)
    }

    /// Declares the variable for a new object.
    fn define(&mut self, kind: Kind, name: &str, device: usize) -> &mut Object {
        let number = self.objects.iter().filter(|it| it.kind == kind).count() + 1;
        let variable = format!("{kind:?}_{number}").to_lowercase();
        self.declarations += &match kind {
            Kind::Module => {
                format!(
                    "ze_module_handle_t {variable};\nze_module_build_log_handle_t {variable}_log;\n"
                )
            }
            Kind::Kernel => format!("ze_kernel_handle_t {variable};\n"),
            Kind::Buffer => format!("char *{variable};\n"),
        };
        let (name, module) = (name.to_owned(), String::new());
        self.objects.push_mut(Object { kind, name, variable, device, module, element: Element::U8 })
    }

    fn find(&self, kind: Kind, name: &str) -> Result<&Object> {
        match self.objects.iter().rfind(|it| it.kind == kind && it.name == name) {
            Some(object) => Ok(object),
            None => bail!("no earlier step names `{name}`"),
        }
    }

    fn variable(&self, kind: Kind, name: &str) -> Result<String> {
        Ok(self.find(kind, name)?.variable.clone())
    }

    /// Checks `result` and the log. After an error that is allowed, the step is over.
    fn settle(&mut self, call: &str, expect: &Expect) {
        let allowed = expect.result.as_deref().unwrap_or(&[Code::SUCCESS]);
        let differs = |code: &Code| match code {
            Code::AnyError => "result == ZE_RESULT_SUCCESS".to_owned(),
            &Code::SUCCESS => "result != ZE_RESULT_SUCCESS".to_owned(),
            // By number, since older headers lack some names.
            Code::Is(result) => format!("result != {:#x}", result.0),
        };
        let condition = allowed.iter().map(differs).collect::<Vec<_>>().join(" && ");
        let wanted = allowed.iter().map(Code::to_string).collect::<Vec<_>>().join(" or ");
        emit!(
            self,
            "if ({condition}) fail(\"the result of {call}\", \"{wanted}\", name_of(result));"
        );

        let subject = format!("\"the log of {call}\"");
        for (texts, is_wanted) in [(&expect.log, true), (&expect.log_lacks, false)] {
            for text in texts.as_deref().unwrap_or_default() {
                let (not, with) = if is_wanted { ("!", "with") } else { ("", "without") };
                let (text, wanted) = (literal(text), literal(format!("a log {with} `{text}`")));
                emit!(
                    self,
                    "if ({not}strstr(log_text, {text})) fail({subject}, {wanted}, \"another\");"
                );
            }
        }
        if let Some(is_empty) = expect.log_empty {
            let (not, wanted) = if is_empty { ("", "an empty log") } else { ("!", "some text") };
            let has_text = "log_text[strspn(log_text, \" \\t\\r\\n\")]";
            emit!(self, "if ({not}{has_text}) fail({subject}, \"{wanted}\", \"the opposite\");");
        }
        if allowed != [Code::SUCCESS] {
            emit!(self, "if (result != ZE_RESULT_SUCCESS) return;");
        }
    }
}
