package relay

import (
	"errors"
	"net/url"
	"slices"

	"perch/agents/jsonrpc"
)

// Forking asks for a copy of a session that ends with one of its messages.
type Forking struct {
	Session string `json:"session"`
	Through string `json:"through"`
}

// fork names the message after the wanted one, since OpenCode takes the first that is left out.
func (s *server) fork(f Forking) (string, error) {
	type message struct{ Info struct{ ID string } }
	var messages []message
	path, body := "/session/"+url.PathEscape(f.Session), jsonrpc.Object{}
	if err := s.call(path+"/message", nil, &messages); err != nil {
		return "", err
	}
	last := slices.IndexFunc(messages, func(m message) bool { return m.Info.ID == f.Through })
	if last < 0 {
		return "", errors.New("the turn to fork from is no longer in the conversation")
	}
	if last+1 < len(messages) {
		body["messageID"] = messages[last+1].Info.ID
	}
	var copied struct{ ID string }
	err := s.call(path+"/fork", body, &copied)
	return copied.ID, err
}
