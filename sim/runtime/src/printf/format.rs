//! OpenCL's format strings: C's, with vectors (`%v4hlf`) and operands that were not promoted.

use std::ffi::CString;

/// The greatest field width or precision.
const FIELD_LIMIT: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(super) enum Argument<'a> {
    Integers {
        width: u64,
        lanes: &'a [u64],
    },
    /// The bits of `double`s.
    Reals(&'a [u64]),
    Pointer {
        address: u64,
        readable: u64,
    },
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Failure {
    /// A directive is not valid, or has no argument of its kind.
    Malformed,
    /// The string of this argument leaves the memory that can be read.
    Unreadable(usize),
}

/// Reads the bytes at an address up to a NUL or a limit.
type ReadString<'a> = &'a dyn Fn(u64, u64) -> Vec<u8>;

/// Appends the text for a format, the first argument, as far as it is well formed. Returns
/// whether each vector had the length that its directive names.
pub(super) fn format(
    arguments: &[Argument<'_>],
    read_string: ReadString<'_>,
    text: &mut Vec<u8>,
) -> Result<bool, Failure> {
    let mut arguments = Arguments { all: arguments, taken: 0, read_string };
    let format = arguments.string(None)?;
    let (mut rest, mut fits) = (&format[..], true);
    loop {
        text.extend(take_while(&mut rest, |byte| byte != b'%'));
        if take(&mut rest, b"%%") {
            text.push(b'%');
        } else if take(&mut rest, b"%") {
            fits &= Directive::parse(&mut rest, &mut arguments)?.write(&mut arguments, text)?;
        } else {
            return Ok(fits);
        }
    }
}

fn take(rest: &mut &[u8], prefix: &[u8]) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

fn take_while<'a>(rest: &mut &'a [u8], accept: impl Fn(u8) -> bool) -> &'a [u8] {
    let (taken, after) = rest.split_at(rest.iter().take_while(|&&byte| accept(byte)).count());
    *rest = after;
    taken
}

struct Arguments<'a> {
    all: &'a [Argument<'a>],
    taken: usize,
    read_string: ReadString<'a>,
}

impl<'a> Arguments<'a> {
    fn next(&mut self) -> Result<Argument<'a>, Failure> {
        self.taken += 1;
        self.all.get(self.taken - 1).copied().ok_or(Failure::Malformed)
    }

    fn string(&mut self, precision: Option<usize>) -> Result<Vec<u8>, Failure> {
        let Argument::Pointer { address, readable } = self.next()? else {
            return Err(Failure::Malformed);
        };
        let wanted = precision.map_or(u64::MAX, |precision| precision as u64);
        let string = (address != 0 && readable != 0)
            .then(|| (self.read_string)(address, wanted.min(readable)))
            .filter(|string| wanted <= readable || (string.len() as u64) < readable);
        string.ok_or(Failure::Unreadable(self.taken - 1))
    }

    /// A field width or precision, from digits or `*`; 0 if there is neither.
    fn field(&mut self, rest: &mut &[u8]) -> Result<i32, Failure> {
        let value = if take(rest, b"*") {
            let Argument::Integers { lanes: &[value], .. } = self.next()? else {
                return Err(Failure::Malformed);
            };
            value as i32
        } else {
            let digits = take_while(rest, |byte| byte.is_ascii_digit()).iter();
            digits.fold(0i32, |n, digit| n.saturating_mul(10).saturating_add((digit - b'0').into()))
        };
        (value.unsigned_abs() as usize <= FIELD_LIMIT).then_some(value).ok_or(Failure::Malformed)
    }
}

struct Directive {
    flags: String,
    /// Negative to align on the left.
    width: i32,
    /// Negative if there is none.
    precision: i32,
    /// The width of the integer that the length modifier names.
    integer_width: u64,
    components: usize,
    conversion: char,
}

enum Number {
    Integer(u64),
    Real(f64),
}

