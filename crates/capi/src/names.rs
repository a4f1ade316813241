//! Strings that last as long as the library: its version, and the names of opcodes.

use std::ffi::c_char;
use std::sync::OnceLock;

use kferry_spirv::grammar::Entries;

const OPCODES: usize = 1024;
const NAME_BYTES: usize = 80;

/// The release of SPIRV-Tools whose interface this is.
#[unsafe(no_mangle)]
extern "C" fn spvSoftwareVersionString() -> *const c_char {
    c"v2026.4".as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn spvSoftwareVersionDetailsString() -> *const c_char {
    concat!("kferry ", env!("CARGO_PKG_VERSION"), ", in place of SPIRV-Tools v2026.4\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
extern "C" fn spvOpcodeString(opcode: u32) -> *const c_char {
    // The grammar's names have no terminators. Copies on the heap would never be freed.
    static NAMES: [OnceLock<[u8; NAME_BYTES]>; OPCODES] = [const { OnceLock::new() }; OPCODES];
    let entries = Entries::CORE.all();
    let Some(index) = entries.binary_search_by_key(&opcode, |entry| entry.number()).ok().filter(|&at| at < OPCODES)
    else {
        return c"unknown".as_ptr();
    };
    let copy = || {
        let mut name = [0; NAME_BYTES];
        name[..NAME_BYTES - 1].iter_mut().zip(entries[index].name().bytes().skip(2)).for_each(|(to, from)| *to = from);
        name
    };
    NAMES[index].get_or_init(copy).as_ptr().cast()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_opcode_has_its_whole_name() {
        for entry in Entries::CORE.all() {
            // SAFETY: the function gives a static string.
            let name = unsafe { std::ffi::CStr::from_ptr(spvOpcodeString(entry.number())) };
            assert_eq!(format!("Op{}", name.to_str().unwrap()), entry.name());
        }
    }
}
