//! Lua scripts, called by hash.

use redis::{Arg, Cmd};

/// Declares a [`Script`] from its flags, any Lua that Rust writes for it, and its files, which are joined in order.
macro_rules! script {
    ($name:ident, $flags:literal, $($file:literal),+) => {
        $crate::store::script!($name, $flags, constants = "", $($file),+);
    };
    ($name:ident, $flags:literal, constants = $constants:expr, $($file:literal),+) => {
        static $name: std::sync::LazyLock<$crate::store::Script> = std::sync::LazyLock::new(|| {
            let parts = [concat!("#!lua flags=", $flags), &$constants, $(include_str!($file)),+];
            $crate::store::Script::new(parts.join("\n"))
        });
    };
}
pub(crate) use script;

/// A script that must be safe to run twice: the Cluster client re-sends commands after I/O errors.
pub struct Script {
    source: String,
    hash: String,
}

impl Script {
    pub fn new(source: impl Into<String>) -> Self {
        let source = source.into();
        Self { hash: redis::Script::new(&source).get_hash().to_owned(), source }
    }

    /// Starts a call. Add its arguments, then pass it to [`Redis::run`](super::Redis::run).
    pub fn call(&self, keys: &[String]) -> Cmd {
        let mut call = Cmd::with_capacity(64, 1024);
        call.arg("EVALSHA").arg(&self.hash).arg(keys.len()).arg(keys);
        call
    }

    /// The same call with the source in place of the hash, which loads the script on just the node that lacks it.
    pub(super) fn with_source(&self, call: &Cmd) -> Cmd {
        let mut eval = redis::cmd("EVAL");
        eval.arg(&self.source);
        for arg in call.args_iter().skip(2) {
            if let Arg::Simple(bytes) = arg {
                eval.arg(bytes);
            }
        }
        eval
    }
}
