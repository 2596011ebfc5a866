-- +goose Up

-- What the agent itself says that a call cost, in US dollars. NULL if it does not say.
ALTER TABLE model_calls ADD COLUMN cost REAL;

-- Agents' databases are read again, for the costs of earlier calls.
DELETE FROM usage_files WHERE path LIKE '%.db';

-- The repository of every worktree that there has been, since its calls may be counted after it has gone.
CREATE TABLE worktree_projects (
  id         TEXT PRIMARY KEY, -- the start of the worktree's id, as in its path
  repository TEXT NOT NULL
) STRICT;

INSERT OR IGNORE INTO worktree_projects SELECT substr(id, 1, 8), repository FROM worktrees;

-- +goose StatementBegin
CREATE TRIGGER worktree_project AFTER INSERT ON worktrees BEGIN
  INSERT OR REPLACE INTO worktree_projects VALUES (substr(NEW.id, 1, 8), NEW.repository);
END;
-- +goose StatementEnd
