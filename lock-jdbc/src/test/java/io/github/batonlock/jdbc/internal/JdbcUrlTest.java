package io.github.batonlock.jdbc.internal;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JdbcUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql://db/shop                        | jdbc:postgresql://db/shop
          JDBC:PostgreSQL://db:5432/Shop/                  | jdbc:postgresql://db:5432/Shop
          jdbc:postgresql://db?user=app&password=x         | jdbc:postgresql://db/
          jdbc:postgresql://a:1,[::1]:2/shop?ssl&table=t   | jdbc:postgresql://a:1,[::1]:2/shop?ssl
          jdbc:postgresql://app:x@db/shop?sslpassword=y    | jdbc:postgresql://db/shop
          jdbc:postgresql://db/s?options=-c%20search_path=a | jdbc:postgresql://db/s?options=-c%20search_path=a
          jdbc:postgresql:shop?password=x                  | jdbc:postgresql:shop
          jdbc:mariadb:load-balance-read://a,b/shop        | jdbc:mariadb:load-balance-read://a,b/shop
          jdbc:mariadb:sequential://a,b/shop? useSsl = true& | jdbc:mariadb:sequential://a,b/shop?useSsl=true
          jdbc:mysql://address=(host=::1)(port=1)/shop     | jdbc:mysql://address=(host=::1)(port=1)/shop
          jdbc:mysql://db/shop?sessionVariables=a=1,wait_timeout=2 | jdbc:mysql://db/shop?sessionVariables=a=1,wait_timeout=2
          """)
  void theDriverGetsTheUrlWithoutSecretsAndWithoutBatonsOptions(String typed, String forDriver) {
    assertThat(JdbcUrl.parse(typed).forDriver()).isEqualTo(forDriver);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql://db/s?user=app@host&password=a%26b+c=d | app@host | a&b c=d
          jdbc:mysql://db/s?User=app&Password=a%26b               | app      | a&b
          jdbc:mariadb://db/s?user=app&password=100%+?            | app      | 100%+?
          jdbc:mariadb://app:a+b%3F:%2F@c@db/s                    | app      | a+b?:/@c
          """)
  void theLoginGoesIntoProperties(String typed, String user, String password) {
    assertThat(JdbcUrl.parse(typed).properties(ofSeconds(5)))
        .containsEntry("user", user)
        .containsEntry("password", password);
  }

  @Test
  void batonsOptionsAreReadAsPeopleTypeThem() {
    JdbcUrl url =
        JdbcUrl.parse("jdbc:mysql://db/s?TABLE= Ops.Locks &create_table=False&max-connections=8");

    assertThat(url.options())
        .hasToString("table=ops.locks createTable=false timeout=5000ms maxConnections=8");
    assertThat(url.sets("createTable")).isTrue();
    assertThat(url.sets("timeout")).isFalse();
  }

  @Test
  void aDriverSettingInTheUrlWinsOverBatonsDefault() {
    JdbcUrl url =
        JdbcUrl.parse("jdbc:postgresql://db/s?socketTimeout=9&connect_timeout=9&timeout=1500ms");

    assertThat(url.properties(url.options().timeout()))
        .doesNotContainKey("socketTimeout")
        .containsEntry("connectTimeout", "2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql://db/s&password=hunter2        | come after a ?
          jdbc:mysql://db;user=a;password=hunter2        | come after a ?
          jdbc:mysql://(host=db,password=hunter2)/s      | come after a ?
          jdbc:postgresql://db/s;table=t                 | come after a ?
          jdbc:postgresql://db/s?user=a;password=hunter2 | separated by &
          jdbc:postgresql://db/s?ssl=true?table=t        | separated by &
          jdbc:postgresql://app:hunter2?x@db/s           | %3F
          jdbc:postgresql://h/hunter2@db                 | where the hosts begin
          jdbc:mysql://u:p@h1,v:hunter2@h2/s             | where the hosts begin
          jdbc:postgresql://u:12/hunter2?c@h/s           | name has an @
          jdbc:postgresql://app:hunter2/s                | not a number
          jdbc:postgresql:/app:hunter2@db/s              | //host:port/database
          jdbc:postgresql://db/s?password=hunter2%       | %25
          jdbc:mysql://a:hunter2@db/s?password=other     | two values for password
          jdbc:mysql://db/s?table=a&table=b              | two values for table
          jdbc:mysql://db/s?tableName=hunter2            | Baton's options are
          jdbc:mysql://db/s?baton.table=t                | Baton's options are
          jdbc:mysql://db/s?prefix=app:                  | Baton's options are
          jdbc:mysql://db/s?table=${hunter2}             | schema.name
          jdbc:mysql://db/s?table=t;DROP TABLE hunter2   | schema.name
          jdbc:mysql://db/s?table=                       | schema.name
          jdbc:mysql://db/s?timeout=5                    | needs a unit
          jdbc:mysql://db/s?timeout=5ms                  | 500 ms to 10 minutes
          jdbc:mysql://db/s?maxConnections=1             | from 2 to 64
          jdbc:mysql://db/s?maxConnections=hunter2       | whole number
          jdbc:mysql://db/s?createTable=hunter2          | true or false
          """)
  void aMistakeIsNamedWithoutQuotingTheUrl(String typed, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> JdbcUrl.parse(typed))
        .withMessageContaining(cause)
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }
}
