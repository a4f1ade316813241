//! What LLVM's types leave unsaid: what an opaque pointer points to, and which pointers and integers are handles.
//!
//! Values that flow into each other, through phis, selects, calls and memory, form one class. A class takes the
//! surest thing that any use says about it.

use kferry_builtins::Base;
use kferry_llvm::{Call, CastOp, ConstantKind, FunctionId, InstId, Module, Op, Type, TypeId, Value};

use super::callees::{Callee, Meaning};
use super::demangle::Parameter;
use super::handles::Handle;
use super::kernels::Kernels;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fact {
    Unknown,
    PointsTo(TypeId),
    PointsToBase(Base),
    Handle(Handle),
}

impl Fact {
    fn certainty(self) -> u8 {
        match self {
            Self::Unknown => 0,
            // Any pointer may be stepped through or copied as bytes.
            Self::PointsTo(TypeId::I8) => 1,
            Self::PointsTo(_) | Self::PointsToBase(_) => 2,
            Self::Handle(Handle::Unqualified(Base::Image(_, kferry_builtins::Access::ReadOnly))) => 3,
            Self::Handle(Handle::Unqualified(_)) => 4,
            Self::Handle(_) => 5,
        }
    }
}

impl From<Parameter> for Fact {
    fn from(parameter: Parameter) -> Self {
        match parameter {
            Parameter::Handle(handle) => Self::Handle(handle),
            Parameter::Pointer(Some(base)) if base != Base::Void => Self::PointsToBase(base),
            _ => Self::Unknown,
        }
    }
}

/// How many steps are taken back from an address. Code that cannot run may define one by itself.
const STEPS_BACK: usize = 64;

/// The value that an address is an offset or a cast of. `passes` says which steps may be taken.
#[inline]
pub fn origin(module: &Module, function: FunctionId, mut address: Value, passes: impl Fn(&Op) -> bool) -> Value {
    if let Value::Function(_) = address {
        return address;
    }
    let step_back = |value: Value| {
        let op = match (value, module.constant_kind(value)) {
            (Value::Alias(alias), _) => return Some(module[alias].target).filter(|_| !module[alias].indirect),
            (Value::Inst(inst), _) => &module[function][inst].op,
            (_, Some(ConstantKind::Expression(expression))) => &expression.op,
            _ => return None,
        };
        match *op {
            Op::GetElementPtr { pointer: base, .. }
            | Op::Cast { op: CastOp::Bitcast | CastOp::AddrSpaceCast, value: base } => passes(op).then_some(base),
            _ => None,
        }
    };
    for _ in 1..STEPS_BACK {
        let Some(base) = step_back(address) else { break };
        address = base;
    }
    address
}

#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    /// Of [`Facts::known`]. Most nodes are not pointers, and share the first.
    known: u32,
}

/// What is known of a class.
#[derive(Clone, Copy)]
struct Known {
    /// The class of what is stored behind this one.
    content: Option<u32>,
    fact: Fact,
}

const NOTHING: Known = Known { content: None, fact: Fact::Unknown };

/// It has no nodes if the module's types say everything.
#[derive(Default)]
pub struct Facts {
    nodes: Vec<Node>,
    known: Vec<Known>,
    /// The variables come first. From here on each function has its result, its parameters and its instructions.
    starts: Vec<(u32, u32)>,
    /// By type: whether its values take part.
    is_open: Vec<bool>,
    /// As in SPIR 1.2.
    pub has_integer_samplers: bool,
}

