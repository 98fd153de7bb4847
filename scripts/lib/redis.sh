# Provides Redis to the scripts that source this file. Sets ROOT, the top of the checkout.

source "$(dirname "${BASH_SOURCE[0]}")/servers.sh"

REDIS_ADVICE="Install Redis 6.2 or later (apt-get install redis-server, brew install redis, or
micromamba create -p .tools/redis -c conda-forge redis-server), or set REDIS_SERVER to the path of a
redis-server or valkey-server."

# find_redis: exports REDIS_SERVER, the path of a server, and installs one if there is none.
find_redis() {
  local found
  if [ -n "${REDIS_SERVER:-}" ]; then
    found=$(command -v "$REDIS_SERVER") || {
      echo "REDIS_SERVER is '$REDIS_SERVER', which is not a program. $REDIS_ADVICE" >&2
      exit 1
    }
  elif found=$(command -v redis-server); then
    :
  elif conda_install redis redis-server; then
    found="$ROOT/.tools/redis/bin/redis-server"
  elif apt_install redis-server || brew_install redis; then
    found=$(command -v redis-server) || return 1
  else
    return 1
  fi
  # Absolute, because tests run in their modules' folders.
  REDIS_SERVER="$(cd "$(dirname "$found")" && pwd)/$(basename "$found")"
  export REDIS_SERVER
}

# require_redis: the same, but ends the script with advice if there is none to be had.
require_redis() {
  find_redis && return
  echo "There is no redis-server on the PATH, and none could be installed. $REDIS_ADVICE" >&2
  exit 1
}

# start_redis FOLDER: starts a throw-away server and sets redis_url. A server whose port is taken
# exits, so nothing connects to a port that is not ours.
start_redis() {
  find_redis || { echo "No redis-server could be installed. $REDIS_ADVICE" >&2 && return 1; }
  local work=$1 port
  for _ in 1 2 3 4 5; do
    port=$((20000 + RANDOM % 12000))
    "$REDIS_SERVER" --bind 127.0.0.1 --port "$port" --save '' --dir "$work" >"$work/redis.log" 2>&1 &
    redis_pid=$!
    if await_log_line "$redis_pid" "$work/redis.log" 'Ready to accept'; then
      redis_url="redis://127.0.0.1:$port"
      return
    fi
    stop_redis
  done
  echo "$REDIS_SERVER did not start:" >&2
  cat "$work/redis.log" >&2
  return 1
}

stop_redis() {
  [ -n "${redis_pid:-}" ] || return 0
  kill "$redis_pid" 2>/dev/null || true
  wait "$redis_pid" 2>/dev/null || true
  redis_pid=
}
