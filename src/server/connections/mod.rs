//! Accepts connections, and bounds how many there are and how long they may dawdle.

mod unread_body;

use std::{convert::Infallible, pin::pin, sync::Arc, time::Duration};

use axum::{Router, response::Response};
use hyper::{Request, body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io,
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower::ServiceExt;

use self::unread_body::UnreadBody;
use crate::api::max_connections;

/// For a request's head, and so also for an idle connection. Longer than the 60 s for which load balancers keep theirs.
const HEAD_TIMEOUT: Duration = Duration::from_secs(75);
const MAX_HEAD_BYTES: usize = 128 << 10;

pub async fn accept(listener: TcpListener, router: Router, open: TaskTracker, closing: CancellationToken) {
    let room = Arc::new(Semaphore::new(max_connections()));
    while let Ok(place) = Arc::clone(&room).acquire_owned().await {
        match listener.accept().await {
            Ok((stream, _)) => {
                // A token of its own, so that connections do not contend for one lock each time they are polled.
                let (router, closing) = (router.clone(), closing.child_token());
                open.spawn(async move {
                    serve(stream, router, closing).await;
                    drop(place);
                });
            }
            Err(error) => {
                tracing::warn!(%error, "could not accept a connection");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn serve(mut stream: TcpStream, router: Router, closing: CancellationToken) {
    drop(stream.set_nodelay(true));
    // Ends the connection of a client that has stopped reading, such as a stalled event stream.
    #[cfg(target_os = "linux")]
    let _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, 30_000);
    {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT).max_buf_size(MAX_HEAD_BYTES);
        // Otherwise each connection keeps a buffer as large as the largest answer that it has sent.
        http.writev(true);
        let unread = UnreadBody::default();
        let service = service_fn(|request| answer(&router, &unread, request));
        let mut connection = pin!(http.serve_connection(TokioIo::new(&mut stream), service));
        if closing.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            drop(connection.await);
            return;
        }
    }
    // Closing with a refused body still arriving would reset the connection, and the client would never see why.
    drop(timeout(Duration::from_secs(2), io::copy(&mut stream, &mut io::sink())).await);
}

async fn answer(router: &Router, unread: &UnreadBody, request: Request<Incoming>) -> Result<Response, Infallible> {
    let mut response = router.clone().oneshot(request.map(|body| unread.watch(body))).await?;
    unread.settle(&mut response).await;
    Ok(response)
}
