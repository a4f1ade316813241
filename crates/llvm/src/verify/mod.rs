//! Proves what code that reads a module relies on, so that it needs no checks of its own.

mod body;
mod metadata;
mod operands;
mod types;

use kferry_base::graph::Graph;
use kferry_base::{Diagnostic, printable};
use rustc_hash::FxHashSet;

use self::operands::Operands;
use self::types::Size;
use crate::fault::{Fault, OrFault, Result, require};
use crate::{ConstantKind, FunctionId, InstId, Layout, Module, Op, Type, TypeId, Value, limits};

/// Checks that:
///
/// - types are well formed, none holds itself but through a pointer, and the data layout parses;
/// - types and constants keep to [`limits`];
/// - every operand and result has the type that its instruction or constant needs;
/// - every block ends in its only terminator, and its phis come first and match its predecessors;
/// - in the blocks that the entry reaches, a value's definition dominates its uses;
/// - globals' names differ, and aliases form no cycle.
///
/// It does not check intrinsics, attributes or debug information against LLVM's rules for them.
#[doc(hidden)]
pub fn verify(module: &Module) -> std::result::Result<(), Diagnostic> {
    check(module).map_err(|(place, fault)| place.describe(module, *fault))
}

#[derive(Clone, Copy)]
pub enum Place {
    Module,
    Type(TypeId),
    /// A global or a constant.
    Value(Value),
    Inst(FunctionId, InstId),
}

impl Place {
    pub fn describe(self, module: &Module, mut diagnostic: Diagnostic) -> Diagnostic {
        let global = |value| module.symbol(value).map(|symbol| format!("in @{}", printable(&module[symbol.name])));
        let place = match self {
            Self::Module => None,
            Self::Type(id) => module[id].struct_name().map(|name| format!("in %{}", printable(&module[name]))),
            Self::Value(value) => global(value),
            Self::Inst(function, id) => global(Value::Function(function)).map(|place| {
                let position = module[function].body().position(|(other, _)| other == id).unwrap_or(0) + 1;
                format!("{place}, instruction {position} (`{}`)", module[function][id].op.keyword())
            }),
        };
        if let Some(place) = place {
            diagnostic.message = format!("{place}: {}", diagnostic.message);
        }
        diagnostic
    }
}

type Placed<T = ()> = std::result::Result<T, (Place, Fault)>;

fn at<T>(place: Place, result: Result<T>) -> Placed<T> {
    result.map_err(|fault| (place, fault))
}

pub fn check(module: &Module) -> Placed {
    at(Place::Module, Layout::parse(&module.names.text(module.data_layout)).map_err(Box::new))?;
    let sized = types::check(module)?;
    constants(module, &sized)?;
    let comdats: FxHashSet<_> = module.comdats.iter().map(|comdat| comdat.0).collect();
    at(Place::Module, require(comdats.len() == module.comdats.len(), "two comdats have one name"))?;
    let mut names = FxHashSet::default();
    for (value, symbol) in module.globals() {
        let place = Place::Value(value);
        at(place, require(symbol.name.is_empty() || names.insert(symbol.name), "two globals have this name"))?;
        at(place, require(symbol.comdat.is_empty() || comdats.contains(&symbol.comdat), "its comdat is not defined"))?;
        at(place, global(module, value))?;
    }
    at(Place::Module, alias_cycles(module))?;
    at(Place::Module, metadata::check(module))?;
    (0..module.functions.len() as u32).try_for_each(|index| body::check(module, FunctionId(index), &sized))
}

fn constants(module: &Module, sized: &[bool]) -> Placed {
    let mut sizes: Vec<Size> = Vec::with_capacity(module.constants().len());
    for (index, constant) in (0..).zip(module.constants()) {
        let place = Place::Value(Value::Constant(crate::ConstantId(index)));
        let (mut size, mut all_constant) = (Size::LEAF, true);
        constant.kind.for_each_operand(|operand| {
            all_constant &= operand.is_constant();
            size.include(if let Value::Constant(id) = operand { sizes[id.index()] } else { Size::LEAF });
        });
        at(place, require(all_constant, "a constant has an operand that is not constant"))?;
        at(place, size.check("a constant", limits::CONSTANT_PARTS))?;
        at(place, constant_fits(module, constant.ty, &constant.kind, sized))?;
        sizes.push(size);
    }
    Ok(())
}

