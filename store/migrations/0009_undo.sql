-- +goose Up

-- The name of a change's record in snapshots/changes. A row that has none keeps git objects in before and after.
ALTER TABLE changes ADD COLUMN record TEXT NOT NULL DEFAULT '';
