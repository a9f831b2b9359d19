//! A loopback proxy that cuts or stalls a link.

use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream},
    sync::watch,
};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

#[derive(Clone, Copy, PartialEq)]
enum Link {
    Open,
    /// Connections stay up, and nothing moves.
    Stalled,
    Cut,
}

pub struct Proxy {
    /// The target's URL, through the proxy.
    pub url: String,
    link: watch::Sender<Link>,
    _accepting: AbortOnDropHandle<()>,
}

impl Proxy {
    pub async fn to(target: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut url: Url = target.parse().unwrap();
        let port = url.port().unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        let (link, watcher) = watch::channel(Link::Open);
        let accepting = tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(carry(client, port, watcher.clone()));
            }
        });
        Self { url: url.into(), link, _accepting: AbortOnDropHandle::new(accepting) }
    }

    pub fn cut(&self) {
        self.link.send_replace(Link::Cut);
    }

    pub fn stall(&self) {
        self.link.send_replace(Link::Stalled);
    }

    pub fn restore(&self) {
        self.link.send_replace(Link::Open);
    }
}

async fn carry(mut client: TcpStream, port: u16, mut link: watch::Receiver<Link>) -> Option<()> {
    let mut server = TcpStream::connect(("127.0.0.1", port)).await.ok()?;
    client.set_nodelay(true).and(server.set_nodelay(true)).ok()?;
    let mut copying = std::pin::pin!(copy_bidirectional(&mut client, &mut server));
    loop {
        let state = *link.borrow_and_update();
        if state == Link::Cut {
            return None;
        }
        tokio::select! {
            biased;
            changed = link.changed() => changed.ok()?,
            _ = &mut copying, if state == Link::Open => return None,
        }
    }
}
