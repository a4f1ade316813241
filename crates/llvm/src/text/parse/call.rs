//! Calls. The callee comes before the arguments, which give it its type, so it is read after them.

use super::Parser;
use super::attributes::Entries;
use super::lexer::Kind;
use crate::fault::Result;
use crate::{Call, OperandBundle, Slot, Symbol, TypeId, Value};

impl Parser<'_> {
    /// All from the calling convention on. Also gives the result's type.
    pub(super) fn call(&mut self) -> Result<(TypeId, Box<Call>)> {
        let (convention, mut attributes) = (self.convention()?, Entries::new());
        self.attributes(Slot::Result, &mut attributes)?;
        let (space, stated) = (self.address_space()?.unwrap_or(self.layout.program_space), self.ty()?);
        let place_of_callee = self.next;
        let stated = self.without_old_pointer(stated);
        self.next = place_of_callee;
        self.skip_callee()?;
        let mut types = Vec::new();
        let (arguments, _forwarded) = self.parameters(|parser| {
            let ty = parser.ty()?;
            parser.attributes(Slot::Parameter(types.len() as u32), &mut attributes)?;
            types.push(ty);
            parser.value(ty)
        })?;
        let (result, signature) = match self.module.types.signature(stated) {
            Some((result, ..)) => (result, stated),
            None => (stated, self.module.types.function(stated, &types, false)),
        };
        let end = std::mem::replace(&mut self.next, place_of_callee);
        let callee = self.callee(signature, space)?;
        self.next = end;
        self.attributes(Slot::Function, &mut attributes)?;
        let bundle = |parser: &mut Self| {
            Ok(OperandBundle { tag: parser.string()?, values: parser.list("()", Self::operand)?.into() })
        };
        let bundles = if self.is("[") { self.list("[]", bundle)?.into() } else { Box::default() };
        let (arguments, attributes) = (arguments.into(), self.module.attributes(attributes));
        Ok((result, Box::new(Call { signature, callee, arguments, convention, attributes, bundles })))
    }

    /// Before LLVM 3.7 a call might state the callee's own type, a pointer. Now such a type is the result's.
    fn without_old_pointer(&mut self, stated: TypeId) -> TypeId {
        let function = self.module.types.pointee(stated).filter(|&ty| self.module.types.signature(ty).is_some());
        function.filter(|_| self.value(stated).is_ok()).unwrap_or(stated)
    }

    fn skip_callee(&mut self) -> Result {
        match self.word() {
            "" | "undef" | "poison" | "null" | "zeroinitializer" => self.next += 1,
            "dso_local_equivalent" | "no_cfi" => self.next += 2,
            word => {
                while self.kind() == Kind::Word {
                    self.next += 1;
                }
                if word == "asm" { self.next += 3 } else { self.skip("()")? }
            }
        }
        Ok(())
    }

    fn callee(&mut self, signature: TypeId, space: u32) -> Result<Value> {
        let ty = self.pointer(signature, space)?;
        // Since LLVM 19, an intrinsic needs no declaration.
        if self.text(self.next).starts_with(b"@llvm.") {
            let id = self.id(self.next);
            if !self.globals.contains_key(&id) {
                let function = self.module.add_function(Symbol::new(id.name(), ty, signature));
                self.globals.insert(id, (Value::Function(function), self.next));
            }
        }
        self.value(ty)
    }
}
