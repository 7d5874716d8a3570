#!/usr/bin/env bash
# The figures of docs/performance.md, in about two hours on two cores.
#     uv run benchmarks/all.sh WORKING_FOLDER FOLDER_OF_FULL_SIZE_JPEGS FEED...
set -euxo pipefail
here=$(dirname "$0") work=$1 jpegs=$2
shift 2
photos=("$jpegs"/*.jpg)

python "$here/scoring.py" "$jpegs" --photos 2400 --turns 1
roomlens run "$@" --lake "$work/real"
python "$here/overhead.py" "$work/real" "$@"
python "$here/interfaces.py" "$work/real" "${photos[0]}"
for size in 200000 2000000; do
    python "$here/scale.py" "$work/real" "$work/generated" "$size"
done
python "$here/interfaces.py" "$work/generated/lake" "${photos[0]}"
