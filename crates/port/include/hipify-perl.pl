#!/usr/bin/env perl
# Renames CUDA's names and headers to those of ROCm RELEASE. Written by `kferry port --perl`.
# It only renames: kferry also mends arguments, warp code and build files, and knows a project's own names.
use strict;
use warnings;
use File::Basename qw(dirname);
use File::Temp qw(tempfile);
use Getopt::Long;

my $usage = <<'END';
Usage: hipify-perl [FLAG...] FILE...    The results go to the standard output; the file - is the standard input.

  -o FILE           Write the one input's result here
  -inplace          Edit the inputs, and save each that changes as FILE.prehip
  -no-output        Write no result
  -print-stats      Count the converted names
  -examine          Both -no-output and -print-stats
  -quiet-warnings   Show no warnings
  -roc              Use rocBLAS, rocSPARSE, rocSOLVER and rocRAND, not the hip* libraries
  -miopen, -hipdnn  Take cuDNN to MIOpen, or to the retired hipDNN
  -experimental     Also convert names whose counterparts AMD calls experimental
END
my %flag = (DEFAULTS);
GetOptions(\%flag, qw(o=s inplace no-output print-stats examine quiet-warnings roc! hipdnn experimental! help),
    miopen => sub { $flag{hipdnn} = 0 }) or fail($usage);
if ($flag{help}) { print $usage; exit 0 }
fail($usage) unless @ARGV;
fail("-o takes one input, and not -inplace\n") if defined $flag{o} && (@ARGV > 1 || $flag{inplace});
@flag{qw(no-output print-stats)} = (1, 1) if $flag{examine};

sub fail { print STDERR @_; exit 2 }

# A row is a name, its counterparts in the hip* and the roc* libraries, and its marks. A counterpart is `=` for the
# same name, `-` for none, and ends in `*` if a call may need other arguments. The marks are header, guard, type,
# namespace, dnn, language, experimental and caution.
my (%target, %marks);
while (<DATA>) {
    my ($name, $hip, $roc, $marks) = split;
    $marks{$name} = $marks //= '';
    my $target = ($marks =~ /d/ ? !$flag{hipdnn} : $flag{roc}) ? $roc : $hip;
    $target{$name} = $marks =~ /e/ && !$flag{experimental} && $target ne '=' ? '-' : $target;
}

# Of the file at hand. Lines are counted up to the last warning.
our ($file, $text, $offset, $counted_to, $line, %aliases, %counts);

sub warning {
    $line += substr($text, $counted_to, $offset - $counted_to) =~ tr/\n//;
    $counted_to = $offset;
    print STDERR "$file:$line: warning: @_\n" unless $flag{'quiet-warnings'};
}

# What `$written` becomes as the row `$name`.
sub convert {
    my ($name, $written) = @_;
    my $target = $target{$name};
    warning("`$name` has no counterpart") if $target eq '-';
    warning("`$name` does not mean the same in HIP") if $marks{$name} =~ /c/;
    return $written if $target =~ /^(?:-|=|drop)$/;
    warning("`$target` may need other arguments than `$name`") if $target =~ s/\*$//;
    $counts{"$name => $target"}++;
    return $target;
}

