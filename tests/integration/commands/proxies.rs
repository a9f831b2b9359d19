//! A proxy that the environment names sees no token and no position.

use std::{io::ErrorKind, net::TcpListener, process::Command};

use serde_json::json;

use crate::harness::{Osrm, Service, Stack, in_town, nearhand, river_town};

/// It answers nothing, and keeps each connection waiting.
struct WatchedProxy(TcpListener);

impl WatchedProxy {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self(listener)
    }

    fn name_to<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let url = format!("http://{}", self.0.local_addr().unwrap());
        for variable in ["HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"] {
            command.env(variable, &url);
        }
        command.env_remove("NO_PROXY").env_remove("no_proxy")
    }

    fn assert_unused(&self) {
        assert_eq!(self.0.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    }
}

#[tokio::test]
async fn commands_reach_the_service_directly() {
    let ((_stack, service), proxy) = (Stack::with_service().await, WatchedProxy::start());
    let file = service.file("r.csv", "name,lat,lon\nTacos,1,1\n");
    for args in [&["health"][..], &["import", "restaurants", &file]] {
        let mut command = nearhand(args);
        proxy.name_to(&mut command).env("NEARHAND_URL", &service.url).env("NEARHAND_TOKEN", &service.token);
        let output = tokio::process::Command::from(command).output().await.unwrap();
        proxy.assert_unused();
        assert!(output.status.success(), "{output:?}");
    }
}

#[tokio::test]
async fn the_service_reaches_osrm_directly() {
    let (town, proxy) = (river_town(), WatchedProxy::start());
    let (stack, osrm) = tokio::join!(Stack::new(), Osrm::start(&town.path, "car", &[]));
    let started = Service::try_start(|command| {
        command.arg("serve").args(stack.redis.args()).args(["--osrm", &format!("car={}", osrm.url)]);
        proxy.name_to(command).env("NEARHAND_DATABASE", &stack.database)
    });
    let api = started.await.unwrap();
    api.configure(json!({"stale_after_s": 600})).await;
    api.place_with_vehicle("ann", "car", in_town(900.0, 0.0)).await;
    let answer = api.nearest_by_road(in_town(100.0, 0.0), "").await;
    proxy.assert_unused();
    assert_eq!(answer["ordered_by"], "road");
}
