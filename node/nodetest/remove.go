package nodetest

import (
	"reflect"
	"sync"

	"tailscale.com/tailcfg"
	"tailscale.com/types/key"
)

// AllowRemoval gives up Machine and the DNS policy for the test server's own map stream, which alone can answer that a
// node is not found. Call it before any node joins.
func (l *Lab) AllowRemoval() { l.Control.AltMapStream = nil }

// RemoveAll deletes every machine, as an admin would. The test server has no call for that, hence the reflection.
func (l *Lab) RemoveAll() {
	control := reflect.ValueOf(l.Control).Elem()
	mu := (*sync.Mutex)(control.FieldByName("mu").Addr().UnsafePointer())
	mu.Lock()
	clear(*(*map[key.NodePublic]*tailcfg.Node)(control.FieldByName("nodes").Addr().UnsafePointer()))
	mu.Unlock()
	l.update(func() {
		for _, c := range l.conns {
			c.Close()
		}
		l.conns = nil
	})
}
