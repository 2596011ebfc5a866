-- +goose Up

ALTER TABLE events ADD COLUMN actor TEXT NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN imported INTEGER NOT NULL DEFAULT 0;

-- Until now, settings held the ranges of seqs that were imported.
UPDATE events SET imported = 1 WHERE id IN (
  SELECT e.id FROM settings AS s JOIN events AS e ON e.session = s.session AND e.seq <= CAST(s.value AS INTEGER)
  WHERE s.key = 'adopted_through'
  UNION ALL
  SELECT e.id FROM settings AS s, json_each(CAST(s.value AS TEXT)) AS span
  JOIN events AS e ON e.session = s.session AND e.seq BETWEEN span.value ->> 0 AND span.value ->> 1
  WHERE s.key = 'adopted_spans');
DELETE FROM settings WHERE key IN ('adopted_through', 'adopted_spans');

-- Until now, a prompt's sender was known by how its key began. That matters for the queues and the last turns.
CREATE TEMP TABLE actors AS
WITH recent AS (
  SELECT e.id, CAST(e.data AS TEXT) ->> '$.prompt.key' AS key FROM sessions AS s
  JOIN events AS e ON e.session = s.id AND e.seq >= coalesce(CAST(s.state AS TEXT) ->> '$.turn.seq', 0)
  WHERE e.kind IN ('turn_started', 'prompt_queued', 'prompt_steered')
  UNION ALL
  SELECT NULL, prompt.value ->> 'key' FROM sessions, json_each(CAST(state AS TEXT), '$.queue') AS prompt)
SELECT id, key, CASE
  WHEN key GLOB 'loop:*:*' THEN substr(key, 1, 4 + instr(substr(key, 6), ':'))
  WHEN key GLOB 'share:*' THEN substr(key, 1, 38)
  WHEN key GLOB 'classic:*' OR key GLOB 'telegram:*' OR key GLOB 'failover:*' THEN substr(key, 1, instr(key, ':') - 1)
  END AS actor
FROM recent;

UPDATE events SET actor = actors.actor,
  data = CAST(json_set(CAST(data AS TEXT), '$.prompt.actor', actors.actor) AS BLOB)
FROM actors WHERE actors.id = events.id AND actors.actor IS NOT NULL;

UPDATE sessions SET state = CAST(json_set(CAST(state AS TEXT), '$.queue', json((
  SELECT json_group_array(json_patch(prompt.value,
    json_object('actor', (SELECT actor FROM actors WHERE actors.key = prompt.value ->> 'key'))) ORDER BY prompt.key)
  FROM json_each(CAST(state AS TEXT), '$.queue') AS prompt))) AS BLOB)
WHERE CAST(state AS TEXT) ->> '$.queue' IS NOT NULL;

DROP TABLE actors;
