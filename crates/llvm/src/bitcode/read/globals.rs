//! The records of the module itself: its target, and its variables, functions and aliases.

use std::collections::VecDeque;

use super::fields::{Fields, align, known, to_index};
use super::stream::Record;
use super::{Reader, optional_name};
use crate::bitcode::codes::module as code;
use crate::fault::{OrFault, Result, require};
use crate::{
    Alias, AliasId, CallingConvention, CodeModel, ComdatKind, DllStorage, FunctionId, Layout, Linkage, Name, Symbol,
    ThreadLocal, Type, TypeId, UnnamedAddress, Value, Variable, VariableId, Visibility,
};

#[derive(Default)]
pub struct Tables {
    sections: Vec<Name>,
    collectors: Vec<Name>,
    comdats: Vec<Name>,
    program_space: u32,
    pub alloca_space: u32,
    /// The functions whose blocks are still to come, in their order.
    pub bodies: VecDeque<FunctionId>,
}

pub enum Operand {
    Initializer(VariableId),
    Target(AliasId),
    Prologue(FunctionId),
    Prefix(FunctionId),
    Personality(FunctionId),
}

/// Sets the linkage, from its number in any LLVM.
fn set_linkage(symbol: &mut Symbol, code: u64) -> Result {
    symbol.linkage = match code {
        1 => Linkage::Weak,
        4 => Linkage::LinkOnce,
        5 | 6 => Linkage::External,
        10 => Linkage::WeakOdr,
        11 | 15 => Linkage::LinkOnceOdr,
        13 | 14 => Linkage::Private,
        _ => known(code, Linkage::from_code, "the linkage")?,
    };
    symbol.dll_storage = code.checked_sub(4).and_then(DllStorage::from_code);
    Ok(())
}

