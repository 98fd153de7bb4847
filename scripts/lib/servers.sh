# What redis.sh and sql.sh share: the ways to install a server, and to wait for one.
# Sets ROOT, the top of the checkout, and TOOLS, where servers are installed.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
TOOLS=$ROOT/.tools

# conda_install NAME SPEC: installs a conda-forge package into $TOOLS/NAME, unless it is there.
conda_install() {
  local prefix="$TOOLS/$1"
  [ -e "$prefix/.installed" ] && return
  command -v micromamba >/dev/null || return 1
  echo "Installing $2 from conda-forge into $prefix" >&2
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$2" >&2 &&
    touch "$prefix/.installed"
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_update() {
  command -v apt-get >/dev/null && as_root apt-get -qq update >&2
}

apt_install() {
  apt_update || return 1
  echo "Installing $1 with apt-get" >&2
  as_root apt-get -qq install --yes "$1" >&2
}

# apt_unpack NAME PATTERN: unpacks the newest Debian package whose name matches into $TOOLS/NAME,
# unless it is there, and installs the libraries that it needs. To install the package itself would
# start a service, or remove a MySQL that the machine has.
apt_unpack() {
  local prefix="$TOOLS/$1" package libraries
  [ -e "$prefix/.unpacked" ] && return
  apt_update || return 1
  package=$(apt-cache search --names-only "^$2\$" | cut -d' ' -f1 | grep -Ex "$2" | sort -V | tail -1)
  [ -n "$package" ] || return 1
  echo "Unpacking $package from apt into $prefix" >&2
  rm -rf "$prefix"
  mkdir -p "$prefix"
  (cd "$prefix" && apt-get -qq download "$package" >&2 && dpkg-deb --extract ./*.deb .) || return 1
  libraries=$(dpkg-deb --field "$prefix"/*.deb Depends | tr , '\n' | grep -E '^ ?(lib|zlib)' | paste -sd,)
  as_root apt-get -qq satisfy --yes --no-install-recommends "$libraries" >&2 &&
    rm "$prefix"/*.deb && touch "$prefix/.unpacked"
}

brew_install() {
  command -v brew >/dev/null || return 1
  echo "Installing $1 with brew" >&2
  brew install "$1" >&2
}

# await_log_line PID LOG TEXT: waits up to 10 s for a server to log the text. Fails if it ends first.
await_log_line() {
  for _ in {1..200}; do
    grep -qs "$3" "$2" && return
    kill -0 "$1" 2>/dev/null || break
    sleep 0.05
  done
  return 1
}
