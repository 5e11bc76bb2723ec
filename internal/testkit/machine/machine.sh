# Builds the machine, as root of a new user namespace, and runs a command on it.
# Usage: KEPT MODE HOME INTERNET [BWRAP_OPTION...] -- COMMAND...
set -eu
kept=$1 mode=$2 home=$3 internet=$4
shift 4
path=$PATH PATH=$PATH:/usr/sbin:/sbin

cd "$kept/scratch" && mount -t tmpfs tmpfs . && cd "$kept/scratch"
mkdir -p etc/ssl/certs home/.cache
echo "sam:x:1000:1000:Sam:$home:/bin/sh" >etc/passwd
echo "sam:x:1000:" >etc/group
echo "127.0.0.1 localhost" >etc/hosts
echo "nameserver 127.0.0.1" >etc/resolv.conf

if [ "$mode" = download ]; then
  for file in hosts resolv.conf ssl/certs; do set -- --ro-bind-try "/etc/$file" "/etc/$file" "$@"; done
  set -- --ro-bind-try /usr/local/share/ca-certificates /usr/local/share/ca-certificates "$@"
else
  ip link set lo up
  ip route add local "$internet" dev lo
  echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
fi

# Some servers keep their data beside their code, so what a run adds to a cache must not outlast it.
for cache in npm uv; do
  mkdir $cache $cache.new $cache.work
  if [ "$mode" = use ]; then
    mount -t overlay overlay -o "lowerdir=$kept/$cache,upperdir=$cache.new,workdir=$cache.work,userxattr" $cache
  else
    mount --bind "$kept/$cache" $cache
  fi
done

for file in alternatives chromium chromium.d fonts ld.so.cache mime.types nsswitch.conf os-release ssl/openssl.cnf; do
  set -- --ro-bind-try "/etc/$file" "/etc/$file" "$@"
done
for folder in bin sbin lib lib64; do
  if [ -L /$folder ]; then
    set -- --symlink "$(readlink /$folder)" /$folder "$@"
  else
    set -- --ro-bind-try /$folder /$folder "$@"
  fi
done
exec bwrap --unshare-user --uid 1000 --gid 1000 --cap-drop ALL --unshare-pid --unshare-ipc --unshare-uts \
  --die-with-parent --new-session --setenv PATH "$path" --ro-bind /usr /usr --tmpfs /usr/local --dir /usr/local/lib \
  --proc /proc --dev /dev --tmpfs /tmp --tmpfs /run --bind etc /etc --bind home "$home" --chdir "$home" \
  --bind npm "$home/.npm" --bind uv "$home/.cache/uv" --bind "$kept/belljar" "$home/.cache/belljar" "$@"
