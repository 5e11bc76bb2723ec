#!/bin/sh
# After an upgrade the profile is still there, and so the link stays.
if [ -L /etc/apparmor.d/belljar ] && [ ! -e /etc/apparmor.d/belljar ]; then
  rm /etc/apparmor.d/belljar
  { printf belljar >/sys/kernel/security/apparmor/.remove; } 2>/dev/null || true
fi
