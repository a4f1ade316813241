//! The type table.

use super::Reader;
use super::fields::{Fields, known, to_index};
use super::stream::Record;
use crate::bitcode::codes::types as code;
use crate::fault::{OrFault, Result, fault, require};
use crate::{FloatKind, Name, Type, TypeId};

impl Reader<'_> {
    pub(super) fn type_block(&mut self) -> Result {
        require(self.types.is_empty(), "the module has two type tables")?;
        let (mut record, mut name, mut next) = (Record::default(), Name::EMPTY, 0);
        while self.stream.next_record(&mut record)? {
            match record.code {
                code::COUNT => {
                    let count = record.fields().number()?;
                    self.stream.budget.spend(count)?;
                    self.types.resize(to_index(count), None);
                }
                code::STRUCT_NAME => name = self.name(record.fields()),
                _ => {
                    let ty = self.type_record(&record, &mut name)?;
                    match self.types.get_mut(next).or_fault("there are more types than the table says")? {
                        Some(id) if ty.struct_name().is_some() => self.module.types.define_struct(*id, ty),
                        Some(_) => return Err(fault("a type that is not a struct is used before it is defined")),
                        slot @ None => *slot = Some(self.module.types.intern(ty)),
                    }
                    next += 1;
                }
            }
        }
        let typed = |(_, ty): (_, &Type)| matches!(ty, Type::Pointer { pointee: Some(_), .. });
        let typed_pointers = self.module.types.iter().any(typed);
        self.module.typed_pointers = typed_pointers;
        require(next == self.types.len(), "there are fewer types than the table says")
    }

    fn type_record(&mut self, record: &Record, name: &mut Name) -> Result<Type> {
        let fields = &mut record.fields();
        Ok(match record.code {
            code::VOID => Type::Void,
            code::LABEL => Type::Label,
            code::METADATA => Type::Metadata,
            code::TOKEN => Type::Token,
            code::X86_MMX => Type::X86Mmx,
            code::X86_AMX => Type::X86Amx,
            code::INTEGER => Type::int(fields.number()?)?,
            code::POINTER => Type::pointer(Some(self.part(fields)?), fields.or_zero())?,
            code::OPAQUE_POINTER => Type::pointer(None, fields.number()?)?,
            code::ARRAY => Type::Array { count: fields.number()?, element: self.part(fields)? },
            code::VECTOR => Type::vector(fields.number()?, self.part(fields)?, fields.or_zero() != 0)?,
            code::OPAQUE => Type::Opaque { name: std::mem::take(name) },
            code::LITERAL_STRUCT | code::NAMED_STRUCT => Type::Struct {
                name: (record.code == code::NAMED_STRUCT).then(|| std::mem::take(name)),
                packed: fields.number()? != 0,
                fields: fields.each(|fields| self.part(fields))?,
            },
            code::FUNCTION | code::FUNCTION_OLD => {
                let variadic = fields.number()? != 0;
                if record.code == code::FUNCTION_OLD {
                    let _attributes = fields.number()?;
                }
                Type::Function { result: self.part(fields)?, parameters: fields.each(|it| self.part(it))?, variadic }
            }
            code::TARGET => Type::Target {
                name: std::mem::take(name),
                types: fields.counted()?.each(|fields| self.part(fields))?,
                numbers: fields.each(Fields::small)?,
            },
            other => Type::Float(known(other.into(), FloatKind::from_code, "the type record")?),
        })
    }

    /// A type inside another, which may be a struct that is still to come.
    fn part(&mut self, fields: &mut Fields) -> Result<TypeId> {
        let slot = self.types.get_mut(fields.index()?).or_fault("a type is not defined")?;
        Ok(*slot.get_or_insert_with(|| self.module.types.intern(Type::Opaque { name: Name::EMPTY })))
    }

    #[inline(always)]
    pub(super) fn ty(&self, fields: &mut Fields) -> Result<TypeId> {
        self.types.get(fields.index()?).copied().flatten().or_fault("a type is not defined")
    }
}
