//! The shapes of expressions, one a line. Unless it says otherwise, a placeholder has the result's lanes.
//!
//! | | | | |
//! |---|---|---|---|
//! | `$a` | an expression of the result's type | `$x`, `$y` | the same, but the same text each time |
//! | `$k` | a literal of that type | `$T` | that type's name |
//! | `$i`, `$u`, `$f`, `$b` | an int, uint, float or bool | `$I`, `$U` | the first two types' names |
//! | `$j`, `$v`, `$g` | an int, uint or float, the same each time | `$w` | a [`WIDE`] float |
//! | `$c` | a scalar bool | `$s` | a scalar of the result's kind |
//! | `$n` | a literal from 0 to 31 | | |
//! | `$p`, `$q` | a float and an int vector, of some size P | `$P` | P |
//! | `$m`, `$t` | a matrix of P columns, and one of P rows | | |
//!
//! `0, ` ends an expression of specialization constants, since glslang makes invalid ones of conversions.

pub const INTEGER: &str = "
$a + $a
$a + $k
$a - $a
$k - $a
$a * $a
$a * $k
$a * $s
$a & $a
$a | $a
$a ^ $a
-$a
~$a
$a << ($u & 31u)
$a >> ($i & 31)
$a << $n
$a >> $n
$a / (($a & $T(15)) + $T(1))
$a / $T($n + 1)
$a / $T(1 << ($n & 15))
($a & $T(0x7fffffff)) % (($a & $T(15)) + $T(1))
($a & $T(0x7fffffff)) % $T(1 << ($n & 15))
min($a, $a)
max($a, $k)
clamp($a, $T(2), $T($n + 2))
clamp($a, min($x, $y), max($x, $y))
mix($a, $a, $b)
$T($i)
$T($u)
$T($b)
$T($I($w))
$T(bitCount($a))
$T(findLSB($a))
$T(findMSB($a))
bitfieldReverse($a)
bitfieldExtract($a, $n / 2, $n / 2 + 1)
bitfieldInsert($a, $a, $n / 2, $n / 2)
$T(floatBitsToUint(abs($f) + 1.0))
$a * $T(1)
$a * $T(0)
$a * $T(-1)
$a * $T(1 << $n)
$a / $T(1)
$a + $T(0)
$T(0) - $a
$a & $T(0)
$a & $T(-1)
$a | $T(-1)
$a ^ $T(-1)
$a << 0
$x - $x
$x ^ $x
$x & $x
$x | ~$x
$x + $x
$x * $y + $y * $x
($x - $y) ^ ($y - $x)
($x + $y) - $y
($x - $y) + $y
$x * $k + $x * $k
$x * $y + $x * $a
($x & $y) | $x
($x ^ $y) ^ $x
-(-$a)
~(~$a)
($a + $k) + $k
($a - $k) + $k
($k - $a) - $k
$k - ($a + $k)
$k - ($k - $a)
-($a + $k)
-($a * $k)
-$a * -$a
$a - -$a
($a * $k) * $k
($a + $k) * $k
($a & $k) & $k
($a | $k) & $k
($a ^ $k) ^ $k
($a << $n) << $n
($a >> $n) >> $n
($a << $n) >> $n
($a >> $n) & $k
($a / $T($n + 1)) / $T($n + 1)
($a * $T(4)) / $T(4)
$T($I($U($a)))";

pub const INT: &str = "
abs($a)
sign($a)
$a / $T(-2 - $n)
-($a / $T($n + 2))
0, $T(SPECIAL_INT)
0, $T(SPECIAL_INT * $n + 1)
0, $T(SPECIAL_BOOL ? SPECIAL_INT : -$n)";

pub const UINT: &str = "
$a % ($a | 1u)
$a / ($k | 1u)
$T(ID)
0, $T(SPECIAL_UINT)
0, $T(SPECIAL_UINT >> 1 ^ uint(SPECIAL_INT))";

pub const SCALAR_INTEGER: &str = "
$T(int16_t($a) * int16_t($a))
$T(uint16_t($a) + uint16_t($k))
$T(int16_t($a) >> int16_t($n / 2))
$T(int8_t($a) - int8_t($a))
$T(uint8_t($a) / (uint8_t($a) | uint8_t(1)))
$T(int16_t(int8_t($a)))
$T(int16_t($a) < int16_t($a))
$T(int64_t($a) * int64_t($a) >> 32)
$T((uint64_t($a) << 31) + uint64_t($k) >> $n)
$T(int64_t($i) / -3l)
$T(packHalf2x16(abs($p.xy) + 1.0))
$T($q[$u % $Pu])";

