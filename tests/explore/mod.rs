//! `ublc explore` as a server and as a command. What the page does is tested in `web/tests/`.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

fn explore(folder: &Path, words: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
    command.arg("explore").args(words).current_dir(folder).env_remove("UBLC_FLAGS");
    command
}

/// Has `secret.ubl` beside a folder `class`, which has `main.ubl` and `lib/twice.ubl`.
fn files() -> TempDir {
    let root = TempDir::new().unwrap();
    fs::create_dir_all(root.path().join("class/lib")).unwrap();
    for (name, text) in [
        ("secret.ubl", "const PASSWORD = 1234;"),
        ("class/main.ubl", "act main() {}"),
        ("class/lib/twice.ubl", "act of(n: u8) -> u8 { return n + n; }"),
    ] {
        fs::write(root.path().join(name), text).unwrap();
    }
    root
}

struct Server {
    process: Child,
    /// `127.0.0.1:N`.
    address: String,
    /// `?secret=…`.
    query: String,
}

impl Server {
    fn start(folder: &Path, words: &[&str]) -> Server {
        Server::spawn(&mut explore(folder, &[&["--port", "0", "--no-open"], words].concat()))
    }

    fn spawn(command: &mut Command) -> Server {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (port, query) = url.strip_prefix("http://127.0.0.1:").unwrap().split_once('/').unwrap();
        Server { process, address: format!("127.0.0.1:{port}"), query: query.into() }
    }

    /// The status and the body. Each header ends in its own line end.
    fn request(&self, line: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let (length, query) = (body.len(), &self.query);
        let text = format!(
            "{line}{query} HTTP/1.1\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n{body}"
        );
        let mut response = Vec::new();
        // A server that refuses a body may close the connection before all of it is sent.
        _ = (stream.write_all(text.as_bytes()), stream.read_to_end(&mut response));
        let response = String::from_utf8(response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.into())
    }

    fn own(&self, line: &str, body: &str) -> (u16, String) {
        self.request(line, &format!("Host: {}\r\n", self.address), body)
    }

    /// Sends the player one record, whose content is shorter than 128 bytes.
    fn play(&self, session: usize, tag: char, content: &str) -> (u16, String) {
        let headers = format!("Host: {}\r\nPlay-Session: {session}\r\n", self.address);
        let record = format!("{tag}\0\0\0{}{content}", char::from(content.len() as u8));
        self.request("POST /private/play", &headers, &record)
    }

    fn ask(&self, text: &str, mut topic: Value) -> Value {
        topic["about"] = "program".into();
        let subject = json!({ "file": { "name": "main.ubl", "text": text } });
        let question = json!({ "subject": subject, "topic": topic }).to_string();
        let (status, body) = self.own("POST /private/answer", &question);
        assert_eq!(status, 200, "{body}");
        serde_json::from_str(&body).unwrap()
    }

    fn run(&self, text: &str) -> Value {
        self.ask(text, json!({ "view": "run", "level": "O2", "window": 0 }))
    }

    fn first_message(&self, text: &str) -> String {
        self.ask(text, json!({ "view": "check" }))["messages"][0]["text"].as_str().unwrap().into()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = (self.process.kill(), self.process.wait());
    }
}

#[test]
fn only_its_own_host_and_origin_are_served() {
    let root = files();
    let server = Server::start(root.path(), &["class/main.ubl"]);
    let (own, port) = (&server.address, server.address.split(':').nth(1).unwrap());
    for (headers, status) in [
        (format!("Host: {own}\r\n"), 200),
        (format!("Host: localhost:{port}\r\nOrigin: http://localhost:{port}\r\n"), 200),
        (String::new(), 403),
        (format!("Host: example.test:{port}\r\n"), 403),
        (format!("Host: {own}.example.test\r\n"), 403),
        (format!("Host: {own}\r\nHost: example.test\r\n"), 403),
        (format!("Host: {own}\r\nOrigin: http://example.test\r\n"), 403),
        (format!("Host: {own}\r\nOrigin: http://127.0.0.1:1\r\n"), 403),
        (format!("Host: {own}\r\nOrigin: null\r\n"), 403),
    ] {
        let (found, body) = server.request("GET /", &headers, "");
        assert_eq!((found, body.contains("act main() {}")), (status, status == 200), "{headers}");
        let asked = server.request("POST /private/answer", &headers, "{}").0;
        assert_eq!(asked, if status == 200 { 400 } else { 403 }, "{headers}");
        assert_eq!(server.request("POST /private/play", &headers, "").0, asked, "{headers}");
    }
}

