package io.github.batonlock.jdbc.tests;

import static io.github.batonlock.servers.SqlProduct.MARIADB;
import static io.github.batonlock.servers.SqlProduct.POSTGRESQL;
import static io.github.batonlock.testing.Eventually.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariConfig;
import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.jdbc.internal.OwnPool;
import io.github.batonlock.jdbc.internal.connection.Connector;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.ChildProcess;
import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.testing.Warnings;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URLEncoder;
import java.sql.DriverManager;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OpeningTest extends SqlFixture {
  private static final String ODD_PASSWORD = "p@ss+w/rd:100%=ok";

  @OnEachDatabase
  void urlsAsPeopleTypeThemAllReachOneLock(SqlProduct product) {
    SqlServer server = Servers.shared(product);
    String url = server.url();
    String login = "user=" + SqlServer.USER + "&password=" + SqlServer.PASSWORD;
    String scheme = url.substring(0, url.indexOf("//"));
    take(closing(Locks.open(url + "&table=" + table)).lock("job"));

    for (String typed :
        List.of(
            " " + url.replace(scheme, scheme.toUpperCase(Locale.ROOT)) + "&table=" + table + "\n",
            url.replace("?", "/?") + "& Table = " + table.toUpperCase(Locale.ROOT) + "&",
            url.replace("user=", "User=").replace("password=", "PASSWORD=") + "&table=" + table,
            url.replace(login, "table=" + table)
                .replace("//", "//" + SqlServer.USER + ":" + SqlServer.PASSWORD + "@"))) {
      try (Locks locks = Locks.open(typed)) {
        assertThat(locks.lock("job").tryAcquire()).as(typed).isEmpty();
      }
    }
  }

  @OnEachDatabase
  void aPasswordIsReadAsItsDriverReadsIt(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    addUser(server, table, ODD_PASSWORD);
    String typed = product == MARIADB ? ODD_PASSWORD : URLEncoder.encode(ODD_PASSWORD, UTF_8);
    String url = server.url(server.port(), table, typed);
    DriverManager.getConnection(url).close();

    // This user has logged in if it gets as far as the table.
    assertThatThrownBy(() -> take(store(url), "job", "a")).hasMessageContaining("is missing");
  }

  @OnEachDatabase
  void aWrongPasswordFailsTheOpeningAndIsNotShown(SqlProduct product) {
    SqlServer server = Servers.shared(product);
    String url = server.url(server.port(), SqlServer.USER, "hunter2") + "&timeout=1m";

    Throwable thrown = catchThrowable(() -> result(inBackground(() -> Locks.open(url)))).getCause();

    assertThat(thrown)
        .isExactlyInstanceOf(LockStoreException.class)
        .hasMessageContainingAll(":" + server.port() + "/" + SqlServer.DATABASE, "SQLState 28");
    assertThat(stackTrace(thrown)).doesNotContain("hunter2");
  }

  @OnEachDatabase
  void anOutageOnlyWarnsAndTheStoreWorksAfterIt(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    FaultProxy proxy = closing(FaultProxy.to(server));
    Warnings warnings = closing(new Warnings());
    proxy.refuse();

    DistributedLock lock = locks(store(server.url(proxy.port()) + "&timeout=1s")).lock("job");

    assertThat(warnings.containing(":" + proxy.port()))
        .singleElement()
        .asString()
        .contains("tried again on use")
        .doesNotContain(SqlServer.PASSWORD);
    assertThatThrownBy(lock::tryAcquire).isInstanceOf(StoreUnavailableException.class);
    proxy.heal();
    lock.acquire(PATIENCE).close();
  }

  @Test
  void aServerWithoutTheTlsThatTheDriverWantsIsNoOutage() {
    String wantsTls = Servers.shared(MARIADB).url().replace("=disable", "=verify-full");

    assertThatThrownBy(() -> Locks.open(wantsTls))
        .isExactlyInstanceOf(LockStoreException.class)
        .hasMessageContaining("ssl");
  }

  @Test
  void aLibraryThatIsTooOldIsNoOutage() {
    Connector tooOld =
        () -> {
          throw new NoSuchMethodError("getCredentials");
        };

    assertThatThrownBy(() -> closing(OwnPool.open(tooOld, new HikariConfig(), "it", options)))
        .isExactlyInstanceOf(LockStoreException.class)
        .hasMessageContainingAll("getCredentials", "too old");
  }

  @Test
  void aUserThatIsSetForAllPoolsDoesNotBreakBatons() {
    HikariConfig fromFile = new HikariConfig();
    fromFile.setUsername("someone else");
    Connector login = () -> DriverManager.getConnection(Servers.shared(POSTGRESQL).url());

    assertThat(take(closing(OwnPool.open(login, fromFile, "it", options)), "job", "a"))
        .isPositive();
  }

  @Test
  void anotherDatabaseIsRefusedByName() {
    assertThatThrownBy(() -> store(lending(() -> DriverManager.getConnection("jdbc:h2:mem:"))))
        .isExactlyInstanceOf(LockStoreException.class)
        .hasMessageContaining("this database is H2");
    assertThatThrownBy(() -> Locks.open("jdbc:h2:mem:")).hasMessageContaining("and not h2");
  }

  @Test
  void thereIsNoDefaultDatabase() {
    assertThatThrownBy(Locks.builder().provider("JDBC")::build)
        .hasMessageContaining("no default database");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:nothing://db/shop?password=hunter2",
        "jdbc:nothing://app:hunter2@db/shop",
        "jdbc:nothing:thin:app/hunter2@db"
      })
  void aUrlInTheErrorOfADataSourceLosesItsPassword(String url) {
    Throwable thrown =
        catchThrowable(
            () -> take(store(lending(() -> DriverManager.getConnection(url))), "a", "b"));

    assertThat(thrown).hasMessageContaining("No suitable driver");
    assertThat(stackTrace(thrown)).doesNotContain("hunter2");
  }

  @OnEachDatabase
  void itsOwnDriverIsEnoughAndTheFinestLogHasNoPassword(SqlProduct product) throws Exception {
    String others = product == POSTGRESQL ? "^(mariadb|mysql)" : "^postgresql";

    assertThat(runProgram(others, Servers.shared(product).url() + "&table=" + table))
        .contains("waited in vain")
        .doesNotContain(SqlServer.PASSWORD);
  }

  @Test
  void aMissingDriverIsNamed() throws Exception {
    assertThat(runProgram("^postgresql", Servers.shared(POSTGRESQL).url()))
        .contains("Add org.postgresql:postgresql")
        .doesNotContain(SqlServer.PASSWORD);
  }

  private String runProgram(String withoutJars, String url) throws Exception {
    String classpath = ChildProcess.classpathWithout(withoutJars);
    ProcessBuilder java = ChildProcess.java(classpath, List.of(), Program.class, url);
    ChildProcess program = closing(ChildProcess.start(java.redirectErrorStream(true)));
    return new String(program.process().getInputStream().readAllBytes(), UTF_8);
  }

  private static String stackTrace(Throwable thrown) {
    StringWriter text = new StringWriter();
    thrown.printStackTrace(new PrintWriter(text));
    return text.toString();
  }

  static final class Program {
    private Program() {}

    public static void main(String[] args) throws Exception {
      java.util.logging.Logger root = java.util.logging.Logger.getLogger("");
      root.setLevel(java.util.logging.Level.ALL);
      root.getHandlers()[0].setLevel(java.util.logging.Level.ALL);
      try (Locks locks = Locks.open(args[0]);
          Lease held = locks.lock("job").acquire(PATIENCE)) {
        boolean got = locks.lock("job").tryAcquire(ofMillis(100)).isPresent();
        System.out.println(got ? "got in twice" : "waited in vain");
      }
    }
  }
}
