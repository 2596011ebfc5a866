package once

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"

	"perch/agents/auth"
	"perch/node/access"
)

// command is a keyed request, and all that is derived from it.
type command struct {
	route access.Route
	key   string
	// name is its receipt's, and request the hash that a repeat must match.
	name, request string
	seed          []byte
	cipher        cipher.AEAD
}

func newCommand(secret []byte, r *http.Request, route access.Route, key string, body []byte) command {
	request := derive(secret, "request", key, r.Method, r.URL.RequestURI(), string(body))
	name := derive(secret, "name", key)
	if signsIn(route) {
		// A wrong guess finds no receipt, and so meets the door's throttle.
		name = derive(request, "name", auth.PrincipalOf(r.Context()).Door)
	}
	// The key is not stored, so even the secret alone opens no reply. Neither call fails with a key of 32 bytes.
	block, _ := aes.NewCipher(derive(secret, "reply", key, string(request)))
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return command{
		route: route, key: key, name: "receipt:" + hex.EncodeToString(name), request: hex.EncodeToString(request),
		seed: derive(secret, "seed", key, string(request)), cipher: aead,
	}
}

func derive(secret []byte, parts ...string) []byte {
	mac := hmac.New(sha256.New, secret)
	for _, part := range parts {
		fmt.Fprintf(mac, "%d:%s", len(part), part)
	}
	return mac.Sum(nil)
}

func (c command) seal(r *reply) []byte {
	data, _ := json.Marshal(r) // It holds only numbers, strings and bytes.
	return c.cipher.Seal(nil, nil, data, nil)
}

// open fails for a reply that was erased with its session.
func (c command) open(sealed []byte) (*reply, bool) {
	var r reply
	data, err := c.cipher.Open(nil, nil, sealed, nil)
	return &r, err == nil && json.Unmarshal(data, &r) == nil
}
