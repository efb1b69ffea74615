# Sourced after lib.sh: a real Jaeger and a real Prometheus, on loopback.
here=127.0.0.1
prometheus=$cache/prometheus-2.53/usr/bin

# Native histograms need a newer Prometheus than Debian 12 or conda-forge has. Debian 13's is
# unpacked, with package lists of its own, and never installed.
install_prometheus() {
  [[ -x $prometheus/promtool ]] && return
  local apt=$work/apt mirror
  mkdir -p "$apt"/{lists/partial,cache,unpacked} "$cache"
  apt-get update -qq
  # shellcheck disable=SC2016 # apt expands it.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm')
  echo "deb ${mirror%%$'\n'*} trixie main" >"$apt/sources.list"
  local options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt/cache")
  apt-get "${options[@]}" update
  (cd "$apt" && apt-get "${options[@]}" -t trixie download prometheus promtool)
  for package in "$apt"/*.deb; do dpkg-deb -x "$package" "$apt/unpacked"; done
  mv -T "$apt/unpacked" "${prometheus%/usr/bin}"
}

# start_jaeger QUERY_PORT ZIPKIN_PORT FIRST_OF_EIGHT_MORE
start_jaeger() {
  conda_install jaeger-all-in-one jaeger-all-in-one=1.31.0
  local port=$3 flag unused=()
  for flag in query.grpc-server.host-port admin.http.host-port http-server.host-port \
    collector.{grpc,http}-server.host-port processor.{jaeger-binary,jaeger-compact,zipkin-compact}.server-host-port; do
    unused+=("--$flag=$here:$((port++))")
  done
  start jaeger env JAEGER_DISABLED=true "$cache/jaeger-all-in-one/bin/jaeger-all-in-one" \
    --query.http-server.host-port="$here:$1" --collector.zipkin.host-port="$here:$2" "${unused[@]}"
  await "http://$here:$1/api/services"
}

# start_prometheus PORT PATH TARGET...
# The rules run five times a second, so that half an hour's baseline takes six seconds.
start_prometheus() {
  install_prometheus
  local home=$work/prometheus-$1 rules targets
  targets=$(for target in "${@:3}"; do printf '"%s",' "$target"; done)
  mkdir -p "$home/rules"
  for rules in dashboards/rules/*.yml; do
    sed 's/interval: 1m/interval: 200ms/' "$rules" >"$home/rules/${rules##*/}"
  done
  cat >"$home/prometheus.yml" <<EOF
global: {scrape_interval: 1s}
rule_files: [rules/*.yml]
scrape_configs: [{job_name: test, metrics_path: $2, static_configs: [{targets: [$targets]}]}]
EOF
  start "prometheus-$1" "$prometheus/prometheus" --config.file="$home/prometheus.yml" \
    --storage.tsdb.path="$home/tsdb" --web.listen-address="$here:$1" \
    --enable-feature=native-histograms,exemplar-storage --web.enable-remote-write-receiver
  await "http://$here:$1/-/ready"
}
