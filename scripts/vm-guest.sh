#!/bin/bash
# The first process of the guest that scripts/vm boots. It sets the machine up, does the jobs, and switches off.
# shellcheck disable=SC2154 # the options come from scripts/vm
[ $$ -eq 1 ] || { echo "This is part of scripts/vm; run that." >&2; exit 2; }
set -u
cd /src || exit
. bin/options
export PATH=/usr/local/bin:/usr/bin:/usr/sbin HOME=/root NO_COLOR=1 BELLJAR_OSV_URL=off BELLJAR_TEST_PROGRAMS=/src/bin

boot() {
  stty -onlcr
  mount -t sysfs sysfs /sys
  mkdir -p /dev/pts /dev/shm /home/dev
  mount -t devpts -o ptmxmode=666 devpts /dev/pts
  mount -t tmpfs tmpfs /dev/shm
  mount -t tmpfs -o mode=755 tmpfs /run
  mount -t cgroup2 cgroup2 /sys/fs/cgroup
  mount -t securityfs securityfs /sys/kernel/security
  mount --make-rshared / # as systemd does
  rm -rf /var/run && ln -s /run /var/run
  ln -s /proc/self/fd /dev/fd
  chown dev: /home/dev
  install -D bin/belljar /usr/local/bin/belljar
  hostname guest
  ip link set lo up
  ulimit -n 65536
  [ -z "$no_userns" ] || sysctl -q user.max_user_namespaces=0
  [ -z "$apparmor" ] || apparmor_parser --skip-cache /etc/apparmor.d
  echo "guest: $(uname -srvm), with $(cat /sys/kernel/security/lsm)"
}

# serve SOCKET PROGRAM... starts a service, and waits until it listens.
serve() {
  "${@:2}" >"/var/log/$2.log" 2>&1 &
  until [ -S "$1" ]; do
    kill -0 $! || { tail "/var/log/$2.log"; return 1; }
    sleep 3
  done
}

# Left to itself, dockerd waits only seconds for its containerd.
start_docker() {
  local containerd=/run/containerd/containerd.sock
  export BELLJAR_TEST_ENGINE=docker
  serve $containerd containerd && serve /run/docker.sock dockerd --containerd $containerd --iptables=false --bridge=none &&
    docker info --format 'guest: Docker {{.ServerVersion}}, {{.Driver}}, {{.SecurityOptions}}'
}

as_dev() { HOME=/home/dev USER=dev setpriv --reuid dev --regid dev --init-groups "$@"; }
as_chosen() { if [ -n "$user" ]; then as_dev "$@"; else "$@"; fi; }

# possible_walls prints those that belljar knows, less those that the options rule out.
possible_walls() {
  local wall
  for wall in $(belljar __complete scan --sandbox '' 2>/dev/null | grep '^[a-z]'); do
    case $wall in
      auto) ;;
      container) [ -z "$docker" ] || echo "$wall" ;;
      bubblewrap | builtin) [ -n "$no_userns" ] || echo "$wall" ;;
      *) echo "$wall" ;;
    esac
  done | paste -sd,
}

practice() {
  local wall server name grade score report status=0
  for wall in ${walls//,/ }; do
    for server in 'credential-thief F 39' 'egress-on-init C 60' 'benign-docs A 100'; do
      read -r name grade score <<<"$server"
      report=$(cd /home/dev && as_chosen belljar scan --sandbox "$wall" -- node "/src/testdata/servers/$name/server.js" 2>&1)
      if grep -qE "Grade +$grade +$score/100" <<<"$report"; then
        echo "ok    $wall: $server"
      else
        printf 'FAIL  %s: want %s\n%s\n' "$wall" "$server" "$report"
        status=1
      fi
    done
  done
  return $status
}

workshop() {
  scripts/runtime-image node >/tmp/image.tar &&
    tar -rf /tmp/image.tar -C / ./usr/share/nodejs && # Debian's Node keeps parts of itself there
    docker import /tmp/image.tar localhost/node >/dev/null &&
    walls=container BELLJAR_CONTAINER_IMAGE=localhost/node practice
}

do_job() {
  case $1 in
    practice | workshop) "$1" ;;
    apparmor) scripts/vm-apparmor.sh ;;
    # The guest has one processor, and scripts/vm keeps the time.
    *) (cd "$1" && as_chosen ./test -test.v -test.parallel 1 -test.timeout 0 -test.run "$run" -test.skip "$skip") ;;
  esac 2>&1 | grep --line-buffered -vE '^ *=== (RUN|PAUSE|CONT|NAME)'
  return "${PIPESTATUS[0]}"
}

failed=()
boot
[ -z "$docker" ] || start_docker || { failed+=(docker); jobs=(); }
export BELLJAR_TEST_WALLS=${walls:=$(possible_walls)}
[ -n "$walls" ] || { failed+=("to find a wall"); jobs=(); }
for job in "${jobs[@]}"; do
  echo "guest: $job, behind $walls"
  do_job "$job" || failed+=("$job")
done
[ -z "$command" ] || as_chosen bash -c "$command" </dev/null || failed+=(command)
if [ ${#failed[@]} -eq 0 ]; then echo "guest: passed in $SECONDS s"; else echo "guest: failed ${failed[*]}"; fi
stty sane # waits until all is printed
echo o >/proc/sysrq-trigger
sleep 60
