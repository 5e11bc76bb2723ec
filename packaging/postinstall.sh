#!/bin/sh
# Loads the profile where AppArmor is new enough to limit user namespaces. An
# older one could not parse it, so the package keeps it outside /etc.
set -e
if [ -e /etc/apparmor.d/abi/4.0 ] && command -v apparmor_parser >/dev/null; then
  ln -sf /usr/share/belljar/apparmor/belljar /etc/apparmor.d/belljar
  apparmor_parser --replace /etc/apparmor.d/belljar || echo "belljar: the AppArmor profile was not loaded; see 'belljar doctor'" >&2
fi
