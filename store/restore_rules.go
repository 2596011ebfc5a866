package store

// A backup holds rows that have since been withdrawn or acted on. So every table and every setting declares here what
// a restore does to it, and no feature needs to know that one has happened. Whatever grants access, names a program or
// an address, or starts work unattended is dropped or paused.
//
// A test fails for a table or a setting that is missing here, and a restore drops a setting that is.

var tableRules = []declaration{
	{"settings", kept}, // each by its own rule
	{"events", kept},
	{"blobs", kept},
	{"commands", kept},
	{"deletions", kept},
	{"worktrees", kept},
	{"changes", kept},
	{"worktree_projects", kept},
	{"model_calls", kept},
	{"conversation_calls", kept},
	{"usage_files", kept},
	{"telegram_updates", kept},

	{"sessions", sessionSteps},
	{"writes", dropped("")},
	{"loops", []step{{says: "Loops paused", where: `open`, set: flag("record", "restored")}}},
	{"schedules", []step{
		{says: "Schedules paused", where: field("record", "paused") + ` IS NOT 1`, set: flag("record", "restored")},
		{says: "Schedules set back to Ask mode", where: wide("record", "mode"),
			set: edit("record", "json_set", `'$.mode', 'ask'`)},
	}},
	{"schedule_runs", []step{{where: `open`, set: flag("record", "restored")}}},

	// Removing an account whose folder perch made also deletes its login and its secrets, so its row alone grants
	// nothing. That holds for a provider too.
	{"accounts", []step{
		{where: field("record", "pending")},
		{
			says:  "Accounts in a folder of your own removed",
			where: `name != '' AND ` + field("record", "own_dir") + ` IS NOT 1`,
		},
		{says: "Accounts whose program was cleared", where: field("record", "bin") + ` IS NOT NULL`,
			set: edit("record", "json_remove", `'$.bin'`)},
	}},
	{"account_plans", dropped("Waits for a quota cancelled")},

	// A device with no row would enrol again by itself.
	{"push_devices", []step{
		{says: "Devices whose notifications were turned off", where: `state != 'removed'`,
			set: `state = 'removed', endpoint = '', subscription = x'', outcome = x''`},
		{carried: `SELECT json_group_object(id, synced_at) FROM push_devices WHERE state = 'removed'`,
			statement: `INSERT OR IGNORE INTO push_devices
			SELECT key, 'removed', '', x'', value, x'' FROM json_each(?1)`},
	}},
	{"push_queue", dropped("")},

	{"channel_people", dropped("Telegram pairings ended")},
	{"channel_chats", dropped("")},
	{"telegram_outbox", dropped("")},
	{"telegram_cards", dropped("")},
	{"telegram_chats", dropped("")},
}

