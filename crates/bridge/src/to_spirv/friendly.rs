//! SPIR-V spelt out in LLVM IR: `__spirv_IAddCarry`, `__spirv_ocl_fmax`, `__spirv_BuiltInWorkgroupId` and their kin.
//! The grammar says which arguments are ids and which are literals.

use kferry_builtins::Base;
use kferry_ir::{Id, Operand};
use kferry_llvm::{AttributeKind, Call, InstId, IntPredicate, Slot, Type, TypeId, Value};
use kferry_spirv::grammar::{Category, Class, Entries, Entry, InstructionSet, OperandKind, OperandSpec, Quantifier};
use kferry_spirv::spec::{BuiltIn, Capability, Decoration, FPRoundingMode, Op, OpenClStd};

use super::callees::Callee;
use super::demangle::Parameter;
use super::facts::Fact;
use super::handles::Handle;
use super::inputs::built_in_named;
use super::legal::Shape;
use super::{Result, Translator, refuse};

pub enum Friendly {
    /// With the lane, if the name ends in `_x`, `_y` or `_z`.
    Variable(BuiltIn, Option<u32>),
    /// With what follows the instruction's name, such as `_Ruchar_sat_rte`.
    Core(&'static Entry, String),
    Extended(&'static Entry),
}

/// OpenCL C's functions on device events and queues are single instructions too.
fn instruction_for(function: &str) -> Option<&'static str> {
    Some(match function {
        "get_default_queue" => "GetDefaultQueue",
        "create_user_event" => "CreateUserEvent",
        "retain_event" => "RetainEvent",
        "release_event" => "ReleaseEvent",
        "is_valid_event" => "IsValidEvent",
        "set_user_event_status" => "SetUserEventStatus",
        "enqueue_marker" => "EnqueueMarker",
        _ => return None,
    })
}

impl Friendly {
    pub fn named(function: &str) -> Option<Self> {
        let name = function.strip_prefix("__spirv_").or(instruction_for(function))?;
        if let Some(name) = name.strip_prefix("ocl_") {
            let name = name.split_once("_R").map_or(name, |halves| halves.0.trim_end_matches('_'));
            return InstructionSet::imported_as(b"OpenCL.std")?.instructions().named(name).map(Self::Extended);
        }
        let (stem, rest) = name.split_at(name.find('_').unwrap_or(name.len()));
        let lane = ["_x", "_y", "_z"].iter().zip(0..).find(|axis| *axis.0 == rest).map(|axis| axis.1);
        let variable =
            || built_in_named(stem.trim_start_matches("BuiltIn").as_bytes()).map(|found| Self::Variable(found, lane));
        Entries::CORE
            .named(format!("Op{stem}"))
            .filter(|entry| can_be_called(entry))
            .map(|entry| Self::Core(entry, rest.to_owned()))
            .or_else(variable)
    }

