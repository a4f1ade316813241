//! Words and text that the caller owns until it hands them back.

/// `spv_binary_t` or `spv_text_t`, and after it what C code does not see. So the caller may change the fields.
#[repr(C)]
pub struct Buffer<T> {
    start: *mut T,
    length: usize,
    owned: Vec<T>,
}

pub type Binary = Buffer<u32>;
pub type Text = Buffer<u8>;

impl Binary {
    pub fn of_words(mut words: Vec<u32>) -> Box<Self> {
        Box::new(Self { start: words.as_mut_ptr(), length: words.len(), owned: words })
    }
}

impl Text {
    /// The terminator that it gets is not counted.
    pub fn of_bytes(mut bytes: Vec<u8>) -> Box<Self> {
        let length = bytes.len();
        bytes.push(0);
        Box::new(Self { start: bytes.as_mut_ptr(), length, owned: bytes })
    }
}

#[unsafe(no_mangle)]
extern "C" fn spvBinaryDestroy(_binary: Option<Box<Binary>>) {}

#[unsafe(no_mangle)]
extern "C" fn spvTextDestroy(_text: Option<Box<Text>>) {}
