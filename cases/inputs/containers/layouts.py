"""A second reader of the containers, for manifest.py. It trusts its input."""

import hashlib
import re
import subprocess
import zlib
from collections.abc import Iterator
from pathlib import Path
from struct import calcsize, iter_unpack, pack_into, unpack_from
from typing import Any, NamedTuple

BUNDLE, SIZES = "__CLANG_OFFLOAD_BUNDLE__", "__CLANG_OFFLOAD_BUNDLE_SIZE__"
SPIRV, BITCODE, ELF, COFF = b"\x03\x02\x23\x07", b"BC\xc0\xde", b"\x7fELF", b"\x64\x86"
OFFLOAD, SYCLBIN, ZSTD = b"\x10\xff\x10\xad", b"IBYS", b"\x28\xb5\x2f\xfd"
ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

# An image's `data`, and its keys in the manifest.
Image = dict[str, Any]
PropertySets = dict[str, Any]


class Section(NamedTuple):
    name: str
    data: bytes
    kind: int = 0
    is_loaded: bool = False
    link: int = 0
    info: int = 0


def cstr(b: bytes, at: int) -> str:
    return b[at : b.index(0, at)].decode()


def up(n: int, to: int) -> int:
    return -(-n // to) * to


def unzstd(b: bytes) -> bytes:
    return subprocess.run(["zstd", "-dc"], input=b, capture_output=True, check=True).stdout


def image(data: bytes, container: str, target: str, **more: object) -> Image:
    return {"data": data, "container": container, "target": target, **more}


def members(path: Path) -> Iterator[tuple[str, bytes]]:
    b = path.read_bytes()
    thin, at, names = b[:8] == b"!<thin>\n", 8, b""
    while at < len(b):
        assert b[at + 58 : at + 60] == b"`\n"
        name, size = b[at : at + 16].decode().rstrip(" "), int(b[at + 48 : at + 58])
        special = name in ("/", "//", "/SYM64/")
        stored = size if special or not thin else 0
        data, at = b[at + 60 : at + 60 + stored], up(at + 60 + stored, 2)
        if name == "//":
            names = data
        if special:
            continue
        if name.startswith("#1/"):
            n = int(name[3:])
            name, data = data[:n].rstrip(b"\0").decode(), data[n:]
        elif name.startswith("/"):
            name = re.split(rb"/\n|\0", names[int(name[1:].rstrip(" /")) :])[0].decode()
        else:
            name = name.rstrip("/")
        if not name.startswith("__.SYMDEF"):
            yield name, (path.parent / name).read_bytes() if thin else data


def sections(b: bytes) -> list[Section]:
    """The sections of an ELF64 or COFF file."""
    if b[:2] == COFF:
        count, _, symbols, symbol_count, optional = unpack_from("<HIIIH", b, 2)
        found = []
        for at in range(20 + optional, 20 + optional + 40 * count, 40):
            name, size, offset = unpack_from("<8s8xII", b, at)
            name = name.rstrip(b"\0").decode()
            if name.startswith("/"):
                name = cstr(b, symbols + 18 * symbol_count + int(name[1:]))
            found.append(Section(name, b[offset : offset + size]))
        return found
    table, count, names = unpack_from("<Q12xHH", b, 40)
    headers = [unpack_from("<IIQ8xQQII", b, table + 64 * i) for i in range(count)]
    return [
        Section(
            cstr(b, headers[names][3] + name), b[at : at + size], kind, bool(flags & 2), link, info
        )
        for name, kind, flags, at, size, link, info in headers
    ]


def split(b: bytes) -> Iterator[bytes]:
    """Cuts a concatenation of SPIR-V and bitcode modules; anything else stays whole."""
    while b:
        if b[:4] == SPIRV:
            n = 20
            while n < len(b) and b[n : n + 4] not in (SPIRV, BITCODE):
                n += 4 * unpack_from("<H", b, n + 2)[0]
        elif b[:4] == BITCODE:
            n = 4
            while n < len(b) and b[n : n + 4] not in (SPIRV, BITCODE):
                assert b[n] & 3 == 1
                n += 8 + 4 * unpack_from("<I", b, n + 4)[0]
        else:
            n = len(b)
        assert n <= len(b)
        yield b[:n]
        b = b[n:]


def bundled(data: bytes, container: str, bundle_id: str) -> list[Image]:
    offload, target = bundle_id.split("-", 1)
    return [] if offload == "host" else [image(data, container, target, offload=offload)]


def binary_bundle(b: bytes, container: str) -> list[Image]:
    found, at = [], 32
    for _ in range(unpack_from("<Q", b, 24)[0]):
        offset, size, n = unpack_from("<QQQ", b, at)
        found += bundled(b[offset : offset + size], container, b[at + 24 : at + 24 + n].decode())
        at += 24 + n
    return found


def compressed_bundle(b: bytes) -> list[Image]:
    version, method = unpack_from("<HH", b, 4)
    layout = {1: "<I8s", 2: "<II8s", 3: "<QQ8s"}[version]
    *total, size, digest = unpack_from(layout, b, 8)
    packed = b[8 + calcsize(layout) : total[0] if total else None]
    raw = unzstd(packed) if method else zlib.decompress(packed)
    assert len(raw) == size and hashlib.md5(raw).digest()[:8] == digest
    return binary_bundle(raw, f"ccob-v{version}")


def property_text(b: bytes) -> PropertySets:
    sets: PropertySets = {}
    for line in b.decode().splitlines():
        if line.startswith("["):
            current = sets.setdefault(line[1:-1], {})
            continue
        [(key, kind, value)] = re.findall(r"^(.*?)=([12])\|(.*)", line)
        if kind == "1":
            current[key] = int(value)
        else:
            bits = sum(ALPHABET.index(c) << 6 * i for i, c in enumerate(value))
            raw = bits.to_bytes(len(value) * 6 // 8, "little")
            assert len(raw) == 8 + up(unpack_from("<Q", raw)[0], 8) // 8
            current[key] = raw[8:]
    return sets


def symbols(sets: PropertySets) -> dict[str, list[str]]:
    names = {
        "kernels": "kernel names",
        "exports": "exported symbols",
        "imports": "imported symbols",
    }
    return {
        key: sorted(sets[f"SYCL/{name}"]) for key, name in names.items() if sets.get(f"SYCL/{name}")
    }


def syclbin(b: bytes) -> Iterator[Image]:
    version, modules, irs, natives, text_size, binary_size, *header = unpack_from(
        "<IIII4xQQQQ", b, 4
    )
    assert version == 1
    ir = 56 + 32 * modules
    native = ir + 32 * irs
    text = native + 32 * natives
    binary = up(text + text_size, 8)
    assert len(b) - 8 < binary + binary_size <= len(b)

    def properties(offset: int, size: int) -> PropertySets:
        return property_text(b[text + offset : text + offset + size])

    state = ("input", "object", "executable")[
        properties(*header)["SYCLBIN/global metadata"]["state"]
    ]
    for module in range(modules):
        *shared, ir_n, ir_first, native_n, native_first = unpack_from(
            "<QQIIII", b, 56 + 32 * module
        )
        for table, base, first, n in (
            ("ir", ir, ir_first, ir_n),
            ("native", native, native_first, native_n),
        ):
            for i in range(first, first + n):
                *metadata, offset, size = unpack_from("<QQQQ", b, base + 32 * i)
                (own,) = properties(*metadata).values()
                arch = {"arch": own["arch"].decode()} if "arch" in own else {}
                data = b[binary + offset : binary + offset + size]
                found = image(data, "syclbin-v1", own["target"].decode(), offload="sycl", **arch)
                found.update(state=state, abstract_module=module, table=table)
                yield found | symbols(properties(*shared))


def offload_binaries(b: bytes) -> list[Image]:
    found: list[Image] = []
    while b[:4] == OFFLOAD:
        version, size, entry, entry_size = unpack_from("<IQQQ", b, 4)
        assert (version, entry_size, size % 8) == (1, 40, 0)
        producer, strings, n, offset, length = unpack_from("<2xH4xQQQQ", b, entry)
        keys = {
            cstr(b, k): cstr(b, v) for k, v in iter_unpack("<QQ", b[strings : strings + 16 * n])
        }
        data, b = b[offset : offset + length], b[size:]
        if data[:4] == SYCLBIN:
            found += syclbin(data)
            continue
        offload = {1: "openmp", 2: "cuda", 3: "hip", 4: "hip", 8: "sycl"}[producer]
        arch = {"arch": keys["arch"]} if "arch" in keys else {}
        found += openmp_elf(image(data, "offload-binary", keys["triple"], offload=offload, **arch))
    assert not b.strip(b"\0")
    return found


def openmp_elf(outer: Image) -> list[Image]:
    b = outer["data"]
    inner = (
        [s.data for s in sections(b) if s.name.startswith("__openmp_offload_spirv_")]
        if b[:4] == ELF
        else []
    )
    return [dict(outer, data=data, outer=b, inside="openmp-elf") for data in inner] or [outer]


def is_relocatable(b: bytes) -> bool:
    return b[16:18] == b"\1\0"


def object_memory(b: bytes) -> tuple[bytes, int]:
    """An object as loaded, pointers relocated, and the lowest address that holds data."""
    every, base, memory = sections(b), {}, bytearray(4096)
    for index, section in enumerate(every):
        if section.is_loaded:
            base[index] = len(memory)
            memory += section.data.ljust(up(len(section.data), 16), b"\0")
    for section in every:
        if section.kind == 4 and section.info in base:
            for offset, kind, symbol, addend in iter_unpack("<QIIq", section.data):
                index, value = unpack_from("<HQ", every[section.link].data, 24 * symbol + 6)
                if kind == 1 and index in base:
                    pack_into(
                        "<Q", memory, base[section.info] + offset, base[index] + value + addend
                    )
    return bytes(memory), 4096


def linked_memory(b: bytes) -> tuple[bytes, int]:
    """The same for an executable or a shared library."""
    table, count = unpack_from("<Q16xH", b, 32)
    headers = [unpack_from("<I4xQQ8xQ", b, table + 56 * i) for i in range(count)]
    loads = [(address, b[at : at + size]) for kind, at, address, size in headers if kind == 1]
    memory = bytearray(max(address + len(data) for address, data in loads))
    for address, data in loads:
        memory[address : address + len(data)] = data
    for dynamic in (b[at : at + size] for kind, at, _, size in headers if kind == 2):
        tags = {tag: value for tag, value in iter_unpack("<QQ", dynamic)}
        rela = bytes(memory[tags.get(7, 0) : tags.get(7, 0) + tags.get(8, 0)])
        for at, kind, _, addend in iter_unpack("<QIIq", rela):
            if kind == 8:
                pack_into("<q", memory, at, addend)
    return bytes(memory), loads[0][0]


def sycl_image(memory: bytes, record: int) -> Image:
    form, target, start, stop, first, last = unpack_from("<3xB4xQ32xQQ16xQQ", memory, record)
    sets = {
        cstr(memory, name): [
            cstr(memory, unpack_from("<Q", memory, at)[0]) for at in range(begin, end, 32)
        ]
        for name, begin, end in iter_unpack("<QQQ", memory[first:last])
    }
    found = image(memory[start:stop], "sycl-wrapper", cstr(memory, target), offload="sycl")
    assert (form == 4) == found["data"].startswith(ZSTD)
    if form == 4:
        found.update(data=unzstd(found["data"]), compressed="zstd")
    return found | symbols(sets)


def wrapped(b: bytes) -> Iterator[Image]:
    memory, low = object_memory(b) if is_relocatable(b) else linked_memory(b)
    for at in range(low, len(memory) - 31, 8):
        head, table, *entries = unpack_from("<QQQQ", memory, at)
        if not low < table < len(memory) - 32 or table % 8 or not 0 < head < 1 << 32:
            continue
        if head & 0xFFFF == 1 and head >> 16 and memory[table : table + 3] == b"\x02\x00\x04":
            yield from (sycl_image(memory, table + 96 * i) for i in range(head >> 16))
        elif head < 256 and table + 32 * head <= len(memory):
            records = list(iter_unpack("<QQQQ", memory[table : table + 32 * head]))
            if all(
                low < begin < end <= len(memory)
                and own == entries
                and memory[begin : begin + 4] in (SPIRV, BITCODE, ELF)
                for begin, end, *own in records
            ):
                for begin, end, _, _ in records:
                    yield from openmp_elf(
                        image(memory[begin:end], "openmp-wrapper", "", offload="openmp")
                    )


def section_images(every: list[Section]) -> Iterator[Image]:
    sizes = {s.name.removeprefix(SIZES): s.data for s in every if s.name.startswith(SIZES)}
    for section in every:
        if section.name == ".llvm.offloading":
            yield from offload_binaries(section.data)
        elif section.name.startswith(BUNDLE) and not section.is_loaded:
            bundle_id, at = section.name.removeprefix(BUNDLE), 0
            if bundle_id in sizes:
                for (n,) in iter_unpack("<Q", sizes[bundle_id]):
                    yield from bundled(section.data[at : at + n], "sized-section", bundle_id)
                    at += n
                assert at == len(section.data)
            else:
                for piece in split(section.data):
                    yield from bundled(piece, "bundle-section", bundle_id)


def images(b: bytes) -> list[Image]:
    if b[:4] in (SPIRV, BITCODE):
        return [image(b, "bare", "")]
    if b[:24] == BUNDLE.encode():
        return binary_bundle(b, "binary-bundle")
    if b[:4] == b"CCOB":
        return compressed_bundle(b)
    if b[:4] == OFFLOAD:
        return offload_binaries(b)
    if b[:4] != ELF and b[:2] != COFF:
        return []
    found = list(section_images(sections(b)))
    if b[:4] == ELF:
        seen = [each["data"] for each in found]
        found += [each for each in wrapped(b) if each["data"] not in seen]
    return found
