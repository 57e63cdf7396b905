//! Writes files whole or not at all, and never over an input.

use super::Result;
use same_file::Handle;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// To the file if there is one, else to standard output.
pub fn deliver(text: &str, file: Option<&Path>, inputs: &[PathBuf]) -> Result<()> {
    file.map_or_else(|| super::terminal::print(text), |path| write_whole(path, text.as_bytes(), inputs))
}

/// `inputs` are the files and folders that the command reads; `-` is standard input.
pub fn write_whole(path: &Path, content: &[u8], inputs: &[PathBuf]) -> Result<()> {
    if is_among(path, inputs) {
        return Err(format!("{} is an input, so it was not written over. Name another file.", path.display()).into());
    }
    replace(path, content).map_err(|error| {
        format!("{} could not be written: {error}. Check its folder and the space there.", path.display()).into()
    })
}

/// By identity, so that no link or other spelling hides it.
fn is_among(path: &Path, inputs: &[PathBuf]) -> bool {
    // Opening a pipe would wait for its other end.
    let identity = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let Some(target) = identity(path) else { return false };
    inputs.iter().any(|input| {
        if input == Path::new("-") {
            return Handle::stdin().is_ok_and(|handle| handle == target);
        }
        let mut files = walkdir::WalkDir::new(input).follow_links(true).into_iter().flatten();
        files.any(|file| identity(file.path()).as_ref() == Some(&target))
    })
}

/// Writes beside the file, and then renames.
fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    match &old {
        // The shell may have opened it for appending.
        Some(old)
            if old.is_file()
                && Handle::from_path(path).ok().zip(Handle::stdout().ok()).is_some_and(|(a, b)| a == b) =>
        {
            return io::stdout().write_all(content);
        }
        // A device or a pipe.
        Some(old) if !old.is_file() => return fs::write(path, content),
        Some(old) if old.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
        _ => {}
    }
    // A link stays a link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    // `File::create_new` gives the usual permissions, where tempfile's own would be private.
    let mut new =
        tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |path| fs::File::create_new(path))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file_mut().write_all(content)?;
    new.as_file().sync_all()?;
    new.persist(&path)?;
    Ok(())
}
