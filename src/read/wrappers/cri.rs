//! `2025-03-14T09:15:02.400210123Z stderr F …`, as the kubelet stores a container's output.

use super::Layer;

pub fn peel(line: &str) -> Option<Layer<'_>> {
    if line.as_bytes().get(10) != Some(&b'T') || !line.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (time, rest) = line.split_at(memchr::memchr(b' ', line.as_bytes())?);
    let rest = rest.strip_prefix(" stderr ").or_else(|| rest.strip_prefix(" stdout "))?;
    let (tag, inner) = rest.split_at(rest.bytes().position(|byte| byte == b' ').unwrap_or(rest.len()));
    let partial = match tag.as_bytes() {
        [b'F'] | [b'F', b':', ..] => false,
        [b'P'] | [b'P', b':', ..] => true,
        _ => return None,
    };
    Some(Layer {
        inner: inner.get(1..).unwrap_or_default().into(),
        time: Some(time.into()),
        partial,
        ..Layer::default()
    })
}
