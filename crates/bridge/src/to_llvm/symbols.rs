//! The module's variables and functions: their names, linkage and attributes.

use kferry_builtins::Space;
use kferry_ir::{self as ir, Id, Section};
use kferry_llvm::{
    Align, Attribute, AttributeKind, CallingConvention, FunctionId, Linkage, Name, Names, Slot, Symbol, TypeId, Value,
    Variable,
};
use kferry_spirv::spec::{
    Decoration, ExecutionModel, FunctionControl, FunctionParameterAttribute as Passing, LinkageType, Op, StorageClass,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::types::space_of;
use super::{Instruction, Translated, Translator, unsupported};

/// SPIR-V's names may repeat, and LLVM's may not.
#[derive(Default)]
pub struct Namer {
    taken: FxHashSet<Name>,
    suffix: u32,
}

impl Namer {
    pub fn unique(&mut self, names: &mut Names, wanted: Name) -> Name {
        let mut name = wanted;
        while !name.is_empty() && !self.taken.insert(name) {
            self.suffix += 1;
            name = names.intern([names.bytes(wanted), format!(".{}", self.suffix).as_bytes()].concat());
        }
        name
    }
}

impl<'a> Translator<'a> {
    pub(super) fn alignment_of(&self, id: Id) -> Align {
        let stated = self.source.decoration(id, Decoration::Alignment).map(|operands| operands[0].into());
        let by_id = || self.source.constant_bits(self.source.decoration(id, Decoration::AlignmentId)?[0]);
        stated.or_else(by_id).and_then(Align::from_bytes).unwrap_or_default()
    }

    fn linkage_of(&mut self, id: Id) -> Option<(Name, LinkageType)> {
        let (&linkage, words) = self.source.decoration(id, Decoration::LinkageAttributes)?.split_last()?;
        let name: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
        Some((self.out.names.intern(name), LinkageType(linkage)))
    }

    /// One whose name another module's symbol has taken is for this module alone: llvm-spirv exports a kernel's body
    /// under the name of its entry point.
    fn new_symbol(&mut self, id: Id, value_type: TypeId, space: Space, link: Option<(Name, LinkageType)>) -> Symbol {
        let symbol = self.out.new_symbol("", value_type, space as u32);
        let (name, linkage) = match link {
            Some((name, _)) if self.linked.contains_key(&name) => (name, Linkage::Internal),
            Some((name, LinkageType::LinkOnceODR)) => (name, Linkage::LinkOnceOdr),
            Some((name, _)) => (name, Linkage::External),
            None => (self.name_of(id), Linkage::Internal),
        };
        Symbol { name, linkage, ..symbol }
    }

    fn define(&mut self, id: Id, value: Value) {
        self.values[id as usize] = Some(value);
        if let Some(symbol) = self.out.symbol(value).filter(|symbol| !symbol.linkage.is_local()) {
            self.linked.insert(symbol.name, value);
        }
    }

    pub(super) fn module_variable(&mut self, it: Instruction) -> Translated<()> {
        if self.source.has_decoration(it.result, Decoration::BuiltIn) || self.sampler_in(it.result).is_some() {
            return Ok(());
        }
        let class = StorageClass(it.operands[0]);
        let Some(pointee) = self.out.types.pointee(it.ty).filter(|_| class != StorageClass::Input) else {
            return unsupported("an input variable that is not built in");
        };
        let (space, link) = (space_of(class)?, self.linkage_of(it.result));
        let is_import = matches!(link, Some((_, LinkageType::Import)));
        if let Some((name, _)) = link.filter(|(name, _)| is_import && self.linked.contains_key(name)) {
            self.values[it.result as usize] = Some(self.cast_pointer(self.linked[&name], it.ty));
            return Ok(());
        }
        let mut variable = Variable::new(self.new_symbol(it.result, pointee, space, link));
        variable.symbol.align = self.alignment_of(it.result);
        variable.constant = space == Space::Constant || self.source.has_decoration(it.result, Decoration::Constant);
        variable.initializer = match it.operands.get(1) {
            Some(&initializer) => Some(self.value(initializer)?),
            None if is_import => None,
            None if space == Space::Local && !self.is_spir => Some(self.out.undef(pointee)),
            None => Some(self.out.null(pointee)),
        };
        let id = self.out.add_variable(variable);
        self.define(it.result, Value::Variable(id));
        Ok(())
    }

    /// Gives the kernels, with their functions in the source.
    pub(super) fn declare_functions(&mut self) -> Translated<Vec<(FunctionId, &'a ir::Function)>> {
        let (source, mut kernel_names) = (self.source, FxHashMap::default());
        for &entry in source.section(Section::EntryPoints) {
            let (operands, name) = (source.operands(entry), self.out.names.intern(source.string_at(entry, 2)));
            if ExecutionModel(operands[0]) != ExecutionModel::Kernel {
                return unsupported(format_args!("the shader `{}`", self.out.names.text(name)));
            } else if kernel_names.insert(operands[1], name).is_some() || self.linked.contains_key(&name) {
                let name = self.out.names.text(name);
                return unsupported(format_args!("a kernel that shares its function or its name, as `{name}` does,"));
            }
        }
        // The earlier one keeps a name: a kernel, then another definition, then an import.
        let kernel_name = |function: &ir::Function| kernel_names.get(&source.result(function.definition)).copied();
        let mut functions: Vec<_> = source.functions.iter().collect();
        functions.sort_by_key(|function| (kernel_name(function).is_none(), function.blocks.is_empty()));
        let mut kernels = Vec::new();
        for function in functions {
            let declared = self.declare_function(function, kernel_name(function))?;
            kernels.extend(declared.filter(|_| kernel_name(function).is_some()).map(|id| (id, function)));
        }
        Ok(kernels)
    }

    fn declare_function(&mut self, function: &ir::Function, kernel: Option<Name>) -> Translated<Option<FunctionId>> {
        let (id, &[control, ty]) = (self.source.result(function.definition), self.source.operands(function.definition))
        else {
            return unsupported("this function");
        };
        let ty = self.ty(ty)?;
        let link = kernel.map(|name| (name, LinkageType::Export)).or_else(|| self.linkage_of(id));
        let known = link.and_then(|(name, _)| self.linked.get(&name).copied());
        if let Some(known) = known.filter(|_| function.blocks.is_empty()) {
            self.values[id as usize] = Some(known);
            return Ok(None);
        }
        let symbol = self.new_symbol(id, ty, Space::Private, link);
        let name = &self.out[symbol.name];
        let convention = if kernel.is_some() || self.strings.imports_kernel(name) {
            CallingConvention::SPIR_KERNEL
        } else if name.starts_with(b"llvm.") && function.blocks.is_empty() {
            CallingConvention::C
        } else {
            CallingConvention::SPIR_FUNC
        };
        let mut attributes = self.function_attributes(FunctionControl(control));
        self.add_passing(id, Slot::Result, &mut attributes)?;
        for (parameter, place) in self.parameters(function).zip(0..) {
            self.add_passing(parameter, Slot::Parameter(place), &mut attributes)?;
        }
        let declared = self.out.add_function(symbol);
        self.out[declared].convention = convention;
        self.out[declared].attributes = self.out.attributes(attributes);
        self.define(id, Value::Function(declared));
        Ok(Some(declared))
    }

    pub(super) fn parameters<'f>(&self, function: &'f ir::Function) -> impl Iterator<Item = Id> + use<'a, 'f> {
        let source = self.source;
        function.head.iter().filter(|&&inst| source.op(inst) == Op::FunctionParameter).map(|&inst| source.result(inst))
    }

    fn function_attributes(&self, control: FunctionControl) -> Vec<(Slot, Attribute)> {
        let has = |bit: FunctionControl| control.0 & bit.0 != 0;
        let flags = [
            (true, AttributeKind::NoUnwind),
            // Any function may reach a barrier. LLVM takes this away from those that do not.
            (!self.is_spir, AttributeKind::Convergent),
            (has(FunctionControl::Inline) && !has(FunctionControl::DontInline), AttributeKind::AlwaysInline),
            (has(FunctionControl::DontInline), AttributeKind::NoInline),
            (has(FunctionControl::Const), AttributeKind::ReadNone),
            (has(FunctionControl::Pure) && !has(FunctionControl::Const), AttributeKind::ReadOnly),
        ];
        flags.into_iter().filter(|flag| flag.0).map(|flag| (Slot::Function, Attribute::Flag(flag.1))).collect()
    }

    /// `id` is a parameter, or a function for its result.
    fn add_passing(&mut self, id: Id, slot: Slot, attributes: &mut Vec<(Slot, Attribute)>) -> Translated<()> {
        let (source, ty) = (self.source, self.ty(self.source.type_of(id))?);
        let is_integer = self.out.types.int_bits(ty).is_some() && self.out.types.lanes(ty).is_none();
        let pointee = self.out.types.pointee(ty).filter(|_| slot != Slot::Result);
        for (_, inst) in source.decorations(id) {
            let (Decoration::FuncParamAttr, &[passing]) = source.stated_by(inst) else { continue };
            let attribute = match (Passing(passing), pointee) {
                (Passing::Zext, _) if is_integer => Attribute::Flag(AttributeKind::ZeroExt),
                (Passing::Sext, _) if is_integer => Attribute::Flag(AttributeKind::SignExt),
                (Passing::ByVal, Some(pointee)) => Attribute::Type(AttributeKind::ByVal, pointee),
                (Passing::Sret, Some(pointee)) => Attribute::Type(AttributeKind::SRet, pointee),
                (Passing::NoAlias, Some(_)) => Attribute::Flag(AttributeKind::NoAlias),
                (Passing::NoCapture, Some(_)) => Attribute::Flag(AttributeKind::NoCapture),
                (Passing::NoWrite, Some(_)) => Attribute::Flag(AttributeKind::ReadOnly),
                _ => continue,
            };
            attributes.push((slot, attribute));
        }
        // LLVM 3.2 has 16 bits for it.
        let Some((bytes, pointee)) = self.alignment_of(id).bytes().filter(|&bytes| bytes < 1 << 16).zip(pointee) else {
            return Ok(());
        };
        // SPIR states it only where the type does not.
        if !self.is_spir || self.layout().map(|(layout, types)| layout.align_of(types, pointee))? < Some(bytes) {
            attributes.push((slot, Attribute::Number(AttributeKind::Align, bytes)));
        }
        Ok(())
    }

    /// They give way to linked names, which are all known only now.
    pub(super) fn name_internals(&mut self) {
        let mut namer = Namer { taken: self.linked.keys().copied().collect(), suffix: 0 };
        let variables = self.out.variables.iter_mut().map(|variable| &mut variable.symbol);
        let functions = self.out.functions.iter_mut().map(|function| &mut function.symbol);
        for symbol in variables.chain(functions).filter(|symbol| symbol.linkage.is_local()) {
            // An unnamed function is valid, but drivers' passes look functions up by name.
            let name = self.out.names.bytes(symbol.name);
            if name.is_empty() || name.starts_with(b"llvm.") {
                symbol.name = self.out.names.intern([&b"."[..], if name.is_empty() { b"anon" } else { name }].concat());
            }
            symbol.name = namer.unique(&mut self.out.names, symbol.name);
        }
    }
}
