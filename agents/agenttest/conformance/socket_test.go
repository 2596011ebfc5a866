package conformance

import (
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"perch/node/nodetest/perchtest"
)

// socket fails its test on any error, and two minutes after it was opened.
type socket struct {
	*websocket.Conn
	t testing.TB
}

func watch(c perchtest.Client, path string) socket {
	c.T.Helper()
	conn, response := c.Dial(path)
	if conn == nil {
		c.T.Fatalf("%s: %d %s", path, response.Status, response.Body)
	}
	_ = conn.SetReadDeadline(time.Now().Add(perchtest.Patience))
	return socket{conn, c.T}
}

func (s socket) send(frame any) {
	s.t.Helper()
	if err := s.WriteJSON(frame); err != nil {
		s.t.Fatal(err)
	}
}

func (s socket) next(frame any) {
	s.t.Helper()
	if err := s.ReadJSON(frame); err != nil {
		s.t.Fatal(err)
	}
}
