//! Serves a few files to the user's own browser: on loopback, and below a path that nobody else can guess.

use super::{Result, page};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use percent_encoding::percent_decode_str;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::net::Ipv4Addr;
use tiny_http::{Header, Method, Request, Response};

pub enum Content {
    Bytes(Vec<u8>),
    File(File),
}

pub struct Server {
    listener: tiny_http::Server,
    /// `/<secret>/`
    root: String,
    /// By path below the root. A request's path is only ever looked up here.
    site: BTreeMap<String, Content>,
}

impl Server {
    /// Port 0 is any free one.
    pub fn bind(port: u16, site: BTreeMap<String, Content>) -> Result<Server> {
        let listener = tiny_http::Server::http((Ipv4Addr::LOCALHOST, port))
            .map_err(|error| format!("127.0.0.1:{port} could not be listened on: {error}. Choose another --port."))?;
        let mut secret = [0; 18];
        getrandom::fill(&mut secret).map_err(|error| format!("The system gave no random numbers: {error}."))?;
        Ok(Server { listener, root: format!("/{}/", BASE64.encode(secret)), site })
    }

    pub fn address(&self) -> String {
        format!("http://{}{}", self.listener.server_addr(), self.root)
    }

    /// One request at a time, so that a file needs only one position.
    pub fn serve(&self) {
        for request in self.listener.incoming_requests() {
            // A tab that is closed during a download is no reason to stop.
            _ = self.answer(request);
        }
    }

    fn answer(&self, request: Request) -> io::Result<()> {
        let Some((name, content)) = self.find(&request) else { return request.respond(Response::empty(404)) };
        let (length, body): (u64, Box<dyn Read>) = match content {
            Content::Bytes(bytes) => (bytes.len() as u64, Box::new(bytes.as_slice())),
            Content::File(file) => {
                let (length, mut file) = (file.metadata()?.len(), file);
                file.rewind()?;
                (length, Box::new(file.take(length)))
            }
        };
        // A log may be named like a web page, and must never be shown as one.
        let media_type = page::media_type(name).filter(|_| matches!(content, Content::Bytes(_)));
        let headers = [
            ("Content-Type", media_type.unwrap_or("application/octet-stream")),
            ("X-Content-Type-Options", "nosniff"),
            ("Cache-Control", "no-store"),
            ("Referrer-Policy", "no-referrer"),
        ];
        let headers = headers.into_iter().flat_map(|(name, value)| Header::from_bytes(name, value)).collect();
        let response = Response::new(200.into(), headers, body, usize::try_from(length).ok(), None);
        request.respond(response.with_chunked_threshold(usize::MAX))
    }

    fn find(&self, request: &Request) -> Option<(&String, &Content)> {
        if !matches!(request.method(), Method::Get | Method::Head) {
            return None;
        }
        let path = percent_decode_str(request.url().strip_prefix(&self.root)?).decode_utf8_lossy();
        self.site.get_key_value(if path.is_empty() { "index.html" } else { &path })
    }
}
