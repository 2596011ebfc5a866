-- +goose Up

-- A device's subscription. The row of a removed device stays, without its keys, so that a re-sync cannot bring it back.
CREATE TABLE push_devices (
  id           TEXT PRIMARY KEY,
  state        TEXT NOT NULL, -- active; expired, by its push service; or removed, by the owner
  endpoint     TEXT NOT NULL,
  subscription BLOB NOT NULL, -- JSON
  synced_at    INTEGER NOT NULL, -- Unix milliseconds
  outcome      BLOB NOT NULL  -- JSON: what became of the last push, or null
) STRICT;

-- Pushes, from the commit that follows their event until a push service has answered for good.
CREATE TABLE push_queue (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  device  TEXT NOT NULL REFERENCES push_devices ON DELETE CASCADE,
  kind    TEXT NOT NULL,
  session TEXT NOT NULL,
  ask     TEXT NOT NULL,
  topic   TEXT NOT NULL, -- a newer push replaces an older one of its topic
  at      INTEGER NOT NULL,
  UNIQUE (device, topic)
) STRICT;
