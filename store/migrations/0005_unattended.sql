-- +goose Up

CREATE TABLE loops (
  id      TEXT PRIMARY KEY,
  session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
  open    INTEGER NOT NULL, -- it has not ended, or its end has not been cleaned up after
  record  BLOB NOT NULL     -- JSON
) STRICT;
CREATE INDEX loops_by_session ON loops (session);
CREATE UNIQUE INDEX loops_open ON loops (session) WHERE open;

CREATE TABLE schedules (
  id     TEXT PRIMARY KEY,
  record BLOB NOT NULL -- JSON
) STRICT;

-- An occurrence has its row before anything is started for it.
CREATE TABLE schedule_runs (
  schedule TEXT NOT NULL REFERENCES schedules ON DELETE CASCADE,
  due      INTEGER NOT NULL, -- Unix milliseconds
  open     INTEGER NOT NULL, -- its outcome is not known yet
  record   BLOB NOT NULL,    -- JSON
  PRIMARY KEY (schedule, due)
) STRICT;
CREATE INDEX schedule_runs_open ON schedule_runs (schedule) WHERE open;
