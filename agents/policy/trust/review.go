package trust

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"perch/agents"
	"perch/agents/patch"
	"perch/store"
)

const (
	// filesPerCard keeps an ask small. The rest come on further cards, since only what was shown is confirmed.
	filesPerCard = 200
	// absent is the digest of a file that has gone.
	absent = "absent"

	shownKey = "trust:shown"
)

// record is what was confirmed of one file in one scope.
type record struct {
	Digests []string `json:"digests"`
	Text    string   `json:"text"` // of the last one
}

func recordKey(scope, name string) string { return "trust:file:" + scope + "\n" + name }
func loadedKey(agent, dir string) string  { return "trust:loaded:" + agent + ":" + dir }

// Card is the difference between a config and what was confirmed of it.
type Card struct {
	Diffs []agents.Diff
	// records are what a yes stores, by key.
	records map[string]record
}

// Review returns what the person has yet to confirm. A card with no diffs means that the config may load.
func Review(ctx context.Context, db *store.Store, agent string, config Config) (Card, error) {
	var loaded []File
	if _, err := db.Setting(ctx, "", loadedKey(agent, config.Dir), &loaded); err != nil {
		return Card{}, err
	}
	files := slices.Clone(config.Files)
	for _, file := range loaded {
		if !slices.ContainsFunc(config.Files, func(now File) bool { return now.Name == file.Name }) {
			files = append(files, File{Name: file.Name, Path: file.Path, Digest: absent})
		}
	}
	// Settings and scripts come before the skills and commands, of which there can be many.
	files = slices.Concat(filter(files, restricts, true), filter(files, restricts, false))

	card, scope := Card{records: map[string]record{}}, sync.OnceValue(config.scope)
	for _, file := range files {
		var confirmed record
		key := recordKey(scope(), file.Name)
		if _, err := db.Setting(ctx, "", key, &confirmed); err != nil {
			return Card{}, err
		}
		if slices.Contains(confirmed.Digests, file.Digest) {
			continue
		}
		diff := patch.Between(file.Path, confirmed.Text, file.Text)
		if file.Digest == absent {
			diff.Change = "delete"
		}
		card.Diffs = append(card.Diffs, diff)
		card.records[key] = record{append(confirmed.Digests, file.Digest), file.Text}
		if len(card.Diffs) == filesPerCard {
			break
		}
	}
	return card, nil
}

// restricts reports whether a file could hold a deny rule or a guarding hook, so that losing it widens permissions.
func restricts(file File) bool {
	return filepath.Ext(file.Name) != ".md" && !strings.Contains(file.Name, "/skills/")
}

func filter(files []File, test func(File) bool, want bool) []File {
	return slices.DeleteFunc(slices.Clone(files), func(file File) bool { return test(file) != want })
}

// Show stores what a session's card holds, so that a yes confirms that and not what is on disk by then.
func (c Card) Show(tx *store.Tx, session string) error {
	return tx.SetSetting(session, shownKey, c.records)
}

// Confirmation returns the write that confirms the card that a session last showed.
func Confirmation(ctx context.Context, db *store.Store, session string) (func(*store.Tx) error, error) {
	var records map[string]record
	_, err := db.Setting(ctx, session, shownKey, &records)
	return func(tx *store.Tx) error {
		for key, confirmed := range records {
			if err := tx.SetSetting("", key, confirmed); err != nil {
				return err
			}
		}
		return tx.SetSetting(session, shownKey, nil)
	}, err
}

// Loaded records that an agent started with this config, so that Review notices a file that goes missing.
func (c Config) Loaded(tx *store.Tx, agent string) error {
	var names []File
	for _, file := range filter(c.Files, restricts, true) {
		names = append(names, File{Name: file.Name, Path: file.Path})
	}
	if len(names) == 0 {
		return nil
	}
	return tx.SetSetting("", loadedKey(agent, c.Dir), names)
}