fn constant_fits(module: &Module, ty: TypeId, kind: &ConstantKind, sized: &[bool]) -> Result {
    let types = &module.types;
    let is_pointer = matches!(types[ty], Type::Pointer { .. });
    let fits = match kind {
        ConstantKind::Undef | ConstantKind::Poison | ConstantKind::Null => types::is_value(&types[ty]),
        ConstantKind::Int(_) => matches!(types[ty], Type::Int(_)),
        ConstantKind::Float(_) => matches!(types[ty], Type::Float(_)),
        ConstantKind::Wide(_) => matches!(types[ty], Type::Int(_) | Type::Float(_)),
        ConstantKind::Bytes(bytes) => types[ty] == Type::Array { element: TypeId::I8, count: bytes.len() as u64 },
        ConstantKind::Aggregate(members) => {
            types.member_count(ty) == Some(members.len() as u64)
                && (0..).zip(members).all(|(index, &member)| types.member(ty, index) == module.constant_type(member))
        }
        ConstantKind::Splat(lane) => {
            matches!(types[ty], Type::ScalableVector { element, .. } if Some(element) == module.constant_type(*lane))
        }
        ConstantKind::Expression(expression) => {
            require(expression.op.may_be_constant(), "this operation cannot be a constant")?;
            require(expression.op.allowed_flags().contains(expression.flags), "it has a flag that is not for it")?;
            return Operands { module, function: None, sized }.check(&expression.op, ty);
        }
        ConstantKind::BlockAddress { function, block } => is_pointer && block.index() < module[*function].blocks.len(),
        ConstantKind::DsoLocalEquivalent(global) | ConstantKind::NoCfi(global) => {
            module.symbol(*global).is_some_and(|symbol| symbol.ty == ty)
        }
        ConstantKind::InlineAsm(_) => is_pointer,
    };
    require(fits, "a constant does not fit its type")
}

impl Op {
    /// Whether any LLVM has had this as a constant expression.
    fn may_be_constant(&self) -> bool {
        matches!(
            self,
            Self::Negate(_)
                | Self::Binary { .. }
                | Self::Cast { .. }
                | Self::CompareInts { .. }
                | Self::CompareFloats { .. }
                | Self::Select { .. }
                | Self::ExtractElement { .. }
                | Self::InsertElement { .. }
                | Self::ShuffleVector { .. }
                | Self::ExtractValue { .. }
                | Self::InsertValue { .. }
                | Self::GetElementPtr { .. }
        )
    }
}

fn global(module: &Module, value: Value) -> Result {
    let constant_type = |operand| module.constant_type(operand).or_fault("an operand is not constant");
    match value {
        Value::Variable(id) => {
            let variable = &module[id];
            require(types::is_member(&module[variable.symbol.value_type]), "a variable cannot have this type")?;
            let given = variable.initializer.map(constant_type).transpose()?;
            require(given.is_none_or(|ty| ty == variable.symbol.value_type), "the initializer has the wrong type")
        }
        Value::Function(id) => {
            let function = &module[id];
            let operands = [function.prefix, function.prologue, function.personality];
            operands.into_iter().flatten().try_for_each(|operand| constant_type(operand).map(drop))
        }
        Value::Alias(id) => {
            let (alias, ty) = (&module[id], constant_type(module[id].target)?);
            let fits = if alias.indirect { matches!(module[ty], Type::Pointer { .. }) } else { ty == alias.symbol.ty };
            require(fits, "the alias's target has the wrong type")
        }
        _ => Ok(()),
    }
}

fn alias_cycles(module: &Module) -> Result {
    if module.aliases.is_empty() {
        return Ok(());
    }
    // The nodes are the aliases, and then the constants.
    let node = |value| match value {
        Value::Alias(id) => Some(id.0),
        Value::Constant(id) => Some(module.aliases.len() as u32 + id.0),
        _ => None,
    };
    let mut graph: Graph = module.aliases.iter().map(|alias| node(alias.target)).collect();
    for constant in module.constants() {
        let mut operands = Vec::new();
        constant.kind.for_each_operand(|operand| operands.extend(node(operand)));
        graph.push(operands);
    }
    let mut finished = vec![false; graph.node_count()];
    for node in graph.postorder(0..module.aliases.len() as u32) {
        require(graph.successors(node).iter().all(|&next| finished[next as usize]), "aliases form a cycle")?;
        finished[node as usize] = true;
    }
    Ok(())
}
