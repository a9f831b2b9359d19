//! A loopback proxy that cuts or stalls a link, or abandons its connections.

use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream},
    sync::watch,
};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// Connections made before the latest of this many failovers are silent for good.
    Open {
        failovers: u32,
    },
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
        let (link, watcher) = watch::channel(Link::Open { failovers: 0 });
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
        self.link.send_replace(Link::Open { failovers: 0 });
    }

    /// As when a host vanishes and another takes its address: nobody tells the clients, and new connections work.
    pub fn fail_over(&self) {
        self.link.send_modify(|link| {
            if let Link::Open { failovers } = link {
                *failovers += 1;
            }
        });
    }
}

async fn carry(mut client: TcpStream, port: u16, mut link: watch::Receiver<Link>) -> Option<()> {
    let at_first = *link.borrow();
    let mut server = TcpStream::connect(("127.0.0.1", port)).await.ok()?;
    client.set_nodelay(true).and(server.set_nodelay(true)).ok()?;
    let mut copying = Box::pin(copy_bidirectional(&mut client, &mut server));
    loop {
        let state = *link.borrow_and_update();
        if state == Link::Cut {
            return None;
        }
        if matches!((at_first, state), (Link::Open { failovers: then }, Link::Open { failovers: now }) if now > then) {
            break;
        }
        tokio::select! {
            biased;
            changed = link.changed() => changed.ok()?,
            _ = &mut copying, if state != Link::Stalled => return None,
        }
    }
    drop(copying);
    drop(server);
    // The client's side stays open for as long as the proxy does.
    link.wait_for(|link| *link == Link::Cut).await.ok().map(drop)
}
