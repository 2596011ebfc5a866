// Package oldsecrets takes keys and tokens out of the rows in which schema 7 kept them.
package oldsecrets

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// shortestMasked keeps stand-ins for a key, such as a local server's name, from being masked in conversations.
const shortestMasked = 16

var (
	secretWord = regexp.MustCompile(`(?i)key|token|secret|pass|auth|bearer|credential`)
	// secretShape is an assignment, a password in an address, or a long word that is no path.
	secretShape = regexp.MustCompile(`=|://\S*@|(^|\s)[^\s/]{24,}(\s|$)`)
)

// MayHoldSecret reports whether a command line belongs among the secrets. It errs towards yes.
func MayHoldSecret(line string) bool {
	return secretWord.MatchString(line) || secretShape.MatchString(line)
}

type object = map[string]any

// Names are what the secrets are called now. The first four are followed by their owner's name.
type Names struct{ Provider, Account, Agent, Push, Relay, Voice, Telegram, PIN string }

// Secret is a value, and what it may be used for.
type Secret struct {
	For   string
	Value json.RawMessage
}

// Rows knows where schema 7 kept each secret, and gives its row the present form. It finds nothing in a row that
// has that form already. After an error its methods do nothing.
type Rows struct {
	tx    *sql.Tx
	names Names
	Found map[string]Secret
	// quoted are the secrets that an agent or a server may have printed into a conversation.
	quoted []string
	Err    error
}

// In works within a transaction, which the caller commits once it has kept what was found.
func In(tx *sql.Tx, names Names) *Rows {
	return &Rows{tx: tx, names: names, Found: map[string]Secret{}}
}

// TakeAll moves every secret from its row to Found.
func (o *Rows) TakeAll() {
	o.rewrite("accounts", "record", "agent || '/' || name", o.takeAccount)
	o.rewrite("push_devices", "subscription", "id", o.takeDevice)
	o.takeRelay()
	o.takeVoice()
	o.takeBotToken()
	o.takePIN()
	o.takeAgents()
}

func (o *Rows) takeAccount(id string, record object) {
	if env, ok := record["env"].(object); ok {
		o.take(o.names.Account+id, "", env)
		for name, value := range env {
			if secretWord.MatchString(name) {
				o.quoted = append(o.quoted, text(value))
			}
		}
		record["env_names"] = slices.Sorted(maps.Keys(env))
		delete(record, "env")
	}
	provider, _ := record["provider"].(object)
	settings, _ := provider["settings"].(object)
	if settings != nil && provider["key_for"] == nil {
		key := text(settings["key"])
		parts := strings.SplitN(text(settings["base_url"]), "/", 4)
		server := strings.Join(parts[:min(3, len(parts))], "/")
		o.take(o.names.Provider+id, server, key)
		o.quoted = append(o.quoted, key)
		provider["key_for"] = server
		delete(settings, "key")
	}
}

func (o *Rows) takeDevice(id string, subscription object) {
	if vapid, _ := subscription["vapid"].(object); text(vapid["private"]) != "" {
		o.take(o.names.Push+id, text(subscription["endpoint"]), object{"keys": subscription["keys"], "vapid": vapid})
		delete(subscription, "keys")
		delete(subscription, "vapid")
	}
}

func (o *Rows) takeRelay() {
	var address object
	if o.Setting("translator", &address) {
		o.take(o.names.Relay, "", address)
		o.exec(`DELETE FROM settings WHERE session = '' AND key = 'translator'`)
	}
}

func (o *Rows) takeVoice() {
	var voice object
	o.Setting("voice", &voice)
	key := text(voice["key"])
	if address, query, _ := strings.Cut(text(voice["url"]), "?"); key != "" || query != "" {
		o.take(o.names.Voice, address, object{"key": key, "query": query})
		o.quoted = append(o.quoted, key)
		voice["url"], voice["has_secret"] = address, true
		delete(voice, "key")
		o.SetSetting("voice", voice)
	}
}

