# Sourced by the checks in this folder: installs programs, and starts servers that end with the check.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cache=${XDG_CACHE_HOME:-$HOME/.cache}/llm-latency
tools=../shared/tools
work=$(mktemp -d)
started=()

clean_up() {
  local status=$?
  stop_started
  ((status == 0)) || tail -n 20 "$work"/*.log >&2 2>/dev/null || true
  rm -rf "$work"
}
trap clean_up EXIT

# apt_install PROGRAM PACKAGE...: installs Debian packages, unless the program is there.
apt_install() {
  command -v "$1" >/dev/null && return
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${@:2}" >/dev/null
}

# conda_install FOLDER PACKAGE...: installs from conda-forge into $cache/FOLDER/bin.
conda_install() {
  [[ -d $cache/$1/bin ]] || micromamba create -y -q -p "$cache/$1" -c conda-forge "${@:2}"
}

# start NAME COMMAND...: runs a server in the background, in a process group of its own.
start() {
  setsid "${@:2}" >"$work/$1.log" 2>&1 </dev/null &
  started+=($!)
}

stop_started() {
  local pid
  for pid in "${started[@]}"; do
    kill -- "-$pid" 2>/dev/null || true
  done
  for pid in "${started[@]}"; do # Only now, since a server outlasts the clients that keep it busy.
    wait "$pid" 2>/dev/null || true
  done
  started=()
}

# await URL [TEXT]: waits for an answer from the server started last. Its first start may install it.
await() {
  for _ in $(seq 1200); do
    [[ $(curl -fs --noproxy '*' --max-time 5 "$1" && echo ready) == *"${2:-}"*ready ]] && return
    kill -0 "${started[-1]}" 2>/dev/null || break
    sleep 0.5
  done
  echo "No answer from $1" >&2
  return 1
}

# start_server llama.cpp|ollama PORT SLOTS: a real inference server with the model "tiny".
start_server() {
  start "$1-$2" "$tools/real-server" "$@"
  await "http://127.0.0.1:$2/v1/models" tiny
}

# external_test MODULE CLASS [-Dproperty=value...]: runs a test that is tagged "external".
external_test() {
  ${MVN:-mvn} -B -ntp -Dquick -pl "$1" -am test -Dtest="$2" -DexcludedGroups= \
    -Dsurefire.failIfNoSpecifiedTests=false "${@:3}" | tee "$work/maven.out" | grep -vE '^\[INFO\] ($|[^T])'
  grep -qE "Tests run: [1-9].* in .*$2" "$work/maven.out"
}

# build ARGUMENT...: runs Maven with a local repository that shares the usual one's downloads, but
# not its copy of this library.
build() {
  local repository=$work/repository
  if [[ ! -d $repository ]]; then
    mkdir -p "$repository/io" ~/.m2/repository/io
    find ~/.m2/repository -mindepth 1 -maxdepth 1 ! -name io -exec ln -s {} "$repository" \;
    find ~/.m2/repository/io -mindepth 1 -maxdepth 1 ! -name llmlatency -exec ln -s {} "$repository/io" \;
  fi
  ${MVN:-mvn} -B -q -Dmaven.repo.local="$repository" "$@"
}
