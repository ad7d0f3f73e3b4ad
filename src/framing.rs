//! JSON messages over a pair of streams, as the language server and the debug adapter send them. A
//! message is a header with a length, an empty line, and that many bytes of JSON.

use std::io::{self, BufRead, Read, Write};

use serde_json::Value;
use ublc_source::MAX_SOURCE_BYTES;

/// The largest source file fits in a message of this size, even if JSON escapes each of its bytes
/// as six bytes.
const LONGEST_MESSAGE: u64 = 8 * MAX_SOURCE_BYTES as u64;

/// Returns `None` at the end of the input. For invalid input it returns the reason, and reading can
/// continue after it.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Result<Value, String>>> {
    let Some(header) = read_header(input)? else { return Ok(None) };
    let Header { length: Some(length @ ..=LONGEST_MESSAGE) } = header else {
        return Ok(Some(Err(format!(
            "a header needs a `Content-Length` of at most {LONGEST_MESSAGE}"
        ))));
    };
    let mut body = Vec::new();
    if (input.take(length).read_to_end(&mut body)? as u64) < length {
        return Ok(None);
    }
    let json = serde_json::from_slice(&body);
    Ok(Some(json.map_err(|error| format!("the message is not JSON in UTF-8: {error}"))))
}

pub fn write(output: &mut impl Write, message: &Value) -> io::Result<()> {
    let body = message.to_string();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())
}

struct Header {
    length: Option<u64>,
}

/// Reads a header. After an invalid header, the unread body is on the same line as the next header.
/// So `Content-Length` is searched for anywhere in a line, which finds the next message again.
fn read_header(input: &mut impl BufRead) -> io::Result<Option<Header>> {
    let mut header = None;
    loop {
        let mut line = Vec::new();
        if input.take(LONGEST_MESSAGE).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(line.trim_ascii()).to_ascii_lowercase();
        match line.rsplit_once("content-length:") {
            Some((_, length)) => header = Some(Header { length: length.trim().parse().ok() }),
            None if !line.is_empty() => _ = header.get_or_insert(Header { length: None }),
            None if header.is_some() => return Ok(header),
            None => {}
        }
    }
}
