//! The preprocessing tokens of C and C++, in any ASCII-compatible encoding.
//!
//! A token is a range of the source. Spaces, comments and line splices are the gaps between tokens,
//! so nothing is lost.
//!
//! ```
//! use kferry_lex::{Kind, tokenize};
//!
//! let source = b"f(1) /* done */";
//! let tokens = tokenize(source)?;
//! assert_eq!(tokens[2].kind, Kind::Number);
//! assert_eq!(&source[tokens[2].span()], b"1");
//! # Ok::<(), kferry_base::Diagnostic>(())
//! ```

#![warn(missing_docs)]

mod extent;
mod lexer;
// For `kferry-opencl`, which offers it as `Goal::Preprocessed`.
#[doc(hidden)]
pub mod preprocess;
mod token;
mod trivia;
mod window;

pub use lexer::{MAX_SOURCE_BYTES, tokenize};
pub use token::{Kind, Token};
pub use trivia::comments;
