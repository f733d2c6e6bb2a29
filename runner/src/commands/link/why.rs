//! `--why`.

use std::io::{self, Write};
use zesim_offload::Selection;
use zesim_spirv::{LinkInput, LinkOptions, demangle, meant_by, why_kept};

/// The most symbols to explain for one name.
const SHOWN: usize = 10;

pub struct Questions<'a> {
    asked: &'a [String],
    /// A copy, since the link consumes the images.
    selection: Option<Selection>,
}

impl<'a> Questions<'a> {
    pub fn new(asked: &'a [String], selection: &Selection) -> Self {
        Self { asked, selection: (!asked.is_empty()).then(|| selection.clone()) }
    }

    pub fn answer(&self, inputs: &[LinkInput], options: LinkOptions) -> io::Result<()> {
        let Some(selection) = &self.selection else { return Ok(()) };
        let mut names = selection.names();
        for LinkInput { module, .. } in inputs {
            let functions = module.functions().map(|function| function.id);
            let ids = functions.chain(module.symbols().map(|symbol| symbol.id));
            names.extend(ids.map(|id| module.label(id)).filter(|name| !name.starts_with('%')));
        }
        let out = &mut io::stdout().lock();
        for asked in self.asked {
            let mut meant = meant_by(asked, &names);
            // A member may also be named with its archive.
            if meant.is_empty() && selection.why(asked).is_some() {
                meant.push(asked);
            }
            if meant.is_empty() {
                writeln!(out, "no symbol matches, so nothing in the link reaches `{asked}`")?;
            }
            for name in meant.iter().take(SHOWN) {
                explain(out, name, selection.why(name), inputs, options)?;
            }
            if let Some(more @ 1..) = meant.len().checked_sub(SHOWN) {
                writeln!(out, "and {more} more symbols match `{asked}`")?;
            }
        }
        Ok(())
    }
}

fn explain(
    out: &mut impl Write,
    name: &str,
    member_reason: Option<String>,
    inputs: &[LinkInput],
    options: LinkOptions,
) -> io::Result<()> {
    // Inputs that cannot be merged are reported by the link itself.
    let Ok(chain) = why_kept(inputs, options, name) else { return Ok(()) };
    if let Some(reason) = &member_reason {
        writeln!(out, "{}", reason.trim_end())?;
    }
    match chain {
        Some(chain) => {
            writeln!(out, "`{}` is in the output because of:", demangle(name))?;
            for (depth, step) in chain.iter().enumerate() {
                let arrow = if depth == 0 { "  " } else { "->" };
                writeln!(out, "  {arrow} {} in {}", demangle(&step.name), step.input)?;
            }
            Ok(())
        }
        None if member_reason.is_some() => Ok(()),
        None => writeln!(out, "nothing in the link reaches `{}`", demangle(name)),
    }
}
