//! Friendly names for ids. They are SPIRV-Tools' names, which people's tests and habits rely on.

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::binary::{Instruction, Module, decode_string};
use crate::grammar::OperandKind;
use crate::id_map::IdMap;
use crate::number::NumberType;
use crate::number::float::Format;
use crate::number::integer::{self, parse_as_printed};
use crate::spec::{BuiltIn, Decoration, FPEncoding, Op};
use crate::{limits, short};

/// A guess at how many names a module has, which spares their table most of its growth.
const WORDS_A_NAME: usize = 64;

/// What to call each id in a listing or a message.
pub struct Names {
    /// For each id, where its name starts in `text`; zero if it goes by its number.
    starts: IdMap<u32>,
    /// The names, each after its length as four bytes.
    text: Vec<u8>,
}

impl Names {
    /// Calls every id by its number.
    pub fn numeric() -> Self {
        Self { starts: IdMap::new(0), text: Vec::new() }
    }

    /// Takes names from `OpName` and built-in decorations, and makes them for types and constants.
    pub fn friendly(module: &Module) -> Self {
        let words = module.words().len();
        let mut namer = Namer {
            module,
            names: Self { starts: IdMap::new(words), text: Vec::new() },
            taken: FxHashMap::with_capacity_and_hasher(words / WORDS_A_NAME, FxBuildHasher),
            numbers_taken: false,
            name: Vec::new(),
        };
        for instruction in module.instructions().filter(|instruction| instruction.unknown().is_none()) {
            namer.visit(instruction);
        }
        namer.names.text.extend([0; short::LENGTH]);
        namer.names
    }

    /// An id keeps the first name that it is given.
    pub(crate) fn given(pairs: Vec<(u32, &[u8])>, module: &Module) -> Self {
        let mut names = Self { starts: IdMap::new(module.words().len()), text: Vec::new() };
        for (id, name) in pairs {
            if names.starts.get(id) == 0 {
                names.set(id, name);
            }
        }
        names.text.extend([0; short::LENGTH]);
        names
    }

    fn set(&mut self, id: u32, name: &[u8]) {
        self.text.extend((name.len() as u32).to_ne_bytes());
        *self.starts.slot(id) = self.text.len() as u32;
        self.text.extend_from_slice(name);
    }

    /// The name, without its `%`.
    pub fn of(&self, id: u32) -> String {
        let mut name = Vec::new();
        self.print(id, &mut name);
        String::from_utf8_lossy(&name).into_owned()
    }

    /// The instruction as a line of assembly, with no indent and no line end.
    pub fn instruction_text(&self, instruction: Instruction) -> String {
        let mut text = Vec::new();
        let printer = super::printer::Printer { names: self, color: false };
        match instruction.unknown() {
            Some(_) => super::printer::print_raw(instruction, &mut text),
            None => printer.instruction(instruction, 0, 0, &mut text),
        }
        String::from_utf8_lossy(&text).into_owned()
    }

    #[inline(always)]
    pub(super) fn print(&self, id: u32, out: &mut Vec<u8>) {
        match self.starts.get(id) as usize {
            0 => integer::print(id.into(), out),
            start => short::append(&self.text[start..], self.length_at(start), out),
        }
    }

    #[inline]
    pub(super) fn length(&self, id: u32) -> usize {
        match self.starts.get(id) {
            0 => id.checked_ilog10().unwrap_or(0) as usize + 1,
            start => self.length_at(start as usize),
        }
    }

    #[inline]
    fn length_at(&self, start: usize) -> usize {
        self.text[..start].last_chunk().map_or(0, |&length| u32::from_ne_bytes(length) as usize)
    }
}

/// The first name that an id is offered sticks, and a name that is taken gets `_0`, `_1` and so on.
struct Namer<'m> {
    module: &'m Module<'m>,
    names: Names,
    /// Each name in use, with the first suffix that may be free.
    taken: FxHashMap<Box<[u8]>, u32>,
    /// Whether some name is all digits, and so may collide with an id that goes by its number.
    numbers_taken: bool,
    /// The name being made.
    name: Vec<u8>,
}

