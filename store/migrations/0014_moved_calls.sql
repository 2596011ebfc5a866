-- +goose Up

-- A call that came with a session from another machine, which counts it.
ALTER TABLE model_calls ADD COLUMN elsewhere INTEGER NOT NULL DEFAULT 0;
