//! The inputs of modules and programs.

use super::checked::{Checked, each, require, valid};
use crate::case::{Case, Constant, Data, Input};

pub(super) fn input(case: &Case, input: &Input) -> Checked {
    if let Some(file) = &input.file {
        let problem = format!("{} is not beside the case or in a `search` folder", file.display());
        require(case.resolve(file).is_file(), "file", problem)?;
    }
    if input.native_of.is_none() {
        valid("", input.read(case, None).map_err(|error| error.to_string()))?;
    }
    constants(input.constants.as_deref())
}

pub(super) fn constants(constants: Option<&[Constant]>) -> Checked {
    each("constants", constants.unwrap_or_default(), |it| {
        if it.null_pointer { Ok(()) } else { has_values(it.data()) }
    })
}

pub(super) fn has_values(data: Result<Option<Data>, String>) -> Checked {
    valid("", Data::required(data)).map(drop)
}
