//! A unified diff for `patch -p1` and `git apply`. The edits say what changed, so nothing is searched.

use std::ops::Range;
use std::path::{Component, Path};

use kferry_port::Edit;

const CONTEXT_LINES: usize = 3;

/// Whole lines of the old text, and the bytes of the new one that take their place.
struct Change {
    old_lines: Range<usize>,
    new_bytes: Range<usize>,
}

pub fn unified(path: &Path, old: &[u8], new: &[u8], edits: &[Edit]) -> Vec<u8> {
    let old_lines = lines(old);
    let changes = changes(&old_lines, new, edits);
    if changes.is_empty() {
        return Vec::new();
    }
    let mut patch = [&b"--- "[..], &file_name("a", path), b"\n+++ ", &file_name("b", path), b"\n"].concat();
    let mut lines_gained = 0isize;
    for hunk in changes.chunk_by(|left, right| right.old_lines.start - left.old_lines.end <= 2 * CONTEXT_LINES) {
        let first = hunk[0].old_lines.start.saturating_sub(CONTEXT_LINES);
        let end = (hunk[hunk.len() - 1].old_lines.end + CONTEXT_LINES).min(old_lines.len());
        let (mut body, mut at, mut new_count) = (Vec::new(), first, end - first);
        for change in hunk {
            let added = lines(&new[change.new_bytes.clone()]);
            write_lines(&mut body, b' ', &old_lines[at..change.old_lines.start]);
            write_lines(&mut body, b'-', &old_lines[change.old_lines.clone()]);
            write_lines(&mut body, b'+', &added);
            new_count = new_count + added.len() - change.old_lines.len();
            at = change.old_lines.end;
        }
        write_lines(&mut body, b' ', &old_lines[at..end]);
        let place = |start: usize, count: usize| format!("{},{count}", start + usize::from(count > 0));
        let (from, to) = (place(first, end - first), place(first.saturating_add_signed(lines_gained), new_count));
        patch.extend(format!("@@ -{from} +{to} @@\n").into_bytes().into_iter().chain(body));
        lines_gained += new_count as isize - (end - first) as isize;
    }
    patch
}

/// Replaces all of a file, or makes it.
pub fn whole(path: &Path, old: Option<&[u8]>, new: &[u8]) -> Vec<u8> {
    let old_name = old.map_or(b"/dev/null".to_vec(), |_| file_name("a", path));
    let (old, new) = (lines(old.unwrap_or_default()), lines(new));
    let head = format!("\n@@ -{},{} +1,{} @@\n", old.len().min(1), old.len(), new.len());
    let mut patch = [&b"--- "[..], &old_name, b"\n+++ ", &file_name("b", path), head.as_bytes()].concat();
    write_lines(&mut patch, b'-', &old);
    write_lines(&mut patch, b'+', &new);
    patch
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

fn changes(old_lines: &[&[u8]], new: &[u8], edits: &[Edit]) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    let mut edits = edits.iter().peekable();
    let (mut line, mut old_at, mut new_at) = (0, 0, 0);
    while let Some(next) = edits.peek() {
        while line + 1 < old_lines.len() && old_at + old_lines[line].len() <= next.range.start {
            (old_at, new_at, line) = (old_at + old_lines[line].len(), new_at + old_lines[line].len(), line + 1);
        }
        // Take lines until no edit is open, and both texts stand at the start of a line.
        let (first_line, new_start, mut edited_to) = (line, new_at, old_at);
        let mut new_end = new_at as isize;
        loop {
            let is_last = line + 1 >= old_lines.len();
            while let Some(edit) = edits.next_if(|edit| is_last || edit.range.start < old_at + old_lines[line].len()) {
                new_end += edit.text.len() as isize - edit.range.len() as isize;
                edited_to = edit.range.end;
            }
            let length = old_lines.get(line).map_or(0, |text| text.len());
            (old_at, new_end, line) = (old_at + length, new_end + length as isize, (line + 1).min(old_lines.len()));
            if is_last || (edited_to <= old_at && matches!(new[new_start..new_end as usize], [] | [.., b'\n'])) {
                break;
            }
        }
        new_at = new_end as usize;
        let mut change = Change { old_lines: first_line..line, new_bytes: new_start..new_at };
        // An inserted line leaves the one below it as it was.
        if let Some(kept) = old_lines[first_line..line].last()
            && new[new_start..new_at].strip_suffix(*kept).is_some_and(|rest| matches!(rest, [] | [.., b'\n']))
        {
            (change.old_lines.end, change.new_bytes.end) = (line - 1, new_at - kept.len());
        }
        match changes.last_mut() {
            Some(last) if last.old_lines.end == first_line => {
                (last.old_lines.end, last.new_bytes.end) = (change.old_lines.end, change.new_bytes.end);
            }
            _ => changes.push(change),
        }
    }
    changes
}

fn write_lines(body: &mut Vec<u8>, sign: u8, lines: &[&[u8]]) {
    for line in lines {
        body.push(sign);
        body.extend_from_slice(line);
        if !line.ends_with(b"\n") {
            body.extend_from_slice(b"\n\\ No newline at end of file\n");
        }
    }
}

/// As git writes it: quoted if it has odd bytes, and closed by a tab if it has a space.
fn file_name(side: &str, path: &Path) -> Vec<u8> {
    let parts = path.components().filter(|part| matches!(part, Component::Normal(_) | Component::ParentDir));
    let name = std::iter::once(side.as_bytes())
        .chain(parts.map(|part| part.as_os_str().as_encoded_bytes()))
        .collect::<Vec<_>>()
        .join(&b'/');
    let is_odd = |byte: &u8| byte.is_ascii_control() || b"\"\\".contains(byte);
    if name.iter().any(is_odd) {
        let escaped =
            name.iter().flat_map(|byte| if is_odd(byte) { format!("\\{byte:03o}").into_bytes() } else { vec![*byte] });
        return [b'"'].into_iter().chain(escaped).chain([b'"']).collect();
    }
    if name.contains(&b' ') { [&name[..], b"\t"].concat() } else { name }
}
