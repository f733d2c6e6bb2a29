//! The listing for people: members, then images, then names, each level indented.

use super::rows::{ForeignRow, ImageRow, Row, images};
use std::io::{self, Write};
use zesim_offload::Printable;
use zesim_spirv::demangle;

pub(super) fn write(out: &mut impl Write, file: &str, rows: &[Row]) -> io::Result<()> {
    match images(rows).count() {
        0 => writeln!(out, "{file}: no device images")?,
        1 => writeln!(out, "{file}: 1 device image")?,
        count => writeln!(out, "{file}: {count} device images")?,
    }
    for (index, row) in rows.iter().enumerate() {
        match row {
            Row::Member(origin) => {
                let has_children = rows.get(index + 1).is_some_and(|next| depth(next) > depth(row));
                let note = if has_children { "" } else { ": no device code" };
                line(out, depth(row), &format!("{}{note}", origin.member().unwrap_or_default()))?;
            }
            Row::Image(image) => write_image(out, depth(row), image)?,
            Row::Foreign(ForeignRow { place, description, size }) => {
                let section = place.section.as_ref().map(|name| format!(", section {name}"));
                let section = section.unwrap_or_default();
                line(out, depth(row), &format!("foreign: {description}, {size} bytes{section}"))?;
            }
        }
    }
    Ok(())
}

fn depth(row: &Row) -> usize {
    match row {
        Row::Member(origin) => origin.members.len(),
        Row::Image(image) => image.place.depth + 1,
        Row::Foreign(foreign) => foreign.place.depth + 1,
    }
}

fn line(out: &mut impl Write, depth: usize, text: &str) -> io::Result<()> {
    writeln!(out, "{}{}", "  ".repeat(depth), Printable(text))
}

fn write_image(out: &mut impl Write, depth: usize, image: &ImageRow) -> io::Result<()> {
    line(out, depth, &heading(image))?;
    let mut detail = |label: &str, text: &str| line(out, depth + 1, &format!("{label:<7} {text}"));
    image.problem.iter().try_for_each(|_| detail("damaged", "its names cannot be read"))?;
    if let Some(native) = &image.native {
        native.devices.iter().try_for_each(|device| detail("device", device))?;
        native.build_flags.iter().try_for_each(|flags| detail("flags", flags))?;
        let embedded = native.spirv_size.map(|size| format!("{size} bytes embedded"));
        detail("SPIR-V", embedded.as_deref().unwrap_or("none embedded"))?;
    }
    let lists =
        [("kernel", &image.kernels), ("export", &image.exports), ("import", &image.imports)];
    for (label, names) in lists {
        for name in names {
            match demangle(name) {
                plain if plain == *name => detail(label, name)?,
                plain => detail(label, &format!("{plain}  [{name}]"))?,
            }
        }
    }
    Ok(())
}

fn heading(image: &ImageRow) -> String {
    let mut target = match (image.offload.as_str(), image.target.as_str()) {
        ("", "") => "any target".to_owned(),
        ("", only) | (only, "") => only.to_owned(),
        (offload, triple) => format!("{offload}-{triple}"),
    };
    if let Some(arch) = image.arch.as_ref().filter(|arch| !arch.is_empty()) {
        target += &format!(" ({arch})");
    }
    let foreign = if image.is_foreign { "foreign " } else { "" };
    let compressed = image.compressed.map(|method| format!(", {method}")).unwrap_or_default();
    let ImageRow { kind, size, container, .. } = image;
    format!("{target}: {foreign}{kind}, {size} bytes, {container}{compressed}")
}
