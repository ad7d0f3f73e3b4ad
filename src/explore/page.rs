//! Builds the page as one HTML file. Its JavaScript modules are data URLs in an import map. So the
//! same text works from the server and from a file, with no further requests and no bundler.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::value::RawValue;
use ublc_document::json;

use super::Start;

const GAP: &str = "<!-- The styles, the modules and the start go here. -->";

/// The scripts and the styles under `web/page/`, which `build.rs` lists.
#[cfg(not(target_family = "wasm"))]
const FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/page.rs"));

/// Returns the page of `ublc explore`. With `answers`, the page is a handout and needs no server.
#[cfg(not(target_family = "wasm"))]
pub fn html(start: &Start, answers: Option<json::Json>) -> String {
    /// Its policy lets the page load nothing from others. Browsers with Trusted Types also refuse to turn
    /// any text into markup.
    const TEMPLATE: &str = include_str!("../../web/page/index.html");
    assemble(TEMPLATE, FILES, &json::object! { "start": start, "answers": answers })
}

/// Returns a student's sheet. It has only the modules that its own script leads to.
#[cfg(not(target_family = "wasm"))]
pub fn homework(sheet: &RawValue) -> String {
    const TEMPLATE: &str = include_str!("../../web/page/homework/index.html");
    const STYLES: [&str; 5] = ["theme", "tables", "pictures", "questions", "homework"];
    let is_style = |name: &str| STYLES.iter().any(|it| name == format!("styles/{it}.css"));
    let mut files: Vec<_> =
        FILES.iter().copied().filter(|it| is_style(it.0) || it.0 == "homework/main.js").collect();
    let mut next = 0;
    while let Some(&(_, text)) = files.get(next) {
        // A line of a comment that imports only types ends with ` */`, and not with `;`.
        let imported =
            text.lines().filter_map(|it| it.strip_suffix("\";")?.split_once(" from \"page/"));
        for (_, name) in imported {
            files.extend(FILES.iter().find(|it| it.0 == name && !files.contains(it)));
        }
        next += 1;
    }
    assemble(TEMPLATE, &files, sheet)
}

/// Returns the site's page. It holds the examples and the lessons' titles, so the first screen needs no core.
pub fn for_site(
    template: &str,
    files: &[(String, String)],
    modules: &[(String, String)],
) -> String {
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let start = Start::new(&Default::default(), Default::default());
    let site = json::map(modules.iter().cloned());
    assemble(template, &files, &json::object! { "start": start, "answers": (), "site": site })
}

fn assemble(template: &str, files: &[(&str, &str)], given: &RawValue) -> String {
    const RESERVED: &AsciiSet = &CONTROLS.add(b'%').add(b'#');
    let modules = files.iter().filter(|it| it.0.ends_with(".js")).map(|(name, text)| {
        let text = utf8_percent_encode(text, RESERVED);
        (format!("page/{name}"), format!("data:text/javascript,{text}//%23 sourceURL={name}"))
    });
    let imports = in_script(&json::object! { "imports": json::map(modules) });
    let given = in_script(given);
    let styles: String = files.iter().filter(|it| it.0.ends_with(".css")).map(|it| it.1).collect();
    let parts = format!(
        r#"<style>{styles}</style>
<script type="importmap">{imports}</script>
<script type="application/json" id="given">{given}</script>"#
    );
    template.replacen(GAP, &parts, 1)
}

/// Escapes `<`, so that the JSON cannot close the `<script>` element or open an HTML comment.
fn in_script(json: &RawValue) -> String {
    json.get().replace('<', r"\u003c")
}