/// These keep to the range of float objects.
pub const FLOAT: &str = "
clamp($w, -64.0, 64.0)
clamp($w, -64.0, 64.0)
mod($w, 32.0)
mod($w, 32.0)
mod($w, -16.0)
$T($I($w) & 31)
$T($i >> 26)
$T($u & 63u)
$T($b)
0, $T(SPECIAL_FLOAT)
-$a
abs($a)
sign($a)
min($a, $a)
max($a, $k)
step($a, $a)
mix($a, $a, $b)
mix($a, $a, 0.0)
mix($a, $a, 1.0)
floor($a * 0.25)
ceil($a / 4.0)
trunc($a * 0.5)
roundEven($a * 0.5)
fract($a * 0.125) * 8.0
intBitsToFloat(floatBitsToInt($a))
$a * 1.0
$a * 0.0
$a * -1.0
$a / 1.0
$a + 0.0
0.0 - $a
$x - $x
-(-$a)
($a * 4.0) * 0.25
($a / 2.0) * 2.0
($x + $y) - $y";

/// Whole numbers that a float holds exactly, as it does all that lead to them.
pub const WIDE: &str = "
$a + $a
$a - $a
$a * $a
$a * $s
$a * $a + $a
$a - $a * $a
fma($a, $a, $a)
$x * $y + $x * $a
$x * $y - $y * $x
($a + $k) + $k
$k - ($a - $k)
($k - $a) + $k
($a * $k) * $k
-($a * $k)
-$a * -$a
-$a + $a
$a / 0.25
ldexp($a, $i & 3)
mix($a, $a, 0.5) * 2.0
$T(dot($p, $p))
$T(dot($p.xy, vec2(0.0, 1.0)))
$T(determinant(mat2($p.xy, $p.yx)))
$T(double($s) * double($s) + 3.0lf)";

pub const WIDE_VECTOR: &str = "
$m * $p
$p * $t
($m * $t) * $a
transpose($t) * $p
outerProduct($a, $p) * $p
($m + $m)[1]
($m * $s)[0]
matrixCompMult($m, $m)[1]
$T(vec4(cross(vec3($p.xy, $s), $p.yxy), $s))";

pub const BOOL: &str = "
$T($i)
$T($f)
mix($a, $a, $b)";

pub const SCALAR_BOOL: &str = "
$i < $i
$i <= $i
$i > $n
$n >= $i
$u < $u
$u >= $u
$u > 0u
$u >= 0u
$u <= 0xffffffffu
$i >= int(0x80000000)
$i + $n < $n
$u - $nu > $nu
($u & 1u) == 0u
($i & 3) != 1
$j == $j
$j < $j
$v <= $v
$j < $j + 1
$g == $g
$g > $g
$f < $f
$f >= $f
$w == $w
$f != $f
!($f <= $f)
!($i > $i)
!($u < $u)
isnan($f) || isinf($f)
$a && $a
$a && $a
$a || $a
$a || $a
$a ^^ $a
$a == $k
$a != $k
$a && $k
$a || $k
!$a
!!$a
$x && !$x
$x || $x
$c ? true : false
$c ? false : $a
$p == $p
$q != $q
any(lessThan($q, $q))
all(greaterThanEqual($p, $p))
0, SPECIAL_BOOL
0, SPECIAL_INT > 4 && !SPECIAL_BOOL";

pub const VECTOR_BOOL: &str = "
lessThan($i, $i)
greaterThanEqual($u, $u)
lessThanEqual($f, $f)
equal($a, $a)
notEqual($j, $j)
not($a)";

pub const MATRIX: &str = "
-$a
$a * 1.0
$T(1.0)";

/// Without the comma, glslang may select between arrays where SPIR-V does not allow it.
pub const ARRAY_CHOICE: &str = "
$c ? (0, $a) : $a
$c ? (0, $k) : $k
$c ? (0, $x) : $x";

/// For every other type.
pub const CHOICE: &str = "
$c ? $a : $a
$c ? $k : $k
$c ? $x : $x";
