//! The object that holds the reducer's options. Neither here nor in SPIRV-Tools does a public function read it.

#[derive(Default)]
struct Options {
    step_limit: u32,
    fail_on_validation_error: bool,
    target_function: u32,
}

#[unsafe(no_mangle)]
extern "C" fn spvReducerOptionsCreate() -> Box<Options> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn spvReducerOptionsDestroy(_options: Option<Box<Options>>) {}

setters! {
    Options:
    spvReducerOptionsSetStepLimit(steps: u32) step_limit = steps;
    spvReducerOptionsSetFailOnValidationError(on: bool) fail_on_validation_error = on;
    spvReducerOptionsSetTargetFunction(id: u32) target_function = id;
}
