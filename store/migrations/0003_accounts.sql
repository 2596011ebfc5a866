-- +goose Up

-- A default account has the empty name, and a row only once something is known of it.
CREATE TABLE accounts (
  agent  TEXT NOT NULL,
  name   TEXT NOT NULL,
  record BLOB NOT NULL, -- JSON
  PRIMARY KEY (agent, name)
) STRICT;

-- What is to become of a session whose quota is spent.
CREATE TABLE account_plans (
  session TEXT PRIMARY KEY,
  plan    BLOB NOT NULL -- JSON
) STRICT;