impl Directive {
    fn parse(rest: &mut &[u8], arguments: &mut Arguments<'_>) -> Result<Self, Failure> {
        let flags = take_while(rest, |byte| b"-+ #0".contains(&byte));
        let width = arguments.field(rest)?;
        let precision = if take(rest, b".") { arguments.field(rest)? } else { -1 };
        let is_vector = take(rest, b"v");
        let digits = take_while(rest, |byte| is_vector && byte.is_ascii_digit());
        let components = String::from_utf8_lossy(digits).parse().unwrap_or(1);
        let integer_width = match take_while(rest, |byte| b"hlzjtL".contains(&byte)) {
            b"" if is_vector => 64,
            b"hh" => 8,
            b"h" => 16,
            b"" | b"hl" => 32,
            _ => 64,
        };
        let conversion = char::from(*rest.split_off_first().ok_or(Failure::Malformed)?);
        let flags = flags.iter().copied().map(char::from).collect();
        Ok(Self { flags, width, precision, integer_width, components, conversion })
    }

    fn write(&self, arguments: &mut Arguments<'_>, text: &mut Vec<u8>) -> Result<bool, Failure> {
        if self.conversion == 's' {
            text.extend(self.pad(&arguments.string(self.precision.try_into().ok())?));
            return Ok(true);
        }
        let pieces: Vec<_> = match (self.conversion, arguments.next()?) {
            ('c', Argument::Integers { lanes, .. }) => {
                lanes.iter().map(|&x| self.pad(&[x as u8])).collect()
            }
            (
                'p',
                Argument::Pointer { address, .. } | Argument::Integers { lanes: &[address], .. },
            ) => {
                vec![self.pad(format!("{address:#x}").as_bytes())]
            }
            ('d' | 'i' | 'o' | 'u' | 'x' | 'X', Argument::Integers { width, lanes }) => {
                lanes.iter().map(|&x| self.number(Number::Integer(self.extend(x, width)))).collect()
            }
            ('d' | 'i' | 'o' | 'u' | 'x' | 'X', Argument::Pointer { address, .. }) => {
                vec![self.number(Number::Integer(self.extend(address, 64)))]
            }
            ('a' | 'A' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G', Argument::Reals(lanes)) => {
                lanes.iter().map(|&x| self.number(Number::Real(f64::from_bits(x)))).collect()
            }
            _ => return Err(Failure::Malformed),
        };
        text.extend(pieces.join(&b','));
        Ok(pieces.len() == self.components)
    }

    /// SPIR-V's integers have no sign, so an operand that was not promoted takes the directive's.
    fn extend(&self, x: u64, width: u64) -> u64 {
        let spare = 64 - width.min(self.integer_width);
        match self.conversion {
            'd' | 'i' => ((x << spare).cast_signed() >> spare).cast_unsigned(),
            _ => x << spare >> spare,
        }
    }

    fn pad(&self, bytes: &[u8]) -> Vec<u8> {
        let spaces = vec![b' '; (self.width.unsigned_abs() as usize).saturating_sub(bytes.len())];
        let is_left = self.width < 0 || self.flags.contains('-');
        if is_left { [bytes, &spaces].concat() } else { [&spaces, bytes].concat() }
    }

    fn number(&self, number: Number) -> Vec<u8> {
        /// More than the digits of the greatest `double`, with its sign and point.
        const DIGITS: usize = 400;
        let Self { flags, width, precision, conversion, .. } = self;
        let length = if matches!(number, Number::Integer(_)) { "ll" } else { "" };
        let format = CString::new(format!("%{flags}*.*{length}{conversion}")).unwrap_or_default();
        let size = width.unsigned_abs() as usize + precision.unsigned_abs() as usize + DIGITS;
        let mut text = vec![0u8; size];
        let (buffer, format) = (text.as_mut_ptr().cast(), format.as_ptr());
        // SAFETY: the buffer has that size, and the format asks for exactly these three arguments:
        // `write` pairs each conversion with its kind of number.
        let written = unsafe {
            match number {
                Number::Integer(x) => libc::snprintf(buffer, size, format, *width, *precision, x),
                Number::Real(x) => libc::snprintf(buffer, size, format, *width, *precision, x),
            }
        };
        text.truncate(written.try_into().unwrap_or(0));
        text
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::Argument::{Pointer, Reals};
    use super::*;

    const WORD: Argument<'_> = Pointer { address: 2, readable: 5 };
    const UNTERMINATED: Argument<'_> = Pointer { address: 2, readable: 3 };
    const HALVES: Argument<'_> = Reals(&[0.5f64.to_bits(), (-2.5f64).to_bits()]);
    const TENTH: Argument<'_> = Reals(&[0.1f64.to_bits()]);

    const fn int(width: u64, lanes: &[u64]) -> Argument<'_> {
        Argument::Integers { width, lanes }
    }

