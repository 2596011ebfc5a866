-- +goose Up

-- The branch was named for lack of a name, and may still get a better one.
ALTER TABLE worktrees ADD COLUMN unnamed INTEGER NOT NULL DEFAULT 0;
-- The branch was there before the worktree, and stays after it.
ALTER TABLE worktrees ADD COLUMN borrowed INTEGER NOT NULL DEFAULT 0;
-- A JSON list of problems that the session is told of before its next turn.
ALTER TABLE worktrees ADD COLUMN notices TEXT NOT NULL DEFAULT 'null';
-- The number of the pull request from a fork that it was made for, or 0.
ALTER TABLE worktrees ADD COLUMN pull INTEGER NOT NULL DEFAULT 0;
