-- Baton's table on PostgreSQL. Baton's user needs SELECT, INSERT, UPDATE and DELETE on it.
CREATE TABLE IF NOT EXISTS baton_locks (
  name         text COLLATE "C" NOT NULL,
  sharer       text COLLATE "C" NOT NULL,
  owner        text COLLATE "C",
  holder_limit integer NOT NULL,
  expires_at   timestamptz NOT NULL,
  token        bigint NOT NULL,
  awaited      boolean NOT NULL DEFAULT false,
  PRIMARY KEY (name, sharer)
) WITH (fillfactor = 50);
COMMENT ON TABLE baton_locks IS 'Baton format 1';