    /// The format lies at address 1, and "word" at 2.
    fn print(pattern: &str, arguments: &[Argument<'_>]) -> (String, Result<(), Failure>) {
        let strings = [pattern, "word"];
        let read =
            |address, limit| strings[address as usize - 1].bytes().take(limit as usize).collect();
        let arguments = [&[Pointer { address: 1, readable: u64::MAX }], arguments].concat();
        let mut text = Vec::new();
        let outcome = format(&arguments, &read, &mut text).map(drop);
        (String::from_utf8(text).unwrap(), outcome)
    }

    #[rstest]
    #[case("100%% é\n", &[], "100% é\n")]
    #[case("%d %u %#x", &[int(32, &[0xffff_fffe]); 3], "-2 4294967294 0xfffffffe")]
    #[case("%c%3c|%d %u", &[int(8, &[65]), int(32, &[66]), int(8, &[255]), int(8, &[255])], "A  B|-1 255")]
    #[case("%hhd %hu %d %ld", &[int(64, &[0x1_0001_0180]); 4], "-128 384 65920 4295033216")]
    #[case("%+05d|%-4o|%.3i", &[int(32, &[9]); 3], "+0009|11  |009")]
    #[case("%*.*f", &[int(32, &[7]), int(32, &[2]), TENTH], "   0.10")]
    #[case("%f %e %G %a", &[TENTH; 4], "0.100000 1.000000e-01 0.1 0x1.999999999999ap-4")]
    #[case("%5.2v2hlf", &[HALVES], " 0.50,-2.50")]
    #[case("%#v4hhx", &[int(8, &[0xfa, 0xfb, 0xfc, 0xfd])], "0xfa,0xfb,0xfc,0xfd")]
    #[case("%v2ld", &[int(64, &[u64::MAX, 1 << 40])], "-1,1099511627776")]
    #[case("%s|%6s|%-6.2s|%.3s", &[WORD, WORD, WORD, UNTERMINATED], "word|  word|wo    |wor")]
    #[case("%p", &[Pointer { address: 0xbeef, readable: 0 }], "0xbeef")]
    #[case("spare", &[TENTH], "spare")]
    fn prints_as_c_does(#[case] pattern: &str, #[case] arguments: &[Argument], #[case] text: &str) {
        assert_eq!(print(pattern, arguments), (text.into(), Ok(())));
    }

    #[rstest]
    #[case("a%", &[], Failure::Malformed)]
    #[case("a%d", &[], Failure::Malformed)]
    #[case("a%n", &[WORD], Failure::Malformed)]
    #[case("a%s", &[TENTH], Failure::Malformed)]
    #[case("a%f", &[int(32, &[1])], Failure::Malformed)]
    #[case("a%99999999999f", &[TENTH], Failure::Malformed)]
    #[case("a%s", &[UNTERMINATED], Failure::Unreadable(1))]
    #[case("a%s", &[Pointer { address: 0, readable: u64::MAX }], Failure::Unreadable(1))]
    fn stops_at_a_fault(
        #[case] pattern: &str,
        #[case] arguments: &[Argument],
        #[case] why: Failure,
    ) {
        assert_eq!(print(pattern, arguments), ("a".into(), Err(why)));
    }
}
