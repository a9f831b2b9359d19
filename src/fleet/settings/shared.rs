//! A fleet's current settings, which its parts share.

use std::sync::Arc;

use arc_swap::{ArcSwap, Guard};
use tokio::sync::Notify;

use super::Settings;

#[derive(Clone)]
pub struct SharedSettings {
    current: Arc<ArcSwap<Settings>>,
    changed: Arc<Notify>,
}

impl SharedSettings {
    pub fn new(settings: Settings) -> Self {
        Self { current: Arc::new(ArcSwap::from_pointee(settings)), changed: Arc::default() }
    }

    pub fn get(&self) -> Guard<Arc<Settings>> {
        self.current.load()
    }

    pub fn replace(&self, settings: Settings) {
        self.current.store(Arc::new(settings));
        self.changed.notify_one();
    }

    /// Resolves if they have been replaced since it last did. It serves one waiter.
    pub async fn changed(&self) {
        self.changed.notified().await;
    }
}
