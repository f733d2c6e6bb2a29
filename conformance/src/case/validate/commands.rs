//! What makes a step about commands or images wrong.

use super::checked::{Checked, require};
use crate::case::{Append, Image, ImageCopy, List};

pub(super) fn list(list: &List) -> Checked {
    require(
        list.immediate || !list.synchronous,
        "synchronous",
        "only an immediate list can be that",
    )
}

pub(super) fn append(append: &Append) -> Checked {
    let events = usize::from(!append.after.is_empty()) + usize::from(append.signal.is_some());
    let commands = append.commands();
    require(
        commands == 1 || commands == 0 && events == 1,
        "",
        "give one of `copy`, `fill`, `launch`, `copy_image`, `barrier` and `reset`, \
         or only `after`, or only `signal`",
    )?;
    require(append.reset.is_none() || events == 0, "reset", "a reset has no `after` or `signal`")?;
    if let Some(launch) = &append.launch {
        let expects = launch.args.iter().any(|it| it.expects());
        require(
            !expects,
            "launch.args",
            "nothing waits for this launch: `read` its buffers later",
        )?;
        let problem = "give the step an `after` instead";
        require(!launch.after_unsignalled_event, "launch.after_unsignalled_event", problem)?;
    }
    append.copy_image.iter().try_for_each(image_copy)
}

fn image_copy(copy: &ImageCopy) -> Checked {
    let longest = copy.size.len().max(copy.from_origin.len()).max(copy.to_origin.len());
    require(longest <= 3, "copy_image", "there are at most three axes")?;
    require(longest == 0 || !copy.size.is_empty(), "copy_image", "an origin needs a `size`")
}

pub(super) fn image(image: &Image) -> Checked {
    let most = if image.layers.is_some() { 2 } else { 3 };
    let problem = "an image has one to three dimensions, and an array one or two";
    require((1..=most).contains(&image.size.len()), "size", problem)?;
    require(image.layout().is_some(), "channels", "no layout has channels of these bits")
}