// settingRules name keys as GLOB does, and hold for the machine's settings and every session's.
var settingRules = []declaration{
	{"catalog:*", kept},
	{"classic:dir", kept},
	{"classic:option:*", kept},
	{"commands:*", kept}, // none is ever started from these
	{"comparison", kept},
	{"contain:*", kept},
	{"conversation:*", kept},
	{"cursor:*", kept},
	{"digest", kept},
	{"last_halt", kept},
	{"pictures", kept},
	{"push:key_expiry", kept},
	{"restored", kept},
	{"review:*", kept},
	{"snapshot_problem", kept},
	{"toolset:*", kept},
	{"travel:*", kept},
	{"trial", kept},
	{"worktree_removed", kept},

	{databaseKey, kept},
	{epochKey, []step{{where: `true`, set: `value = ` + randomName}}},
	{backupKey, dropped("")},
	{reportKey, dropped("")},
	{"last_run", dropped("")},
	{"files_written", dropped("")},
	{"translator", dropped("")},
	{movedKey, dropped("")},

	{"sessions", []step{{says: "The default mode set back to Ask", single: true, where: wide("value", "default_mode"),
		set: edit("value", "json_set", `'$.default_mode', 'ask'`)}}},
	{"project:*", []step{
		{says: "Projects whose set-up command and allowlist were removed",
			where: `coalesce(` + field("value", "setup") + `, ` + field("value", "allowlist") + `) IS NOT NULL`,
			set:   edit("value", "json_remove", `'$.setup', '$.allowlist'`)},
		{says: "Projects set back to the default mode", where: wide("value", "mode"),
			set: edit("value", "json_remove", `'$.mode'`)},
	}},
	{"ship", []step{{where: field("value", "run") + ` IS NOT NULL`, set: edit("value", "json_remove", `'$.run'`)}}},
	{"trust:*", droppedIf("Trust in folders withdrawn", `key != 'trust:shown'`)},
	// A move that the other machine may have accepted must be asked about.
	{"move:out", droppedIf("Moves to another machine cancelled", field("value", "stage")+` IN ('waiting', 'sending')`)},
	{"move:ticket:*", []step{{where: field("value", "accepted") + ` IS NOT 1`}}},
	{"standby", droppedIf("The standby turned off", field("value", "machine")+` IS NOT NULL`)},
	{"standby:sender:*", dropped("Machines that may no longer keep copies here")},
	{"custom_agents", droppedIf("Added agents removed", `json_array_length(CAST(value AS TEXT)) > 0`)},
	{"accounts", droppedIf("Failover between accounts turned off", field("value", "failover"))},
	{"failover:agents", droppedIf("Failover to other agents turned off",
		`json_array_length(CAST(value AS TEXT), '$.agents') > 0`)},
	// A server that has a key is used only while the secrets hold one for it.
	{"voice", []step{{says: "Dictation turned off", single: true,
		where: field("value", "engine") + ` != 'off' AND coalesce(` +
			field("value", "has_secret") + `, ` + field("value", "key") + `) IS NULL`}}},
	{"previews", droppedIf("Previews closed", `CAST(value AS TEXT) LIKE '%"published"%'`)},
	// The secrets decide what bot runs. Open takes an old backup's token out.
	{"telegram:connected", kept},
	{"telegram:token", kept},
	{"telegram:detail", droppedIf("Details in Telegram turned off", `CAST(value AS TEXT) = 'true'`)},
	// An expired link takes its guests' prompts and its confinement with it.
	{"share", []step{{says: "Share links ended", where: `true`,
		set: edit("value", "json_set", `'$.expires', '2000-01-01T00:00:00Z'`)}}},
	{"lan", []step{
		{says: "The LAN door closed, and its devices signed out", single: true, counts: true,
			where: field("value", "pin") + ` IS NOT NULL`},
		{where: `true`, set: `value = CAST(json_object('port', ` + field("value", "port") + `) AS BLOB)`},
	}},
	// The owner's own machines are trusted unless they are ignored.
	{"fleet", []step{
		{says: "Machines that you confirmed are no longer trusted", single: true,
			where: `instr(CAST(value AS TEXT), '"decision":"confirmed"')`,
			set:   edit("value", "replace", `'"decision":"confirmed"', '"decision":""'`)},
		{carried: `SELECT json_object('machines', json_group_object(m.key, json(m.value)))
			FROM settings AS s, json_each(CAST(s.value AS TEXT), '$.machines') AS m
			WHERE s.key = 'fleet' AND m.value ->> 'decision' = 'ignored' HAVING count(*) > 0`,
			statement: `INSERT INTO settings VALUES ('', 'fleet', CAST(?1 AS BLOB))
				ON CONFLICT DO UPDATE SET ` + edit("value", "json_patch", `?1`)},
	}},
	{"host", []step{{says: "Staying awake with the lid shut, and powering off, turned off", single: true,
		where: field("value", "lid_shut") + ` OR ` + field("value", "power_off"),
		set:   edit("value", "json_remove", `'$.lid_shut', '$.power_off'`)}}},
}

// sessionSteps narrow each spec. A state that changes gets the next seq, and then the event that says so, since a
// session's row is what its events add up to.
var sessionSteps = []step{
	{says: "Sessions set back to Ask mode", where: wide("state", "spec.mode"), set: spec("json_set",
		`'$.spec.mode', 'ask'`)},
	{says: "Sessions that no longer allow all edits or all commands",
		where: field("state", "spec.auto_approve_writes") + ` OR ` + field("state", "spec.auto_approve_commands"),
		set: spec("json_set",
			`'$.spec.auto_approve_writes', json('false'), '$.spec.auto_approve_commands', json('false')`)},
	{says: "Allowlists emptied", where: field("state", "spec.allowlist") + ` IS NOT NULL`,
		set: spec("json_remove", `'$.spec.allowlist'`)},
	{says: "Sessions whose added folders were removed", where: field("state", "spec.extra_dirs") + ` IS NOT NULL`,
		set: spec("json_remove", `'$.spec.extra_dirs'`) + `, ` + edit("private", "json_remove", `'$.brief'`)},
	{where: field("state", "spec.rules") + ` IS NOT NULL`, set: spec("json_set", `'$.spec.rules', json((
		SELECT json_group_array(json(value)) FROM json_each(CAST(state AS TEXT), '$.spec.rules')
		WHERE value ->> 'effect' != 'allow'))`)},
	{statement: `INSERT INTO events (session, seq, turn, at, kind, data)
		SELECT id, seq + 1, coalesce(` + field("state", "turn.number") + `, 0), 1000 * unixepoch(), 'spec_changed',
			CAST(json_object('spec', CAST(state AS TEXT) -> 'spec') AS BLOB)
		FROM sessions WHERE ` + field("state", "seq") + ` > seq`},
	{where: field("state", "seq") + ` > seq`,
		set: `seq = seq + 1, rev = (SELECT id FROM events WHERE session = sessions.id AND seq = sessions.seq + 1)`},
	{says: "Sessions whose agent was stopped or whose queue was paused",
		statement: `INSERT OR REPLACE INTO settings SELECT id, 'restored', CAST('true' AS BLOB) FROM sessions
			WHERE live OR ` + field("state", "queue") + ` IS NOT NULL`},
}

// spec is edit for a session's spec.
func spec(function, arguments string) string {
	return `state = CAST(json_set(` + function + `(CAST(state AS TEXT), ` + arguments + `), '$.seq', seq + 1) AS BLOB)`
}

// wide is true of a mode in which something runs without asking, and of any that is added later.
func wide(column, path string) string {
	return field(column, path) + ` NOT IN ('ask', 'plan', 'contained')`
}
