//! `kferry port` as a step of a build, and the page that it reports on.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use tempfile::TempDir;
use walkdir::WalkDir;

fn port(folder: &Path, arguments: &str) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kferry"));
    let output = command.arg("port").args(arguments.split(' ')).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// Runs the command, and gives the files under `out` that it wrote.
fn written_by(folder: &Path, arguments: &str) -> Vec<String> {
    let files = || {
        WalkDir::new(folder.join("out"))
            .sort_by_file_name()
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file())
    };
    files().for_each(|file| File::open(file.path()).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap());
    port(folder, arguments);
    let written = files().filter(|file| file.metadata().unwrap().modified().unwrap() != SystemTime::UNIX_EPOCH);
    written.map(|file| file.file_name().display().to_string()).collect()
}

#[test]
fn a_second_run_writes_only_what_changed() {
    let work = TempDir::new().unwrap();
    let write = |name: &str, text: &str| fs::write(work.path().join(name), text).unwrap();
    fs::create_dir(work.path().join("src")).unwrap();
    write("src/a.cu", "__device__ void f() { __syncwarp(); }\n");
    write("src/b.cu", "int e = cudaFree(0);\n");
    write("src/data.bin", &"0".repeat(200_000));
    write("src/empty.txt", "");
    let tree = || written_by(work.path(), "src -o-dir out --report out/page.html");
    assert_eq!(tree(), ["a.cu", "b.cu", "data.bin", "empty.txt", "kferry_hip.h", "page.html"]);
    assert_eq!(tree(), [""; 0]);

    write("src/b.cu", "int e = cudaFree(1);\n");
    write("src/data.bin", &("0".repeat(199_999) + "1"));
    assert_eq!(tree(), ["b.cu", "data.bin", "page.html"]);
    write("src/empty.txt", "longer");
    write("out/a.cu", "edited");
    assert_eq!(tree(), ["a.cu", "empty.txt"]);

    let single = || written_by(work.path(), "src/a.cu -o out/one.hip");
    assert_eq!((single(), single()), (vec!["one.hip".to_owned()], vec![]));
}

#[test]
fn the_page_shows_the_users_text_as_text() {
    let work = TempDir::new().unwrap();
    let source =
        b"/* caf\xE9 <script>\x1B */ cudaArrayGetPlane(\"</pre>\");\r\n#include <cuda/std/<img>\r\ncudaFree(a&b);";
    fs::write(work.path().join("x&y.cu"), source).unwrap();
    port(work.path(), ". --report page.html");
    let page = fs::read_to_string(work.path().join("page.html")).unwrap();
    for markup in ["<script", "<img", "\"</pre>", "x&y", "a&b", "\x1B", "http"] {
        assert!(!page.replace("http-equiv", "").contains(markup), "{markup}");
    }
    for text in ["&#60;script&#62;", "x&#38;y.cu:1", "data-n=\"3\">cudaFree(a&#38;b);", "\"new\">hipFree(a&#38;b);"] {
        assert!(page.contains(text), "{text}");
    }
}
