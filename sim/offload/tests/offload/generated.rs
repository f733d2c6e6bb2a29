//! Seeded property tests.

use crate::craft::{self, SYCL_ID, SYCL_SECTION, SYCL_SIZES};
use crate::{corpus_file, manifest, payloads};
use fastrand::Rng;
use object::BinaryFormat;
use zesim_offload::{Property, State, Syclbin, WrapKind, images_in};

/// A random tree of containers. Its leaves are added to `leaves` in the order of the file.
fn nest(rng: &mut Rng, depth: u32, leaves: &mut Vec<Vec<u8>>) -> Vec<u8> {
    if depth == 0 {
        let name = rng.choice(["a1.spv", "a2.spv", "main.spv", "a2.bc"]).unwrap();
        leaves.push(corpus_file(&format!("bare/{name}")));
        return leaves.last().unwrap().clone();
    }
    let parts: Vec<_> = (0..rng.usize(1..3)).map(|_| nest(rng, depth - 1, leaves)).collect();
    let named = |name| parts.iter().map(|part| (name, part.as_slice())).collect::<Vec<_>>();
    let strings: &[_] = &[("triple", "spir64")];
    let entries: Vec<_> = parts.iter().map(|part| (0, strings, part.as_slice())).collect();
    let sizes = craft::words(&parts.iter().map(Vec::len).collect::<Vec<_>>());
    let sections = [(SYCL_SECTION, &parts.concat()[..]), (SYCL_SIZES, &sizes)];
    match rng.u8(..8) {
        0 => craft::archive(&named("same.o")),
        1 => craft::bundle(&named(SYCL_ID)),
        2 => craft::compressed(rng.u16(1..4), rng.bool(), &craft::bundle(&named(SYCL_ID))),
        3 => entries.iter().flat_map(|entry| craft::offload_binary(1, &[*entry])).collect(),
        4 => craft::offload_binary(2, &entries),
        5 => craft::elf(&sections),
        6 => craft::object_in(BinaryFormat::Coff, &sections),
        _ => zesim_offload::wrap(WrapKind::Sycl, &named("spir64")).unwrap(),
    }
}

#[test]
fn containers_nest_in_any_order() {
    for seed in 0..200 {
        let (mut rng, mut leaves) = (Rng::with_seed(seed), Vec::new());
        let file = nest(&mut rng, 1 + seed as u32 % 4, &mut leaves);
        assert!(payloads(&file) == leaves, "seed {seed}");
    }
}

fn each_real_file(mut check: impl FnMut(&str, Vec<u8>, &mut Rng)) {
    for (seed, file) in manifest().iter().enumerate() {
        let name = file["file"].as_str().unwrap();
        if name != "archive/thin.a" {
            check(name, corpus_file(name), &mut Rng::with_seed(seed as u64));
        }
    }
}

#[test]
fn a_mutated_file_is_read_or_refused_with_its_place() {
    each_real_file(|name, whole, rng| {
        for _ in 0..25 {
            let mut file = whole.clone();
            // Headers and tables gather at the two ends.
            let reach = rng.usize(1..=file.len());
            let at =
                if rng.bool() { rng.usize(..reach) } else { file.len() - 1 - rng.usize(..reach) };
            let value = rng.choice([0, 0xff, 0x80, file[at] ^ 1]).unwrap();
            file[at..].iter_mut().take(rng.usize(1..9)).for_each(|byte| *byte = value);
            let symbols = |images: Vec<zesim_offload::DeviceImage>| {
                images.iter().try_for_each(|image| image.symbols().map(drop))
            };
            if let Err(error) = images_in(name, &file).and_then(symbols) {
                let message = error.to_string();
                assert!(message.starts_with(name) && message.contains("offset 0x"), "{message}");
            }
        }
    });
}

#[test]
fn a_cut_file_never_yields_an_image_that_the_whole_one_lacks() {
    each_real_file(|name, whole, rng| {
        let all = payloads(&whole);
        for _ in 0..10 {
            let cut = rng.usize(..whole.len());
            for image in images_in(name, &whole[..cut]).unwrap_or_default() {
                assert!(all.contains(&image.data) || image.symbols().is_err(), "{name} at {cut}");
            }
        }
    });
}

#[test]
fn byte_properties_of_any_length_survive_the_text_form() {
    let mut rng = Rng::with_seed(1);
    let mut syclbin = Syclbin { state: State::Input, modules: vec![Default::default()] };
    for len in 0..40 {
        let value = Property::Bytes((0..len).map(|_| rng.u8(..)).collect());
        syclbin.modules[0].properties.insert("set", &format!("key {len}"), value);
    }
    assert_eq!(Syclbin::parse("test", &syclbin.to_bytes()).unwrap(), syclbin);
}
