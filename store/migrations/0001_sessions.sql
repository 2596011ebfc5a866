-- +goose Up

-- A session's row is what its events add up to. The other columns are copies from state, for indexes.
CREATE TABLE sessions (
  id        TEXT PRIMARY KEY,
  rev       INTEGER NOT NULL, -- the id of the last event that changed more than seq
  seq       INTEGER NOT NULL,
  active_at INTEGER NOT NULL, -- Unix milliseconds
  dir       TEXT NOT NULL,
  archived  INTEGER NOT NULL,
  prominent INTEGER NOT NULL, -- pinned or busy: always in the live list
  live      INTEGER NOT NULL, -- has a process or work to do: loaded at start
  state     BLOB NOT NULL,    -- JSON, as clients see it
  private   BLOB NOT NULL     -- JSON, for the session's owner alone
) STRICT;
CREATE INDEX sessions_by_rev ON sessions (rev);
CREATE INDEX sessions_by_activity ON sessions (archived, active_at, id);
CREATE INDEX sessions_prominent ON sessions (id) WHERE prominent;
CREATE INDEX sessions_live ON sessions (id) WHERE live;

-- The machine's own events have the session '' and are counted like a session's.
CREATE TABLE events (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  session TEXT NOT NULL,
  seq     INTEGER NOT NULL,
  turn    INTEGER NOT NULL,
  at      INTEGER NOT NULL,
  kind    TEXT NOT NULL,
  data    BLOB NOT NULL,
  UNIQUE (session, seq)
) STRICT;

CREATE TABLE blobs (
  session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
  id      TEXT NOT NULL, -- a hash of data
  upload  INTEGER NOT NULL,
  data    BLOB NOT NULL,
  PRIMARY KEY (session, id)
) STRICT;

-- Frames for an agent, from their commit until its holder has them.
CREATE TABLE writes (
  session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
  number  INTEGER NOT NULL,
  data    BLOB NOT NULL,
  PRIMARY KEY (session, number)
) STRICT;

-- Commands that were carried out. A row outlives its session, so that a late repeat creates nothing.
CREATE TABLE commands (
  key     TEXT PRIMARY KEY,
  session TEXT NOT NULL,
  request TEXT NOT NULL, -- a hash of what was asked
  at      INTEGER NOT NULL,
  reply   BLOB NOT NULL
) STRICT;
CREATE INDEX commands_by_session ON commands (session);
CREATE INDEX commands_by_time ON commands (at);

-- Small JSON values of the machine (session '') or of one session.
CREATE TABLE settings (
  session TEXT NOT NULL,
  key     TEXT NOT NULL,
  value   BLOB NOT NULL,
  PRIMARY KEY (session, key)
) STRICT;

INSERT INTO settings VALUES ('', 'epoch', CAST(json_quote(lower(hex(randomblob(8)))) AS BLOB));
