//! Reads Unified Runtime's own trace, the only proof of which path a program took.

use crate::manager::FalseError;
use std::collections::HashSet;

/// What the runtime did with its programs.
#[derive(Debug, Default, PartialEq)]
pub struct Trace {
    pub builds: usize,
    pub links: usize,
    pub false_error: Option<FalseError>,
    /// What the link that failed was given.
    pub linker_options: String,
    /// The handles of the programs that were made from a native binary.
    native: HashSet<String>,
}

impl Trace {
    /// Takes in one line, and says whether it belongs to a trace. A finished call looks like
    /// `<--- urProgramBuildExp(.hProgram = 0x1, .pOptions = 0x2 (-g)) -> UR_RESULT_SUCCESS;`.
    pub fn read(&mut self, line: &str) -> bool {
        let line = line.trim_start();
        let finished = line.strip_prefix("<--- urProgram").and_then(|call| {
            let (name, rest) = call.split_once('(')?;
            let (arguments, result) = rest.rsplit_once(") -> UR_RESULT_")?;
            Some((name.trim_end_matches("Exp"), arguments, result.trim_end_matches(';')))
        });
        // On UNSUPPORTED_FEATURE the runtime tries the call's older form.
        if let Some((name, arguments, result)) = finished
            && result != "ERROR_UNSUPPORTED_FEATURE"
        {
            self.call(name, arguments, result == "SUCCESS");
        }
        line.starts_with("<--- ur") || line.starts_with("---> ur")
    }

    fn call(&mut self, name: &str, arguments: &str, succeeded: bool) {
        let argument = |key: &str| {
            let (_, rest) = arguments.split_once(&format!(".{key} = ")).unwrap_or_default();
            rest.split(", .").next().unwrap_or(rest)
        };
        let created = enclosed(argument("phProgram"), '(', ')');
        let false_error = match name {
            "Build" => {
                self.builds += 1;
                None
            }
            "Compile" => (!succeeded && self.native.contains(argument("hProgram")))
                .then_some(FalseError::CachedBinary),
            "Link" => {
                self.links += 1;
                let mut inputs = enclosed(argument("phPrograms"), '{', '}').split(", ");
                let options = enclosed(argument("pOptions"), '(', ')').trim();
                match succeeded {
                    false if inputs.any(|input| self.native.contains(input)) => {
                        Some(FalseError::AotImage)
                    }
                    false if !options.is_empty() => {
                        self.linker_options = options.into();
                        Some(FalseError::LinkerOptions)
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        self.false_error = self.false_error.take().or(false_error);
        // A new program may get the handle of one that was released.
        if name == "CreateWithBinary" {
            self.native.insert(created.to_owned());
        } else {
            self.native.remove(created);
        }
    }
}

/// What a pointer points at, which the trace shows in brackets after the address.
fn enclosed(value: &str, open: char, close: char) -> &str {
    value.split_once(open).and_then(|(_, rest)| rest.strip_suffix(close)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    const FROM_IL: &str = "CreateWithIL(.length = 8, .phProgram = 0x70 (0x10))";
    const FROM_BINARY: &str = "CreateWithBinary(.numDevices = 1, .phProgram = 0x70 (0x10))";
    const COMPILE: &str = "CompileExp(.hProgram = 0x10, .numDevices = 1, .pOptions = 0x71 ())";
    const LINK: &str = "LinkExp(.phPrograms = 0x72 {0x20, 0x10}, .pOptions = 0x73 (), .phProgram = 0x74 (nullptr))";

    fn trace(succeeded: &[&str], last: &str, result: &str) -> Trace {
        let mut trace = Trace::default();
        for (call, result) in
            succeeded.iter().map(|&call| (call, "SUCCESS")).chain([(last, result)])
        {
            assert!(trace.read(&format!("   <--- urProgram{call} -> UR_RESULT_{result};")));
        }
        trace
    }

    #[rstest]
    #[case::aot(&[FROM_BINARY], LINK, Some(FalseError::AotImage))]
    #[case::cache(&[FROM_BINARY], COMPILE, Some(FalseError::CachedBinary))]
    #[case::a_true_link_error(&[FROM_IL, COMPILE], LINK, None)]
    #[case::a_reused_handle(&[FROM_BINARY, FROM_IL, COMPILE], LINK, None)]
    fn a_failure_is_a_false_error_only_for_a_known_cause(
        #[case] before: &[&str],
        #[case] failed: &str,
        #[case] expected: Option<FalseError>,
    ) {
        assert_eq!(trace(before, failed, "ERROR_INVALID_OPERATION").false_error, expected);
    }

    #[test]
    fn a_call_that_the_adapter_lacks_does_not_count() {
        assert_eq!(trace(&[LINK], LINK, "ERROR_UNSUPPORTED_FEATURE").links, 1);
    }
}
