# Builds earlier releases from the git history. It installs nothing of Baton's into ~/.m2. Needs ROOT.

# Prints a name and a commit for each release, oldest first.
released() {
  grep '^[^#]' "$ROOT/testing/releases/released.txt"
}

# build_modules FOLDER: leaves a jar and its classpath in the target folder of each published module.
build_modules() (
  cd "$1"
  mvn --batch-mode --no-transfer-progress --quiet --projects "$(echo lock-* | tr ' ' ,)" --also-make \
    -Dmaven.test.skip -Dmaven.javadoc.skip -Dmaven.source.skip \
    package dependency:build-classpath -DincludeScope=compile -Dmdep.outputFile=target/compile.classpath </dev/null
)

# build_release NAME COMMIT FOLDER
build_release() {
  git -C "$ROOT" cat-file -e "$2^{commit}" 2>/dev/null || {
    echo "This clone lacks release $1 ($2). If it is shallow, run: git fetch --unshallow" >&2
    exit 1
  }
  echo "Building release $1"
  mkdir -p "$3"
  git -C "$ROOT" archive "$2" | tar -x -C "$3"
  build_modules "$3"
}
