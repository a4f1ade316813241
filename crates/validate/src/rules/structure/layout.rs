//! The order of instructions: section 2.4, "Logical Layout of a Module".

use kferry_spirv::grammar::Class;

use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    AddressingMode,
    EntryPoints,
    Modes,
    Sources,
    Names,
    Processes,
    Annotations,
    Declarations,
    Functions,
    Graphs,
}

impl Section {
    fn name(self) -> &'static str {
        match self {
            Self::Capabilities => "the capabilities",
            Self::Extensions => "the extensions",
            Self::Imports => "the imported instruction sets",
            Self::MemoryModel => "the memory model",
            Self::AddressingMode => "the sampler addressing mode",
            Self::EntryPoints => "the entry points",
            Self::Modes => "the execution modes",
            Self::Sources => "the strings and sources",
            Self::Names => "the names",
            Self::Processes => "the list of processes",
            Self::Annotations => "the decorations",
            Self::Declarations => "the types, constants and global variables",
            Self::Functions => "the functions",
            Self::Graphs => "the graphs",
        }
    }
}

/// Where an instruction may stand.
enum Home {
    Section(Section),
    /// Among the declarations, or in a block.
    DeclarationsOrBlock,
    /// From the declarations on, even between blocks.
    Anywhere,
    /// From the declarations on, but within a function only in a block.
    NonSemantic,
    /// In a function, even between blocks.
    Function,
    Block,
}

fn home(i: Inst) -> Home {
    Home::Section(match i.op() {
        Op::Load | Op::Store | Op::AccessChain | Op::Branch => return Home::Block,
        Op::Capability | Op::ConditionalCapabilityINTEL => Section::Capabilities,
        Op::Extension | Op::ConditionalExtensionINTEL => Section::Extensions,
        Op::ExtInstImport => Section::Imports,
        Op::MemoryModel => Section::MemoryModel,
        Op::SamplerImageAddressingModeNV => Section::AddressingMode,
        Op::EntryPoint | Op::ConditionalEntryPointINTEL => Section::EntryPoints,
        Op::ExecutionMode | Op::ExecutionModeId => Section::Modes,
        Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Section::Sources,
        Op::Name | Op::MemberName => Section::Names,
        Op::ModuleProcessed => Section::Processes,
        Op::AsmTargetINTEL | Op::AsmINTEL | Op::GraphConstantARM => Section::Declarations,
        Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => Section::Annotations,
        Op::GraphEntryPointARM | Op::GraphARM | Op::GraphInputARM | Op::GraphSetOutputARM | Op::GraphEndARM => {
            Section::Graphs
        }
        Op::Line | Op::NoLine => return Home::Anywhere,
        // `spirv-val` takes `OpConstantPipeStorage` only in a block, so front ends put it there.
        Op::Variable
        | Op::UntypedVariableKHR
        | Op::ConstantPipeStorage
        | Op::Undef
        | Op::PoisonKHR
        | Op::ConditionalCopyObjectINTEL => {
            return Home::DeclarationsOrBlock;
        }
        _ if i.is_debug_info() && is_local_debug_info(i) => return Home::Function,
        _ if i.is_debug_info() => Section::Declarations,
        _ if i.is_non_semantic() => return Home::NonSemantic,
        _ => match i.class() {
            Some(Class::Annotation) => Section::Annotations,
            Some(Class::TypeDeclaration) => Section::Declarations,
            _ if i.is_constant() || !i.has_result_type() && i.cx.ty(i.id()).exists() => Section::Declarations,
            _ => return Home::Block,
        },
    })
}

fn is_local_debug_info(i: Inst) -> bool {
    let names = ["Scope", "NoScope", "Declare", "Value", "Line", "NoLine", "FunctionDefinition"];
    i.name().strip_prefix("Debug").is_some_and(|name| names.contains(&name))
}

/// What is open.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Module,
    Parameters,
    /// The start of the first block, where variables go.
    Variables,
    /// The start of any other block.
    Phis,
    Block,
    BetweenBlocks,
    Graph,
}

struct Layout {
    section: Section,
    within: Within,
    has_definition: bool,
    /// The memory model and the sampler addressing mode.
    has_model: [bool; 2],
}

/// Tells whether functions and blocks begin and end properly. Unless they do, no other rule makes sense.
pub fn check(cx: &Context) -> bool {
    let mut layout =
        Layout { section: Section::Capabilities, within: Within::Module, has_definition: false, has_model: [false; 2] };
    for i in cx.instructions() {
        match layout.nest(i) {
            Ok(true) => {}
            Ok(false) => _ = cx.report(layout.order(i)),
            Err(fault) => return cx.report(Err(fault)),
        }
    }
    cx.report(layout.required(cx)) & cx.report(layout.closed(cx))
}

fn stray(i: Inst) -> Fault {
    i.fault("layout-block", format_args!("{} must be in a block", i.name())).caused_by(Cause::Stray)
}

impl Layout {
    fn is_in_block(&self) -> bool {
        matches!(self.within, Within::Variables | Within::Phis | Within::Block)
    }

    fn is_in_function(&self) -> bool {
        !matches!(self.within, Within::Module | Within::Graph)
    }

