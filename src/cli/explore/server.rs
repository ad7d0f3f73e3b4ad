//! Serves the page and its answers to browsers on this machine. A request without the [`Secret`]
//! comes from a guest. A guest gets answers too, so that shared links work, but cannot read the
//! user's files.

use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread;

use socket2::SockRef;
use tiny_http::{Header, Method, Request, Response};
use ublc_document::json::{self, Json};

use super::play::{PlayFailure, Sessions};
use super::secret::Secret;
use crate::explore::{Answerer, Files, MAX_TEXT_BYTES, NoFiles, Start, page};

/// The default port is fixed, so that a link from one person's machine also works on another's.
const USUAL_PORT: u16 = 8642;
/// A question has several texts, and a program is started with its ROM and all of its files.
const MAX_REQUEST_BYTES: usize = 8 * MAX_TEXT_BYTES;
/// A browser opens this many connections to one server, so no pane of a page waits for another.
const MAX_ANSWERS_AT_ONCE: usize = 6;
/// The usual size of the main thread's stack, on which the command line does the same work.
const STACK_BYTES: usize = 8 << 20;

const GUEST_REFUSAL: &str = "this tab lacks the explorer's secret, so it reads no files; open the \
    address that `ublc explore` printed, and then paste your link in that tab";

/// Reads the opened files again, so that reloading the page shows what was saved since.
pub type Opener = Box<dyn Fn() -> Result<Start, String> + Send + Sync>;

pub struct ExplorerServer {
    listener: TcpListener,
    port: u16,
    secret: Secret,
}

impl ExplorerServer {
    /// Listens on `port`. Without one, it uses the default port, or any free port if that is in
    /// use.
    pub fn listen(port: Option<u16>) -> io::Result<ExplorerServer> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind)?;
        Ok(ExplorerServer {
            port: listener.local_addr()?.port(),
            listener,
            secret: Secret::random()?,
        })
    }

    /// Returns the page's address, with the secret.
    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/?{}", self.port, self.secret.query())
    }

    /// Serves requests forever. It returns only on failure.
    pub fn serve(self, files: Files, open: Opener, guest_start: Start) -> io::Result<()> {
        let ExplorerServer { listener, port, secret } = self;
        let site = RequestHandler {
            port,
            secret,
            open,
            answerer: Answerer::new(files),
            guest_start,
            guest_answerer: Answerer::new(Arc::new(NoFiles(GUEST_REFUSAL))),
            permits: Semaphore::new(MAX_ANSWERS_AT_ONCE),
            sessions: Sessions::default(),
        };
        // A response is written in several pieces, and Nagle's algorithm would delay the last by 40
        // ms.
        SockRef::from(&listener).set_tcp_nodelay(true)?;
        let server = tiny_http::Server::from_listener(listener, None).map_err(io::Error::other)?;
        let site = Arc::new(site);
        loop {
            let (request, site) = (server.recv()?, site.clone());
            // If no thread can be started, the request is dropped, and the client gets status 500.
            _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || site.serve(request));
        }
    }
}

struct RequestHandler {
    port: u16,
    secret: Secret,
    open: Opener,
    answerer: Answerer,
    guest_start: Start,
    /// Guests have a separate answerer, because an answerer caches builds, which can contain the
    /// user's files.
    guest_answerer: Answerer,
    permits: Semaphore,
    sessions: Sessions,
}

