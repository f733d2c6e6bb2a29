//! `zesim link`.

mod response;
mod text;
mod why;

use crate::console;
use anyhow::{Context, Result, bail, ensure};
use clap::error::ErrorKind;
use clap::{ArgMatches, Args as _, FromArgMatches};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use text::{is_text, read_text};
use zesim_conformance::notice::Notice;
use zesim_conformance::output;
use zesim_offload::{Input, Request, Selected, Selection};
use zesim_spirv::{LinkInput, LinkOptions, Linked, Module, demangle};

#[derive(clap::Args)]
#[command(args_override_self = true, override_usage = "zesim link [OPTIONS] <INPUT>... -o <FILE>")]
pub struct Args {
    /// SPIR-V (.spv or .spvasm), objects, archives and other containers, or @FILE for more
    /// arguments
    #[arg(value_name = "INPUT", required_unless_present = "libraries")]
    files: Vec<PathBuf>,
    /// Where to write the module; as text if the name ends in .spvasm
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Look for -l libraries in DIR
    #[arg(short = 'L', value_name = "DIR")]
    library_dirs: Vec<PathBuf>,
    /// Link against libNAME.a, or with -l:FILE against FILE
    #[arg(short = 'l', value_name = "NAME")]
    libraries: Vec<String>,
    /// Take every member of every archive
    #[arg(long)]
    whole_archive: bool,
    /// Take the archive member that defines this host or device symbol
    #[arg(short, long, value_name = "SYMBOL")]
    undefined: Vec<String>,
    /// The device target to link, if the inputs have several
    #[arg(long, value_name = "T")]
    target: Option<String>,
    /// Keep the exports as well as the kernels
    #[arg(long)]
    library: bool,
    /// Leave imports that no input defines for a later link
    #[arg(long)]
    allow_unresolved: bool,
    /// Say what brings a symbol or an archive member into the link; part of a name will do
    #[arg(long, value_name = "SYMBOL")]
    why: Vec<String>,
    /// The translator for LLVM bitcode [default: llvm-spirv on PATH or beside icpx]
    #[arg(long, value_name = "FILE")]
    llvm_spirv: Option<PathBuf>,
}

/// The command line is parsed again here, with its response files expanded.
pub fn run(_: Args) -> Result<ExitCode> {
    let mut command = Args::augment_args(clap::Command::new("zesim link"));
    let matches =
        command.try_get_matches_from_mut(response::expand(std::env::args_os().skip(1))?)?;
    let args = Args::from_arg_matches(&matches)?;
    let no_output = || command.error(ErrorKind::MissingRequiredArgument, "`-o <FILE>` is required");
    let output = args.output.as_deref().ok_or_else(no_output)?;

    let mut selection = zesim_offload::select(&args.request(&matches)?)?;
    selection.warnings.iter().for_each(console::warn);
    ensure!(!selection.images.is_empty(), "the link takes no device code from these inputs");
    let questions = why::Questions::new(&args.why, &selection);
    let modules = parse_images(&mut selection)?;
    let inputs: Vec<_> = modules.iter().map(|(name, module)| LinkInput { name, module }).collect();

    let options = LinkOptions {
        library: args.library,
        allow_unresolved: args.allow_unresolved,
        merge_kernels: true,
    };
    questions.answer(&inputs, options)?;
    match zesim_spirv::link(&inputs, options) {
        Ok(linked) => {
            warn_about(&linked, &inputs, options);
            write_module(output, &linked)?;
            Ok(ExitCode::SUCCESS)
        }
        Err(log) => {
            console::write_line(log);
            Ok(ExitCode::FAILURE)
        }
    }
}

impl Args {
    fn request(&self, matches: &ArgMatches) -> Result<Request> {
        let positions = |id| matches.indices_of(id).into_iter().flatten();
        let files = self.files.iter().map(|path| file_input(path));
        let libraries = self.libraries.iter().map(|name| Ok(Input::Library(name.clone())));
        let mut inputs: Vec<_> =
            positions("files").zip(files).chain(positions("libraries").zip(libraries)).collect();
        inputs.sort_by_key(|(position, _)| *position);
        Ok(Request {
            inputs: inputs.into_iter().map(|(_, input)| input).collect::<Result<_>>()?,
            library_dirs: self.library_dirs.clone(),
            whole_archive: self.whole_archive,
            undefined: self.undefined.clone(),
            target: self.target.clone(),
            llvm_spirv: self.llvm_spirv.clone(),
        })
    }
}

fn file_input(path: &Path) -> Result<Input> {
    if !is_text(path) {
        return Ok(Input::File(path.to_owned()));
    }
    let name = path.display().to_string();
    let module = Module::from_text(&read_text(path)?).with_context(|| name.clone())?;
    Ok(Input::Module { name, spirv: module.to_bytes() })
}

/// Takes the images, so that each one's bytes are freed as soon as it is parsed.
fn parse_images(selection: &mut Selection) -> Result<Vec<(String, Module)>> {
    let parse = |selected: Selected| {
        let module =
            Module::parse(selected.image.spirv()?).with_context(|| selected.name.clone())?;
        Ok((selected.name, module))
    };
    let parsed: Vec<Result<_>> =
        std::mem::take(&mut selection.images).into_par_iter().map(parse).collect();
    parsed.into_iter().collect()
}

fn warn_about(linked: &Linked, inputs: &[LinkInput], options: LinkOptions) {
    if !options.library && inputs.iter().all(|input| input.module.kernels().next().is_none()) {
        console::warn("the inputs have no kernels; pass --library to keep their exports");
    }
    for import in &linked.unresolved {
        let name = demangle(&import.name);
        console::tell(Notice::Note(format!("`{name}` is left for a later link")));
    }
}

fn write_module(path: &Path, linked: &Linked) -> Result<()> {
    if !is_text(path) {
        return output::write(path, linked.as_bytes());
    }
    match linked.to_module() {
        Ok(module) => output::write(path, zesim_spirv::disassemble(&module)),
        Err(error) => bail!("cannot print {}: {error}", path.display()),
    }
}
