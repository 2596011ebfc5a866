-- +goose Up
-- Marks the calls that drafted a plan before drivers did so.
UPDATE events SET data = CAST(json_set(CAST(data AS TEXT), '$.call.draft', json('true')) AS BLOB)
WHERE kind = 'tool_called' AND instr(CAST(data AS TEXT), '/plans/') > 0 AND CASE
  WHEN json_valid(CAST(data AS TEXT)) THEN CAST(data AS TEXT) ->> '$.call.kind' = 'edit' AND (
    CAST(data AS TEXT) ->> '$.call.paths[0]' GLOB '*/.claude/plans/*.md' OR
    CAST(data AS TEXT) ->> '$.call.paths[0]' GLOB '*/claude-code-????????/plans/*.md')
END;
