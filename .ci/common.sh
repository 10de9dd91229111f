# Shared setup for the CI scripts, which run in the repository root with the tools of .venv.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
export PATH="$root/.venv/bin:$PATH"
unset PYTHONPATH PYTHONDONTWRITEBYTECODE  # cache bytecode, because emulated compilation is slow
temp_dir=$(mktemp -d)
trap 'rm -rf "$temp_dir"' EXIT

# Deselect what only `make test` runs: the browser tests, and the lectures with other parameters.
test_options=(--quiet -p no:cacheprovider -k "not test_browser and not alternative_parameters")

# Run a command, and show its output only if it fails.
run_quietly() {
  "$@" > "$temp_dir/log" 2>&1 < /dev/null || { cat "$temp_dir/log"; return 1; }
}

# Use the latest Python that conda-forge builds for all platforms; its stable ABI covers 3.15.
target_version=3.14

# Install conda-forge's Python for platform $1 into build/pythons/$1.
install_target_python() {
  local prefix="$root/build/pythons/$1"
  [ -d "$prefix/include" ] && return
  rm -rf "$prefix"  # remove an incomplete installation
  CONDA_OVERRIDE_OSX=11.0 run_quietly micromamba create --yes --prefix "$prefix" --platform "$1" \
    --override-channels --channel conda-forge python=$target_version
}

# Install the dependencies of the wheel and its tests for platform $1 into directory $2.
# Additional arguments are passed to uv.
install_target_libraries() {
  run_quietly uv pip install --python-platform "$1" --python-version $target_version --target "$2" \
    --only-binary :all: --requirements "$root/pyproject.toml" --extra test "pip>=26" "${@:3}"
}