impl Facts {
    pub fn of(module: &Module, kernels: &Kernels, callees: &[Callee]) -> Self {
        let sampler = Fact::Handle(Handle::Plain(Base::Sampler));
        let ids = || (0..module.functions.len() as u32).map(FunctionId);
        let stated = |id: FunctionId, place: usize| match callees[id.index()].parameters.get(place) {
            Some(&fact) => fact,
            None => kernels.parameter(module, id, place),
        };
        let names_samplers = module.names.find("sampler_t").is_some();
        let has_integer_samplers = ids().filter(|&id| !kernels.contains(id) || names_samplers).any(|id| {
            module[id]
                .arguments
                .iter()
                .enumerate()
                .any(|(place, it)| it.ty == TypeId::I32 && stated(id, place) == sampler)
        });
        let is_open = |(id, ty): (TypeId, &Type)| match ty {
            Type::Pointer { pointee: None, .. } => true,
            Type::Pointer { .. } => matches!(Handle::of_type(module, id), Some(Handle::Unqualified(_))),
            _ => id == TypeId::I32 && has_integer_samplers,
        };
        let mut facts =
            Self { is_open: module.types.iter().map(is_open).collect(), has_integer_samplers, ..Self::default() };
        if !facts.is_open.contains(&true) {
            return facts;
        }
        let mut count = module.variables.len() as u32;
        for function in &module.functions {
            facts.starts.push((count, count + 1 + function.arguments.len() as u32));
            count += (1 + function.arguments.len() + function.insts.len()) as u32;
        }
        facts.nodes = (0..count).map(|parent| Node { parent, known: 0 }).collect();
        facts.known = vec![NOTHING];
        for id in ids() {
            let mut walk = Walk { module, callees, function: id, facts: &mut facts };
            for (place, argument) in module[id].arguments.iter().enumerate() {
                if walk.facts.is_open[argument.ty.index()] {
                    walk.learn(Value::Argument(place as u32), stated(id, place));
                }
            }
        }
        for id in ids() {
            let mut walk = Walk { module, callees, function: id, facts: &mut facts };
            module[id].blocks.iter().flat_map(|block| &block.insts).for_each(|&inst| walk.instruction(inst));
        }
        facts
    }

    /// Of a value of type `ty`.
    #[inline(always)]
    pub fn about(&mut self, function: FunctionId, value: Value, ty: TypeId) -> Fact {
        if self.is_open[ty.index()] { self.about_open(function, value) } else { Fact::Unknown }
    }

    fn about_open(&mut self, function: FunctionId, value: Value) -> Fact {
        self.node(function, value).map_or(Fact::Unknown, |node| self.class(node).fact)
    }

    pub fn about_result(&mut self, function: FunctionId, ty: TypeId) -> Fact {
        if self.is_open[ty.index()] { self.class(self.starts[function.index()].0).fact } else { Fact::Unknown }
    }

    /// Of the values of type `ty` that are stored behind an address.
    pub fn about_content(&mut self, function: FunctionId, address: Value, ty: TypeId) -> Fact {
        let node = self.is_open[ty.index()].then(|| self.node(function, address)).flatten();
        node.and_then(|node| self.class(node).content).map_or(Fact::Unknown, |content| self.class(content).fact)
    }

    fn node(&self, function: FunctionId, value: Value) -> Option<u32> {
        match value {
            Value::Variable(variable) => Some(variable.0),
            Value::Argument(place) => Some(self.starts[function.index()].0 + 1 + place),
            Value::Inst(inst) => Some(self.starts[function.index()].1 + inst.0),
            _ => None,
        }
    }

    fn root(&mut self, mut node: u32) -> u32 {
        while self.nodes[node as usize].parent != node {
            let grandparent = self.nodes[self.nodes[node as usize].parent as usize].parent;
            (self.nodes[node as usize].parent, node) = (grandparent, grandparent);
        }
        node
    }

    fn class(&mut self, node: u32) -> Known {
        let root = self.root(node);
        self.known[self.nodes[root as usize].known as usize]
    }

    fn class_mut(&mut self, node: u32) -> &mut Known {
        let root = self.root(node) as usize;
        if self.nodes[root].known == 0 {
            self.nodes[root].known = self.known.len() as u32;
            self.known.push(NOTHING);
        }
        &mut self.known[self.nodes[root].known as usize]
    }

    fn learn(&mut self, node: u32, fact: Fact) {
        if fact.certainty() > self.class(node).fact.certainty() {
            self.class_mut(node).fact = fact;
        }
    }

    fn join(&mut self, left: u32, right: u32) {
        let mut next = Some((left, right));
        while let Some((left, right)) = next.take() {
            let (left, right) = (self.root(left), self.root(right));
            let (kept, merged) = (left.min(right), left.max(right));
            if kept != merged {
                let Known { content, fact } = self.class(merged);
                self.nodes[merged as usize].parent = kept;
                self.learn(kept, fact);
                if let Some(content) = content {
                    next = Some((*self.class_mut(kept).content.get_or_insert(content), content));
                }
            }
        }
    }
}

