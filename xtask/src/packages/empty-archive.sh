#!/bin/sh
# Stands in for Microsoft's lib.exe in a `cargo check`, which links nothing.
for argument; do
    case $argument in -out:*) : >"${argument#-out:}" ;; esac
done
