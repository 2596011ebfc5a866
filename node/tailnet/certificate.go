package tailnet

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"sync/atomic"
	"time"
)

// certKeeper holds a certificate ahead of need, so that a handshake never waits
// on the authority and never makes it count another failure.
type certKeeper struct {
	// fetch returns the stored certificate if it lasts minValidity, or else orders one.
	fetch   func(ctx context.Context, domain string, minValidity time.Duration) (cert, key []byte, err error)
	changed func()
	// every, if set, is the wait between fetches, for a source that costs nothing to ask.
	every time.Duration

	held   atomic.Pointer[heldCert]
	domain string
	stop   func()
}

// heldCert is the newest certificate, if any, and the failure since, if any.
type heldCert struct {
	cert *tls.Certificate
	err  error
}

func (h heldCert) valid(now time.Time) bool { return h.cert != nil && now.Before(h.cert.Leaf.NotAfter) }

func (k *certKeeper) current() heldCert {
	if h := k.held.Load(); h != nil {
		return *h
	}
	return heldCert{}
}

func (k *certKeeper) forHandshake(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if h := k.current(); h.cert != nil {
		return h.cert, nil
	}
	return nil, errors.New("no certificate yet")
}

// keep switches to a domain, or with an empty one stops. One goroutine calls it.
func (k *certKeeper) keep(ctx context.Context, domain string) {
	if domain == k.domain {
		return
	}
	if k.domain != "" {
		k.stop()
	}
	k.held.Store(nil)
	k.domain = domain
	if domain == "" {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	k.stop = func() { cancel(); <-done }
	go func() {
		defer close(done)
		k.renew(ctx, domain)
	}()
}

// renew orders anew when a third of the certificate's life is left.
func (k *certKeeper) renew(ctx context.Context, domain string) {
	// The longest wait stays under Let's Encrypt's five failures an hour.
	retry := backoff{first: 5 * time.Second, most: 15 * time.Minute}
	// Zero would make Tailscale renew in the background and hide a failure.
	margin := time.Second
	for {
		cert, err := k.order(ctx, domain, margin)
		var wait time.Duration
		if err != nil {
			cert, wait = k.current().cert, retry.next()
		} else {
			retry.reset()
			margin = cert.Leaf.NotAfter.Sub(cert.Leaf.NotBefore) / 3
			// Timers stand still while the machine sleeps, so no wait is long.
			wait = min(max(time.Until(cert.Leaf.NotAfter)-margin, time.Second), time.Hour)
		}
		k.held.Store(&heldCert{cert, err})
		k.changed()
		select {
		case <-ctx.Done():
			return
		case <-time.After(cmp.Or(k.every, wait)):
		}
	}
}

func (k *certKeeper) order(ctx context.Context, domain string, minValidity time.Duration) (*tls.Certificate, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	certPEM, keyPEM, err := k.fetch(ctx, domain, minValidity)
	if err != nil {
		return nil, err
	}
	cert, err := tls.X509KeyPair(certPEM, keyPEM)
	return &cert, err
}
