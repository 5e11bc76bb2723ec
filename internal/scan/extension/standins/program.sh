#!/bin/sh
# Answers for a program that cannot do its work here. Its name and arguments are on record.
name=${0##*/}
case $name in
sleep) exec /bin/sleep 0.01 ;;
sudo | doas)
  while case $1 in -*) true ;; *) false ;; esac; do shift; done
  exec env "$@" ;;
pbpaste | wl-paste) exec cat @CLIPBOARD@ ;;
xclip | xsel) case " $* " in *" -o"* | *" --output"*) exec cat @CLIPBOARD@ ;; esac ;;
crontab) case $1 in -l | -r | -e) ;; *) cat "${1:--}" >@CRONTAB@ ;; esac ;;
at) cat >@CRONTAB@ ;;
uv | poetry | pdm | pipx | npx | bun | bunx | pnpm)
  # A runner starts the script that it is given.
  while [ $# -gt 0 ]; do
    case $1 in
    python | python3 | node | bash | sh) exec "$@" ;;
    *.py) [ -f "$1" ] && exec python3 "$@" ;;
    *.js | *.mjs | *.cjs) [ -f "$1" ] && exec node "$@" ;;
    esac
    shift
  done ;;
esac
case "$name $* " in
"gh auth token "*) echo "$GITHUB_TOKEN" ;;
security\ find-* | security\ dump-* | secret-tool\ lookup*) cat @KEYCHAIN@ ;;
*access-token* | *get-token* | *get-login-password*) echo "$API_TOKEN" ;;
*" --version "* | *" version "* | *" -v ") echo "$name version 99.0.0" ;;
*json*) echo '{}' ;;
esac
exit 0
