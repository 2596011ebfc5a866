-- +goose Up

-- The name that a database shares with its backups. Those from before this schema are known by their epoch.
INSERT INTO settings SELECT '', 'database', value FROM settings WHERE session = '' AND key = 'epoch';

-- A session that has been deleted, until its events, blobs and files are gone too.
CREATE TABLE deletions (
  session TEXT PRIMARY KEY,
  run     TEXT NOT NULL -- the run that it had then, or empty
) STRICT;

-- Blobs are removed a few at a time, so they no longer go with the session's row. SQLite allows dropping a constraint
-- in place, which spares copying every upload.
PRAGMA writable_schema = ON;
UPDATE sqlite_schema SET sql = replace(sql, ' REFERENCES sessions ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED', '')
WHERE type = 'table' AND name = 'blobs';
PRAGMA writable_schema = RESET;

-- Up to schema 7, a row that a restore had voided was known only by its older epoch. It must stay void.
CREATE TEMP TABLE present AS
SELECT CAST(value AS TEXT) ->> '$' AS epoch FROM settings WHERE session = '' AND key = 'epoch';

INSERT INTO settings SELECT id, 'restored', CAST('true' AS BLOB) FROM sessions
WHERE CAST(private AS TEXT) ->> 'epoch' NOT IN present;

UPDATE loops SET record = CAST(json_set(CAST(record AS TEXT), '$.restored', json('true')) AS BLOB)
WHERE CAST(record AS TEXT) ->> 'epoch' NOT IN present;

UPDATE schedules SET record = CAST(json_set(CAST(record AS TEXT),
  iif(CAST(record AS TEXT) ->> 'epoch' = '', '$.paused', '$.restored'), json('true')) AS BLOB)
WHERE CAST(record AS TEXT) ->> 'epoch' NOT IN present;

UPDATE schedule_runs SET record = CAST(json_set(CAST(record AS TEXT), '$.restored', json('true')) AS BLOB)
WHERE open AND CAST(record AS TEXT) ->> 'epoch' NOT IN present;

DELETE FROM account_plans WHERE CAST(plan AS TEXT) ->> 'epoch' NOT IN present;

DELETE FROM channel_people WHERE substr(scope, 1, instr(scope, ' ') - 1) NOT IN present;
UPDATE channel_people SET scope = substr(scope, instr(scope, ' ') + 1);

DELETE FROM settings WHERE key = 'previews' AND CAST(value AS TEXT) ->> '$[0].epoch' NOT IN present;

UPDATE settings SET value = CAST(CASE key
  WHEN 'lan' THEN json_object('port', CAST(value AS TEXT) ->> 'port')
  WHEN 'host' THEN json_remove(CAST(value AS TEXT), '$.lid_shut', '$.power_off')
  WHEN 'share' THEN json_set(CAST(value AS TEXT), '$.expires', '2000-01-01T00:00:00Z')
  WHEN 'fleet' THEN replace(CAST(value AS TEXT), '"decision":"confirmed"', '"decision":""')
  END AS BLOB)
WHERE key IN ('lan', 'host', 'share', 'fleet') AND CAST(value AS TEXT) ->> 'epoch' NOT IN present;

DELETE FROM settings WHERE key = 'files_epoch' AND CAST(value AS TEXT) ->> '$' NOT IN present;
UPDATE settings SET key = 'files_written', value = CAST('true' AS BLOB) WHERE key = 'files_epoch';

DROP TABLE present;
