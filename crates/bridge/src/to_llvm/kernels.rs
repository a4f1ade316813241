//! The metadata of kernels and of the module. SPIR 1.2 lists kernels in `opencl.kernels`; since LLVM 3.9 each
//! function carries its own nodes.

use kferry_builtins::{Base, Scalar};
use kferry_ir::{self as ir, Id, Section};
use kferry_llvm::{Attachment, AttributeKind, FunctionId, MetadataId, NamedMetadata, Slot, TypeId, Value};
use kferry_spirv::spec::{ExecutionMode, Op, SourceLanguage};
use rustc_hash::FxHashMap;

use super::{Translated, Translator, unsupported};
use crate::spir;

/// The module's `OpString`s, sorted. Compilers keep there what SPIR-V has no place for.
pub struct Strings(Vec<Vec<u8>>);

impl Strings {
    pub fn of(module: &ir::Module) -> Self {
        let strings = module.section(Section::Sources).iter().filter(|&&inst| module.op(inst) == Op::String);
        let mut strings: Vec<_> = strings.map(|&inst| module.string_at(inst, 0).into_owned()).collect();
        strings.sort_unstable();
        Self(strings)
    }

    /// The rest of the first that starts so.
    fn after(&self, start: &[u8]) -> Option<&[u8]> {
        self.0.get(self.0.partition_point(|text| &text[..] < start))?.strip_prefix(start)
    }

    pub fn imports_kernel(&self, name: &[u8]) -> bool {
        self.after(&[b"opencl.imported_kernel: ", name].concat()) == Some(b"")
    }

    /// `KEY.KERNEL.` is followed by items that each end in a comma. A C++ type has commas of its own, in brackets.
    fn items(&self, key: &str, kernel: &[u8], count: usize) -> Option<Vec<String>> {
        let text = String::from_utf8_lossy(self.after(&[key.as_bytes(), b".", kernel, b"."].concat())?);
        let mut depth = 0;
        let items = text.split_terminator(|letter| {
            depth += match letter {
                '<' | '(' => 1,
                '>' | ')' => -1,
                _ => 0,
            };
            letter == ',' && depth == 0
        });
        Some(items.map(str::to_owned).collect::<Vec<_>>()).filter(|items| items.len() == count)
    }
}

