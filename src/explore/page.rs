//! Builds the page as one HTML file. Its JavaScript modules are data URLs in an import map. So the
//! same text works from the server and from a file, with no further requests and no bundler.
//! `web/build/site.js` makes the site's page in the same way.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::value::RawValue;
use ublc_document::json::{self, Json};

use super::Start;

/// The scripts and the styles under `web/page/`, which `build.rs` lists.
const FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/page.rs"));

/// Its policy lets the page load nothing from others. Browsers with Trusted Types also refuse to turn any
/// text into markup.
const TEMPLATE: &str = include_str!("../../web/page/index.html");
const GAP: &str = "<!-- The styles, the modules and the start go here. -->";

/// Returns the page. With `answers`, the page is a handout and needs no server.
pub fn html(start: &Start, answers: Option<Json>) -> String {
    const RESERVED: &AsciiSet = &CONTROLS.add(b'%').add(b'#');
    let modules = FILES.iter().filter(|it| it.0.ends_with(".js")).map(|(name, text)| {
        let text = utf8_percent_encode(text, RESERVED);
        (format!("page/{name}"), format!("data:text/javascript,{text}//%23 sourceURL={name}"))
    });
    let imports = in_script(&json::object! { "imports": json::map(modules) });
    let start = in_script(&json::object! { "start": start, "answers": answers });
    let styles: String = FILES.iter().filter(|it| it.0.ends_with(".css")).map(|it| it.1).collect();
    let parts = format!(
        r#"<style>{styles}</style>
<script type="importmap">{imports}</script>
<script type="application/json" id="given">{start}</script>"#
    );
    TEMPLATE.replacen(GAP, &parts, 1)
}

/// Escapes `<`, so that the JSON cannot close the `<script>` element or open an HTML comment.
fn in_script(json: &RawValue) -> String {
    json.get().replace('<', r"\u003c")
}
