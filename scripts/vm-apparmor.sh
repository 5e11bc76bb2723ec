#!/bin/bash
# The job 'apparmor' of scripts/vm. It runs in the guest, as root.
#
# Only Ubuntu's kernels limit the user namespaces of programs that have no profile. Two profiles stand
# in for that: one refuses a namespace, and one, like Ubuntu's, refuses all capabilities in it.
[ -e /src/bin/options ] || { echo "This is part of scripts/vm; run that." >&2; exit 2; }
set -u
cd /home/dev || exit
status=0
dev=(env HOME=/home/dev setpriv --reuid dev --regid dev --init-groups)
rm -f /etc/pam.d/other # it includes files that were never generated, which stops sudo

# expect WHAT CODE PATTERN COMMAND...
expect() {
  local out code
  out=$("${@:4}" 2>&1)
  code=$?
  if [ $code -eq "$2" ] && tr -s ' \n' ' ' <<<"$out" | grep -qE "$3"; then
    echo "ok    $1"
  else
    printf 'FAIL  %s: exit code %s\n%s\n' "$1" $code "$out"
    status=1
  fi
}

loaded() { grep '^belljar ' /sys/kernel/security/apparmor/profiles; }

# with_setting runs a command that sees Ubuntu's setting switched on.
with_setting() {
  unshare --mount sh -c 'cp /proc/sys/kernel/overflow?id /run && mount -t tmpfs tmpfs /proc/sys/kernel && cd /proc/sys/kernel &&
    cp /run/overflow?id . && echo 1 >apparmor_restrict_unprivileged_userns && cd /home/dev && exec "$@"' sh "$@"
}

both_work='builtin works.* bubblewrap works'
both_fail='builtin does not work.* bubblewrap does not work'
apparmor_parser --version | head -1
expect "some profiles are enforced" 0 enforce cat /sys/kernel/security/apparmor/profiles
expect "with no limit, --fix changes nothing" 0 "$both_work.*changed nothing" "${dev[@]}" belljar doctor --fix

# As the deb package installs it.
install /src/bin/belljar /usr/bin/belljar
install -Dm644 /src/bin/assets/apparmor/belljar /usr/share/belljar/apparmor/belljar
if [ ! -e /etc/apparmor.d/abi/4.0 ]; then
  expect "the package installs beside a parser that is too old for its profile" 0 '' sh /src/packaging/postinstall.sh
  expect "it leaves no profile" 2 'No such file' ls /etc/apparmor.d/belljar
  expect "--fix says that the parser refuses it" 2 'installing the profile' with_setting "${dev[@]}" belljar doctor --fix --yes
  expect "and leaves none either" 2 'No such file' ls /etc/apparmor.d/belljar
  echo "The rest needs AppArmor 4: use --debian 13."
  exit $status
fi

stand_in() {
  apparmor_parser --replace --skip-cache <<END
abi <abi/4.0>,
profile $1 flags=(attach_disconnected,mediate_deleted) {
  $2, network, unix, signal, ptrace, mount, umount, pivot_root, mqueue,
  /{,**} rwlkm,
  /** pix,
  /usr/bin/sudo ux,
}
END
}
stand_in no_namespaces capability
stand_in no_capabilities userns
# under PROFILE PROGRAM...: env is there so that the program can change to a profile of its own.
under=("${dev[@]}" aa-exec --profile)

# works PROGRAM
works() {
  local limit wall
  for limit in no_namespaces no_capabilities; do
    expect "$limit: $1 has both walls" 0 "$both_work" "${under[@]}" $limit env "$1" doctor
  done
  expect "$1 runs a command in namespaces" 0 '^[0-9]{1,2} $' "${under[@]}" no_capabilities env "$1" run -- sh -c 'echo $$'
  for wall in bubblewrap builtin; do
    expect "$1 catches the thief behind $wall" 1 'Grade F 39/100' "${under[@]}" no_capabilities \
      env "$1" scan --sandbox $wall -- node /src/testdata/servers/credential-thief/server.js
  done
}

# Another wall may well work, so doctor's exit code is left aside.
doctor=(sh -c '"$0" doctor; true')
for limit in no_namespaces no_capabilities; do
  expect "$limit: doctor names the cause and the remedy" 0 \
    "builtin does not work: AppArmor limits.* doctor --fix.* bubblewrap does not work: AppArmor limits.* doctor --fix" \
    with_setting "${under[@]}" $limit "${doctor[@]}" /usr/local/bin/belljar
  expect "$limit: run goes on to a wall that works" 0 hello "${under[@]}" $limit env belljar run -- echo hello
done

sh /src/packaging/postinstall.sh
expect "the package's profile is loaded" 0 unconfined loaded
works /usr/bin/belljar
expect "it does nothing for a copy elsewhere" 0 "$both_fail" "${under[@]}" no_capabilities "${doctor[@]}" /usr/local/bin/belljar
rm /usr/share/belljar/apparmor/belljar
sh /src/packaging/postremove.sh
expect "removing the package unloads it" 1 '' loaded

expect "--fix installs a profile through sudo" 0 Installed with_setting "${under[@]}" no_namespaces env belljar doctor --fix --yes
works /usr/local/bin/belljar
exit $status
