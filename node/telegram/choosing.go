package telegram

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
	"perch/node/channel"
	"perch/store"
)

const (
	offered  = 8
	searched = 500
)

// create takes "[agent] [folder]", and offers the recent folders if none is named.
func (v *updateHandler) create(ctx context.Context, argument string) error {
	known, err := v.Sessions.Agents.List(ctx)
	if err != nil {
		return err
	}
	agent, dir := "", argument
	first, rest, _ := strings.Cut(argument, " ")
	for _, a := range known {
		if name := strings.ToLower(first); a.Name == name || a.Name == name+"-code" {
			agent, dir = a.Name, strings.TrimSpace(rest)
		}
	}
	dir = unquoted(dir)
	if dir != "" {
		if !filepath.IsAbs(dir) && dir[0] != '~' {
			dir = "~/" + dir
		}
		return v.createIn(ctx, agent, dir)
	}
	recent, err := v.Sessions.RecentFolders(ctx)
	var buttons []button
	for _, dir := range recent[:min(offered, len(recent))] {
		buttons = append(buttons, button{filepath.Join(filepath.Base(filepath.Dir(dir)),
			filepath.Base(dir)), pressNew + ":" + folderMark(dir) + ":" + agent})
	}
	v.say("In which folder? Name one as in /new ~/code/shop", buttons...)
	return err
}

// folderMark stands for a path, which may not fit in a button's 64 bytes.
func folderMark(dir string) string { return store.Hash([]byte(dir))[:12] }

func (v *updateHandler) createInRecent(ctx context.Context, argument string) error {
	mark, agent, _ := strings.Cut(argument, ":")
	recent, err := v.Sessions.RecentFolders(ctx)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(recent, func(dir string) bool { return folderMark(dir) == mark }); i >= 0 {
		return v.createIn(ctx, agent, recent[i])
	}
	return agents.Problemf(agents.CodeNotFound, "That folder is no longer a recent one.").WithRemedy("Send /new again.")
}

func (v *updateHandler) createIn(ctx context.Context, agent, dir string) error {
	reply, err := v.Sessions.Create(ctx, v.caller("new"), agents.NewSession{Dir: dir, Agent: agent})
	if err != nil {
		return err
	}
	return v.bind(ctx, reply.Session.ID)
}

func (v *updateHandler) recent(ctx context.Context, archived bool, limit int) ([]agents.Session, error) {
	documents, _, err := v.Sessions.List(ctx, archived, "", limit)
	sessions := make([]agents.Session, len(documents))
	for i, document := range documents {
		if err := json.Unmarshal(document, &sessions[i]); err != nil {
			return nil, err
		}
	}
	return sessions, err
}

func (v *updateHandler) list(ctx context.Context, _ string) error {
	sessions, err := v.recent(ctx, false, offered)
	if len(sessions) == 0 && err == nil {
		return agents.Problemf(agents.CodeNotFound, "There are no open sessions.").
			WithRemedy("Start one with /new, or /resume an ended one.")
	}
	v.offer("Recent sessions:", pressUse, sessions)
	return err
}

func (v *updateHandler) offer(text, verb string, sessions []agents.Session) {
	var buttons []button
	for _, s := range sessions[:min(offered, len(sessions))] {
		text += "\n" + s.ID[:min(8, len(s.ID))] + "  " + label(s) + ", " + string(s.Status)
		if s.ID == v.chat.Session {
			text += " (this chat)"
		}
		buttons = append(buttons, button{label(s), verb + ":" + s.ID})
	}
	v.say(text, buttons...)
}

// find takes an id, the start of one, or words of a title. If several sessions fit, it offers them and returns no id.
func (v *updateHandler) find(ctx context.Context, typed, verb string) (string, error) {
	if s, err := v.Sessions.Get(ctx, typed); err == nil {
		return s.ID, nil
	}
	typed = strings.ToLower(unquoted(typed))
	var found []agents.Session
	for _, archived := range []bool{false, true} {
		sessions, err := v.recent(ctx, archived, searched)
		if err != nil {
			return "", err
		}
		found = append(found, slices.DeleteFunc(sessions, func(s agents.Session) bool {
			return !strings.HasPrefix(s.ID, typed) && !strings.Contains(strings.ToLower(s.Title), typed)
		})...)
	}
	switch len(found) {
	case 0:
		return "", agents.Problemf(agents.CodeNotFound, "No session has that id or title.").
			WithRemedy("/sessions lists the recent ones.")
	case 1:
		return found[0].ID, nil
	}
	v.offer("Which one?", verb, found)
	return "", nil
}

