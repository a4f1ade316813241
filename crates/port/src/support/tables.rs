//! The tables of supported names, under the file names that HIPIFY gives them.

use super::{Document, entries, family, whole_target};
use crate::table::{Entry, Library, Mark};
use crate::{Options, Rocm};

/// The kind of file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TableFormat {
    /// A table for each section.
    Markdown,
    /// One table, with the section as its last column.
    Csv,
}

/// Which names get a row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TableRows {
    /// All.
    Full,
    /// Only the names that have a counterpart.
    Strict,
    /// The same, and no section without one.
    Compact,
}

/// Where the roc* libraries' names go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RocTables {
    /// Nowhere.
    Skip,
    /// Into files of their own.
    Separate,
    /// Beside the hip* libraries' names.
    Joint,
}

/// Each library's part of the file name, and the name of its second family of counterparts.
fn naming(library: Library) -> Option<(&'static str, Option<&'static str>)> {
    Some(match library {
        Library::Driver => ("CUDA_Driver_API_functions", None),
        Library::Runtime => ("CUDA_Runtime_API_functions", None),
        Library::Device => ("CUDA_Device_API", None),
        Library::Complex => ("cuComplex_API", None),
        Library::Rtc => ("CUDA_RTC_API", None),
        Library::Blas => ("CUBLAS_API", Some("ROC")),
        Library::Rand => ("CURAND_API", Some("ROC")),
        Library::Sparse => ("CUSPARSE_API", Some("ROC")),
        Library::Solver => ("CUSOLVER_API", Some("ROC")),
        Library::Dnn => ("CUDNN_API", Some("MIOPEN")),
        Library::Fft => ("CUFFT_API", None),
        Library::Tensor => ("CUTENSOR_API", None),
        Library::Cub => ("CUB_API", None),
        Library::Thrust => ("Thrust_API", None),
        Library::Nccl => ("NCCL_API", None),
        Library::Nvtx => ("NVTX_API", None),
        Library::Language | Library::Caffe2 | Library::Other => return None,
    })
}

/// A file for each library, or two.
pub fn support_tables(format: TableFormat, rows: TableRows, roc: RocTables, options: &Options) -> Vec<Document> {
    let mut sorted: Vec<_> = entries().iter().collect();
    sorted.sort_by_key(|entry| (entry.library, section_title(entry)));
    let mut documents = Vec::new();
    for entries in sorted.chunk_by(|left, right| left.library == right.library) {
        let Some((stem, second)) = naming(entries[0].library) else { continue };
        let files = match (second, roc) {
            (None, _) | (_, RocTables::Skip) => vec![vec!["HIP"]],
            (Some(second), RocTables::Separate) => vec![vec!["HIP"], vec![second]],
            (Some(second), RocTables::Joint) => vec![vec!["HIP", second]],
        };
        for families in files {
            let name = format!("{stem}_supported_by_{}", families.join("_and_"));
            let table = Table::new(entries, &families, rows, options);
            documents.push(match format {
                TableFormat::Markdown => Document { text: table.markdown(&name), name: name + ".md" },
                TableFormat::Csv => Document { text: table.csv(), name: name + ".csv" },
            });
        }
    }
    documents
}

fn section_title(entry: &Entry) -> &'static str {
    if entry.is_header() { "headers" } else { entry.category.label() }
}

/// A row is the CUDA name, then for each family the counterpart, its release and its mark.
struct Table<'a> {
    head: Vec<&'a str>,
    sections: Vec<(String, Vec<Vec<String>>)>,
}

impl<'a> Table<'a> {
    fn new(entries: &[&Entry], families: &[&'a str], rows: TableRows, options: &Options) -> Self {
        let choices: Vec<_> = families.iter().map(|&name| family(name != "HIP", options)).collect();
        let cells = |entry: &Entry, options: &Options| {
            let Some(target) = whole_target(entry, options) else { return Default::default() };
            let since = Some(entry.since(options)).filter(|&since| since > Rocm::OLDEST);
            let mark = if entry.has(Mark::Experimental) { "E" } else { "" };
            [target, since.map_or(String::new(), |since| since.to_string()), mark.to_owned()]
        };
        let row = |entry: &&Entry| {
            let counterparts: Vec<_> = choices.iter().flat_map(|options| cells(entry, options)).collect();
            let is_shown = rows == TableRows::Full || counterparts.iter().any(|cell| !cell.is_empty());
            is_shown.then(|| [vec![entry.name().to_owned()], counterparts].concat())
        };
        let sections = entries.chunk_by(|left, right| section_title(left) == section_title(right)).map(|entries| {
            let title = section_title(entries[0]).replace('_', " ");
            (title[..1].to_uppercase() + &title[1..], entries.iter().filter_map(row).collect::<Vec<_>>())
        });
        Self {
            head: std::iter::once("CUDA").chain(families.iter().flat_map(|&family| [family, "A", "E"])).collect(),
            sections: sections.filter(|(_, found)| rows != TableRows::Compact || !found.is_empty()).collect(),
        }
    }

    fn markdown(&self, name: &str) -> String {
        let mut text = format!("# {}\n\n", name.replace("_functions", "").replace('_', " "));
        text += &format!("**A** is the ROCm release that added the name, if later than {}. ", Rocm::OLDEST);
        text += "**E** marks an experimental name.\n";
        let is_name = |column: usize| column == 0 || column % 3 == 1;
        let rules: String = (0..self.head.len()).map(|column| if is_name(column) { ":--|" } else { ":-:|" }).collect();
        for (number, (title, rows)) in (1..).zip(&self.sections) {
            text += &format!("\n## **{number}. {title}**\n\n");
            if rows.is_empty() {
                text += "None is supported.\n";
                continue;
            }
            text += &format!("|**{}**|\n|{rules}\n", self.head.join("**|**"));
            for row in rows {
                text.extend(row.iter().enumerate().map(|(column, cell)| match cell.as_str() {
                    "" => "| ".to_owned(),
                    name if is_name(column) => format!("|`{name}`"),
                    other => format!("|{other}"),
                }));
                text += "|\n";
            }
        }
        text
    }

    /// No cell can hold a comma or a quote: each is a C name, a header's, a number or a title.
    fn csv(&self) -> String {
        let rows = self
            .sections
            .iter()
            .flat_map(|(title, rows)| rows.iter().map(move |row| format!("{},{title}\n", row.join(","))));
        std::iter::once(format!("{},Section\n", self.head.join(","))).chain(rows).collect()
    }
}