    /// With opaque pointers only the instruction tells that its result is a handle.
    pub fn result(&self, parameters: &[Parameter]) -> Fact {
        let Self::Core(entry, _) = self else { return Fact::Unknown };
        Fact::Handle(match (op_of(entry), parameters) {
            (Op::SampledImage, &[Parameter::Handle(Handle::Plain(Base::Image(image, access))), ..]) => {
                Handle::SampledImage(image, access)
            }
            (Op::Image, &[Parameter::Handle(Handle::SampledImage(image, access))]) => {
                Handle::Plain(Base::Image(image, access))
            }
            (Op::GroupAsyncCopy, _) => Handle::Plain(Base::Event),
            (
                Op::ReserveReadPipePackets
                | Op::ReserveWritePipePackets
                | Op::GroupReserveReadPipePackets
                | Op::GroupReserveWritePipePackets,
                _,
            ) => Handle::Plain(Base::ReserveId),
            (Op::GetDefaultQueue, _) => Handle::Bare(Op::TypeQueue),
            (Op::CreateUserEvent, _) => Handle::Bare(Op::TypeDeviceEvent),
            _ => return Fact::Unknown,
        })
    }
}

pub fn op_of(entry: &Entry) -> Op {
    Op(entry.number() as u16)
}

fn can_be_called(entry: &Entry) -> bool {
    use Class::*;
    let is_structure = matches!(
        entry.class(),
        Some(
            Annotation
                | ConstantCreation
                | ControlFlow
                | Debug
                | Extension
                | Function
                | ModeSetting
                | TypeDeclaration
                | Graph
        )
    );
    let is_terminator =
        matches!(op_of(entry), Op::TerminateRayKHR | Op::IgnoreIntersectionKHR | Op::EmitMeshTasksEXT | Op::AbortKHR);
    matches!(op_of(entry), Op::SpecConstant | Op::SpecConstantComposite)
        || !is_structure && !is_terminator && op_of(entry) != Op::Variable
}

impl Translator<'_> {
    pub(super) fn friendly(&mut self, friendly: &Friendly, callee: &Callee, call: &Call, inst: InstId) -> Result<Id> {
        let ty = self.module[self.body.function][inst].ty;
        match *friendly {
            Friendly::Variable(built_in, lane) => {
                let index = call.arguments.first().map(|&index| self.number(index)).transpose()?;
                let lane = index.map(|index| index.id).or_else(|| lane.map(|lane| self.code.u32(lane)));
                self.read_built_in(built_in, lane, ty)
            }
            Friendly::Extended(entry) => {
                let (result, mut ids) = (self.plain_type(ty)?, self.friendly_arguments(callee, &call.arguments)?);
                if let (OpenClStd::printf, [format, ..]) = (OpenClStd(entry.number()), &mut ids[..]) {
                    let byte = self.code.int(8);
                    *format = self.view(*format, byte);
                    self.allow_format(*format);
                }
                let operands = self.by_grammar(entry.operands(), &ids)?;
                Ok(self.code.opencl(OpenClStd(entry.number()), result, operands))
            }
            Friendly::Core(entry, _) if entry.class() == Some(Class::ConstantCreation) => {
                self.specialization(op_of(entry), &call.arguments, ty)
            }
            Friendly::Core(entry, ref postfixes) => self.core_instruction(entry, postfixes, callee, call, inst),
        }
    }

    /// The type, unless legalizing has changed what its values mean.
    pub(super) fn plain_type(&mut self, ty: TypeId) -> Result<Id> {
        match self.shape_if_any(ty) {
            _ if self.is_bfloat(ty) => refuse("SPIR-V's own instructions on `bfloat`"),
            Some(shape) if !shape.is_native() && (shape.bits != 1 || shape.is_spread()) => {
                refuse("a type that SPIR-V lacks")
            }
            _ => self.value_type(ty),
        }
    }

    fn friendly_arguments(&mut self, callee: &Callee, arguments: &[Value]) -> Result<Vec<Id>> {
        self.has_verbatim_parts = true;
        let argument = |(place, &argument): (usize, &Value)| match callee.parameters.get(place) {
            Some(&Fact::Handle(handle)) if argument.is_constant() => {
                let ty = handle.declare(&mut self.code);
                self.value_as(argument, ty)
            }
            Some(&Fact::PointsToBase(base)) if self.module.types.address_space(self.type_of(argument)).is_some() => {
                let (pointer, pointee) = (self.value(argument)?, base.declare_in_memory(&mut self.code));
                Ok(self.view(pointer, pointee))
            }
            _ if self.shape_if_any(self.type_of(argument)).is_some() => {
                self.plain_type(self.type_of(argument)).and_then(|_| self.value(argument))
            }
            _ => self.value(argument),
        };
        arguments.iter().enumerate().map(argument).collect()
    }

