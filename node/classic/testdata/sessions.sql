-- The tables of agent-ui-server, as its README describes them.
PRAGMA journal_mode = WAL;
CREATE TABLE sessions (
  id TEXT PRIMARY KEY, name TEXT, working_dir TEXT, agent TEXT, agent_session_id TEXT, status TEXT, created_at TEXT,
  last_active_at TEXT, auto_approve_write INTEGER DEFAULT 0, auto_approve_command INTEGER DEFAULT 0
);
CREATE TABLE scrollback (
  id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT REFERENCES sessions (id) ON DELETE CASCADE, ts TEXT, type TEXT, payload TEXT
);

INSERT INTO sessions VALUES
  ('11111111-1111-4111-8111-111111111111', 'Café', '{{dir}}', 'claude-code', '{{conversation}}', 'idle', '2026-01-02T03:04:05Z', '2026-01-03T00:00:00Z', 1, 0),
  ('22222222-2222-4222-8222-222222222222', 'Cut off', '/projects/gone', 'opencode', NULL, 'awaiting_approval', '2026-01-01T00:00:00Z', '2026-01-01T00:00:00Z', 0, 1);

INSERT INTO scrollback (session_id, ts, type, payload)
SELECT (SELECT id FROM sessions WHERE name = column1), '{{now}}', column2, column3 FROM (VALUES
  ('Café', 'input', '{"text": "Look around"}'),
  ('Cut off', 'input', '{"text": "Clean up"}'),
  ('Café', 'tool_use', '{"tool": "Bash", "input": {"command": "rm x"}}'),
  ('Café', 'approval_request', '{"request_id": "perm_1", "tool": "Bash", "input": {"command": "rm x"}, "category": "command", "options": [
     {"id": "allow", "name": "Allow", "kind": "allow_once"}, {"id": "deny", "name": "Deny", "kind": "reject_once"}]}'),
  ('Café', 'approval_response', '{"request_id": "perm_1", "behavior": "deny", "option_id": "deny", "message": "Keep it"}'),
  ('Café', 'output', '{"text": "Kept."}'),
  ('Café', 'input', '{"text": "Write"}'),
  ('Café', 'approval_request', '{"request_id": "perm_1", "tool": "Write", "input": {"file_path": "/a"}, "category": "write", "auto_approved": true,
     "options": [{"id": "always", "name": "Always", "kind": "allow_always"}]}'),
  ('Café', 'approval_response', '{"request_id": "perm_1", "behavior": "allow", "auto": true}'),
  ('Café', 'question', '{"request_id": "perm_2", "questions": [
     {"question": "With?", "header": "Tea", "multiSelect": true, "options": [{"label": "Milk", "description": "cold"}]},
     {"question": "Skipped?", "header": "", "multiSelect": false, "options": []}]}'),
  ('Café', 'question_response', '{"request_id": "perm_2", "answers": {"With?": ["Milk"]}}'),
  ('Café', 'error', '{"message": "Session stopped"}'),
  ('Cut off', 'output', 'not JSON'),
  ('Cut off', 'approval_request', '{"request_id": "7", "tool": "rm -r build", "input": {}, "category": "command", "options": []}')
);