struct Walk<'a> {
    module: &'a Module,
    callees: &'a [Callee],
    function: FunctionId,
    facts: &'a mut Facts,
}

impl Walk<'_> {
    fn type_of(&self, value: Value) -> TypeId {
        self.module.type_of(&self.module[self.function], value)
    }

    fn open_node(&self, value: Value) -> Option<u32> {
        self.facts.is_open[self.type_of(value).index()].then(|| self.facts.node(self.function, value))?
    }

    fn learn(&mut self, value: Value, fact: Fact) {
        self.open_node(value).inspect(|&node| self.facts.learn(node, fact));
    }

    fn flows(&mut self, value: Value, into: Option<u32>) {
        self.open_node(value).zip(into).inspect(|&(node, into)| self.facts.join(node, into));
    }

    /// The fields of a structure hold unrelated things, so they are not followed.
    fn content(&mut self, address: Value) -> Option<u32> {
        let is_uniform = |op: &Op| match *op {
            Op::GetElementPtr { source, .. } => !matches!(self.module[source], Type::Struct { .. }),
            _ => true,
        };
        let node = self.facts.node(self.function, origin(self.module, self.function, address, is_uniform))?;
        let fresh = self.facts.nodes.len() as u32;
        let content = *self.facts.class_mut(node).content.get_or_insert(fresh);
        if content == fresh {
            self.facts.nodes.push(Node { parent: fresh, known: 0 });
        }
        Some(content)
    }

    fn accesses(&mut self, pointer: Value, value: Value) {
        self.learn(pointer, Fact::PointsTo(self.type_of(value)));
        if self.open_node(value).is_some() {
            let content = self.content(pointer);
            self.flows(value, content);
        }
    }

    fn instruction(&mut self, id: InstId) {
        let (inst, result) = (&self.module[self.function][id], Value::Inst(id));
        match inst.op {
            Op::Load { pointer, .. } => self.accesses(pointer, result),
            Op::Store { pointer, value, .. }
            | Op::AtomicRmw { pointer, value, .. }
            | Op::CompareExchange { pointer, new: value, .. } => self.accesses(pointer, value),
            Op::Alloca { allocated, .. } => self.learn(result, Fact::PointsTo(allocated)),
            Op::GetElementPtr { source, pointer, ref indexes } => {
                self.learn(pointer, Fact::PointsTo(source));
                if indexes.len() == 1 && source != TypeId::I8 {
                    self.learn(result, Fact::PointsTo(source));
                }
            }
            Op::Cast { op: CastOp::Bitcast | CastOp::AddrSpaceCast, value } | Op::Freeze(value) => {
                self.flows(value, self.open_node(result));
            }
            Op::Select { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|value| self.flows(value, self.open_node(result)))
            }
            Op::Phi(ref incoming) => incoming.iter().for_each(|&(value, _)| self.flows(value, self.open_node(result))),
            Op::Return(Some(value)) => self.flows(value, Some(self.facts.starts[self.function.index()].0)),
            Op::Call(ref call) => self.call(call, result),
            _ => {}
        }
    }

    fn call(&mut self, call: &Call, result: Value) {
        let Value::Function(id) = origin(self.module, self.function, call.callee, |_| true) else { return };
        let (callee, start) = (&self.callees[id.index()], self.facts.starts[id.index()].0);
        if matches!(callee.meaning, Meaning::Function | Meaning::UnknownBuiltIn) {
            let parameters = (start + 1..).take(self.module[id].arguments.len());
            call.arguments
                .iter()
                .zip(parameters)
                .for_each(|(&argument, parameter)| self.flows(argument, Some(parameter)));
            return self.flows(result, Some(start));
        }
        self.learn(result, callee.result);
        for (&argument, &fact) in call.arguments.iter().zip(&callee.parameters).filter(|it| *it.1 != Fact::Unknown) {
            self.learn(argument, fact);
            if let Fact::PointsToBase(base) = fact
                && let Some(handle) = Handle::of_base(base)
                && let Some(content) = self.content(argument)
            {
                self.facts.learn(content, Fact::Handle(handle));
            }
        }
    }
}
