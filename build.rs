//! Puts Leaflet where the binary embeds it from, so that the console needs no CDN.
//!
//! It comes from `ui/node_modules`, or else from npm, which checks it against `ui/package-lock.json`. With neither the
//! files are left empty, and the console loads them from a CDN. The other pages do not use Leaflet.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::Command,
};

const FILES: [&str; 2] = ["leaflet.js", "leaflet.css"];
const DIST: &str = "node_modules/leaflet/dist";

fn main() -> io::Result<()> {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    println!("cargo::rerun-if-changed=ui/package-lock.json");
    match copy_leaflet(Path::new("ui"), &out_dir).or_else(|_| fetch_leaflet(&out_dir)) {
        Ok(()) => Ok(()),
        Err(error) => {
            println!("cargo::warning=npm gave no Leaflet ({error}), so the console will load it from unpkg.com");
            // A later `npm ci` there is noticed.
            println!("cargo::rerun-if-changed=ui");
            FILES.iter().try_for_each(|file| fs::write(out_dir.join(file), ""))
        }
    }
}

fn copy_leaflet(package: &Path, out_dir: &Path) -> io::Result<()> {
    FILES.iter().try_for_each(|file| fs::copy(package.join(DIST).join(file), out_dir.join(file)).map(drop))
}

fn fetch_leaflet(out_dir: &Path) -> io::Result<()> {
    for file in ["package.json", "package-lock.json"] {
        fs::copy(Path::new("ui").join(file), out_dir.join(file))?;
    }
    let npm = Command::new("npm")
        .args(["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"])
        // An offline build must not wait for minutes.
        .args(["--fetch-retries=0", "--fetch-timeout=20000"])
        .current_dir(out_dir)
        .output()?;
    if !npm.status.success() {
        return Err(io::Error::other(npm.status.to_string()));
    }
    copy_leaflet(out_dir, out_dir)
}
