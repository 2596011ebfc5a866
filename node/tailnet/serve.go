package tailnet

import (
	"context"
	"crypto/tls"
	"sync"

	"perch/node/access"
)

// serve opens ports 80 and 443 until ctx ends. They can open before the node is
// logged in, and they outlast a new login.
func (m *membership) serve(ctx context.Context, workers *sync.WaitGroup, router *access.Router) error {
	plain, err := m.server.Listen("tcp", ":80")
	if err != nil {
		return err
	}
	secure, err := m.server.Listen("tcp", ":443")
	if err != nil {
		return err
	}
	// tsnet's own TLS listener has no HTTP/2, and orders certificates inside handshakes.
	secure = tls.NewListener(secure,
		&tls.Config{GetCertificate: m.certs.forHandshake, NextProtos: []string{"h2", "http/1.1"}})
	handler := m.door.redirect(router.Handler(m.door))
	workers.Go(func() { access.Serve(ctx, handler, m.node.config.Log, plain, secure) })
	return nil
}
