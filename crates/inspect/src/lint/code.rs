//! A module's functions, indexed for the lints.

use kferry_base::graph::{Dominators, Graph};
use kferry_ir::{Flow, Function, Id, Inst, Module};
use kferry_spirv::Names;
use kferry_spirv::spec::Op;
use rustc_hash::FxHashMap;

use super::guards::{self, Guard};
use super::places::Places;

/// A block, by the place of its function and its own place in that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    pub function: u32,
    pub block: u32,
}

pub struct Body {
    pub flow: Flow,
    pub is_reachable: Vec<bool>,
    /// For each block, those whose branches decide whether it runs.
    pub deciders: Graph,
    pub guards: Vec<Option<Guard>>,
    /// The calls of the function.
    pub callers: Vec<Inst>,
    pub returns: Vec<Inst>,
    pub parameters: Vec<Id>,
}

pub struct Code<'m> {
    pub view: &'m kferry_spirv::Module<'m>,
    pub module: &'m Module,
    pub places: Places,
    pub bodies: Vec<Body>,
    names: &'m Names,
    function_places: FxHashMap<Id, u32>,
    /// By instruction. Parameters count as being in the first block.
    sites: Vec<Option<Site>>,
}

impl<'m> Code<'m> {
    pub fn new(view: &'m kferry_spirv::Module<'m>, module: &'m Module, names: &'m Names) -> Self {
        let mut sites = vec![None; view.instructions().len()];
        for (body, function) in module.functions.iter().zip(0..).filter(|(body, _)| !body.blocks.is_empty()) {
            body.head.iter().for_each(|inst| sites[inst.index()] = Some(Site { function, block: 0 }));
            for (own, block) in body.blocks.iter().zip(0..) {
                own.instructions().for_each(|inst| sites[inst.index()] = Some(Site { function, block }));
            }
        }
        let bodies = module.functions.iter().map(|function| Body::new(module, function)).collect();
        let (places, function_places) = (Places::new(module), module.function_places());
        let mut code = Self { view, module, places, bodies, names, function_places, sites };
        let calls: Vec<(Inst, u32)> = code.live().filter_map(|inst| Some((inst, code.callee(inst)?))).collect();
        calls.into_iter().for_each(|(call, callee)| code.bodies[callee as usize].callers.push(call));
        code
    }

    /// The instructions of the blocks that can run, in the module's order.
    pub fn live(&self) -> impl Iterator<Item = Inst> {
        self.module.functions.iter().zip(&self.bodies).flat_map(|(function, body)| {
            let blocks = function.blocks.iter().zip(&body.is_reachable).filter(|block| *block.1);
            blocks.flat_map(|(block, _)| block.code.iter().copied())
        })
    }

    pub fn site(&self, inst: Inst) -> Option<Site> {
        self.sites[inst.index()]
    }

    pub fn body(&self, site: Site) -> &Body {
        &self.bodies[site.function as usize]
    }

    pub fn guard(&self, site: Site) -> Option<Guard> {
        self.body(site).guards[site.block as usize]
    }

    pub fn terminator(&self, site: Site) -> Inst {
        self.module.functions[site.function as usize].blocks[site.block as usize].terminator()
    }

    /// The place of the function that an instruction calls, if the module has its body.
    pub fn callee(&self, inst: Inst) -> Option<u32> {
        let callee = self.module.operands(inst).first().filter(|_| self.module.op(inst) == Op::FunctionCall)?;
        self.function_at(*callee).filter(|&place| !self.module.functions[place as usize].blocks.is_empty())
    }

    pub fn function_at(&self, id: Id) -> Option<u32> {
        self.function_places.get(&id).copied()
    }

    /// With its `%`.
    pub fn name(&self, id: Id) -> String {
        format!("%{}", self.names.of(id))
    }
}

impl Body {
    fn new(module: &Module, function: &Function) -> Self {
        let (flow, mut is_reachable) = (Flow::new(module, function), vec![false; function.blocks.len()]);
        let reached = flow.successors.postorder((!function.blocks.is_empty()).then_some(0));
        reached.into_iter().for_each(|block| is_reachable[block as usize] = true);
        let last = function.blocks.iter().zip(&is_reachable).filter(|block| *block.1).map(|block| block.0.terminator());
        let returns = last.filter(|&inst| matches!(module.op(inst), Op::Return | Op::ReturnValue)).collect();
        let parameters = function.head.iter().filter(|&&inst| module.op(inst) == Op::FunctionParameter);
        let parameters = parameters.map(|&inst| module.result(inst)).collect();
        let deciders = control_dependences(module, function, &flow, &is_reachable);
        let guards = guards::find(module, function, &flow);
        Self { flow, is_reachable, deciders, guards, callers: Vec::new(), returns, parameters }
    }
}

/// A branch decides about the blocks that one of its targets always leads to, and it itself does not.
fn control_dependences(module: &Module, function: &Function, flow: &Flow, is_reachable: &[bool]) -> Graph {
    // No invocation leaves by way of an `OpUnreachable`.
    let can_run = |&block: &u32| module.op(function.blocks[block as usize].terminator()) != Op::Unreachable;
    let blocks = 0..function.blocks.len() as u32;
    let targets = |block: u32| flow.successors.successors(block).iter().copied().filter(can_run);
    let graph: Graph =
        blocks.clone().map(|block| targets(block).filter(move |_| is_reachable[block as usize])).collect();
    let tree = Dominators::of_reversed(&graph);
    let decided = |branch: u32| {
        let is_open = |&block: &u32| Some(block) != tree.parent(branch) && blocks.contains(&block);
        let chain =
            |&target: &u32| std::iter::successors(Some(target), |&block| tree.parent(block)).take_while(is_open);
        let targets = graph.successors(branch);
        let has_choice = targets.iter().any(|&target| target != targets[0]);
        targets.iter().filter(|_| has_choice).flat_map(chain).collect::<Vec<_>>()
    };
    blocks.clone().map(decided).collect::<Graph>().reversed()
}