/// A content type and a body.
type Content = (&'static str, Vec<u8>);

/// A status and its reason.
type HttpError = (u16, String);

impl RequestHandler {
    fn serve(&self, mut request: Request) {
        let (status, (content_type, body)) = match self.route(&mut request) {
            Ok(content) => (200, content),
            Err((status, reason)) => (status, ("text/plain; charset=utf-8", reason.into())),
        };
        let mut response =
            Response::from_data(body).with_status_code(status).with_chunked_threshold(usize::MAX);
        for (name, value) in [
            ("Content-Type", content_type),
            ("Cache-Control", "no-store"),
            ("Referrer-Policy", "same-origin"),
            ("X-Content-Type-Options", "nosniff"),
            ("X-Frame-Options", "SAMEORIGIN"),
        ] {
            response.add_header(Header::from_bytes(name, value).expect("these headers are valid"));
        }
        // The browser may have closed the tab meanwhile.
        _ = request.respond(response);
    }

    fn route(&self, request: &mut Request) -> Result<Content, HttpError> {
        if !is_from_own_page(request.headers(), self.port) {
            let port = self.port;
            return Err((
                403,
                format!("The explorer answers only its own page, on 127.0.0.1:{port}."),
            ));
        }
        let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
        let is_owner = self.secret.matches(query);
        match (path, request.method()) {
            // If the user's file cannot be read any more, the page still opens. It then requests
            // `/private/start`, and shows the reason that it gets.
            ("/", Method::Get | Method::Head) => {
                let html =
                    |start: &Start| ("text/html; charset=utf-8", page::html(start, None).into());
                Ok(self.with_start(is_owner, html).unwrap_or_else(|_| html(&self.guest_start)))
            }
            // A reload requests the page without the secret. The page then requests this address
            // with the secret.
            ("/private/start", Method::Get) => {
                self.with_start(is_owner, |start| json_content(json::of(start)))
            }
            ("/private/answer", Method::Post) => self.answer(is_owner, &read_body(request)?),
            ("/private/play", Method::Post) => self.play(request),
            ("/" | "/private/start" | "/private/answer" | "/private/play", _) => {
                Err((405, String::new()))
            }
            _ => Err((404, String::new())),
        }
    }

    /// Formats the page's initial state with `write`.
    fn with_start(
        &self,
        is_owner: bool,
        write: impl FnOnce(&Start) -> Content,
    ) -> Result<Content, HttpError> {
        if !is_owner {
            return Ok(write(&self.guest_start));
        }
        self.answerer.forget_builds();
        Ok(write(&(self.open)().map_err(|reason| (500, reason))?))
    }

    fn answer(&self, is_owner: bool, body: &[u8]) -> Result<Content, HttpError> {
        const FAULT: &str =
            "ublc failed on this text. This is a bug in ublc. Its terminal shows the details.";
        let answerer = if is_owner { &self.answerer } else { &self.guest_answerer };
        let work = AssertUnwindSafe(|| answerer.answer_request(body));
        let answer = self.permits.hold(|| panic::catch_unwind(work));
        let answer = answer.map_err(|_| (500, FAULT.into()))?;
        answer.map(json_content).map_err(|declined| (400, declined.reason().into()))
    }

    /// A guest may play too, because a program gets only the files that its request carries.
    fn play(&self, request: &mut Request) -> Result<Content, HttpError> {
        let header = request.headers().iter().find(|it| it.field.equiv("Play-Session"));
        let name = header.ok_or((400, "This request names no session.".into()))?.value.to_string();
        match self.sessions.answer(&name, read_body(request)?) {
            Ok(reply) => Ok(("application/octet-stream", reply)),
            Err(PlayFailure::Dropped) => {
                Err((410, "The program was stopped, because too many others were started.".into()))
            }
            Err(PlayFailure::Crashed) => {
                Err((500, "The Uxn machine failed. This is a bug in ublc.".into()))
            }
        }
    }
}

/// Returns whether a request comes from the explorer's own page. A page of another site sends a
/// different `Origin`. If that site has pointed its name at this machine (DNS rebinding), it sends
/// a different `Host`.
fn is_from_own_page(headers: &[Header], port: u16) -> bool {
    let values =
        |name| headers.iter().filter(move |it| it.field.equiv(name)).map(|it| it.value.as_str());
    ["127.0.0.1", "localhost"].into_iter().any(|name| {
        let own = if port == 80 { name.into() } else { format!("{name}:{port}") };
        values("Host").map(|host| host.eq_ignore_ascii_case(&own)).eq([true])
            && values("Origin").all(|origin| origin == format!("http://{own}"))
    })
}

fn read_body(request: &mut Request) -> Result<Vec<u8>, HttpError> {
    let mut body = Vec::new();
    match request.as_reader().take(MAX_REQUEST_BYTES as u64 + 1).read_to_end(&mut body) {
        Ok(..=MAX_REQUEST_BYTES) => Ok(body),
        Ok(_) => {
            Err((413, format!("The explorer takes requests of at most {MAX_REQUEST_BYTES} bytes.")))
        }
        Err(error) => Err((400, format!("This request cannot be read: {error}."))),
    }
}

fn json_content(json: Json) -> Content {
    ("application/json", Box::<str>::from(json).into_string().into())
}

/// Limits how many threads work at once. Each working thread occupies one slot of a bounded
/// channel.
struct Semaphore(SyncSender<()>, Mutex<Receiver<()>>);

impl Semaphore {
    fn new(permits: usize) -> Semaphore {
        let (sender, receiver) = mpsc::sync_channel(permits);
        Semaphore(sender, Mutex::new(receiver))
    }

    fn hold<T>(&self, work: impl FnOnce() -> T) -> T {
        _ = self.0.send(());
        let result = work();
        _ = self.1.lock().map(|receiver| receiver.recv());
        result
    }
}
