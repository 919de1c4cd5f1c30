//! An HTTP server on loopback that answers well, or fails in a chosen way.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

/// What the server does with every request.
pub enum Reply {
    Body(String),
    Bytes(Vec<u8>),
    Status(u16),
    Redirect(String),
    /// Accepts the connection and says nothing.
    Hang,
    /// Sends the start of a body, then nothing.
    Stall,
    /// Sends this, which is less than it announced, and closes.
    Truncated(String),
    /// Announces a gibibyte.
    Oversized,
    /// Announces no length and never stops sending.
    Endless,
}

/// Serves until the test process ends.
pub struct Server {
    address: SocketAddr,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    pub fn start(reply: Reply) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                log.lock().unwrap().push(read_head(&stream));
                // Several replies end only when the client hangs up.
                let _ = reply.send(&stream);
            }
        });
        Self { address, requests }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.address)
    }

    /// The request line and headers of each request so far.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

impl Reply {
    fn send(&self, mut stream: &TcpStream) -> io::Result<()> {
        let head = |status: u16, header: &str| format!("HTTP/1.1 {status} \r\nConnection: close\r\n{header}\r\n\r\n");
        let sized = |status, length: usize| head(status, &format!("Content-Length: {length}"));
        let start = match self {
            Self::Body(body) => sized(200, body.len()) + body,
            Self::Bytes(body) => return stream.write_all(&[sized(200, body.len()).as_bytes(), body].concat()),
            Self::Status(status) => sized(*status, 0),
            Self::Redirect(url) => head(302, &format!("Location: {url}")),
            Self::Hang => String::new(),
            Self::Stall => sized(200, 100) + "{",
            Self::Truncated(body) => sized(200, body.len() + 100) + body,
            Self::Oversized => sized(200, 1 << 30),
            Self::Endless => head(200, "Content-Type: application/json"),
        };
        stream.write_all(start.as_bytes())?;
        match self {
            Self::Hang | Self::Stall | Self::Oversized => stream.read_to_end(&mut Vec::new()).map(drop),
            Self::Endless => {
                let spaces = vec![b' '; 1 << 20];
                loop {
                    stream.write_all(&spaces)?;
                }
            }
            _ => Ok(()),
        }
    }
}

fn read_head(stream: &TcpStream) -> String {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    lines.take_while(|line| !line.is_empty()).map(|line| line + "\n").collect()
}
