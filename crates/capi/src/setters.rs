/// Exports functions that each set one field of an object, and ignore a null one.
macro_rules! setters {
    ($object:ty: $($function:ident($($argument:ident: $type:ty),*) $($field:ident).+ = $value:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $function(object: Option<&mut $object>, $($argument: $type),*) {
            if let Some(object) = object {
                object.$($field).+ = $value;
            }
        }
    )*};
}
