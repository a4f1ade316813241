//! The status that SPIRV-Tools gives for each of the validator's rules. `cargo xtask library` counts how many agree.

use crate::status::Status;

/// Codes, of which `*` stands for any end. The first that matches counts.
const STATUSES: &[(Status, &str)] = &[
    (
        Status::INVALID_BINARY,
        "built-in-blocks call-recursion entry-called entry-linkage entry-missing id-bound image-reserved
        limit-id-bound limit-struct-* limit-switch-branches limit-variables linkage-declaration linkage-definition
        storage-class-environment workgroup-aliased workgroup-block",
    ),
    (
        Status::INVALID_CFG,
        "back-edge-* block-order branch-to-entry case-* construct-entry construct-exit continue-* limit-nesting-depth
        merge-dominance merge-shared reconvergence-join selection-unstructured",
    ),
    (
        Status::INVALID_CAPABILITY,
        "capability-* entry-tile-shading gather-mode glsl-capability needs-capability ray-flags",
    ),
    (Status::MISSING_EXTENSION, "needs-extension"),
    (Status::WRONG_VERSION, "extension-version needs-version removed-feature version-too-new"),
    (Status::INVALID_VALUE, "int-signedness literal-high-bits"),
    (
        Status::INVALID_DATA,
        "chain-class chain-element chain-stride constant-size-of copy-operands interface-built-in-block
        interface-mesh-array interface-per-primitive interface-single layout-phi layout-variable memory-model
        variable-pointer-*",
    ),
    (
        Status::INVALID_ID,
        "abort-message access-* array-* barrier-model block-* branch-* buffer-* built-in-location built-in-mixed
        built-in-nested built-in-repeat call-* chain-* component-* constant-* coop-access-* coop-decode
        coop-matrix-length coop-matrix-type coop-matrix-workgroup coop-vector-* copy-* decoration-* derivative-model
        entry-function entry-signature forward-pointer function-* heap-* hint-operand id-* interface-* layout-forbidden
        layout-offset layout-overlap layout-runtime-array layout-straddle layout-stride layout-undecorated limit-*
        line-file load-* logical-pointer-result loop-merge-block member-name memory-* mesh-limit mode-entry mode-fast-math-mask
        mode-opcode mode-operand mode-repeat parameter-* phi-* pointer-* predicated-operand push-constant-use
        reconvergence-* reflection-* resource-* return-value rounding-* runtime-array-placement sampled-image-use
        scope-model shuffle-* small-type-use spec-constant-op stage-mode stage-model storage-class-model store-*
        struct-* switch-selector tensor-layout-* tensor-shape tensor-type tensor-view-order terminator-model undef-type
        untyped-pointer-class variable-* vector-component",
    ),
    (Status::INVALID_LAYOUT, "entry-mesh-mix graph-order layout-* source-continued"),
];

pub fn status(code: &str) -> Status {
    let matches = |pattern: &str| pattern.strip_suffix('*').map_or(pattern == code, |start| code.starts_with(start));
    STATUSES.iter().find(|row| row.1.split_whitespace().any(matches)).map_or(Status::INVALID_DATA, |row| row.0)
}
