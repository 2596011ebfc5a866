package share

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/session"
)

const (
	maxPromptBytes = 32 << 10
	maxQueued      = 3
	maxImages      = 4
	// maxImageBytes is small enough to travel inside a prompt, so that no upload becomes a file.
	maxImageBytes = 3 << 20

	authorPrefix = "guest "
)

func (d *door) prompt(w http.ResponseWriter, r *http.Request, v visitor) error {
	var request GuestPrompt
	if err := readJSON(w, r, &request); err != nil {
		return err
	}
	if request.Key == "" || len(request.Key) > 64 {
		return agents.Problemf(agents.CodeInvalid, "A prompt needs a key of up to 64 characters.")
	}
	if len(request.Text) > maxPromptBytes || len(request.Images) > maxImages {
		return agents.Problemf(agents.CodeTooLarge, "A prompt may have 32 KiB of text and 4 pictures.").
			WithRemedy("Send less at once.")
	}
	if strings.TrimSpace(request.Text) == "" && len(request.Images) == 0 {
		return agents.Problemf(agents.CodeInvalid, "The prompt is empty.").WithRemedy("Write something.")
	}
	prompt := agents.NewPrompt{Text: request.Text}
	for _, name := range request.Images {
		kind, blob, err := v.link.unseal(name)
		if err != nil || kind != sealedPicture {
			return errNoFile()
		}
		prompt.Attachments = append(prompt.Attachments, agents.Attachment{Blob: blob, Name: "picture"})
	}
	if err := d.s.send(context.WithoutCancel(r.Context()), v, v.guest.Code+request.Key, prompt); err != nil {
		return err
	}
	return writeJSON(w, struct{}{})
}

// send counts a turn before it queues it, so that a crash in between never gives a free one.
func (s *Service) send(ctx context.Context, v visitor, key string, prompt agents.NewPrompt) error {
	l := v.link
	s.managing.Lock() // The link cannot be replaced by one of another tier meanwhile.
	defer s.managing.Unlock()
	if now := l.guest(v.key); !l.live() || now == nil || !now.Approved {
		return errEnded()
	}
	repeat := slices.Contains(l.current.Load().Prompts, key)
	if !repeat {
		if err := s.takeTurn(ctx, l, key); err != nil {
			return err
		}
	}
	caller := agents.Caller{
		Key: l.promptKey(key), Author: authorPrefix + v.guest.Name, Actor: l.actor(v.guest.Code), Confined: true,
	}
	_, err := s.Sessions.Send(ctx, caller, l.Session, prompt)
	if err != nil && !repeat {
		_ = s.change(ctx, l, func(u *usage) error { // At worst the turn stays counted.
			u.Prompts = slices.DeleteFunc(u.Prompts, func(k string) bool { return k == key })
			return nil
		})
	}
	return hidden(err)
}

func (s *Service) takeTurn(ctx context.Context, l *link, key string) error {
	state, err := s.Sessions.Get(ctx, l.Session)
	if err == nil {
		_, err = s.confinable(ctx, state.Spec) // An account may have moved into the folder since.
	}
	var running error
	if err == nil && l.Tier == TierWork && !state.Running() { // Otherwise the gate looks when the prompt is next.
		running = s.nothingRuns(ctx, l.Folders)
	}
	switch {
	case err != nil:
		return hidden(err)
	case len(l.current.Load().Prompts) >= l.Turns:
		return agents.Problemf(codeTooMany, "This link has no turns left.").WithRemedy("Ask its owner for a new one.")
	case guestsQueued(state) >= maxQueued:
		return agents.Problemf(codeTooMany, "Three prompts are waiting already.").
			WithRemedy("Send it when one has started.")
	case len(state.Tasks) > 0 || running != nil:
		// A guest's turn would end that work with the owner's process, or hand it their edits.
		return agents.Problemf(agents.CodeBusy, "The owner has work running in the background.").
			WithRemedy("Send it when that has ended.")
	}
	return s.change(ctx, l, func(u *usage) error {
		u.Prompts = append(u.Prompts, key)
		return nil
	})
}

func guestsQueued(state agents.Session) (n int) {
	for _, prompt := range state.Queue {
		if prompt.Confined {
			n++
		}
	}
	return n
}

func (l *link) actor(code string) string { return "share:" + l.ID + code }

// promptKey is the key under which a session knows a guest's prompt. key begins with the guest's code.
func (l *link) promptKey(key string) string { return "share:" + l.ID + key }

// withdraw drops the prompts that a guest has queued, and stops their turn.
func (s *Service) withdraw(ctx context.Context, l *link, code string) error {
	s.managing.Lock() // A prompt that is on its way is queued by now, or will be refused.
	defer s.managing.Unlock()
	state, err := s.Sessions.Get(ctx, l.Session)
	if err != nil {
		return err
	}
	theirs := func(p *agents.Prompt) bool { return p != nil && p.Actor == l.actor(code) }
	for _, prompt := range slices.Backward(state.Queue) {
		if !theirs(&prompt) {
			continue
		}
		// One that is not found has just started.
		_, err := s.Sessions.RemovePrompt(ctx, agents.Caller{}, l.Session, prompt.ID)
		if err != nil && asProblem(err).Code != agents.CodeNotFound {
			return err
		}
	}
	if turn, prompt := s.runningPrompt(ctx, l); theirs(prompt) {
		_, err = s.Sessions.StopTurn(ctx, agents.Caller{}, l.Session, turn)
	}
	return err
}

// hooks hold back a guest's prompt whose link has died unnoticed, as in a restore, until Run has dropped it. It also
// holds one back while a program could run its edits.
func (s *Service) hooks() session.Hooks {
	return session.Hooks{Gate: func(ctx context.Context, state agents.Session) error {
		switch l := s.of(state.ID); {
		case l == nil || !state.Queue[0].Confined:
		case !l.live():
			return s.remove(context.WithoutCancel(ctx), l)
		case l.Tier == TierWork:
			return s.nothingRuns(ctx, l.Folders)
		}
		return nil
	}}
}

func (d *door) upload(w http.ResponseWriter, r *http.Request, v visitor) error {
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxImageBytes))
	if err != nil {
		return agents.Problemf(agents.CodeTooLarge, "The picture is over 3 MiB, or did not arrive whole.").
			WithRemedy("Send a smaller one.")
	}
	if _, ok := folder.RasterType(data); !ok {
		return agents.Problemf(agents.CodeInvalid, "Only pictures can be attached.").
			WithRemedy("Send a PNG, JPEG, GIF or WebP file.")
	}
	err = d.s.change(r.Context(), v.link, func(u *usage) error {
		u.Uploads++
		if u.Uploads > min(maxImages*v.link.Turns, 100) {
			return agents.Problemf(codeTooMany, "This link takes no more pictures.")
		}
		return nil
	})
	if err != nil {
		return err
	}
	file, err := d.s.Sessions.Upload(r.Context(), v.link.Session, "picture", data)
	if err != nil {
		return hidden(err)
	}
	return writeJSON(w, map[string]string{"name": v.link.seal(sealedPicture, file.Blob)})
}