func (o *Rows) takeBotToken() {
	var token string
	o.Setting("telegram:token", &token)
	if token != "" {
		o.take(o.names.Telegram, "", token)
		o.quoted = append(o.quoted, token)
		o.exec(`DELETE FROM settings WHERE session = '' AND key = 'telegram:token'`)
		o.SetSetting("telegram:connected", true)
	}
}

func (o *Rows) takePIN() {
	var door object
	o.Setting("lan", &door)
	if pin, _ := door["pin"].(object); pin["key"] != nil {
		o.take(o.names.PIN, text(pin["salt"]), pin["key"])
		delete(pin, "key")
		o.SetSetting("lan", door)
	}
}

func (o *Rows) takeAgents() {
	var custom []object
	o.Setting("custom_agents", &custom)
	for _, agent := range custom {
		if line := text(agent["command"]); MayHoldSecret(line) {
			o.take(o.names.Agent+text(agent["name"]), "", line)
			agent["command"] = ""
			o.SetSetting("custom_agents", custom)
		}
	}
}

// MaskQuotes stars out the secrets wherever else they are, but for the files that a person uploaded. Every text keeps
// its length.
func (o *Rows) MaskQuotes() {
	quoted := slices.DeleteFunc(o.quoted, func(key string) bool { return len(key) < shortestMasked })
	if len(quoted) == 0 {
		return
	}
	columns := o.query(`SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND c.type = 'BLOB'
		AND c.name IN ('data', 'state', 'private', 'reply', 'record', 'letter')
		AND t.name != 'writes'`)
	for _, column := range columns {
		update := fmt.Sprintf(`UPDATE %[1]q SET %[2]q = CAST(replace(%[2]q, ?1, ?2) AS BLOB)
			WHERE instr(%[2]q, CAST(?1 AS BLOB))`, column[0], column[1])
		if column[0] == "blobs" {
			update += ` AND NOT upload`
		}
		for _, key := range quoted {
			o.exec(update, key, strings.Repeat("*", len(key)))
		}
	}
}

func text(value any) string {
	s, _ := value.(string)
	return s
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // It was decoded from JSON.
	return data
}

func (o *Rows) take(name, purpose string, value any) {
	o.Found[name] = Secret{purpose, encode(value)}
}

// rewrite shows take each JSON object in a column, and stores those from which it took something.
func (o *Rows) rewrite(table, column, id string, take func(id string, row object)) {
	if len(o.query(`SELECT name, type FROM sqlite_schema WHERE name = ?`, table)) == 0 {
		return
	}
	for _, row := range o.query(fmt.Sprintf(`SELECT %s, %s FROM %s`, id, column, table)) {
		var decoded object
		if json.Unmarshal([]byte(row[1]), &decoded) != nil {
			continue // A removed device has an empty one.
		}
		before := len(o.Found)
		take(row[0], decoded)
		if len(o.Found) > before {
			o.exec(fmt.Sprintf(`UPDATE %s SET %s = ? WHERE %s = ?`, table, column, id), encode(decoded), row[0])
		}
	}
}

// Setting reads one of the machine's settings.
func (o *Rows) Setting(key string, into any) (found bool) {
	rows := o.query(`SELECT key, value FROM settings WHERE session = '' AND key = ?`, key)
	return len(rows) > 0 && json.Unmarshal([]byte(rows[0][1]), into) == nil
}

// SetSetting writes one of the machine's settings.
func (o *Rows) SetSetting(key string, value any) {
	o.exec(`INSERT OR REPLACE INTO settings (session, key, value) VALUES ('', ?, ?)`, key, encode(value))
}

func (o *Rows) exec(statement string, args ...any) {
	if o.Err == nil {
		_, o.Err = o.tx.Exec(statement, args...)
	}
}

func (o *Rows) query(query string, args ...any) (pairs [][2]string) {
	if o.Err != nil {
		return nil
	}
	rows, err := o.tx.Query(query, args...)
	if err != nil {
		o.Err = err
		return nil
	}
	defer rows.Close()
	for rows.Next() {
		var pair [2]string
		o.Err = errors.Join(o.Err, rows.Scan(&pair[0], &pair[1]))
		pairs = append(pairs, pair)
	}
	o.Err = errors.Join(o.Err, rows.Err())
	return pairs
}
