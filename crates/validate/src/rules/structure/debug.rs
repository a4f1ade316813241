//! The core debug instructions.

use crate::prelude::*;

pub const RULES: Rules =
    &[(&[Op::MemberName], member_name), (&[Op::Line], line), (&[Op::SourceContinued], source_continued)];

fn member_name(i: Inst) -> Check {
    let ty = i.arg(1).as_type();
    expect!(i.arg(1), ty.is_struct(), "member-name", "a structure type");
    expect!(i.arg(2), i.word(2) < ty.count(), "member-name", "an index below {}", ty.count());
    Ok(())
}

fn line(i: Inst) -> Check {
    expect!(i.arg(1), i.arg(1).def().op() == Op::String, "line-file", "an OpString");
    Ok(())
}

fn source_continued(i: Inst) -> Check {
    let is_placed = matches!(i.previous().op(), Op::Source | Op::SourceContinued);
    ensure!(i, is_placed, "source-continued", "it must follow an OpSource or another OpSourceContinued");
    Ok(())
}
