//! `zesim exec` and `zesim env`, with shell commands for programs.

use rstest::rstest;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output, Stdio};

fn zesim(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_zesim"));
    command.args(args).env_remove("ONEAPI_DEVICE_SELECTOR");
    command
}

fn shell(options: &[&str], script: &str) -> Command {
    zesim(&[&["exec"], options, &["--", "sh", "-c", script]].concat())
}

fn stdout(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[test]
fn the_programs_end_is_passed_on() {
    assert_eq!(shell(&[], "exit 7").status().unwrap().code(), Some(7));
    assert_eq!(shell(&[], "kill -TERM $$").status().unwrap().signal(), Some(libc::SIGTERM));
    assert_eq!(shell(&[], "kill -KILL $$").status().unwrap().signal(), Some(libc::SIGKILL));
}

#[test]
fn a_summary_on_redirected_output_keeps_what_the_program_wrote() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut zesim = shell(&["--summary", "/dev/stdout"], "echo first");
    assert!(zesim.stdout(log.reopen().unwrap()).status().unwrap().success());
    let text = std::fs::read_to_string(log.path()).unwrap();
    assert!(text.starts_with("first\n{") && text.contains("\"modules\""), "{text}");
}

#[test]
fn a_signal_reaches_the_program() {
    let script = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done";
    let mut zesim = shell(&[], script).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(zesim.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    // SAFETY: the id is that of our own child, which has not been reaped.
    unsafe { libc::kill(zesim.id() as libc::pid_t, libc::SIGTERM) };
    assert_eq!(zesim.wait().unwrap().code(), Some(9));
}

#[rstest]
#[case(&[], "ONEAPI_DEVICE_SELECTOR", "level_zero:*")]
#[case(&[], "UR_L0_USM_ALLOCATOR", "1;;0,0")]
#[case(&[], "LIBOMPTARGET_LEVEL_ZERO_MEMORY_POOL", "0")]
#[case(&["--fail", "zeMemAllocHost:1:UNKNOWN"], "UR_L0_DISABLE_USM_ALLOCATOR", "1")]
#[case(&["--fill", "0xA5"], "ZESIM_FILL", "a5")]
#[case(&["--no-checks"], "UR_L0_USM_ALLOCATOR", "")]
#[case(&["--no-checks"], "ZESIM_CHECKS", "0")]
#[case(&["--check", "all", "--check", "-leak,leak"], "ZESIM_CHECKS", "all")]
#[case(&["--check", "order", "--no-checks"], "ZESIM_CHECKS", "none,order")]
#[case(&["--keep-going"], "ZESIM_KEEP_GOING", "1")]
#[case(&["--force-link"], "SYCL_FORCE_LINK", "1")]
#[case(&["--fail", "zeFenceCreate:1:UNKNOWN"], "UR_L0_USE_IMMEDIATE_COMMANDLISTS", "0")]
#[case(&["--adapter", "v2"], "SYCL_UR_USE_LEVEL_ZERO_V2", "1")]
#[case(&["--timeout", "2.5"], "ZESIM_TIMEOUT", "2.5")]
#[case(&["--device", "pvc"], "ZESIM_DEVICE", "pvc")]
fn options_become_variables(#[case] options: &[&str], #[case] name: &str, #[case] value: &str) {
    assert_eq!(stdout(&mut shell(options, &format!("printf %s \"${name}\""))), value);
}

#[rstest]
#[case("level_zero:1", "level_zero:1\n")]
#[case("opencl:cpu", "level_zero:*\n")]
fn only_a_choice_among_our_devices_is_kept(#[case] inherited: &str, #[case] expected: &str) {
    let mut command = shell(&[], "echo \"$ONEAPI_DEVICE_SELECTOR\"");
    assert_eq!(stdout(command.env("ONEAPI_DEVICE_SELECTOR", inherited)), expected);
}

#[test]
fn env_survives_a_shell_and_a_change_of_folder() {
    let folder = tempfile::tempdir().unwrap();
    let profile = "l'été $HOME.yaml";
    std::fs::write(folder.path().join(profile), "version: 1\n").unwrap();
    let exports = stdout(zesim(&["env", "--device", profile]).current_dir(&folder));
    let check = "sh -c 'test -f \"$ZE_ENABLE_ALT_DRIVERS\" && cat \"$ZESIM_DEVICE\"'";
    assert_eq!(stdout(Command::new("sh").args(["-c", &(exports + check)])), "version: 1\n");
}

#[rstest]
#[case(&["exec"], 2, "PROGRAM")]
#[case(&["exec", "--timeout", "soon", "true"], 2, "`soon` is not a number of seconds")]
#[case(&["exec", "--fail", "zeInit", "true"], 2, "CALL:N:CODE")]
#[case(&["exec", "--quirk", "nope", "true"], 2, "zesim quirks")]
#[case(&["exec", "--device", "nope", "true"], 1, "the built-in profiles are default")]
#[case(&["exec", "--loader", "/no/such.so", "true"], 1, "cannot use the loader /no/such.so")]
#[case(&["exec", "/no/such/program"], 1, "cannot run /no/such/program")]
fn a_mistake_is_explained(#[case] args: &[&str], #[case] code: i32, #[case] expected: &str) {
    let output = zesim(args).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(code), "{message}");
    assert!(message.contains(expected), "{message}");
}

#[test]
fn a_loader_that_does_not_load_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("libze_loader.so.1"), "").unwrap();
    let output = shell(&[], "exit 3").env("LD_LIBRARY_PATH", folder.path()).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.contains("no Level Zero loader works here") && message.contains("--loader"));
    assert_eq!(output.status.code(), Some(3));
}

#[rstest]
#[case("UR_L0_USM_ALLOCATOR", "1;8M", "1;8M")]
#[case("UR_L0_DISABLE_USM_ALLOCATOR", "0", "")]
fn the_users_own_allocator_settings_stand(
    #[case] name: &str,
    #[case] value: &str,
    #[case] seen: &str,
) {
    assert_eq!(stdout(shell(&[], "printf %s \"$UR_L0_USM_ALLOCATOR\"").env(name, value)), seen);
}
