# shellcheck shell=bash
# Sourced by the scripts that need another Debian system than this one.

# unpack_debian FOLDER SUITE ARCH PACKAGE...: unpacks packages, and all that they depend on, as a root folder.
# It needs neither root nor an emulator, as no script of theirs runs. Each one's postinst is left in /postinst.
unpack_debian() {
  local root=$1 suite=$2 arch=$3 apt=$1.apt keys=/usr/share/keyrings/debian-archive-keyring.gpg deb dir
  shift 3
  system debian-archive-keyring
  mkdir -p "$apt"/{lists,archives}/partial "$apt/none" "$root"/{postinst,usr/{bin,sbin,lib,lib64}}
  touch "$apt/status"
  cat >"$apt/sources.list" <<END
deb [signed-by=$keys] http://deb.debian.org/debian $suite main
deb [signed-by=$keys] http://deb.debian.org/debian-security $suite-security main
END
  local options=(-qq -o "APT::Architecture=$arch" -o "APT::Architectures=$arch" -o "APT::Sandbox::User=$(id -un)"
    -o "Dir::State=$apt" -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt" -o Acquire::Languages=none
    -o "Dir::Etc::sourcelist=$apt/sources.list" -o "Dir::Etc::sourceparts=$apt/none" -o Debug::NoLocking=true)
  apt-get "${options[@]}" update --error-on=any
  apt-get "${options[@]}" install --download-only --no-install-recommends "$@"
  for dir in bin sbin lib lib64; do ln -s "usr/$dir" "$root/$dir"; done
  for deb in "$apt"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$deb" |
      tar -xp -C "$root" --no-same-owner --keep-directory-symlink --exclude='./usr/share/'{doc,man,locale,info}
    dpkg-deb --info "$deb" postinst >"$root/postinst/$(basename "$deb" | cut -d_ -f1)" 2>/dev/null || true
  done
  rm -r "$apt"
}