#[test]
fn a_request_that_lacks_the_secret_gets_the_page_but_no_file() {
    let root = files();
    let grammar = format!("// private grammar\n{}", include_str!("../../grammar/ubl.lalrpop"));
    fs::write(root.path().join("private.lalrpop"), grammar).unwrap();
    fs::write(root.path().join("class/private.ubl"), "// private text").unwrap();
    fs::write(root.path().join("class/key"), "sesame").unwrap();
    let words = ["class/private.ubl", "--input", "private input", "--grammar", "private.lalrpop"];
    let mut server = Server::start(root.path(), &words);
    let shown = |server: &Server, route| {
        let (status, body) = server.own(route, "");
        assert_eq!(status, 200);
        ["private.ubl", "private text", "private input", "private.lalrpop", "private grammar"]
            .map(|text| body.contains(text))
    };
    let embeds =
        r#"const K: [_]u8 = embed "key"; act main() { for i in 0..len(K) { putc(K[i]); } }"#;
    let routes = ["GET /", "GET /private/start"];
    assert_eq!(routes.map(|route| shown(&server, route)), [[true; 5]; 2]);
    assert_eq!(server.run(embeds)["output"], "sesame");

    let (own, other) = (server.query.clone(), Server::start(root.path(), &[]).query.clone());
    assert!(own.len() == "?secret=".len() + 32 && own != other, "{own}");
    for query in ["", "?secret=", &own[..own.len() - 1], &format!("{own}0"), &other] {
        server.query = query.into();
        assert_eq!(routes.map(|route| shown(&server, route)), [[false; 5]; 2], "{query}");
        // The owner's build of this very text is still kept.
        assert!(!server.run(embeds).to_string().contains("sesame"), "{query}");
        let [present, absent] = ["lib/twice.ubl", "lib/other.ubl"].map(|path| {
            server.first_message(&format!("use {path:?}; act main() {{}}")).replace(path, "")
        });
        assert!(present == absent && present.contains("lacks the explorer's secret"), "{present}");
        assert_eq!(server.run("act main() { print(7); }")["output"], "7");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_browser_gets_a_private_file_and_not_the_secret() {
    use std::os::unix::fs::PermissionsExt;

    for is_followed in [true, false] {
        let root = files();
        let (opener, pipe) = (root.path().join("xdg-open"), root.path().join("arguments"));
        fs::write(&opener, "#!/bin/sh\necho \"$@\" > arguments").unwrap();
        fs::set_permissions(opener, PermissionsExt::from_mode(0o755)).unwrap();
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let mut command = explore(root.path(), &["--port", "0"]);
        let mut server = Server::spawn(command.env("PATH", root.path()).env("HOME", root.path()));

        let arguments = fs::read_to_string(pipe).unwrap();
        let file = Path::new(arguments.trim_end());
        assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o600);
        let address = format!("url=http://{}/{}\"", server.address, server.query);
        assert!(fs::read_to_string(file).unwrap().contains(&address));
        if is_followed {
            server.own("GET /", "");
        } else {
            let line = format!("kill {}", server.process.id());
            assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
            server.process.wait().unwrap();
        }
        assert!(!file.exists());
    }
}

#[test]
fn confine_takes_the_place_of_the_opened_files_folder() {
    let root = files();
    let server = Server::start(root.path(), &["class/lib/twice.ubl", "--confine", "class"]);
    assert_eq!(
        server.run(r#"use "../main.ubl" as other; act main() { print(1); }"#)["output"],
        "1"
    );
    let message = server.first_message(r#"use "../../secret.ubl"; act main() {}"#);
    assert!(message.ends_with("outside the folder of `--confine`"), "{message}");
}

#[test]
fn no_path_of_a_request_names_a_file() {
    let root = files();
    let server = Server::start(root.path(), &["class/main.ubl"]);
    for path in ["/main.ubl", "/../secret.ubl", "/%2e%2e/secret.ubl"] {
        assert_eq!(server.own(&format!("GET {path}"), ""), (404, String::new()));
    }
    assert_eq!(server.own("PUT /", "act other() {}").0, 405);
}

#[test]
fn a_program_reaches_its_folder_and_nothing_else() {
    let root = files();
    let server = Server::start(root.path(), &["class/main.ubl"]);
    let inside = r#"use "lib/../lib/twice.ubl"; act main() { print(twice.of(21)); }"#;
    assert_eq!(server.run(inside)["output"], "42");

    let secret = root.path().join("secret.ubl");
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut ways = vec!["../secret.ubl".into(), "lib/../../secret.ubl".into(), secret.clone()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&secret, root.path().join("class/link.ubl")).unwrap();
        std::os::unix::fs::symlink("..", root.path().join("class/up")).unwrap();
        ways.extend(["link.ubl".into(), "up/secret.ubl".into()]);
    }
    for way in ways {
        for item in [format!("use {way:?};"), format!("var _x: [_]u8 = embed {way:?};")] {
            let message = server.first_message(&format!("{item} act main() {{}}"));
            assert!(
                message.ends_with("reads nothing outside the opened file's folder"),
                "{message}"
            );
        }
    }

    let server = Server::start(&root.path().join("class"), &[]);
    assert!(server.first_message(inside).ends_with("the explorer was started with no file"));
}

#[test]
fn sizes_and_steps_are_limited_and_the_server_goes_on() {
    const MEBIBYTE: usize = 1 << 20;
    let root = files();
    let server = Server::start(root.path(), &[]);
    let (status, text) = server.own("POST /private/answer", &" ".repeat(8 * MEBIBYTE + 1));
    assert_eq!((status, text.contains("at most 8388608 bytes")), (413, true));
    let padded = |length: usize| format!("act main() {{ print(7); }}{}", " ".repeat(length - 24));
    assert!(server.run(&padded(MEBIBYTE + 1))["declined"].as_str().unwrap().contains("1048576"));

    let endless = server.run(r#"act main() { while true { print("again"); } }"#);
    assert_eq!(
        (&endless["instructions"], &endless["finished"]),
        (&json!(10_000_000), &json!(false))
    );
    assert_eq!(endless["output"].as_str().unwrap().len(), 64 << 10);
    assert_eq!(server.run(&padded(MEBIBYTE))["output"], "7");
}

#[test]
fn programs_play_side_by_side_and_the_one_unused_for_longest_is_dropped() {
    // `JMI` to itself.
    const ENDLESS: [u8; 3] = [0x40, 0xff, 0xfd];
    let root = files();
    let server = Server::start(root.path(), &[]);
    let start = |session| {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        let head = format!(
            "POST /private/play HTTP/1.1\r\nHost: {}\r\nPlay-Session: {session}\r\n\
            Content-Length: 8\r\nConnection: close\r\n\r\nR\0\0\0\x03",
            server.address
        );
        stream.write_all(&[head.as_bytes(), &ENDLESS].concat()).unwrap();
        let response = std::io::read_to_string(stream).unwrap();
        assert!(response.contains("X-Frame-Options: SAMEORIGIN"), "{response}");
    };
    let go_on = |session| server.play(session, 'P', "\0\0");
    let busy = (200, "S\0\0\0\x01\x01".to_owned());
    (0..8).for_each(start);
    assert_eq!(go_on(0), busy);
    start(8);
    assert_eq!([0, 1, 2, 8, 9].map(|session| go_on(session).0), [200, 410, 200, 200, 410]);

    let headers = format!("Host: {}\r\nPlay-Session: 2\r\n", server.address);
    assert_eq!(server.request("POST /private/play", &headers, ""), (200, String::new()));
    assert_eq!((go_on(2).0, go_on(0)), (410, busy));
}

#[test]
fn the_page_still_opens_when_its_file_has_gone() {
    let root = files();
    let server = Server::start(root.path(), &["class/main.ubl"]);
    fs::remove_file(root.path().join("class/main.ubl")).unwrap();
    let (status, page) = server.own("GET /", "");
    assert_eq!((status, page.contains(r#""withholds_files":true"#)), (200, true));
    let (status, reason) = server.own("GET /private/start", "");
    assert_eq!((status, reason.contains("there is no such file")), (500, true), "{reason}");
}

#[test]
fn bad_commands_get_one_line() {
    let root = files();
    let server = Server::start(root.path(), &[]);
    let port = server.address.split(':').nth(1).unwrap();
    fs::write(root.path().join("huge.ubl"), " ".repeat((1 << 20) + 1)).unwrap();
    for (words, status, cause) in [
        (&["absent.ubl"][..], 1, "there is no such file"),
        (&["class"], 1, "it is a folder"),
        (&["huge.ubl"], 1, "larger than the limit"),
        (&["a.rom"], 2, "`ublc show dis a.rom`"),
        (&["--port", port], 1, "`--port 0` takes a free port"),
        (&["secret.ubl", "--export", "./secret.ubl"], 2, "would overwrite the input"),
        (&["class/main.ubl", "--export", "absent/a.html"], 1, "its folder does not exist"),
    ] {
        let ran = explore(root.path(), &[words, &["--no-open"]].concat()).output().unwrap();
        let message = String::from_utf8(ran.stderr).unwrap();
        assert_eq!((ran.status.code(), message.lines().count()), (Some(status), 1), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_handout_is_the_same_every_time_and_whatever_the_line_ends() {
    let root = files();
    let export = |text: &str| {
        fs::write(root.path().join("a.ubl"), text).unwrap();
        assert!(explore(root.path(), &["a.ubl", "--export", "a.html"]).status().unwrap().success());
        fs::read_to_string(root.path().join("a.html")).unwrap()
    };
    let clean = export("// </script><!--\nact main() {\n    println(1);\n}\n");
    assert!(
        clean == export("\u{feff}// </script><!--\r\nact main() {\r\n    println(1);\r\n}\r\n")
    );
    assert_eq!((clean.matches("</script>").count(), clean.matches("<!--").count()), (3, 0));
    assert!(!clean.contains(root.path().to_str().unwrap()));
}
