//! The PTX instructions that have a form in C++, as the PTX ISA manual defines them.

pub struct Form {
    /// The constraint letter of the result.
    pub result: Option<char>,
    /// Those of the inputs.
    pub inputs: &'static str,
    /// `$0` is the first input, and `@` the scope of the warp functions.
    pub text: String,
    /// What makes the rewrite unsafe.
    pub difference: Option<&'static str>,
}

/// Takes out of `operands` those that the form already accounts for.
pub fn find(opcode: &str, operands: &mut Vec<&str>) -> Option<Form> {
    let (result, inputs, text) = match opcode {
        "mov.u32" | "mov.b32" | "mov.s32" => return special_register(operands.pop()?, 'r'),
        "mov.u64" | "mov.b64" | "mov.s64" => return special_register(operands.pop()?, 'l'),
        "activemask.b32" => (Some('r'), "", "@::activemask()"),
        "bfe.u32" => (Some('r'), "rrr", "kferry::ptx::bfe<unsigned>($0, $1, $2)"),
        "bfe.s32" => (Some('r'), "rrr", "kferry::ptx::bfe<int>($0, $1, $2)"),
        "bfe.u64" => (Some('l'), "lrr", "kferry::ptx::bfe<unsigned long long>($0, $1, $2)"),
        "bfe.s64" => (Some('l'), "lrr", "kferry::ptx::bfe<long long>($0, $1, $2)"),
        "bfi.b32" => (Some('r'), "rrrr", "kferry::ptx::bfi<unsigned>($0, $1, $2, $3)"),
        "bfi.b64" => (Some('l'), "llrr", "kferry::ptx::bfi<unsigned long long>($0, $1, $2, $3)"),
        "bfind.u32" => (Some('r'), "r", "31 - __clz(int($0))"),
        "clz.b32" => (Some('r'), "r", "__clz(int($0))"),
        "popc.b32" => (Some('r'), "r", "__popc($0)"),
        "brev.b32" => (Some('r'), "r", "__brev($0)"),
        "prmt.b32" => (Some('r'), "rrr", "kferry::ptx::prmt($0, $1, $2)"),
        "lop3.b32" => (Some('r'), "rrrr", "kferry::ptx::lop3($0, $1, $2, $3)"),
        "shf.l.wrap.b32" => (Some('r'), "rrr", "__funnelshift_l($0, $1, $2)"),
        "shf.l.clamp.b32" => (Some('r'), "rrr", "__funnelshift_lc($0, $1, $2)"),
        "shf.r.wrap.b32" => (Some('r'), "rrr", "__funnelshift_r($0, $1, $2)"),
        "shf.r.clamp.b32" => (Some('r'), "rrr", "__funnelshift_rc($0, $1, $2)"),
        "trap" => (None, "", "__builtin_trap()"),
        "nanosleep.u32" => (None, "r", "kferry::nanosleep($0)"),
        "membar.cta" => (None, "", "__threadfence_block()"),
        "membar.gl" => (None, "", "__threadfence()"),
        "membar.sys" => (None, "", "__threadfence_system()"),
        "bar.sync" if operands.pop() == Some("0") => (None, "", "__syncthreads()"),
        _ => return approximation(opcode),
    };
    Some(Form { result, inputs, text: text.to_owned(), difference: None })
}

/// HIP's full-precision functions are within the error that PTX allows these.
fn approximation(opcode: &str) -> Option<Form> {
    let (operation, modifiers) = opcode.split_once(".approx")?;
    let (function, inputs) = match operation {
        "rcp" => ("kferry::ptx::rcp", "f"),
        "div" => ("kferry::ptx::div", "ff"),
        "sqrt" => ("sqrtf", "f"),
        "rsqrt" => ("rsqrtf", "f"),
        "ex2" => ("exp2f", "f"),
        "lg2" => ("log2f", "f"),
        "sin" => ("sinf", "f"),
        "cos" => ("cosf", "f"),
        "tanh" => ("tanhf", "f"),
        _ => return None,
    };
    let flush: fn(String) -> String = match modifiers {
        ".f32" => |text| text,
        ".ftz.f32" => |text| format!("kferry::ptx::ftz({text})"),
        _ => return None,
    };
    let arguments: Vec<_> = (0..inputs.len()).map(|index| flush(format!("${index}"))).collect();
    Some(Form {
        result: Some('f'),
        inputs,
        text: flush(format!("{function}({})", arguments.join(", "))),
        difference: None,
    })
}

fn special_register(operand: &str, result: char) -> Option<Form> {
    let name = operand.strip_prefix('%')?.trim_start_matches('%');
    let (text, difference) = match (name, result) {
        ("laneid", 'r') => ("@::lane_id()".to_owned(), None),
        ("lanemask_eq" | "lanemask_lt" | "lanemask_le" | "lanemask_gt" | "lanemask_ge", 'r') => {
            (format!("@::{name}()"), None)
        }
        ("warpid", 'r') => {
            ("@::warp_id()".to_owned(), Some("the result numbers the warps of the block, not of the multiprocessor"))
        }
        ("smid", 'r') => {
            ("__smid()".to_owned(), Some("AMD's numbers have gaps, and can exceed the count of multiprocessors"))
        }
        ("clock", 'r') | ("clock64", 'l') => {
            ("clock64()".to_owned(), Some("the counter is not the core's on every AMD GPU, and may wrap sooner"))
        }
        ("globaltimer", 'l') => (
            "wall_clock64() * 10".to_owned(),
            Some("the result is in nanoseconds only where the GPU's wall clock runs at 100 MHz"),
        ),
        (_, 'r') => {
            let (register, axis @ ("x" | "y" | "z")) = name.split_once('.')? else { return None };
            let variable = match register {
                "tid" => "threadIdx",
                "ntid" => "blockDim",
                "ctaid" => "blockIdx",
                "nctaid" => "gridDim",
                _ => return None,
            };
            (format!("{variable}.{axis}"), None)
        }
        _ => return None,
    };
    Some(Form { result: Some(result), inputs: "", text, difference })
}