    /// Tells whether the instruction opens or closes something.
    #[inline]
    fn nest(&mut self, i: Inst) -> Check<bool> {
        match i.op() {
            Op::Function => {
                ensure!(i, !self.is_in_function(), "layout-function", "the function before it has no OpFunctionEnd");
                ensure!(i, self.section < Section::Graphs, "layout-function", "functions come before the graphs");
                (self.section, self.within) = (Section::Functions, Within::Parameters);
            }
            Op::FunctionParameter => {
                let is_placed = self.within == Within::Parameters;
                ensure!(i, is_placed, "layout-parameter", "a parameter must follow its OpFunction or a parameter");
            }
            Op::Label => {
                ensure!(i, self.is_in_function(), "layout-label", "a block must be in a function");
                ensure!(i, !self.is_in_block(), "layout-label", "the block before it ends with no branch or return");
                self.within = if self.within == Within::Parameters { Within::Variables } else { Within::Phis };
                self.has_definition = true;
            }
            Op::FunctionEnd => {
                ensure!(i, self.is_in_function(), "layout-function-end", "no function is open");
                ensure!(i, !self.is_in_block(), "layout-function-end", "the last block ends with no branch or return");
                if self.within == Within::Parameters && self.has_definition {
                    let start = i.function().map_or(i, |function| i.cx.at(function.start as usize));
                    let message = "a function with no body must come before all that have one";
                    i.cx.report(Err(start.fault("layout-declaration", message)));
                }
                self.within = Within::Module;
            }
            _ if i.ends_block() => {
                if !self.is_in_block() {
                    return Err(stray(i));
                }
                self.within = Within::BetweenBlocks;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    #[inline]
    fn order(&mut self, i: Inst) -> Check {
        match home(i) {
            _ if self.section == Section::Graphs && i.is_non_semantic() => Ok(()),
            Home::Section(section) => self.enter(i, section),
            Home::Anywhere => {
                ensure!(i, self.section < Section::Graphs, "layout-graph", "{} cannot be among the graphs", i.name());
                self.section = if self.section < Section::Declarations { Section::Declarations } else { self.section };
                Ok(())
            }
            _ if self.is_in_block() => self.in_block(i),
            Home::Function => {
                ensure!(i, self.is_in_function(), "layout-debug", "{} must be in a function", i.name());
                Ok(())
            }
            Home::DeclarationsOrBlock if self.section <= Section::Declarations => self.enter(i, Section::Declarations),
            Home::NonSemantic if !self.is_in_function() && self.section >= Section::Declarations => Ok(()),
            _ if self.within == Within::Graph => {
                let is_allowed = matches!(i.op(), Op::ExtInst | Op::CompositeExtract);
                ensure!(i, is_allowed, "layout-graph", "{} cannot be in a graph", i.name());
                Ok(())
            }
            _ => Err(stray(i)),
        }
    }

    fn in_block(&mut self, i: Inst) -> Check {
        match i.op() {
            Op::Phi => {
                let is_placed = self.within == Within::Phis;
                ensure!(i, is_placed, "layout-phi", "OpPhi must be at the start of a block other than the first");
            }
            Op::Variable | Op::UntypedVariableKHR if i.word(3) == StorageClass::Function.0 => {
                let is_placed = self.within == Within::Variables;
                ensure!(i, is_placed, "layout-variable", "a local variable must be at the start of the first block");
            }
            _ if self.within == Within::Block || i.is_debug_info() && !i.is_non_semantic() => {}
            _ => self.within = Within::Block,
        }
        Ok(())
    }

    fn enter(&mut self, i: Inst, section: Section) -> Check {
        let own = section.name();
        ensure!(i, !self.is_in_function(), "layout-order", "{} belongs with {own}, not in a function", i.name());
        // Going back too, so that one early instruction does not put all after it in the wrong.
        let last = std::mem::replace(&mut self.section, section);
        ensure!(i, section >= last, "layout-order", "{} belongs with {own}, before {}", i.name(), last.name());
        match i.op() {
            Op::MemoryModel | Op::SamplerImageAddressingModeNV => {
                let is_repeated = std::mem::replace(&mut self.has_model[usize::from(i.op() != Op::MemoryModel)], true);
                ensure!(i, !is_repeated, "layout-repeated", "a module has only one {}", i.name());
            }
            Op::GraphARM | Op::GraphEntryPointARM => {
                ensure!(i, self.within == Within::Module, "layout-graph", "the graph before it has no OpGraphEndARM");
                self.within = if i.op() == Op::GraphARM { Within::Graph } else { Within::Module };
            }
            Op::GraphInputARM | Op::GraphSetOutputARM | Op::GraphEndARM => {
                ensure!(i, self.within == Within::Graph, "layout-graph", "{} must be in a graph", i.name());
                self.within = if i.op() == Op::GraphEndARM { Within::Module } else { Within::Graph };
            }
            _ => {}
        }
        Ok(())
    }

    fn required(&self, cx: &Context) -> Check {
        let has_model = self.has_model[0] || cx.instructions().any(|i| i.op() == Op::MemoryModel);
        ensure!(cx, has_model, "layout-missing", "the module has no OpMemoryModel");
        let has_mode = self.has_model[1] || !cx.has(Capability::BindlessTextureNV);
        let has_graph = || cx.instructions().any(|i| i.op() == Op::GraphEntryPointARM);
        ensure!(
            cx,
            !cx.has(Capability::GraphARM) || has_graph(),
            "layout-missing",
            "GraphARM needs an OpGraphEntryPointARM"
        );
        ensure!(cx, has_mode, "layout-missing", "BindlessTextureNV needs an OpSamplerImageAddressingModeNV");
        Ok(())
    }

    fn closed(&self, cx: &Context) -> Check {
        let end = if self.within == Within::Graph { "OpGraphEndARM" } else { "OpFunctionEnd" };
        ensure!(cx, self.within == Within::Module, "layout-end", "the module ends before its last {end}");
        Ok(())
    }
}
