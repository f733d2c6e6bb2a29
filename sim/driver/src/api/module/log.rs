//! Build logs.

use crate::caller::Out;
use crate::error::require;
use crate::{Result, handles};
use std::sync::Arc;
use zesim_abi::*;

/// The text with its NUL. It owes nothing to its module, so either may be destroyed first.
pub(crate) struct BuildLog(Vec<c_char>);

impl BuildLog {
    pub(super) fn hand_out(text: &str, out: Option<Out<ze_module_build_log_handle_t>>) {
        if let Some(out) = out {
            out.set(handles::create(Arc::new(Self(c_string(text)))));
        }
    }
}

pub(crate) fn zeModuleBuildLogGetString(
    log: Arc<BuildLog>,
    size: Out<usize>,
    buffer: Option<Out<c_char>>,
) -> Result<()> {
    copy_whole(&log.0, size, buffer)
}

pub(crate) fn zeModuleBuildLogDestroy(log: ze_module_build_log_handle_t) -> Result<()> {
    handles::destroy(log)
}

pub(super) fn c_string(text: &str) -> Vec<c_char> {
    text.bytes().chain([0]).map(|byte| byte as c_char).collect()
}

/// Answers a query for data that is no use in part. A size of 0, or no buffer, asks for the size.
pub(super) fn copy_whole<T: Copy>(
    data: &[T],
    size: Out<usize>,
    buffer: Option<Out<T>>,
) -> Result<()> {
    if let Some(buffer) = buffer
        && let (room @ 1.., needed) = (size.get(), data.len())
    {
        require!(
            room >= needed,
            INVALID_SIZE,
            "the buffer has {room} bytes, and {needed} are needed"
        );
        // SAFETY: the caller said that it has room for them all.
        data.iter().enumerate().for_each(|(index, &item)| unsafe { buffer.at(index) }.set(item));
    }
    size.set(data.len());
    Ok(())
}
