//! The object that holds the options of one run of the optimizer.

#[derive(Clone, Default)]
pub struct Options {
    pub skip_validation: bool,
    pub rules: kferry_validate::Options,
    pub passes: kferry_opt::Options,
}

#[unsafe(no_mangle)]
extern "C" fn spvOptimizerOptionsCreate() -> Box<Options> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn spvOptimizerOptionsDestroy(_options: Option<Box<Options>>) {}

setters! {
    Options:
    spvOptimizerOptionsSetRunValidator(on: bool) skip_validation = !on;
    spvOptimizerOptionsSetValidatorOptions(rules: Option<&kferry_validate::Options>)
        rules = rules.cloned().unwrap_or_default();
    spvOptimizerOptionsSetMaxIdBound(bound: u32) passes.max_id_bound = bound;
    spvOptimizerOptionsSetPreserveBindings(on: bool) passes.preserve_bindings = on;
    spvOptimizerOptionsSetPreserveSpecConstants(on: bool) passes.preserve_spec_constants = on;
}