func (v *updateHandler) use(ctx context.Context, typed string) error {
	if typed == "" {
		return v.list(ctx, "")
	}
	id, err := v.find(ctx, typed, pressUse)
	if id == "" {
		return err
	}
	return v.bind(ctx, id)
}

func resumeButton(session string) button { return button{"Resume", pressResume + ":" + session} }

func troubled(s agents.Session) bool {
	return slices.ContainsFunc(s.Pauses, func(p agents.Pause) bool { return p.Owner == agents.PauseTrouble })
}

func brokenOff(s agents.Session) bool {
	return s.Turn != nil && (s.Turn.Outcome == agents.OutcomeInterrupted || s.Turn.Outcome == agents.OutcomeFailed)
}

func resumeOffer(s agents.Session) []button {
	if s.Archived || troubled(s) || brokenOff(s) {
		return []button{resumeButton(s.ID)}
	}
	return nil
}

// resume brings a session out of the archive, or else has it go on after trouble.
func (v *updateHandler) resume(ctx context.Context, typed string) error {
	if typed == "" {
		if s, err := v.current(ctx); err == nil && resumeOffer(s) != nil {
			return v.resume(ctx, s.ID)
		}
		sessions, err := v.recent(ctx, true, offered)
		if len(sessions) == 0 && err == nil {
			return agents.Problemf(agents.CodeNotFound, "There is nothing to resume.").
				WithRemedy("/sessions lists the open sessions.")
		}
		v.offer("Ended sessions:", pressResume, sessions)
		return err
	}
	id, err := v.find(ctx, typed, pressResume)
	if id == "" {
		return err
	}
	s, err := v.Sessions.Get(ctx, id)
	if err != nil {
		return err
	}
	if err := v.Store.Write(ctx, func(tx *store.Tx) error { return channel.Bind(tx, v.chat.ID, id) }); err != nil {
		return err
	}
	switch {
	case s.Archived:
		_, err = v.Sessions.Change(ctx, v.caller("resume"), id, agents.Changes{Archived: new(false)})
	case brokenOff(s) && s.Status != agents.StatusWorking:
		_, err = v.Sessions.Resume(ctx, v.caller("resume"), id, agents.ResumeContinue)
	case troubled(s):
		_, err = v.Sessions.Resume(ctx, v.caller("resume"), id, agents.ResumeQueue)
	}
	if err != nil {
		return err
	}
	return v.bind(ctx, id)
}

// bind shows the session, any reply that nobody has read, and its open asks. It reads them after the binding is
// committed, so nothing falls between it and the follower.
func (v *updateHandler) bind(ctx context.Context, id string) error {
	if err := v.Store.Write(ctx, func(tx *store.Tx) error { return channel.Bind(tx, v.chat.ID, id) }); err != nil {
		return err
	}
	s, err := v.Sessions.Get(ctx, id)
	if err != nil {
		return err
	}
	if left, err := v.current(ctx); err == nil && left.ID != id && left.Status != agents.StatusIdle {
		v.say(label(left)+" goes on without this chat.", button{"Go back", pressUse + ":" + left.ID})
	}
	v.say(v.describe(s), resumeOffer(s)...)
	if s.Unread && v.chat.Session != id {
		page, err := v.Sessions.EventsBefore(ctx, id, "", 0)
		if err != nil {
			return err
		}
		for _, e := range slices.Backward(page.Events) {
			payload, _ := e.Payload()
			if m, ok := payload.(*agents.Message); ok && !m.Thinking && m.Parent == "" {
				v.replies = append(v.replies, outboxItem{Kind: kindReply, Text: v.whole(ctx, id)(m.Text)})
				break
			}
		}
	}
	for _, ask := range s.Asks {
		v.replies = append(v.replies, v.opening(ctx, id, ask)...)
	}
	return nil
}