impl Reader<'_> {
    pub(super) fn module_record(&mut self, record: &Record) -> Result {
        let mut fields = record.fields();
        match record.code {
            code::VERSION => self.version = known(fields.number()?, |it| (it <= 2).then_some(it), "the version")?,
            code::TRIPLE => self.module.triple = self.name(fields),
            code::ASSEMBLY => self.module.assembly = self.name(fields),
            code::SOURCE_FILENAME => self.module.source_filename = self.name(fields),
            code::DATA_LAYOUT => {
                self.module.data_layout = self.name(fields);
                let layout = Layout::parse(&self.module.names.text(self.module.data_layout))?;
                (self.globals.program_space, self.globals.alloca_space) = (layout.program_space, layout.alloca_space);
            }
            code::SECTION_NAME | code::GC_NAME => {
                let (name, tables) = (self.name(fields), &mut self.globals);
                if record.code == code::GC_NAME { &mut tables.collectors } else { &mut tables.sections }.push(name);
            }
            code::COMDAT => {
                let name = self.symbol_name(&mut fields)?;
                let kind = known(fields.number()?, ComdatKind::from_code, "the kind of comdat")?;
                let name = if self.version < 2 { self.name(fields.counted()?) } else { name };
                self.globals.comdats.push(name);
                self.module.comdats.push((name, kind));
            }
            code::VARIABLE => self.variable(&mut fields)?,
            code::FUNCTION => self.function(&mut fields)?,
            code::ALIAS | code::ALIAS_OLD | code::IFUNC => self.alias(record.code, &mut fields)?,
            _ => {}
        }
        Ok(())
    }

    fn symbol_name(&mut self, fields: &mut Fields) -> Result<Name> {
        if self.version < 2 { Ok(Name::EMPTY) } else { self.table_string(fields.number()?, fields.number()?) }
    }

    fn table_string(&mut self, start: u64, length: u64) -> Result<Name> {
        let text = self.string_table.get(to_index(start)..).and_then(|rest| rest.get(..to_index(length)));
        let text = text.or_fault("a name is outside the string table")?;
        self.stream.budget.spend(length)?;
        Ok(self.module.names.intern(text))
    }

    fn symbol(&mut self, name: Name, value_type: TypeId, space: u64) -> Result<Symbol> {
        let pointer = Type::pointer(self.module.typed_pointers.then_some(value_type), space)?;
        Ok(Symbol::new(name, self.module.types.intern(pointer), value_type))
    }

    /// Before LLVM 3.7, a global's record had the type of its address.
    fn symbol_of_pointer(&self, name: Name, pointer: TypeId) -> Result<Symbol> {
        require(self.module.types.lanes(pointer).is_none(), "a global's type is not a pointer")?;
        Ok(Symbol::new(name, pointer, self.module.implied_pointee(pointer)?))
    }

    /// Notes an operand that is numbered from 1, with 0 for none.
    fn await_optional(&mut self, operand: Operand, number: u64) {
        self.awaited.extend(number.checked_sub(1).map(|number| (operand, number)));
    }

    fn variable(&mut self, fields: &mut Fields) -> Result {
        let id = VariableId(self.module.variables.len() as u32);
        let (name, ty, flags) = (self.symbol_name(fields)?, self.ty(fields)?, fields.number()?);
        let symbol = if flags & 2 == 0 { self.symbol_of_pointer(name, ty) } else { self.symbol(name, ty, flags >> 2) };
        let mut variable = Variable { constant: flags & 1 == 1, ..Variable::new(symbol?) };
        let symbol = &mut variable.symbol;
        self.await_optional(Operand::Initializer(id), fields.number()?);
        set_linkage(symbol, fields.number()?)?;
        symbol.align = align(fields.number()?)?;
        symbol.section = optional_name(&self.globals.sections, fields.number()?)?;
        symbol.visibility = Visibility::from_code(fields.or_zero());
        symbol.thread_local = ThreadLocal::from_code(fields.or_zero());
        symbol.unnamed_address = UnnamedAddress::from_code(fields.or_zero());
        variable.externally_initialized = fields.or_zero() != 0;
        symbol.dll_storage = DllStorage::from_code(fields.or_zero()).or(symbol.dll_storage);
        symbol.comdat = optional_name(&self.globals.comdats, fields.or_zero())?;
        variable.attributes = self.attribute_list(fields.or_zero())?;
        symbol.dso_local = fields.or_zero() != 0;
        symbol.partition = self.table_string(fields.or_zero(), fields.or_zero())?;
        variable.sanitizers = fields.or_zero() as u8;
        variable.code_model = CodeModel::from_code(fields.or_zero());
        self.values.push((Value::Variable(id), symbol.ty));
        self.module.add_variable(variable);
        Ok(())
    }

    fn function(&mut self, fields: &mut Fields) -> Result {
        let (name, ty) = (self.symbol_name(fields)?, self.ty(fields)?);
        let signature = self.module.types.pointee(ty).unwrap_or(ty);
        let parameters = self.module.types.signature(signature).or_fault("a function's type is not a function type")?.1;
        self.stream.budget.spend(parameters.len() as u64)?;
        let space = fields.0.get(15).copied().unwrap_or(self.globals.program_space.into());
        let mut symbol = self.symbol(name, signature, space)?;
        let id = self.module.add_function(symbol.clone());
        self.module[id].convention = CallingConvention(fields.small()?);
        if fields.number()? == 0 {
            self.globals.bodies.push_back(id);
        }
        set_linkage(&mut symbol, fields.number()?)?;
        self.module[id].attributes = self.attribute_list(fields.number()?)?;
        symbol.align = align(fields.number()?)?;
        symbol.section = optional_name(&self.globals.sections, fields.number()?)?;
        symbol.visibility = Visibility::from_code(fields.number()?);
        self.module[id].garbage_collector = optional_name(&self.globals.collectors, fields.or_zero())?;
        symbol.unnamed_address = UnnamedAddress::from_code(fields.or_zero());
        self.await_optional(Operand::Prologue(id), fields.or_zero());
        symbol.dll_storage = DllStorage::from_code(fields.or_zero()).or(symbol.dll_storage);
        symbol.comdat = optional_name(&self.globals.comdats, fields.or_zero())?;
        self.await_optional(Operand::Prefix(id), fields.or_zero());
        self.await_optional(Operand::Personality(id), fields.or_zero());
        symbol.dso_local = fields.or_zero() != 0;
        let _space = fields.or_zero();
        symbol.partition = self.table_string(fields.or_zero(), fields.or_zero())?;
        self.values.push((Value::Function(id), symbol.ty));
        self.module[id].symbol = symbol;
        Ok(())
    }

    fn alias(&mut self, record: u32, fields: &mut Fields) -> Result {
        let id = AliasId(self.module.aliases.len() as u32);
        let (name, ty) = (self.symbol_name(fields)?, self.ty(fields)?);
        let mut symbol = match record {
            code::ALIAS_OLD => self.symbol_of_pointer(name, ty)?,
            _ => self.symbol(name, ty, fields.number()?)?,
        };
        self.awaited.push((Operand::Target(id), fields.number()?));
        set_linkage(&mut symbol, fields.number()?)?;
        symbol.visibility = Visibility::from_code(fields.or_zero());
        if record != code::IFUNC {
            symbol.dll_storage = DllStorage::from_code(fields.or_zero()).or(symbol.dll_storage);
            symbol.thread_local = ThreadLocal::from_code(fields.or_zero());
            symbol.unnamed_address = UnnamedAddress::from_code(fields.or_zero());
        }
        symbol.dso_local = fields.or_zero() != 0;
        symbol.partition = self.table_string(fields.or_zero(), fields.or_zero())?;
        self.values.push((Value::Alias(id), symbol.ty));
        self.module.aliases.push(Alias { symbol, target: Value::Alias(id), indirect: record == code::IFUNC });
        Ok(())
    }

    pub(super) fn finish_globals(&mut self) -> Result {
        for (operand, number) in std::mem::take(&mut self.awaited) {
            let value = self.defined_value(number)?.0;
            match operand {
                Operand::Initializer(id) => self.module[id].initializer = Some(value),
                Operand::Target(id) => self.module[id].target = value,
                Operand::Prologue(id) => self.module[id].prologue = Some(value),
                Operand::Prefix(id) => self.module[id].prefix = Some(value),
                Operand::Personality(id) => self.module[id].personality = Some(value),
            }
        }
        require(self.globals.bodies.is_empty(), "a function's body is missing")
    }
}
