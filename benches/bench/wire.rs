//! HTTP and RESP with no more parsing than finds the end of a reply, so that the load generator stays cheap.

use std::{io::Write, path::PathBuf};

use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::{TcpStream, UnixStream},
};

#[derive(Clone)]
pub enum Target {
    Http(String),
    /// Tile38 closes the connection after each HTTP reply.
    HttpOnce(String),
    /// With the number of commands in each request.
    Resp(String, usize),
    RespSocket(PathBuf),
}

trait Stream: AsyncRead + AsyncWrite + Unpin {}
impl<T: AsyncRead + AsyncWrite + Unpin> Stream for T {}

pub struct Connection {
    target: Target,
    stream: Option<Box<dyn Stream>>,
    reply: Vec<u8>,
}

impl Connection {
    pub fn to(target: &Target) -> Self {
        Self { target: target.clone(), stream: None, reply: Vec::with_capacity(16 << 10) }
    }

    async fn open(&self) -> Box<dyn Stream> {
        match &self.target {
            Target::RespSocket(path) => Box::new(UnixStream::connect(path).await.unwrap()),
            Target::Http(address) | Target::HttpOnce(address) | Target::Resp(address, _) => {
                let stream = TcpStream::connect(address).await.unwrap();
                stream.set_nodelay(true).unwrap();
                Box::new(stream)
            }
        }
    }

    pub async fn call(&mut self, request: &[u8]) -> &[u8] {
        let mut stream = match self.stream.take() {
            Some(stream) => stream,
            None => self.open().await,
        };
        stream.write_all(request).await.unwrap();
        self.reply.clear();
        let end = |reply: &[u8]| match self.target {
            Target::Http(_) | Target::HttpOnce(_) => http_end(reply),
            Target::Resp(_, commands) => resp_end(reply, commands),
            Target::RespSocket(_) => resp_end(reply, 1),
        };
        while end(&self.reply).is_none_or(|end| end > self.reply.len()) {
            assert_ne!(stream.read_buf(&mut self.reply).await.unwrap(), 0, "the server hung up");
        }
        self.stream = Some(stream).filter(|_| !matches!(self.target, Target::HttpOnce(_)));
        &self.reply
    }
}

fn number(line: &[u8]) -> Option<i64> {
    str::from_utf8(line).ok()?.trim().parse().ok()
}

fn http_end(reply: &[u8]) -> Option<usize> {
    let (mut head, mut body) = (0, 0);
    for line in reply.split_inclusive(|&byte| byte == b'\n') {
        head += line.len();
        match line.split_at_checked(15) {
            _ if line == b"\r\n" => return Some(head + body),
            Some((name, length)) if name.eq_ignore_ascii_case(b"content-length:") => body = number(length)? as usize,
            _ => (),
        }
    }
    None
}

fn resp_end(reply: &[u8], commands: usize) -> Option<usize> {
    let (mut at, mut values) = (0, commands);
    while values > 0 {
        let line = reply.get(at..)?.iter().position(|&byte| byte == b'\n')? + 1;
        let size = || {
            reply[at + 1..at + line - 2]
                .iter()
                .try_fold(0, |size, digit| Some(size * 10 + char::from(*digit).to_digit(10)? as usize))
        };
        match reply[at] {
            b'*' => values += size().unwrap_or(0),
            b'$' => at += size().map_or(0, |size| size + 2),
            _ => (),
        }
        (at, values) = (at + line, values - 1);
    }
    Some(at)
}

pub fn http(method: &str, path: &str, token: &str, body: &str) -> Vec<u8> {
    let length = if method == "GET" { String::new() } else { format!("Content-Length: {}\r\n", body.len()) };
    format!("{method} {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n{length}\r\n{body}")
        .into_bytes()
}

pub fn resp(words: &str) -> Vec<u8> {
    let mut command = format!("*{}\r\n", words.split(' ').count()).into_bytes();
    for word in words.split(' ') {
        write!(command, "${}\r\n{word}\r\n", word.len()).unwrap();
    }
    command
}
