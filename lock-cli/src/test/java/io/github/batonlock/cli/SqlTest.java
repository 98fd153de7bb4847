package io.github.batonlock.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SqlTest extends CommandFixture {
  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aCommandRunsUnderALockInADatabase(SqlProduct product) throws Exception {
    use(closing(SqlServer.startDurable(product)).url() + "&" + PATIENT);
    Baton baton = running(HOLD);

    assertThat(holders()).hasSize(1);
    assertThat(baton.finish("")).isEqualTo(success("started\n"));
    assertThat(holders()).isEmpty();
  }

  @Test
  void aLookAtAMistypedTableFailsUnlessTheUrlAsksToCreateIt() throws Exception {
    String url = closing(SqlServer.start(SqlProduct.POSTGRESQL)).url() + "&table=lokcs&" + PATIENT;

    Baton.Result result = baton("list", "--url", url);

    assertThat(result.status()).isEqualTo(69);
    assertThat(result.err()).contains("lokcs");
    assertThat(baton("list", "--url", url + "&CreateTable=true").status()).isZero();
  }

  @Test
  @Tag("long")
  void aMySqlUrlWorksAndCheckReportsAnUnsafeFlushSetting() throws Exception {
    SqlServer server =
        closing(SqlServer.start(SqlProduct.MARIADB, "innodb_flush_log_at_trx_commit=2"));
    String url =
        server.url().replace("jdbc:mariadb:", "jdbc:mysql:").replace("=disable", "=DISABLED");

    Baton.Result result = baton("check", "--url", url + "&" + PATIENT);

    assertThat(result.status()).as("%s", result).isZero();
    assertThat(result.out())
        .contains("innodb_flush_log_at_trx_commit = 2", "table=baton_locks")
        .doesNotContain(SqlServer.PASSWORD);
  }
}
