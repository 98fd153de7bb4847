# Provides SQL servers to the scripts that source this file. Sets ROOT, the top of the checkout.

source "$(dirname "${BASH_SOURCE[0]}")/servers.sh"

# PostgreSQL and PgBouncer refuse to run as root, so root runs them as the user `nobody`.
ORDINARY_USER=()
[ "$(id -u)" != 0 ] || ORDINARY_USER=(setpriv --reuid=65534 --regid=65534 --clear-groups)

as_ordinary_user() {
  ${ORDINARY_USER[@]+"${ORDINARY_USER[@]}"} "$@"
}

# Prints where to install what that user runs: a checkout under /root is closed to it.
reachable_tools() {
  if as_ordinary_user test -x "$ROOT"; then echo "$TOOLS"; else echo /var/cache/baton-tools; fi
}

# first_program CANDIDATE...: prints the path of the first that is a program.
first_program() {
  local candidate
  for candidate; do
    command -v "$candidate" && return
  done
  return 1
}

# provide VARIABLE NAME: exports the variable, with an absolute path. Unless it is set already, its
# value comes from locate_NAME, after install_NAME if need be. Ends the script if there is none.
provide() {
  local variable=$1 name=$2 found=${!1:-}
  [ -n "$found" ] || found=$("locate_$name") || { "install_$name" && found=$("locate_$name"); } || {
    echo "There is no $name server, and none could be installed. Install one, or set $variable." >&2
    exit 1
  }
  [ -e "$found" ] || found=$(command -v "$found") || {
    echo "$variable is '${!variable}', which does not exist." >&2
    exit 1
  }
  export "$variable=$(cd "$(dirname "$found")" && pwd)/$(basename "$found")"
}

locate_postgresql() {
  local tools initdb
  tools=$(reachable_tools)/postgresql
  initdb=$(first_program "$tools/bin/initdb" "$tools"/usr/lib/postgresql/*/bin/initdb initdb \
    $(ls -dr /usr/lib/postgresql/*/bin/initdb /opt/homebrew/opt/postgresql*/bin/initdb 2>/dev/null)) &&
    dirname "$initdb"
}

install_postgresql() {
  local TOOLS=$(reachable_tools)
  conda_install postgresql postgresql || apt_unpack postgresql 'postgresql-[0-9]+' || brew_install postgresql@17
}

locate_mariadb() {
  first_program "$TOOLS/mariadb/usr/sbin/mariadbd" mariadbd /usr/sbin/mariadbd
}

install_mariadb() {
  apt_unpack mariadb 'mariadb-server-core(-[0-9.]+)?' || brew_install mariadb
}

locate_pgbouncer() {
  first_program "$(reachable_tools)/pgbouncer/usr/sbin/pgbouncer" pgbouncer /usr/sbin/pgbouncer
}

install_pgbouncer() {
  local TOOLS=$(reachable_tools)
  apt_unpack pgbouncer pgbouncer || brew_install pgbouncer
}

require_postgres() { provide POSTGRES_BIN postgresql; }
require_sql() { require_postgres && provide MARIADB_SERVER mariadb; }
require_pgbouncer() { provide PGBOUNCER pgbouncer; }

# start_postgres FOLDER: starts a throw-away server that logs to FOLDER/postgres.log, and sets
# postgres_url. A server whose port is taken exits, so nothing connects to a port that is not ours.
start_postgres() {
  require_postgres
  local log=$1/postgres.log password=demo-$RANDOM$RANDOM port
  # Not in FOLDER, which may be closed to the user that the server runs as.
  postgres_folder=$(as_ordinary_user mktemp -d)
  echo "$password" >"$postgres_folder/password"
  chmod a+r "$postgres_folder/password"
  if (cd "$postgres_folder" && as_ordinary_user "$POSTGRES_BIN/initdb" --pgdata=data --username=demo \
    --pwfile=password --auth=scram-sha-256 --encoding=UTF8 --locale=C --no-sync) >"$log" 2>&1; then
    for _ in 1 2 3 4 5; do
      port=$((20000 + RANDOM % 12000))
      (cd "$postgres_folder" && exec ${ORDINARY_USER[@]+"${ORDINARY_USER[@]}"} "$POSTGRES_BIN/postgres" -D data \
        --listen_addresses=127.0.0.1 --port="$port" --unix_socket_directories= --fsync=off) >"$log" 2>&1 &
      postgres_pid=$!
      if await_log_line "$postgres_pid" "$log" 'ready to accept connections'; then
        postgres_url="jdbc:postgresql://127.0.0.1:$port/postgres?user=demo&password=$password"
        return
      fi
      end_postgres_process
    done
  fi
  echo "PostgreSQL in $POSTGRES_BIN did not start:" >&2
  cat "$log" >&2
  stop_postgres
  return 1
}

end_postgres_process() {
  [ -n "${postgres_pid:-}" ] || return 0
  # After SIGTERM it would wait for its clients to leave.
  kill -QUIT "$postgres_pid" 2>/dev/null || true
  wait "$postgres_pid" 2>/dev/null || true
  postgres_pid=
}

stop_postgres() {
  end_postgres_process
  [ -z "${postgres_folder:-}" ] || rm -rf "$postgres_folder"
  postgres_folder=
}
