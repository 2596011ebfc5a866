// Package pushtest is a push service for tests. It is as strict as Apple's, and it also plays the browser: it holds
// each subscription's private key, and decrypts what it accepts. It shares no code with the sender.
package pushtest

import (
	"crypto/ecdh"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"perch/push"
)

var b64 = base64.RawURLEncoding

// Service is an http.Handler. The zero value is ready.
type Service struct {
	mu      sync.Mutex
	devices map[string]*Device
}

// Device is one subscription.
type Device struct {
	push.Subscription

	key  *ecdh.PrivateKey
	auth []byte

	mu       sync.Mutex
	answer   http.HandlerFunc
	attempts []time.Time
	messages []Message
}

// Message is a push that was accepted.
type Message struct {
	Body           string // decrypted
	Topic, Urgency string
	TTL            int
	Subject, Token string
	At             time.Time
	Notification   struct{ Title, Navigate, Tag string }
}

// Subscribe is a browser's pushManager.subscribe. base is the service's own URL.
func (s *Service) Subscribe(base, applicationServerKey string) *Device {
	d := &Device{key: newKey(), auth: []byte(rand.Text()[:16])}
	id := rand.Text()
	d.Endpoint, d.VAPID.Public = base+"/push/"+id, applicationServerKey
	d.Keys = push.SubscriptionKeys{
		P256DH: b64.EncodeToString(d.key.PublicKey().Bytes()), Auth: b64.EncodeToString(d.auth),
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.devices == nil {
		s.devices = map[string]*Device{}
	}
	s.devices[id] = d
	return d
}

// NewDevice subscribes as the app at an origin does, with a new VAPID pair.
func (s *Service) NewDevice(base, origin string) *Device {
	vapid := newKey()
	d := s.Subscribe(base, b64.EncodeToString(vapid.PublicKey().Bytes()))
	d.Name, d.Origin, d.VAPID.Private = "phone", origin, b64.EncodeToString(vapid.Bytes())
	return d
}

func newKey() *ecdh.PrivateKey {
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		panic(err)
	}
	return key
}

// Device finds a subscription by its endpoint, or returns nil.
func (s *Service) Device(endpoint string) *Device {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.devices[endpoint[strings.LastIndex(endpoint, "/")+1:]]
}

// Misbehave answers the device's pushes with a handler, until it is called with nil.
func (d *Device) Misbehave(answer http.HandlerFunc) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.answer = answer
}

// Refusal answers as Apple does.
func Refusal(status int, reason string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(map[string]string{"reason": reason})
	}
}

// Messages are the pushes accepted so far.
func (d *Device) Messages() []Message {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.messages)
}

// Attempts are the times of all requests, accepted or not.
func (d *Device) Attempts() []time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.attempts)
}

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d := s.Device(r.URL.Path)
	body, err := io.ReadAll(r.Body)
	if d == nil || err != nil || r.Method != http.MethodPost {
		Refusal(http.StatusNotFound, "BadPath")(w, r)
		return
	}
	d.mu.Lock()
	d.attempts = append(d.attempts, time.Now())
	answer := d.answer
	if answer == nil {
		answer = d.accept(r, body)
	}
	d.mu.Unlock()
	answer(w, r)
}