/// A key, and its values.
type Property = (&'static str, Vec<MetadataId>);

impl Translator<'_> {
    pub(super) fn describe_module(&mut self, kernels: &[(FunctionId, &ir::Function)]) -> Translated<()> {
        let source = self.source;
        let mut modes = FxHashMap::<Id, Vec<ir::Inst>>::default();
        for &inst in source.section(Section::ExecutionModes) {
            modes.entry(source.operands(inst)[0]).or_default().push(inst);
        }
        let mut listed = Vec::new();
        for &(kernel, function) in kernels {
            let mut properties = self.argument_properties(kernel, function);
            for &mode in modes.get(&source.result(function.definition)).into_iter().flatten() {
                properties.extend(self.mode_property(kernel, mode)?);
            }
            listed.extend(self.attach(kernel, properties));
        }
        let is_off = |&inst: &ir::Inst| ExecutionMode(source.operands(inst)[1]) == ExecutionMode::ContractionOff;
        let contracts = match self.is_spir {
            true => self.strings.after(b"opencl.disable.FP_CONTRACT").is_none(),
            false => !kernels.is_empty() && !source.section(Section::ExecutionModes).iter().any(is_off),
        };
        if self.is_spir {
            self.add_named("opencl.kernels", listed);
        }
        if contracts {
            self.add_named("opencl.enable.FP_CONTRACT", Vec::new());
        }
        self.describe_source();
        Ok(())
    }

    fn describe_source(&mut self) {
        let source = self.source;
        let stated = source.section(Section::Sources).iter().find(|&&inst| source.op(inst) == Op::Source);
        let stated = stated.map_or(&[0, 0][..], |&inst| &source.operands(inst)[..2]);
        // Major, minor and revision have two digits each after the first.
        let version = match (SourceLanguage(stated[0]), stated[1]) {
            (SourceLanguage::OpenCL_C, version @ 100_000..) => [version / 100_000, version / 1000 % 100],
            (SourceLanguage::OpenCL_CPP | SourceLanguage::CPP_for_OpenCL, _) => [2, 0],
            _ => [1, 2],
        };
        let mut numbers = vec![("opencl.spir.version", if version[0] < 2 { &[1, 2] } else { &[2, 0] }.as_slice())];
        numbers.push(("opencl.ocl.version", &version));
        if !self.is_spir {
            numbers.push(("spirv.MemoryModel", source.operands(source.section(Section::MemoryModel)[0])));
            numbers.push(("spirv.Source", stated));
        }
        for (name, numbers) in numbers {
            let node = self.tagged_numbers(None, numbers);
            self.add_named(name, vec![node]);
        }
        let usage = spir::Usage::of(&self.out);
        let (options, others) = self.options().into_iter().partition::<Vec<_>, _>(|option| spir::is_recorded(option));
        let others = (!others.is_empty()).then_some(("opencl.compiler.ext.options", others));
        let lists = [
            (spir::EXTENSIONS_NODE, usage.extensions.into_iter().map(str::to_owned).collect()),
            (spir::FEATURES_NODE, usage.features.into_iter().map(str::to_owned).collect()),
            (spir::OPTIONS_NODE, options),
        ];
        for (name, texts) in lists.into_iter().chain(others) {
            let strings = self.metadata_strings(texts);
            let node = self.out.add_metadata_node(strings);
            self.add_named(name, vec![node]);
        }
    }

    /// Those for the preprocessor are left out, and the version has a node of its own.
    fn options(&self) -> Vec<String> {
        let text = String::from_utf8_lossy(self.strings.after(b"opencl.compiler.options: ").unwrap_or_default());
        let is_kept = |word: &&str| {
            word.starts_with('-') && !["-D", "-I", "-U", "-cl-std"].iter().any(|start| word.starts_with(start))
        };
        text.split_whitespace().filter(is_kept).map(str::to_owned).collect()
    }

    /// For SPIR it gives the kernel's node.
    fn attach(&mut self, kernel: FunctionId, properties: Vec<Property>) -> Option<MetadataId> {
        if !self.is_spir {
            for (key, values) in properties {
                let attachment =
                    Attachment { kind: self.out.names.intern(key), node: self.out.add_metadata_node(values) };
                self.out[kernel].symbol.attachments.push(attachment);
            }
            return None;
        }
        let mut nodes = vec![self.out.add_metadata_constant(Value::Function(kernel))];
        for (key, values) in properties {
            let key = self.out.add_metadata_string(key);
            nodes.push(self.out.add_metadata_node([key].into_iter().chain(values)));
        }
        Some(self.out.add_metadata_node(nodes))
    }

    fn argument_properties(&mut self, kernel: FunctionId, function: &ir::Function) -> Vec<Property> {
        let (arguments, name) = (self.out[kernel].arguments.clone(), self.out[self.out[kernel].symbol.name].to_vec());
        let (mut spaces, mut accesses, mut types, mut qualifiers) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for ((parameter, argument), place) in self.parameters(function).zip(&arguments).zip(0..) {
            let (op, operands) = self.source.made_by(self.source.type_of(parameter));
            let meaning = Self::handle_meaning(op, operands);
            let space = self.out.types.address_space(argument.ty).filter(|_| meaning != Some(Base::Sampler));
            let has = |kind| self.out[self.out[kernel].attributes].has(Slot::Parameter(place), kind);
            let passed = self.out.types.pointee(argument.ty).filter(|_| has(AttributeKind::ByVal));
            types.push(self.type_name(passed.unwrap_or(argument.ty)));
            qualifiers.push(String::from(match meaning {
                Some(Base::Pipe(_)) => "pipe",
                _ if has(AttributeKind::NoAlias) => "restrict",
                _ => "",
            }));
            accesses.push(String::from(match meaning {
                Some(Base::Image(_, access) | Base::Pipe(access)) => access.name(),
                _ => "none",
            }));
            spaces.push(self.metadata_number(space.unwrap_or_default()));
        }
        let stated =
            |key, otherwise: Vec<String>| (key, self.strings.items(key, &name, arguments.len()).unwrap_or(otherwise));
        let (_, types) = stated("kernel_arg_type", types);
        let mut texts = vec![
            ("kernel_arg_access_qual", accesses),
            ("kernel_arg_type", types.clone()),
            stated("kernel_arg_type_qual", qualifiers),
            stated("kernel_arg_base_type", types),
        ];
        let has_names = match self.is_spir {
            true => self.strings.after(b"opencl.kernel_arg_name").is_some(),
            false => arguments.iter().all(|argument| !argument.name.is_empty()),
        };
        if has_names {
            texts.push((
                "kernel_arg_name",
                arguments.iter().map(|it| self.out.names.text(it.name).into_owned()).collect(),
            ));
        }
        let texts = texts.into_iter().map(|(key, texts)| (key, self.metadata_strings(texts)));
        [("kernel_arg_addr_space", spaces)].into_iter().chain(texts).collect()
    }

    /// As OpenCL C would write it, for a module that does not say. Integers are taken as signed.
    pub(super) fn type_name(&self, mut ty: TypeId) -> String {
        let mut stars = String::new();
        loop {
            if let Some(base) = self.base_of(ty, true) {
                return base.name() + &stars;
            } else if let Some(pointee) = self.out.types.pointee(ty) {
                (ty, stars) = (pointee, stars + "*");
                continue;
            }
            let name = self.out[ty].struct_name().map(|name| self.out.names.text(name).replacen('.', " ", 1));
            return name.unwrap_or_else(|| "void".to_owned()) + &stars;
        }
    }

    fn mode_property(&mut self, kernel: FunctionId, inst: ir::Inst) -> Translated<Option<Property>> {
        let (source, operands) = (self.source, self.source.operands(inst));
        let key = match ExecutionMode(operands[1]) {
            ExecutionMode::LocalSize | ExecutionMode::LocalSizeId => "reqd_work_group_size",
            ExecutionMode::LocalSizeHint | ExecutionMode::LocalSizeHintId => "work_group_size_hint",
            ExecutionMode::SubgroupSize => "intel_reqd_sub_group_size",
            ExecutionMode::VecTypeHint => return Ok(self.vector_hint(kernel, operands[2])),
            ExecutionMode::ContractionOff => return Ok(None),
            ExecutionMode(mode) => {
                let name = kferry_spirv::grammar::OperandKind::ExecutionMode.enumerants().get(mode);
                return unsupported(format_args!("the execution mode {}", name.map_or("?", |entry| entry.name())));
            }
        };
        let number = |&word: &u32| match source.op(inst) {
            Op::ExecutionModeId => source.constant_bits(word).unwrap_or_default() as u32,
            _ => word,
        };
        Ok(Some((key, operands[2..].iter().map(|word| self.metadata_number(number(word))).collect())))
    }

    /// The low half says which scalar, and the high half how many lanes.
    fn vector_hint(&mut self, kernel: FunctionId, hint: u32) -> Option<Property> {
        use Scalar::*;
        let scalar = *[Char, Short, Int, Long, Half, Float, Double].get(hint as usize & 0xFFFF)?;
        let ty = self.number_type(scalar, (hint >> 16).max(1));
        let name = self.strings.items("vec_type_hint", &self.out[self.out[kernel].symbol.name], 1);
        let is_signed = name.is_none_or(|name| !name[0].starts_with('u'));
        let example = self.out.undef(ty);
        Some(("vec_type_hint", vec![self.out.add_metadata_constant(example), self.metadata_number(is_signed.into())]))
    }

    pub(super) fn metadata_number(&mut self, number: u32) -> MetadataId {
        let value = self.i32(number);
        self.out.add_metadata_constant(value)
    }

    fn metadata_strings(&mut self, texts: Vec<String>) -> Vec<MetadataId> {
        texts.into_iter().map(|text| self.out.add_metadata_string(text)).collect()
    }

    pub(super) fn tagged_numbers(&mut self, tag: Option<&str>, numbers: &[u32]) -> MetadataId {
        let mut operands = Vec::from_iter(tag.map(|tag| self.out.add_metadata_string(tag)));
        operands.extend(numbers.iter().map(|&number| self.metadata_number(number)));
        self.out.add_metadata_node(operands)
    }

    pub(super) fn add_named(&mut self, name: &str, nodes: Vec<MetadataId>) {
        let name = self.out.names.intern(name);
        self.out.named_metadata.push(NamedMetadata { name, nodes });
    }
}
