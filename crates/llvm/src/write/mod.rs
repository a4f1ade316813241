//! Writes bitcode that every LLVM from 3.2 on can read, as far as the module allows.
//!
//! Each thing gets the record that LLVM 3.2 had for it, which later versions still take. A newer record appears only
//! for what 3.2 could not say, such as `addrspacecast`, `convergent` or a function's attachment. So a module that
//! keeps to SPIR 1.2 is written as SPIR 1.2.

mod attributes;
mod constants;
mod function;
mod metadata;
mod numbering;
mod stream;

use kferry_base::Diagnostic;
use numbering::Numbering;
use stream::Stream;

use crate::bitcode::codes::{block, module, symbol, types};
use crate::{FloatKind, Module, Name, Symbol, Type, TypeId, UnnamedAddress};

type Written<T = ()> = Result<T, Diagnostic>;

struct Writer<'a> {
    module: &'a Module,
    numbers: Numbering,
    metadata: metadata::Numbers,
    stream: Stream,
}

/// The module as bitcode, in the oldest records that can hold it.
///
/// It must have typed pointers. What kernels have no need of, such as exceptions and aliases, is refused.
pub fn write_bitcode(module: &Module) -> Result<Vec<u8>, Diagnostic> {
    if !module.typed_pointers {
        return refuse("opaque pointers");
    } else if !module.aliases.is_empty() || !module.assembly.is_empty() {
        return refuse("aliases and assembly");
    }
    let mut writer = Writer {
        module,
        numbers: Numbering::of(module),
        metadata: metadata::Numbers::of(module),
        stream: Stream::new(),
    };
    writer.module()?;
    Ok(writer.stream.finish())
}

fn refuse<T>(what: &str) -> Written<T> {
    Err(Diagnostic::error("not-implemented", format!("writing {what} as bitcode is not implemented")))
}

impl Writer<'_> {
    fn module(&mut self) -> Written {
        let source = self.module;
        self.stream.enter(block::MODULE);
        // In version 1, operands are relative and names stand in symbol tables.
        self.stream.record(module::VERSION, &[1]);
        self.attributes()?;
        self.types()?;
        let texts = [
            (module::TRIPLE, source.triple),
            (module::DATA_LAYOUT, source.data_layout),
            (module::SOURCE_FILENAME, source.source_filename),
        ];
        for (code, text) in texts.into_iter().filter(|text| !text.1.is_empty()) {
            self.stream.text_record(code, &[], &source[text]);
        }
        self.globals()?;
        self.constants()?;
        self.metadata()?;
        self.symbol_table(source.globals().zip(0..).map(|((_, it), number)| (symbol::VALUE, number, it.name)));
        for function in source.functions.iter().filter(|function| !function.is_declaration()) {
            self.function(function)?;
        }
        self.stream.leave();
        Ok(())
    }

    fn types(&mut self) -> Written {
        self.stream.enter(block::TYPES);
        self.stream.record(types::COUNT, &[self.numbers.types.len() as u64]);
        for &id in &self.numbers.types {
            let ty = &self.module[id];
            if let Some(name) = ty.struct_name().filter(|name| !name.is_empty()) {
                self.stream.text_record(types::STRUCT_NAME, &[], &self.module[name]);
            }
            let number = |ty: TypeId| self.numbers.ty(ty);
            let with_parts = |first: bool| [first.into()].into_iter().chain(ty.parts().map(number)).collect();
            let (code, operands) = match *ty {
                Type::Void => (types::VOID, Vec::new()),
                Type::Metadata => (types::METADATA, Vec::new()),
                Type::Int(bits) => (types::INTEGER, vec![bits.into()]),
                Type::Float(kind @ (FloatKind::Half | FloatKind::Float | FloatKind::Double)) => {
                    (kind.code() as u32, Vec::new())
                }
                Type::Pointer { pointee: Some(pointee), space } => {
                    (types::POINTER, vec![number(pointee), space.into()])
                }
                Type::Vector { element, count } => (types::VECTOR, vec![count.into(), number(element)]),
                Type::Array { element, count } => (types::ARRAY, vec![count, number(element)]),
                Type::Struct { name: None, packed, .. } => (types::LITERAL_STRUCT, with_parts(packed)),
                Type::Struct { packed, .. } => (types::NAMED_STRUCT, with_parts(packed)),
                Type::Opaque { .. } => (types::OPAQUE, vec![0]),
                Type::Function { variadic, .. } => (types::FUNCTION, with_parts(variadic)),
                _ => return refuse("a type that OpenCL lacks"),
            };
            self.stream.record(code, &operands);
        }
        self.stream.leave();
        Ok(())
    }

    fn globals(&mut self) -> Written {
        for variable in &self.module.variables {
            let [ty, linkage, align, unnamed] = self.symbol_fields(&variable.symbol)?;
            if !variable.symbol.attachments.is_empty() || variable.externally_initialized {
                return refuse("this variable");
            }
            let initializer = variable.initializer.map_or(0, |value| self.numbers.value(value) + 1);
            let record = [ty, variable.constant.into(), initializer, linkage, align, 0, 0, 0, unnamed];
            self.stream.record(module::VARIABLE, &record);
        }
        for function in &self.module.functions {
            let [ty, linkage, align, unnamed] = self.symbol_fields(&function.symbol)?;
            let has_extras = function.prefix.or(function.prologue).or(function.personality).is_some();
            if has_extras || !function.garbage_collector.is_empty() {
                return refuse("this function");
            }
            let (convention, attributes) = (function.convention.0.into(), function.attributes.0.into());
            let record =
                [ty, convention, function.is_declaration().into(), linkage, attributes, align, 0, 0, 0, unnamed];
            self.stream.record(module::FUNCTION, &record);
        }
        Ok(())
    }

    /// The type, the linkage, the alignment and `unnamed_addr`.
    fn symbol_fields(&self, symbol: &Symbol) -> Written<[u64; 4]> {
        let &Symbol { name, ty, value_type, linkage, align, unnamed_address, .. } = symbol;
        let attachments = symbol.attachments.clone();
        if *symbol != (Symbol { linkage, align, unnamed_address, attachments, ..Symbol::new(name, ty, value_type) }) {
            return refuse(&format!("the properties of `{}`", self.module.names.text(name)));
        }
        Ok([self.numbers.ty(ty), linkage.code(), align.code(), unnamed_address.map_or(0, UnnamedAddress::code)])
    }

    /// Each entry has its record's code, and the number of what it names.
    fn symbol_table(&mut self, entries: impl Iterator<Item = (u32, u64, Name)>) {
        let mut named = entries.filter(|entry| !entry.2.is_empty()).peekable();
        if named.peek().is_some() {
            self.stream.enter(block::SYMBOLS);
            named.for_each(|(code, number, name)| self.stream.text_record(code, &[number], &self.module[name]));
            self.stream.leave();
        }
    }
}
