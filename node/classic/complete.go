package classic

import (
	"context"
	"encoding/json"

	"perch/agents"
)

// complete replaces the clipped parts of a frame with the whole. It is done at the last moment, so that a replay holds
// one long text at a time.
func (s *server) complete(ctx context.Context, id string, f frame) (frame, error) {
	whole := frame{}
	for key, value := range f {
		var err error
		switch part := value.(type) {
		case frame:
			value, err = s.complete(ctx, id, part)
		case agents.Text:
			value, err = s.wholeText(ctx, id, part)
		case *agents.ToolCall:
			value, err = s.arguments(ctx, id, part)
		case plainOption:
			var chosen bool
			if _, err = s.store.Setting(ctx, id, part.key(), &chosen); err == nil && !chosen {
				continue
			}
			value = part.id
		}
		if err != nil {
			return nil, err
		}
		whole[key] = value
	}
	return whole, nil
}

func (s *server) wholeText(ctx context.Context, id string, text agents.Text) (string, error) {
	if text.Blob == "" {
		return text.Text, nil
	}
	data, err := s.sessions.Blob(ctx, id, text.Blob)
	return string(data), err
}

// arguments are the agent's own. They are all that a client shows of a call, so where they leave out the command or
// the change, that is added.
func (s *server) arguments(ctx context.Context, id string, call *agents.ToolCall) (frame, error) {
	input, err := s.wholeText(ctx, id, call.Input)
	if err != nil {
		return nil, err
	}
	var own map[string]json.RawMessage
	_ = json.Unmarshal([]byte(input), &own) // anything but an object counts as none
	arguments := frame{}
	for name, value := range own {
		arguments[name] = value
	}
	if own["command"] == nil && call.Command != nil {
		arguments["command"] = *call.Command
	}
	if len(own) == 0 {
		for _, diff := range call.Diffs {
			arguments[diff.Path] = diff.Patch
		}
	}
	return s.complete(ctx, id, arguments)
}
