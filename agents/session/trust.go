package session

import (
	"path/filepath"

	"perch/agents"
	"perch/store"
)

// trust decides whether the folder's own hooks and config may load. If nobody has said, it opens an ask.
func (o *owner) trust(driver agents.Driver) (trusted, decided bool, err error) {
	files := driver.ProjectConfig(o.state.Spec.Dir)
	if len(files) == 0 {
		return true, true, nil
	}
	if _, err := o.m.store.Setting(o.m.life, "", trustKey(o.state.Spec), &trusted); err != nil {
		return false, false, err
	}
	if trusted || o.private.Distrusted {
		return trusted, true, nil
	}
	o.emit(&agents.AskOpened{Ask: agents.Ask{ID: o.nextAskID(), Type: agents.AskTrust, Files: files}})
	return false, false, nil
}

func (o *owner) trustAsk() *agents.Ask {
	for i := range o.state.Asks {
		if o.state.Asks[i].Type == agents.AskTrust {
			return &o.state.Asks[i]
		}
	}
	return nil
}

// decideTrust remembers a yes for the machine, and a no for this session only.
func (o *owner) decideTrust(trusted bool) {
	o.private.Distrusted = !trusted
	if key := trustKey(o.state.Spec); trusted {
		o.draft.also(func(tx *store.Tx) error { return tx.SetSetting("", key, true) })
	}
}

// trustKey names the agent too, since the person was shown that agent's files only.
func trustKey(spec agents.Spec) string {
	dir, err := filepath.EvalSymlinks(spec.Dir)
	if err != nil {
		dir = spec.Dir
	}
	return "trust:" + spec.Agent + ":" + dir
}