    fn core_instruction(
        &mut self,
        entry: &'static Entry,
        postfixes: &str,
        callee: &Callee,
        call: &Call,
        inst: InstId,
    ) -> Result<Id> {
        let (op, mut ty) = (op_of(entry), self.module[self.body.function][inst].ty);
        let mut ids = self.friendly_arguments(callee, &call.arguments)?;
        for (id, place) in ids.iter_mut().zip(0..) {
            if let Some(copied) = self.pointee_by(call, place, AttributeKind::ByVal) {
                let ty = self.plain_type(self.unwrapped(copied))?;
                let pointer = self.view(*id, ty);
                *id = self.code.value(Op::Load, ty, &[pointer]);
            }
        }
        let own = entry
            .operands()
            .iter()
            .position(|operand| operand.kind() == OperandKind::IdResult)
            .map_or(0, |result| result + 1);
        // A structure comes back through a first argument.
        let returned_in = (own > 0 && ty == TypeId::VOID && !ids.is_empty()).then(|| ids.remove(0));
        if returned_in.is_some() {
            let stated = self.pointee_by(call, 0, AttributeKind::SRet);
            ty = self.unwrapped(stated.or(self.module.types.pointee(self.type_of(call.arguments[0]))).unwrap_or(ty));
        }
        let is_test = entry.class() == Some(Class::RelationalAndLogical) && op != Op::Select;
        let result = match self.shape_if_any(ty) {
            Some(shape) if is_test => self.code.type_for(shape.ints(1)),
            _ if own == 0 => 0,
            _ if ty == TypeId::VOID => return refuse("no result where the instruction has one"),
            None if returned_in.is_none() => self.inferred_type(inst)?,
            _ => self.plain_type(ty)?,
        };
        let result = self.reconcile(entry, result, &mut ids);
        let operands = self.by_grammar(&entry.operands()[own..], &ids)?;
        if own == 0 {
            self.code.effect_with(op, operands);
            return Ok(0);
        }
        let made = self.code.value_with(op, result, operands);
        self.decorate_conversion(made, postfixes);
        let Some(pointer) = returned_in else { return self.result_as(made, ty) };
        let pointer = self.view(pointer, result);
        self.code.effect(Op::Store, &[pointer, made]);
        Ok(0)
    }

    /// The type that an attribute gives an argument, on the call or on the function.
    fn pointee_by(&self, call: &Call, place: u32, kind: AttributeKind) -> Option<TypeId> {
        let declared = if let Value::Function(id) = call.callee { self.module[id].attributes } else { call.attributes };
        [call.attributes, declared].into_iter().find_map(|list| self.module[list].ty(Slot::Parameter(place), kind))
    }

    /// SYCL keeps a `half` in a class of its own.
    fn unwrapped(&self, ty: TypeId) -> TypeId {
        match &self.module[ty] {
            Type::Struct { fields, .. } if fields.len() == 1 && self.shape_if_any(fields[0]).is_some() => fields[0],
            _ => ty,
        }
    }

    /// Makes the types agree where LLVM's say less than SPIR-V needs, and gives that of the result.
    fn reconcile(&mut self, entry: &Entry, result: Id, ids: &mut Vec<Id>) -> Id {
        let (op, is_atomic) = (op_of(entry), entry.class() == Some(Class::Atomic));
        let (Some(&first), Some(&last)) = (ids.first(), ids.last()) else { return result };
        match (op, self.code.target(first), self.code.ty(result)) {
            (Op::Store, ..) if ids.len() > 1 => ids[0] = self.view(first, self.code.type_of(ids[1])),
            (Op::Load, ..) => ids[0] = self.view(first, result),
            (Op::AtomicFlagTestAndSet | Op::AtomicFlagClear, ..) => ids[0] = self.stored_view(first, TypeId::I32),
            _ if is_atomic => {
                let ty = if op == Op::AtomicStore { self.code.type_of(last) } else { result };
                ids[0] = self.view(first, ty);
                self.native_shape(ty)
                    .and_then(|shape| atomic_capability(op, shape))
                    .inspect(|&needed| self.code.require(needed));
            }
            (Op::GroupAsyncCopy, ..) if ids.len() > 2 => {
                let pointee = self.code.target(ids[1]).map_or(0, |target| target.1);
                ids[2] = if pointee == 0 { ids[2] } else { self.view(ids[2], pointee) };
            }
            (Op::GroupWaitEvents, ..) => {
                let (event, place) = (Base::Event.declare(&mut self.code), ids.len() - 1);
                ids[place] = self.view(last, event);
            }
            (Op::EnqueueMarker, ..) => {
                let event = Handle::Bare(Op::TypeDeviceEvent).declare(&mut self.code);
                ids.iter_mut().skip(2).for_each(|list| *list = self.view(*list, event));
            }
            (Op::SampledImage, ..) => {
                let image = self.code.type_of(first);
                return self.code.declare(Op::TypeSampledImage, 0, &[Operand::Id(image)]);
            }
            (
                Op::GenericCastToPtr | Op::GenericCastToPtrExplicit | Op::PtrCastToGeneric,
                Some((_, pointee)),
                kferry_ir::Type::Pointer { class, .. },
            ) => {
                ids.truncate(1);
                ids.extend((op == Op::GenericCastToPtrExplicit).then(|| self.code.u32(class.0)));
                return self.code.pointer(class, pointee);
            }
            (Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff, Some((_, pointee)), _) if ids.len() == 2 => {
                ids[1] = self.view(last, pointee)
            }
            (Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat, ..) => {
                let needed = match self.native_shape(self.code.type_of(first)) {
                    Some(Shape { lanes: 1, .. }) => Capability::DotProductInput4x8BitPacked,
                    Some(Shape { bits: 8, lanes: 4, .. }) => Capability::DotProductInput4x8Bit,
                    _ => Capability::DotProductInputAll,
                };
                self.code.require(needed);
            }
            // Truth values come as bytes where they are in a vector.
            (Op::Any | Op::All | Op::Select, ..) => {
                if let Some(shape) =
                    self.native_shape(self.code.type_of(first)).filter(|shape| !shape.is_float && shape.bits > 1)
                {
                    ids[0] = self.code.is(IntPredicate::Ne, shape.of(first), 0).id;
                }
            }
            _ => {}
        }
        result
    }