sub include {
    my ($start, $opener, $name, $closer) = @_;
    my $row = !exists $marks{$name} && $name =~ m{^cub/.*\.cuh$} ? 'cub/cub.cuh' : $name;
    my $is_known = ($marks{$row} // '') =~ /h/ && !($opener eq '"' && -f dirname($file) . "/$name");
    return '' if $is_known && $target{$row} eq 'drop' && $start =~ /^#/;
    return $start . $opener . ($is_known ? convert($row, $name) : $name) . $closer;
}

sub preceding { $offset > 200 ? substr $text, $offset - 200, 200 : substr $text, 0, $offset }

sub is_return_type { ($marks{$_[0]} // '') =~ /t/ && preceding() =~ /\)\s*\z/ }

sub is_macro_body {
    return preceding() =~ /#\s*define\s+\w+[ \t]+(?:::)?\z/
        && substr($text, $offset, 200) =~ /^\w+[ \t]*(?:[\r\n]|\z)/;
}

# A name with its qualifiers. Only a namespace of the table has CUDA's names inside it.
sub name {
    my ($written, $before) = @_;
    # A member is the user's, but `->` also leads to a return type.
    return $written if $before =~ /^\./ || ($before =~ /^->/ && !is_return_type($written));
    my @parts = split /(::\s*)/, $written;
    my $scope = @parts > 1 ? $aliases{$parts[0]} : undef;
    for (my $at = defined $scope ? 2 : 0; $at < @parts; $at += 2) {
        my $name = defined $scope ? "${scope}::$parts[$at]" : $parts[$at];
        last if ($marks{$name} // 'h') =~ /h/;
        last if $marks{$name} =~ /n/ && @parts == 1 && $before !~ /^namespace/ && !is_macro_body();
        last if $marks{$name} =~ /g/ && $before =~ /^#/;
        $parts[$at] = convert($name, $parts[$at]);
        $scope = $name;
    }
    $aliases{$1} = $scope if defined $scope && $before =~ /^namespace\s+(\w+)\s*=/;
    return join '', @parts;
}

# The words of a string, but not those of a path.
sub string {
    my ($literal) = @_;
    $literal =~ s{(\\.|[\w.:~-]*/[\w./:~-]*|\w+\.\w{1,4}\b)|(\w+)}{
        my $word = $2;
        $1 // (($marks{$word} // 'h') =~ /[hnl]/ || $target{$word} =~ /^[-=]/ ? $word : $target{$word} =~ s/\*$//r)
    }ge;
    return $literal;
}

sub port {
    local ($counted_to, $line, %aliases) = (0, 1);
    (my $result = $text) =~ s{
          (?<kept> //(?:[^\\\r\n]++|\\\r?\n?)*+ | /\*.*?\*/ | \.?\d(?:[\w.]++|'\w)*+ | (?:u8|[uUL])?'(?:[^'\\\r\n]|\\.)++' )
        | (?<string> (?:u8|[uUL])?R"(?<end>[^\s()\\]{0,16})\(.*?\)\k<end>" | "(?:[^"\\\r\n]++|\\\r?.)*+" )
        | (?<start> \#[ \t]*include[ \t]* | __has_include\s*\(\s* ) (?<opener>[<"]) (?<header>[^>"\r\n]*) (?<closer>[>"])
        | (?<before> \bnamespace\s+(?:\w+\s*=\s*(?:::)?)? | \#[ \t]*undef[ \t]+ | (?<!\.)\.\s* | (?<![-)])->\s* | )
          (?<name> [A-Za-z_]\w*+(?:::\s*[A-Za-z_]\w*+)*+ )
    }{
        my ($before, $name, $kept) = @+{qw(before name kept)};
        $offset = $-[0];
        defined $name ? $before . (exists $marks{$name} || $name =~ /::/ ? name($name, $before) : $name)
            : $kept // (defined $+{string} ? string("$+{string}") : include(map "$_", @+{qw(start opener header closer)}))
    }gsex;
    my $needs_runtime = $result =~ /\b__global__\b|<<</ && $result !~ m{hip/hip_runtime\.h};
    my $line_end = $result =~ /\r\n/ ? "\r\n" : "\n";
    $result =~ s{\A(\xEF\xBB\xBF|)}{$1#include <hip/hip_runtime.h>$line_end} if $needs_runtime;
    return $result;
}

# The file appears whole or not at all.
sub save {
    my ($path, $content, $model) = @_;
    my ($out, $staged) = eval { tempfile(DIR => dirname($path), UNLINK => 1) } or die "cannot write $path: $!\n";
    binmode $out and print {$out} $content and close $out or die "cannot write $path: $!\n";
    chmod -e $model ? (stat _)[2] & 07777 : 0666 & ~umask, $staged;
    rename $staged, $path or die "cannot write $path: $!\n";
}

sub port_file {
    my $in = \*STDIN;
    open $in = undef, '<', $file or die "cannot read $file: $!\n" if $file ne '-';
    binmode $in;
    $text = do { local $/; <$in> } // die "cannot read $file: $!\n";
    die "$file is binary, or UTF-16\n" if $text =~ /\0/;
    my $result = port();
    return if $flag{'no-output'};
    if ($flag{inplace} && $file ne '-') {
        return if $result eq $text;
        save("$file.prehip", $text, $file) unless -e "$file.prehip";
        save($file, $result, $file);
    } elsif (defined $flag{o} && $flag{o} ne '-') {
        save($flag{o}, $result, $flag{o});
    } else {
        binmode STDOUT;
        print $result or die "cannot write to the standard output: $!\n";
    }
}

my $status = 0;
for $file (@ARGV) {
    eval { port_file(); 1 } or $status = 2, print STDERR "error: $@";
}
if ($flag{'print-stats'}) { print STDERR "$_: $counts{$_}\n" for sort keys %counts }
exit $status;

__DATA__
