// Package digest keeps a line's worth of what became of each session. It is worked out when something happens, so that
// a list reads it from the database alone.
package digest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"unicode"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/forge"
	"perch/agents/ship"
	"perch/agents/worktree"
	"perch/store"
)

const (
	settingKey = "digest"
	// listed is more than a machine sends of its sessions unasked.
	listed = 250
)

// Digest is what became of a session.
type Digest struct {
	Reply   string `json:"reply,omitempty" doc:"The first line of the last reply."`
	Added   int    `json:"added,omitempty" doc:"Lines: of a worktree's whole branch, or else the sum over the session's turns."`
	Removed int    `json:"removed,omitempty"`
	Unseen  bool   `json:"unseen,omitempty" doc:"A turn has changed files since Changes was last looked at."`
	Check   string `json:"check,omitempty" enum:"running,passed,failed,stale" doc:"The project's, as of the last turn, command or edit in its folder."`

	Stage  string `json:"stage,omitempty" enum:"uncommitted,committed,pushed,conflicted,merged,discarded"`
	Pull   int    `json:"pull,omitempty" doc:"Its pull request's number."`
	Closed bool   `json:"closed,omitempty" doc:"That was closed without a merge."`
	Checks string `json:"checks,omitempty" enum:"pending,passed,failed" doc:"Those of an open pull request."`
}

// DigestList has the digests of the 250 latest sessions, and of those that are pinned or at work.
type DigestList struct {
	Digests map[string]Digest `json:"digests" doc:"By the session's id."`
}

// ListRequest is the request of ListDigests.
type ListRequest struct {
	Archived bool `query:"archived"`
}

var ListDigests = feature.Endpoint[ListRequest, DigestList]{
	Permission: auth.Owner, Method: "GET", Path: "/digests", ID: "listDigests",
	Doc: "Say what became of the latest sessions: reply, lines changed, check and pull request",
}

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Work:   []func(context.Context){s.follow, s.measure},
		Routes: []feature.Route{feature.Serve(ListDigests, s.list)},
	}
}

func (s *Service) list(ctx context.Context, in *ListRequest) (DigestList, error) {
	own, ownErr := store.RecentSettings[Digest](ctx, s.Store, settingKey, in.Archived, listed)
	shipped, shipErr := store.RecentSettings[ship.Record](ctx, s.Store, ship.RecordKey, in.Archived, listed)
	removed, err := store.RecentSettings[struct{}](ctx, s.Store, worktree.RemovedKey, in.Archived, listed)
	list := DigestList{map[string]Digest{}}
	for id, stored := range own {
		d, r := *cmp.Or(stored, &Digest{}), cmp.Or(shipped[id], &ship.Record{})
		if stored == nil && err == nil { // It is from a terminal or an earlier version, or has had no turn.
			d.Reply, err = s.lastReply(ctx, id)
		}
		if d.Stage = r.Stage; removed[id] != nil && d.Stage != ship.Merged {
			d.Stage = "discarded"
		}
		if r.Pull != nil {
			d.Pull, d.Closed, d.Checks = r.Pull.Number, r.Pull.State == forge.Closed, forge.Overall(r.Pull.Checks)
			if r.Pull.Conflicts && r.Pull.State == forge.Open {
				d.Stage = ship.Conflicted
			}
		}
		if d.Unseen = d.Unseen && d.Stage != ship.Merged; d != (Digest{}) {
			list.Digests[id] = d
		}
	}
	return list, errors.Join(ownErr, shipErr, err)
}

// Of is one session's digest, without what has been shipped.
func (s *Service) Of(ctx context.Context, id string) (d Digest, err error) {
	_, err = s.Store.Setting(ctx, id, settingKey, &d)
	return d, err
}

func (s *Service) lastReply(ctx context.Context, id string) (line string, err error) {
	looked := 0
	query := store.EventQuery{Session: id, Kinds: store.Kinds(&agents.Message{}), Backwards: true}
	err = s.Store.EachEvent(ctx, query, func(e store.Event) bool {
		var m agents.Message
		if json.Unmarshal(e.Data, &m) == nil && !m.Thinking && m.Parent == "" {
			line = firstLine(m.Text.Text)
		}
		looked++
		return line == "" && looked < 20
	})
	return line, err
}

var (
	markup = regexp.MustCompile("^\\s*(#+|>|[-*+]|\\d+\\.)\\s+|\\*\\*|`")
	link   = regexp.MustCompile(`!?\[([^\]]*)\]\([^)]*\)`)
)

// firstLine is the first that has words, without its Markdown.
func firstLine(markdown string) string {
	for line := range strings.Lines(agents.Head(markdown, 4000)) {
		fence := strings.HasPrefix(strings.TrimSpace(line), "```")
		line = agents.OneLine(markup.ReplaceAllString(link.ReplaceAllString(line, "$1"), ""))
		if !fence && strings.ContainsFunc(line,
			func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			return agents.Shorten(line, 120)
		}
	}
	return ""
}