impl Namer<'_> {
    #[inline]
    fn visit(&mut self, instruction: Instruction) {
        self.name.clear();
        let words = instruction.words();
        match (instruction.opcode(), instruction.result()) {
            (Op::Name, _) => {
                self.name.extend_from_slice(&decode_string(&words[2..]));
                self.offer(words[1], instruction);
            }
            (Op::Decorate, _) if Decoration(words[2]) == Decoration::BuiltIn && self.built_in(BuiltIn(words[3])) => {
                self.offer(words[1], instruction);
            }
            (_, Some(id)) if self.derive(instruction) => self.offer(id, instruction),
            (_, Some(id)) if self.numbers_taken => {
                self.name = id.to_string().into_bytes();
                if self.taken.contains_key(&*self.name) {
                    self.offer(id, instruction);
                }
            }
            _ => {}
        }
    }

    /// Whether an instruction before `now` defined the id and left it its number.
    fn goes_by_number(&self, id: u32, now: Instruction) -> bool {
        self.names.starts.get(id) == 0 && self.module.definition(id).is_some_and(|found| found.index() < now.index())
    }

    fn offer(&mut self, id: u32, now: Instruction) {
        if self.names.starts.get(id) != 0 || self.goes_by_number(id, now) {
            return;
        }
        if self.name.is_empty() {
            self.name.push(b'_');
        } else if self.name.len() > limits::NAME_BYTES || self.names.text.len() > limits::ALL_NAMES_BYTES {
            self.name.clear();
            self.put_number(id);
        }
        self.name.iter_mut().filter(|byte| !byte.is_ascii_alphanumeric()).for_each(|byte| *byte = b'_');
        if let Some(number) = parse_as_printed(&self.name) {
            self.numbers_taken = true;
            if self.goes_by_number(number, now) {
                self.taken.entry(self.name[..].into()).or_insert(0);
            }
        }
        if let Some(&first_free) = self.taken.get(&*self.name) {
            self.add_suffix(first_free);
        }
        self.taken.insert(self.name[..].into(), 0);
        self.names.set(id, &self.name);
    }

    fn add_suffix(&mut self, mut suffix: u32) {
        let stem = self.name.len();
        while self.taken.contains_key(&*self.name) {
            self.name.truncate(stem);
            self.put("_").put_number(suffix);
            suffix += 1;
        }
        self.taken.insert(self.name[..stem].into(), suffix);
    }

    fn put(&mut self, text: &str) -> &mut Self {
        self.name.extend_from_slice(text.as_bytes());
        self
    }

    fn put_number(&mut self, number: u32) -> &mut Self {
        integer::print(number.into(), &mut self.name);
        self
    }

    fn put_id(&mut self, id: u32) -> &mut Self {
        self.names.print(id, &mut self.name);
        self
    }

    fn put_enumerant(&mut self, kind: OperandKind, value: u32) -> &mut Self {
        self.put(kind.enumerants().get(value).map_or("", |entry| entry.name()))
    }

    /// Makes the name of a type or a constant, if it is of a kind that gets one.
    #[inline]
    fn derive(&mut self, instruction: Instruction) -> bool {
        match (instruction.opcode(), &instruction.words()[1..]) {
            (Op::TypeVoid, _) => self.put("void"),
            (Op::TypeBool, _) => self.put("bool"),
            (Op::TypeInt, &[_, width, signedness]) => self.integer_type(width, signedness != 0),
            (Op::TypeFloat, &[_, width, ref encoding @ ..]) => {
                let encoded = encoding.first().and_then(|&encoding| Format::encoded(FPEncoding(encoding)));
                match encoded.map(|found| found.0).or(Format::of(width, None)) {
                    Some(format) => self.put(format.name()),
                    None => self.put("fp").put_number(width),
                }
            }
            (Op::TypeVector, &[_, element, count]) => self.put("v").put_number(count).put_id(element),
            (Op::TypeMatrix, &[_, column, count]) => self.put("mat").put_number(count).put_id(column),
            (Op::TypeArray, &[_, element, length]) => self.put("_arr_").put_id(element).put("_").put_id(length),
            (Op::TypeRuntimeArray, &[_, element]) => self.put("_runtimearr_").put_id(element),
            (Op::TypeNodePayloadArrayAMDX, &[_, element]) => self.put("_payloadarr_").put_id(element),
            (Op::TypePointer, &[_, class, pointee]) => {
                self.put("_ptr_").put_enumerant(OperandKind::StorageClass, class).put("_").put_id(pointee)
            }
            (Op::TypeUntypedPointerKHR, &[_, class]) => {
                self.put("_ptr_").put_enumerant(OperandKind::StorageClass, class)
            }
            (Op::TypeStruct, &[id, ..]) => self.put("_struct_").put_number(id),
            (Op::TypeOpaque, [_, name @ ..]) => {
                self.put("Opaque_").name.extend_from_slice(&decode_string(name));
                if self.name.len() == "Opaque_".len() { self.put("_") } else { self }
            }
            (Op::TypePipe, &[_, access]) => self.put("Pipe").put_enumerant(OperandKind::AccessQualifier, access),
            (Op::TypeEvent, _) => self.put("Event"),
            (Op::TypeDeviceEvent, _) => self.put("DeviceEvent"),
            (Op::TypeReserveId, _) => self.put("ReserveId"),
            (Op::TypeQueue, _) => self.put("Queue"),
            (Op::TypePipeStorage, _) => self.put("PipeStorage"),
            (Op::TypeNamedBarrier, _) => self.put("NamedBarrier"),
            (Op::ConstantTrue, _) => self.put("true"),
            (Op::ConstantFalse, _) => self.put("false"),
            (Op::Constant, &[type_id, _, ref value @ ..]) => self.constant(type_id, value),
            _ => return false,
        };
        true
    }

    fn integer_type(&mut self, width: u32, signed: bool) -> &mut Self {
        self.put(if signed { "" } else { "u" });
        match width {
            8 => self.put("char"),
            16 => self.put("short"),
            32 => self.put("int"),
            64 => self.put("long"),
            _ => self.put(if signed { "i" } else { "" }).put_number(width),
        }
    }

    fn constant(&mut self, type_id: u32, value: &[u32]) -> &mut Self {
        let start = self.put_id(type_id).put("_").name.len();
        if let Some(number_type) = self.module.number_type(type_id).filter(NumberType::has_literals) {
            number_type.print(value, &mut self.name);
        }
        self.name[start..].iter_mut().filter(|byte| **byte == b'-').for_each(|byte| *byte = b'n');
        self
    }

    /// Only the oldest built-ins give names: GLSL's own for those of shaders.
    fn built_in(&mut self, built_in: BuiltIn) -> bool {
        let name = OperandKind::BuiltIn.enumerants().get(built_in.0).map_or("", |entry| entry.name());
        let within = |first, last| (first..=last).contains(&built_in);
        if within(BuiltIn::WorkDim, BuiltIn::SubgroupLocalInvocationId) {
            self.put(name);
        } else if within(BuiltIn::SubgroupEqMask, BuiltIn::SubgroupLtMask) {
            self.put(name).put("KHR");
        } else if within(BuiltIn::Position, BuiltIn::InstanceIndex) || built_in == BuiltIn::BaseInstance {
            self.put("gl_").put(&name.replace("Workgroup", "WorkGroup").replace("Id", "ID"));
        }
        !self.name.is_empty()
    }
}
