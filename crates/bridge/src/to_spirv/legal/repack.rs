//! The same bits, cut at other places.

use kferry_llvm::BinaryOp;
use kferry_spirv::spec::Op;

use super::{Code, Number, Shape};

/// A string of bits: integers of at most 64 bits, each after the place of its lowest bit.
pub type Pieces = Vec<(u32, Number)>;

impl Code {
    pub fn reinterpret(&mut self, number: Number, to: Shape) -> Number {
        let from = number.shape;
        if from == to {
            number
        } else if from.is_native() && to.is_native() || from.lanes == to.lanes {
            self.apply(Op::Bitcast, to, [number])
        } else {
            let pieces = self.pieces(number);
            self.join_pieces(to, &pieces)
        }
    }

    pub fn bits_of(&mut self, number: Number) -> Number {
        self.reinterpret(number, number.shape.ints(number.shape.bits))
    }

    pub fn pieces(&mut self, number: Number) -> Pieces {
        let (bits, mut pieces) = (number.shape.bits, Pieces::new());
        for index in 0..number.shape.lanes {
            let lane = self.lane(number, index);
            let lane = self.bits_of(lane);
            let limbs = if lane.shape.is_wide() { self.limbs(lane, false) } else { vec![lane] };
            pieces.extend((index * bits..).step_by(64).zip(limbs));
        }
        pieces
    }

    /// The pieces do not overlap, except with bits that are zero.
    pub fn join_pieces(&mut self, shape: Shape, pieces: &Pieces) -> Number {
        self.make_lanes(shape, |code, index| {
            let (start, integer) = (index * shape.bits, Shape::int(shape.bits));
            let lane = if integer.is_wide() {
                let starts = (start..start + shape.bits).step_by(64);
                let limbs: Vec<_> = starts.map(|start| code.cut(pieces, start, 64)).collect();
                code.join_limbs(integer, &limbs)
            } else {
                code.cut(pieces, start, shape.bits)
            };
            code.reinterpret(lane, shape.scalar())
        })
    }

    /// At most 64 bits from `start` on. Past the last piece they are zero.
    pub fn cut(&mut self, pieces: &Pieces, start: u32, bits: u32) -> Number {
        let first = pieces.partition_point(|piece| piece.0 <= start).saturating_sub(1);
        let overlapping = pieces[first..].iter().take_while(|piece| piece.0 < start + bits);
        let mut result = None;
        for &(place, piece) in overlapping.filter(|(place, piece)| place + piece.shape.bits > start) {
            let lowered = self.with(BinaryOp::LShr, piece, start.saturating_sub(place).into());
            let resized = self.resize(lowered, bits, false);
            let placed = self.with(BinaryOp::Shl, resized, place.saturating_sub(start).into());
            result = Some(result.map_or(placed, |earlier| self.binary(BinaryOp::Or, earlier, placed)));
        }
        result.unwrap_or_else(|| self.number(Shape::int(bits), 0))
    }
}
