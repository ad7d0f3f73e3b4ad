//! Builds the page as one HTML file. Its JavaScript modules are data URLs in an import map. So the
//! same text works from the server and from a file, with no further requests and no bundler.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::value::RawValue;
use ublc_document::json;

use super::Start;

const GAP: &str = "<!-- The styles, the modules and the start go here. -->";

/// Returns the page of `ublc explore`. With `answers`, the page is a handout and needs no server.
#[cfg(not(target_family = "wasm"))]
pub fn html(start: &Start, answers: Option<json::Json>) -> String {
    /// The scripts and the styles under `web/page/`, which `build.rs` lists.
    const FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/page.rs"));
    /// Its policy lets the page load nothing from others. Browsers with Trusted Types also refuse to turn
    /// any text into markup.
    const TEMPLATE: &str = include_str!("../../web/page/index.html");
    assemble(TEMPLATE, FILES, &json::object! { "start": start, "answers": answers })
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
