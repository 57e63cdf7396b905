//! Builds the page into the command, if `KUBE_BRINGUP_PAGE` names the folder that `scripts/build` wrote.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=KUBE_BRINGUP_PAGE");
    let mut entries = Vec::new();
    if let Some(folder) = env::var_os("KUBE_BRINGUP_PAGE").filter(|folder| !folder.is_empty()) {
        let folder = std::path::absolute(folder)?;
        assert!(folder.join("index.html").is_file(), "{} holds no page. Run scripts/build first.", folder.display());
        println!("cargo::rerun-if-changed={}", folder.display());
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.path().is_file() {
                entries.push(format!("({:?}, include_bytes!({:?}))", entry.file_name(), entry.path()));
            }
        }
    }
    entries.sort();
    let output = env::var_os("OUT_DIR").expect("Cargo sets it");
    fs::write(Path::new(&output).join("page.rs"), format!("&[{}]", entries.join(",")))
}
