package session

import (
	"cmp"

	"perch/agents"
	"perch/agents/policy/trust"
	"perch/agents/session/run"
	"perch/store"
)

func (o *owner) readConfig(driver agents.Driver) (trust.Config, error) {
	return trust.Read(o.state.Spec.Dir, driver.ProjectConfig(o.state.Spec.Dir))
}

// trust decides whether a config may load. If the person has not seen all of it as it is now, it opens an ask.
func (o *owner) trust(config trust.Config) (trusted, decided bool, err error) {
	card, err := trust.Review(o.m.life, o.m.store, o.state.Spec.Agent, config)
	if err != nil || len(card.Diffs) == 0 {
		return err == nil, err == nil, err
	}
	if o.private.Declined == config.Digest() {
		return false, true, nil
	}
	ask := agents.Ask{ID: o.nextAskID(), Type: agents.AskTrust, Diffs: card.Diffs}
	for _, diff := range card.Diffs {
		ask.Files = append(ask.Files, diff.Path)
	}
	o.emit(&agents.AskOpened{Ask: ask})
	o.private.Shown = config.Digest()
	o.draft.also(func(tx *store.Tx) error { return card.Show(tx, o.id) })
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

// decideTrust remembers a yes for the repository, and a no for this session only. Either covers just what was shown.
func (o *owner) decideTrust(trusted bool) error {
	if !trusted {
		o.private.Declined = o.private.Shown
		return nil
	}
	confirm, err := trust.Confirmation(o.m.life, o.m.store, o.id)
	if err == nil {
		o.draft.also(confirm)
	}
	return err
}

// configHolds reports whether the folder's config is still what the running process started with.
func (o *owner) configHolds() bool {
	record := o.private.Run
	if record.Launch.Confined {
		return true
	}
	driver, err := o.m.Agents.Driver(record.Launch.Spec.Agent)
	if err != nil {
		return false
	}
	config, err := o.readConfig(driver)
	return err == nil && config.Digest() == record.Config.Digest
}

func (s *sink) MayReload() bool {
	return !s.private.Run.Launch.Trusted || (*owner)(s).configHolds()
}

// guardConfig ends a process that could act on a change that nobody has confirmed, and reports whether it did. It is
// called between the agent's calls, so that a checkout or a rebase is never cut in half.
func (o *owner) guardConfig() bool {
	record := o.private.Run
	// A run from before an upgrade may have no digest. It is replaced before its next turn.
	if record == nil || record.Ending != "" || !record.Launch.Trusted || record.Config.Digest == "" {
		return false
	}
	driver, err := o.m.Agents.Driver(record.Launch.Spec.Agent)
	changed := record.Config.Scripts.Changed()
	if err == nil && changed == "" && (driver.Info().HoldsConfig || o.configHolds()) {
		return false
	}
	if err == nil && o.followConfirmed(driver) {
		return false
	}
	record.Failure = agents.Problemf(agents.CodeUntrusted,
		"%s changed and could run without asking, so the agent was stopped.", cmp.Or(changed,
			"The folder's agent config")).WithRemedy("Continue to see the change. The agent then goes on from here.")
	o.endRun(run.EndHalted)
	return true
}

// followConfirmed lets the turn go on if the config has changed to content that was confirmed before.
func (o *owner) followConfirmed(driver agents.Driver) bool {
	record := o.private.Run
	config, err := o.readConfig(driver)
	if err != nil {
		return false
	}
	loaded, confirmed := record.Config.Follow(o.m.life, o.m.store, o.state.Spec.Agent, config)
	o.draft.dirty = true
	return confirmed && o.m.runs.Repin(record, loaded) == nil
}
