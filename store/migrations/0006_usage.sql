-- +goose Up

-- One row for each request to a model. It outlives the transcripts that it was read from.
CREATE TABLE model_calls (
  key            INTEGER PRIMARY KEY, -- a hash of what identifies it in any copy
  at             INTEGER NOT NULL,    -- Unix milliseconds
  agent          TEXT NOT NULL,
  model          TEXT NOT NULL,
  project        TEXT NOT NULL,
  prompt         INTEGER NOT NULL,    -- its size in tokens, or 0 if unknown
  input          INTEGER NOT NULL,
  output         INTEGER NOT NULL,
  cache_read     INTEGER NOT NULL,
  cache_write    INTEGER NOT NULL,
  cache_write_1h INTEGER NOT NULL
) STRICT;

CREATE TABLE conversation_calls (
  conversation INTEGER NOT NULL, -- a hash of the agent's id for it
  call         INTEGER NOT NULL,
  PRIMARY KEY (conversation, call)
) STRICT, WITHOUT ROWID;

CREATE TABLE usage_files (
  path     TEXT PRIMARY KEY,
  progress BLOB NOT NULL -- JSON
) STRICT;
