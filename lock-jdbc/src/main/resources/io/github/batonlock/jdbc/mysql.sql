-- Baton's table on MySQL and MariaDB. Baton's user needs SELECT, INSERT, UPDATE and DELETE on it.
-- The text columns are binary, because even utf8mb4_bin ignores trailing spaces. Times are in UTC.
CREATE TABLE IF NOT EXISTS baton_locks (
  name         VARBINARY(1024) NOT NULL,
  sharer       VARBINARY(255) NOT NULL,
  owner        VARBINARY(255),
  holder_limit INT NOT NULL,
  expires_at   DATETIME(6) NOT NULL,
  token        BIGINT NOT NULL,
  PRIMARY KEY (name, sharer)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC COMMENT = 'Baton format 1';
