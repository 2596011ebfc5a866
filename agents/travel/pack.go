package travel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/url"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/bundle"
	"perch/agents/handover"
	"perch/agents/memory"
	"perch/agents/session/run"
	"perch/store"
)

// Packing says what a bundle is to hold.
type Packing struct {
	// Base is what the receiver has, and Has the commits.
	Base bundle.Marks
	Has  []string
	// Refs adds the repository's other branches and its tags.
	Refs bool
	// LogOnly leaves the agent's memory and the files as they are in Base.
	LogOnly bool
	Limit   int64
}

// ErrOvertaken says that a turn has been at work while the files were read, so that they are of no one moment.
var ErrOvertaken = errors.New("a turn is under way")

// Line is an event in a bundle's log.
type Line struct {
	At    time.Time       `json:"at"`
	Turn  int64           `json:"turn"`
	Kind  string          `json:"kind"`
	Actor string          `json:"actor,omitempty"`
	Data  json.RawMessage `json:"data"`
}

// local are the kinds that stay behind. They grant something, or say what holds on one machine.
var local = store.Kinds(&agents.SessionCreated{}, &agents.SpecChanged{}, &agents.DetailsChanged{}, &agents.Seen{},
	&agents.PausesChanged{}, &agents.ProcessChanged{}, &agents.CheckoutChanged{}, &agents.SessionDeleted{},
	&agents.PromptQueued{}, &agents.PromptEdited{}, &agents.PromptsRemoved{}, &agents.TasksChanged{},
	&agents.LimitsReported{}, &agents.SessionMoved{}, &agents.TitleOffered{})

// The settings that go along: the results of commands, and comments that are not sent yet.
const (
	runKey      = "commands:run:"
	commentsKey = "review:comments"
	linesKey    = "review:lines:"
)

var carried = []string{runKey + "*", commentsKey, linesKey + "*"}

// Pack writes a session's bundle. With ErrOvertaken the bundle is good all the same.
func (s *Service) Pack(ctx context.Context, to io.Writer, id string, p Packing) (bundle.Marks, error) {
	var untold run.Untold
	state, err := s.Sessions.Read(ctx, id, &untold)
	if err != nil {
		return bundle.Marks{}, err
	}
	m := bundle.Manifest{
		ID: id, Details: state.Details, Created: state.Created, Active: state.Active, Epoch: s.Store.Epoch(),
		Seq: state.Seq, LastTurn: state.TurnNumber(), Checkpoint: p.Base.Manifest.Checkpoint,
		Queue: slices.DeleteFunc(slices.Clone(state.Queue), func(p agents.Prompt) bool { return p.Confined }),
	}
	w, overtaken := bundle.NewWriter(to, p.Base), false
	w.Limit = p.Limit
	if p.LogOnly {
		w.Keep(bundle.Conversations, bundle.Files, bundle.Links, bundle.Staged)
	} else if m.Checkpoint, err = s.packCheckpoint(ctx, w, state, untold, p); err == nil {
		overtaken, err = s.AtWork(ctx, id, m.Turn)
	}
	if err == nil {
		err = s.packLog(ctx, w, state, p.Base.Manifest.Seq)
	}
	if err != nil {
		return bundle.Marks{}, err
	}
	marks, err := w.Close(m)
	if err == nil && overtaken {
		err = ErrOvertaken
	}
	return marks, err
}

// AtWork reports whether an agent has made a call since a turn.
func (s *Service) AtWork(ctx context.Context, id string, turn int64) (bool, error) {
	called := false
	query := store.EventQuery{Session: id, Backwards: true, NoData: true}
	err := s.Store.EachEvent(ctx, query, func(e store.Event) bool {
		called = e.Turn > turn && e.Kind == (*agents.ToolCalled)(nil).Kind()
		return e.Turn > turn && !called
	})
	return called, err
}

// narrowed is all of a spec that travels.
func narrowed(spec agents.Spec) agents.Spec {
	mode := agents.ModeAsk
	if spec.Mode == agents.ModePlan {
		mode = spec.Mode
	} else if spec.IsContained() {
		mode = agents.ModeContained
	}
	if spec.Account != "" { // Its models may be a provider's.
		spec.Model, spec.Effort = "", ""
	}
	return agents.Spec{
		Agent: spec.Agent, Dir: spec.Dir, Model: spec.Model, Effort: spec.Effort, Mode: mode,
		Contained: spec.IsContained(), ServersOff: spec.ServersOff,
	}
}

func (s *Service) packCheckpoint(
	ctx context.Context, w *bundle.Writer, state agents.Session, untold run.Untold, p Packing,
) (c bundle.Checkpoint, err error) {
	c = bundle.Checkpoint{
		Turn: state.TurnNumber(), Spec: narrowed(state.Spec), Conversation: state.Conversation,
		ForkAt: state.ForkAt, Notes: untold.Notes, Seed: untold.Seed,
	}
	if state.Running() {
		c.Turn--
	}
	err = s.eachPart(ctx, state, func(name string, part memory.Part) error {
		if part.File != nil {
			w.File(bundle.Conversations+name, part.File)
		} else {
			w.Data(bundle.Conversations+name, part.Data)
		}
		return w.Err()
	})
	// The memory holds nothing that is later than this.
	if c.At = time.Now().UTC(); err == nil && s.whyNoFiles(ctx, state) == nil {
		c.Checkout, err = s.packCheckout(ctx, w, state, &p)
	}
	return c, err
}

// eachPart visits the conversation of a session's agent, and of each that it may go back to.
func (s *Service) eachPart(ctx context.Context, state agents.Session, visit func(string, memory.Part) error) error {
	stints, _, err := handover.Stints(ctx, s.Store, state.ID)
	stints[state.Spec.Agent] = agents.Stint{Conversation: state.Conversation}
	for _, agent := range slices.Sorted(maps.Keys(stints)) {
		c := memory.Conversation{Agent: agent, ID: stints[agent].Conversation}
		err = cmp.Or(err, s.Memory.Each(ctx, state.ID, c, func(part memory.Part) error {
			return visit(c.Agent+"/"+c.ID+"/"+part.Name, part)
		}))
	}
	return err
}

func (s *Service) packLog(ctx context.Context, w *bundle.Writer, state agents.Session, after int64) error {
	w.Append(bundle.Log, func(to io.Writer) error {
		for lines := json.NewEncoder(to); after < state.Seq; {
			events, err := s.Store.EventsAfter(ctx, state.ID, after, state.Seq, 1<<20)
			if err == nil && len(events) == 0 {
				err = agents.NoSession()
			}
			for _, e := range events {
				if after = e.Seq; err == nil && !slices.Contains(local, e.Kind) {
					err = lines.Encode(Line{e.At, e.Turn, e.Kind, e.Actor, e.Data})
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	blobs, err := s.Store.BlobIDs(ctx, state.ID)
	uploads, uploadsErr := s.Store.Uploads(ctx, state.ID)
	for _, id := range blobs {
		name := bundle.Blobs + id
		if slices.Contains(uploads, id) {
			name = bundle.Uploads + id
		}
		if err == nil && !w.Has(name) {
			var data []byte
			data, err = s.Sessions.Blob(ctx, state.ID, id)
			w.Data(name, data)
		}
	}
	for _, pattern := range carried {
		settings, failure := store.SettingsOf[json.RawMessage](ctx, s.Store, state.ID, pattern)
		for _, setting := range settings {
			w.Data(bundle.Settings+url.PathEscape(setting.Key), setting.Value)
		}
		err = cmp.Or(err, failure)
	}
	return cmp.Or(w.Err(), err, uploadsErr)
}
