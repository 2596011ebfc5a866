-- +goose Up

-- A row outlives its session, since the folder may hold work.
CREATE TABLE worktrees (
  id         TEXT PRIMARY KEY, -- of the session that it was made for
  path       TEXT NOT NULL,
  repository TEXT NOT NULL,
  branch     TEXT NOT NULL,
  base       TEXT NOT NULL,
  setup      TEXT NOT NULL -- empty once it has run
) STRICT;

-- The snapshots on either side of a turn or an undo. A row outlives its session until they are freed.
CREATE TABLE changes (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  session TEXT NOT NULL,
  turn    INTEGER, -- NULL for an undo
  at      INTEGER NOT NULL DEFAULT (unixepoch()),
  root    TEXT NOT NULL,
  before  TEXT NOT NULL,
  after   TEXT NOT NULL DEFAULT '', -- empty until the turn has ended
  UNIQUE (session, turn)
) STRICT;
CREATE INDEX changes_by_root ON changes (root);
