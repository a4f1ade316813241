# Written by `kferry port`. Usage: bash kferry_hipcc.sh HIPCC ARGUMENT...
# Does in several runs of hipcc what nvcc does in one: C beside C++, objects beside sources, -dlink and -lib.
# shellcheck shell=bash
set -e
hipcc=${1#@}
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mode=link output='' language=''
flags=() c_flags=() sources=() objects=() link=()
while (($#)); do
    case $1 in
    -c | -E | -S | -M | -MM) mode=compile step=$1 ;;
    -dlink) mode=dlink ;;
    -lib | --lib) mode=archive ;;
    -o) output=$2 && shift ;;
    -x) language=$2 && shift ;;
    -Xlinker | -L | -l) link+=("$1" "$2") && shift ;;
    -l* | -L* | -Wl,* | -shared | --shared | *.so | *.so.*) link+=("$1") ;;
    -I | -D | -U | -isystem | -include | -MF | -MT) flags+=("$1" "$2") c_flags+=("$1" "$2") && shift ;;
    -std=*++* | --std=*++* | -fgpu-* | -fcuda-* | -f*-hip-* | --offload-arch=*) flags+=("$1") ;;
    -*) flags+=("$1") c_flags+=("$1") ;;
    *.c | *.cu | *.cc | *.cpp | *.cxx | *.hip)
        object=$work/${#sources[@]}-${1##*/}.o
        sources+=("$1") objects+=("$object") link+=("$object")
        ;;
    *) objects+=("$1") link+=("$1") ;;
    esac
    shift
done

for index in "${!sources[@]}"; do
    source=${sources[index]}
    if [[ $mode = compile ]]; then
        goal=("$step" ${output:+-o "$output"})
    else
        goal=(-c -o "$work/$index-${source##*/}.o")
    fi
    if [[ $source = *.c && ${language:-c} = c ]]; then
        "$hipcc" "${c_flags[@]}" "${goal[@]}" "$source"
    else
        "$hipcc" "${flags[@]}" "${goal[@]}" ${language:+-x "$language"} "$source"
    fi
done

case $mode in
link) "$hipcc" "${flags[@]}" "${link[@]}" ${output:+-o "$output"} ;;
archive) ar rcs "${output:-a.a}" "${objects[@]}" ;;
dlink)
    # hipcc puts the linked device code into an archive, after the host code. nvcc gives that one object alone.
    "$hipcc" "${flags[@]}" -fgpu-rdc --hip-link --emit-static-lib "${objects[@]}" -o "$work/linked.a"
    ar p "$work/linked.a" "$(ar t "$work/linked.a" | tail -n 1)" >"${output:-a_dlink.o}"
    ;;
esac
