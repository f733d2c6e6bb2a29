//! Reports in a real browser and a real XML parser.

use crate::tools::{self, Found, trial};
use libtest_mimic::Trial;
use serde_json::{Value, json};
use std::fs;
use std::path::Path;
use tempfile::TempDir;

const LOG: &str = "</pre></table><img src=x onerror=\"document.title='run'\">]]>&amp;\u{1b}[31m\0";
const LOG_AS_SHOWN: &str =
    r#"</pre></table><img src=x onerror="document.title='run'">]]>&amp;\u{1b}[31m\u{0}"#;

/// Sets the filters as a user's typing would, and leaves what it saw where `--dump-dom` shows it.
const DRIVE: &str = r#"<script>
addEventListener("load", () => {
  const shown = (values) => {
    for (const id of ["text", "status", "class"]) {
      const field = document.getElementById(id);
      field.value = values[id] ?? "";
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
    const rows = [...document.querySelectorAll("tbody")];
    return rows.filter((row) => row.offsetHeight > 0).map((row) => row.dataset.id);
  };
  const seen = {
    all: shown({}),
    rule: shown({ text: "CONST-leaks" }),
    crash: shown({ status: "crash" }),
    differs: shown({ status: "differs" }),
    both: shown({ status: "differs", class: "spec" }),
    count: document.getElementById("count").value,
    images: document.images.length,
    log: document.querySelector(".log").textContent,
  };
  const bytes = new TextEncoder().encode(JSON.stringify(seen));
  document.body.textContent = `seen:${[...bytes].map((it) => it.toString(16)).join("")}:`;
});
</script>"#;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("reports::the_page_filters_and_shows_logs_as_text", page),
        trial("reports::junit_parses_and_holds_logs_as_text", junit),
    ]
}

/// Two drivers side by side.
fn report() -> TempDir {
    let folder = TempDir::new().unwrap();
    for (driver, leak, garbage) in [("good", "pass", "pass"), ("bad", "fail", "crash")] {
        let failure = |status| (status != "pass").then(|| json!({"message": LOG, "log": LOG}));
        let case = |id, rule, class, status| {
            json!({"id": id, "mode": "link", "rules": [rule], "status": status, "driver": driver,
                   "class": class, "failure": failure(status)})
        };
        let cases = [
            case("a/leak", "prog-const-leaks", "spec", leak),
            case("b/garbage", "create-garbage", "advisory", garbage),
            case("c/plain", "create-single", "spec", "pass"),
        ];
        let results = json!({"version": 1, "cases": cases});
        fs::write(folder.path().join(driver), results.to_string()).unwrap();
    }
    tools::ok(tools::zesim().args(["report", "good", "bad", "-o", "."]).current_dir(&folder));
    folder
}

/// The page as a browser holds it when it has loaded.
pub fn in_browser(page: &Path) -> Found<String> {
    let mut chromium = tools::program("chromium")?;
    // SAFETY: geteuid has no preconditions.
    let is_root = unsafe { libc::geteuid() } == 0;
    chromium
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--dump-dom"])
        .args(["--disable-background-networking", "--disable-component-update", "--disable-sync"])
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", page.with_file_name("profile").display()))
        .arg(format!("file://{}", page.display()));
    Ok(tools::ok(&mut chromium))
}

fn page() -> Found<()> {
    let folder = report();
    let driven = folder.path().join("driven.html");
    fs::write(&driven, fs::read_to_string(folder.path().join("index.html")).unwrap() + DRIVE)
        .unwrap();

    let dom = in_browser(&driven)?;
    let seen = dom.split_once("seen:").and_then(|(_, rest)| rest.split(':').next()).expect(&dom);
    let seen: Value = serde_json::from_slice(&hex::decode(seen).expect(&dom)).unwrap();
    let expected = json!({
        "all": ["a/leak", "b/garbage", "c/plain"],
        "rule": ["a/leak"],
        "crash": ["b/garbage"],
        "differs": ["a/leak", "b/garbage"],
        "both": ["a/leak"],
        "count": "1 of 3 cases",
        "images": 0,
        "log": LOG_AS_SHOWN,
    });
    assert_eq!(seen, expected);
    Ok(())
}

fn junit() -> Found<()> {
    let script = "import sys, xml.etree.ElementTree as xml
root = xml.parse(sys.argv[1]).getroot()
print(root.get('tests'), root.get('failures'), root.find('.//system-out').text, end='')";
    let mut python = tools::program("python3")?;
    let folder = report();
    let read = tools::ok(python.args(["-c", script]).arg(folder.path().join("junit.xml")));
    assert_eq!(read, format!("6 1 {LOG_AS_SHOWN}"));
    Ok(())
}
