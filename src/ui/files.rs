//! Gets blobs from the file picker, a drop, or the network.

use crate::collect::LeftOut;
use crate::limits;
use crate::read::unpack;
use crate::words;
use crate::workspace::{Batch, Input};
use js_sys::{Array, Promise};
use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry};

const REFUSED: &str = "the browser could not open it";

/// The files of a drop or a picker, with each of `folders` replaced by what it holds.
pub async fn gather(files: Array, folders: Array) -> Batch<Blob> {
    let folders: Vec<FileSystemEntry> = folders.into_iter().map(JsCast::unchecked_into).collect();
    let files = files.into_iter().map(JsCast::unchecked_into::<File>);
    let mut inputs: Vec<_> = files.map(|file| Input { path: file.name(), blob: file.into() }).collect();
    inputs.retain(|input| folders.iter().all(|folder| folder.name() != input.path));
    let mut missing = Vec::new();
    let (chosen, passed_over) = unpack::choose(walk(folders, &mut missing).await, |(path, _)| path);
    for (path, entry) in chosen {
        let file = Promise::new(&mut |resolve, reject| entry.file_with_callback_and_callback(&resolve, &reject));
        match JsFuture::from(file).await {
            Ok(file) => inputs.push(Input { path, blob: file.unchecked_into() }),
            Err(_) => missing.push((path, REFUSED.into())),
        }
    }
    Batch { left_out: LeftOut { passed_over, missing, ..LeftOut::default() }, ..Batch::new(inputs) }
}

async fn walk(
    mut folders: Vec<FileSystemEntry>,
    missing: &mut Vec<(String, String)>,
) -> Vec<(String, FileSystemFileEntry)> {
    let mut files = Vec::new();
    while let Some(folder) = folders.pop() {
        let path = format!("{}/", &folder.full_path()[1..]);
        if files.len() >= limits::ARCHIVE_ENTRIES {
            missing.push((path, format!("over {} files came before it", words::number(limits::ARCHIVE_ENTRIES))));
            continue;
        }
        let reader = folder.unchecked_into::<FileSystemDirectoryEntry>().create_reader();
        // Each call gives the next hundred or so.
        let next = || {
            JsFuture::from(Promise::new(&mut |resolve, reject| {
                _ = reader.read_entries_with_callback_and_callback(&resolve, &reject)
            }))
        };
        loop {
            let entries = next().await.inspect_err(|_| missing.push((path.clone(), REFUSED.into())));
            let Some(entries) = entries.ok().map(|all| Array::from(&all)).filter(|all| all.length() > 0) else { break };
            for entry in entries.into_iter().map(JsCast::unchecked_into::<FileSystemEntry>) {
                if entry.is_directory() {
                    folders.push(entry)
                } else {
                    files.push((entry.full_path()[1..].to_owned(), entry.unchecked_into()))
                }
            }
        }
    }
    files.sort_by(|a: &(String, _), b| a.0.cmp(&b.0));
    files
}

/// Fetches a log without cookies or a referrer. The error is a message for the user.
pub async fn fetch(url: &web_sys::Url, abort: &web_sys::AbortSignal) -> Result<Batch<Blob>, String> {
    let options = web_sys::RequestInit::new();
    options.set_credentials(web_sys::RequestCredentials::Omit);
    options.set_referrer_policy(web_sys::ReferrerPolicy::NoReferrer);
    options.set_signal(Some(abort));
    let (host, instead) = (url.host(), "Download the file and drop it here.");
    let response: web_sys::Response = JsFuture::from(window().fetch_with_str_and_init(&url.href(), &options)).await.map_err(|_| {
        format!(
            "The browser could not fetch the log from {host}: the server cannot be reached, or does not let other sites read it (CORS). \
             {instead} Or have the server send Access-Control-Allow-Origin."
        )
    })?.unchecked_into();
    let header = |name| response.headers().get(name).ok().flatten().unwrap_or_default();
    let name = url
        .pathname()
        .rsplit('/')
        .find(|part| !part.is_empty())
        .map_or(host.clone(), |name| percent_encoding::percent_decode_str(name).decode_utf8_lossy().into());
    match response.status() {
        status @ (401 | 403) => {
            return Err(format!(
                "{host} wants a login for this log (HTTP {status}), and this page sends no credentials. {instead}"
            ));
        }
        status @ (404 | 410) => {
            return Err(format!(
                "{host} has no file at this address (HTTP {status}). Check the address; CI artefacts also expire."
            ));
        }
        status if !response.ok() => {
            return Err(format!("{host} answered with HTTP {status}. Try again later. {instead}"));
        }
        _ if header("content-length").parse().is_ok_and(|size: u64| size > limits::TEXT_BYTES) => {
            return Err(crate::refusal::Refusal::TooLarge { name }.to_string());
        }
        _ if header("content-type").starts_with("text/html") => {
            return Err(format!(
                "{host} answered with a web page, not a log; it is probably a login page or a viewer. Use the raw file's address. Or: {instead}"
            ));
        }
        _ => {}
    }
    let broke = |_| format!("The download from {host} broke off. Try again. Or: {instead}");
    let blob = JsFuture::from(response.blob().map_err(broke)?).await.map_err(broke)?;
    Ok(Batch { url: Some(url.href()), ..Batch::of(&name, blob.unchecked_into()) })
}
