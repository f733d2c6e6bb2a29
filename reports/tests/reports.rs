use rstest::rstest;
use zesim_reports::{Baseline, CaseResult, Class, Failure, Mode, Results, Status};

fn result(id: &str, mode: Mode, status: Status) -> CaseResult {
    let mut result = CaseResult::default();
    (result.id, result.mode, result.status, result.driver) =
        (id.into(), mode, status, "sim".into());
    result
}

fn failed_with_log(log: &str) -> CaseResult {
    let mut failure = Failure::default();
    (failure.file, failure.line) = ("link/a.yaml".into(), Some(7));
    (failure.expected, failure.actual) = (Some("[3]".into()), Some("[2]".into()));
    (failure.message, failure.log) = (log.into(), log.into());
    let mut result = result(log, Mode::Link, Status::Fail);
    result.failure = Some(failure);
    result
}

const BASELINE: &str = "\
version: 1
failures:
- id: café/known # seen since the first release
  modes: [build, link]
  reason: constants leak
- {id: racy, modes: [build], flaky: true}
";

#[rstest]
#[case("café/known", Mode::Build, Status::Crash, Status::Xfail, false)]
#[case("café/known", Mode::Link, Status::Pass, Status::Xpass, true)]
#[case("café/known", Mode::Link, Status::Skip, Status::Skip, false)]
#[case("café/known", Mode::Both, Status::Fail, Status::Fail, true)]
#[case("racy", Mode::Build, Status::Pass, Status::Pass, false)]
#[case("racy", Mode::Build, Status::Timeout, Status::Xfail, false)]
#[case("new", Mode::Build, Status::Fail, Status::Fail, true)]
fn a_baseline_judges_results(
    #[case] id: &str,
    #[case] mode: Mode,
    #[case] found: Status,
    #[case] judged: Status,
    #[case] fails: bool,
) {
    let mut result = result(id, mode, found);
    Baseline::from_yaml(BASELINE.as_bytes()).unwrap().judge(&mut result);
    assert_eq!((result.status, result.fails_the_run()), (judged, fails));
}

#[rstest]
#[case::windows(format!("\u{feff}{}", BASELINE.replace('\n', "\r\n")).into_bytes())]
#[case::utf16(format!("\u{feff}{BASELINE}").encode_utf16().flat_map(u16::to_le_bytes).collect())]
fn a_baseline_reads_as_people_save_it(#[case] saved: Vec<u8>) {
    assert_eq!(
        Baseline::from_yaml(&saved).unwrap(),
        Baseline::from_yaml(BASELINE.as_bytes()).unwrap()
    );
}

#[rstest]
#[case("version: 2\nother: 1", "version 2")]
#[case("version: 1\nfailures:\n- id: a\n  mods: [link]", "line 4")]
#[case("failures: []", "version")]
fn a_bad_baseline_names_the_cause(#[case] text: &str, #[case] cause: &str) {
    let error = Baseline::from_yaml(text.as_bytes()).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn an_update_keeps_reasons_and_the_cases_that_did_not_run() {
    let mut baseline = Baseline::from_yaml(BASELINE.as_bytes()).unwrap();
    baseline.update(&Results::new([
        result("café/known", Mode::Link, Status::Xpass),
        result("new", Mode::Build, Status::Crash),
        result("new", Mode::Link, Status::Fail),
    ]));
    let expected = "{version: 1, failures: [
        {id: café/known, modes: [build], reason: constants leak},
        {id: new, modes: [build, link]},
        {id: racy, modes: [build], flaky: true}]}";
    let written = Baseline::from_yaml(baseline.to_yaml().as_bytes()).unwrap();
    assert_eq!(written, Baseline::from_yaml(expected.as_bytes()).unwrap());
}

#[rstest]
#[case(Class::Spec, false, false)]
#[case(Class::Advisory, false, true)]
#[case(Class::Advisory, true, false)]
fn advice_fails_only_a_strict_run(#[case] class: Class, #[case] strict: bool, #[case] ok: bool) {
    let mut result = result("a", Mode::Build, Status::Crash);
    (result.class, result.strict) = (class, strict);
    let results = Results::new([result]);
    assert_eq!(results.passed(), ok);
    assert_eq!(results.to_junit().contains("<error"), !ok);
}

#[test]
fn a_failure_shows_its_place_values_and_log() {
    let text = failed_with_log("undefined symbol foo").to_text(false);
    for part in ["link/a.yaml:7", "expected:   [3]", "actual:     [2]", "driver log: undefined"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn markup_and_control_characters_stay_text() {
    let log = "</pre><img src=x>]]>&\"'\0\x07\x1b[31m\u{9b}\u{ffff}";
    let results = Results::new([failed_with_log(log)]);
    for page in [results.to_html(), results.to_junit(), results.cases()[0].to_text(false)] {
        assert!(!page.contains(['\0', '\x07', '\x1b', '\u{9b}', '\u{ffff}']));
        assert!(page.contains(r"\u{0}\u{7}\u{1b}[31m"));
    }
    assert!(!results.to_html().contains("<img") && !results.to_junit().contains("<img"));
    assert_eq!(Results::from_json(results.to_json().as_bytes()).unwrap(), results);
}

#[test]
fn version_1_results_need_only_the_documented_keys() {
    let stored = br#"{"version": 1, "cases": [{"id": "a", "mode": "link", "rules": ["r"], "status": "xpass"}]}"#;
    let results = Results::from_json(stored).unwrap();
    assert_eq!(results.cases()[0].rules, ["r"]);
    assert!(!results.passed());
}