    fn stored_view(&mut self, pointer: Id, ty: TypeId) -> Id {
        let pointee = self.stored(ty).id;
        self.view(pointer, pointee)
    }

    fn decorate_conversion(&mut self, result: Id, postfixes: &str) {
        for postfix in postfixes.split('_') {
            let mode = match postfix {
                "rte" => FPRoundingMode::RTE,
                "rtz" => FPRoundingMode::RTZ,
                "rtp" => FPRoundingMode::RTP,
                "rtn" => FPRoundingMode::RTN,
                "sat" if !matches!(self.code.made_by(result).0, Op::SatConvertSToU | Op::SatConvertUToS) => {
                    self.code.decorate(result, Decoration::SaturatedConversion, &[]);
                    continue;
                }
                _ => continue,
            };
            self.code.decorate(result, Decoration::FPRoundingMode, &[mode.0]);
        }
    }

    /// Where the grammar wants a literal, the argument is a constant. An enumerant may bring more operands.
    fn by_grammar(&mut self, grammar: &'static [OperandSpec], ids: &[Id]) -> Result<Vec<Operand>> {
        let (mut expected, mut operands): (Vec<&OperandSpec>, _) = (grammar.iter().rev().collect(), Vec::new());
        for &id in ids {
            let Some(next) = expected.pop() else { return refuse("more arguments than the instruction has operands") };
            let kind = next.kind();
            expected.extend(Some(next).filter(|next| next.quantifier() == Quantifier::Many));
            if kind.is_id() {
                operands.push(Operand::Id(id));
                continue;
            }
            let Some(word) = self.code.constant_bits(id).map(|bits| bits as u32) else {
                return refuse(format!("a {} that is not constant", next.name()));
            };
            operands.push(Operand::Literal(word));
            let values: Vec<u32> = match kind.category() {
                Category::ValueEnum => vec![word],
                Category::BitEnum => (0..32).rev().map(|bit| word & 1 << bit).filter(|&bit| bit != 0).collect(),
                _ => continue,
            };
            for value in values {
                let Some(enumerant) = kind.enumerants().get(value) else {
                    return refuse(format!("the {} {value}", kind.name()));
                };
                expected.extend(enumerant.operands().iter().rev());
                self.provide_for(enumerant);
            }
        }
        match expected.iter().rfind(|rest| rest.quantifier() == Quantifier::One) {
            Some(missing) => refuse(format!("an instruction without its {}", missing.name())),
            None => Ok(operands),
        }
    }

    fn provide_for(&mut self, enumerant: &Entry) {
        let choices = enumerant.capabilities();
        if !choices.contains(&Capability::Kernel) {
            choices.iter().find(|&&choice| choice != Capability::Shader).inspect(|&&choice| self.code.require(choice));
        }
        enumerant
            .first_version()
            .filter(|_| enumerant.extensions().len() == 0)
            .inspect(|&version| self.code.require_version(version));
    }
}

fn atomic_capability(op: Op, shape: Shape) -> Option<Capability> {
    use Capability as C;
    let by_width = |choices: [C; 3]| choices.get((shape.bits / 32) as usize).copied();
    match op {
        Op::AtomicFAddEXT => by_width([C::AtomicFloat16AddEXT, C::AtomicFloat32AddEXT, C::AtomicFloat64AddEXT]),
        Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
            by_width([C::AtomicFloat16MinMaxEXT, C::AtomicFloat32MinMaxEXT, C::AtomicFloat64MinMaxEXT])
        }
        _ => (shape.bits == 64).then_some(C::Int64Atomics),
    }
}
