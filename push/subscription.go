package push

import (
	"bytes"
	"crypto/ecdh"
	"encoding/base64"
	"net/url"
	"strings"

	"perch/agents"
)

// Subscription is what a device gives every machine, at each launch.
type Subscription struct {
	Name     string           `json:"name" minLength:"1" maxLength:"100" doc:"For the device list."`
	Origin   string           `json:"origin" maxLength:"300" doc:"Where the app was installed from. Links use it."`
	Endpoint string           `json:"endpoint" maxLength:"4096" doc:"From PushSubscription. It must be HTTPS."`
	Keys     SubscriptionKeys `json:"keys"`
	VAPID    KeyPair          `json:"vapid" doc:"The device's own P-256 pair, whose public key it subscribed with."`
	Off      []string         `json:"off,omitempty" maxItems:"100" doc:"The kinds that it does not want."`
}

// SubscriptionKeys are those of a PushSubscription, in base64url.
type SubscriptionKeys struct {
	P256DH string `json:"p256dh" maxLength:"200"`
	Auth   string `json:"auth" maxLength:"200"`
}

// KeyPair is an uncompressed point and its scalar, in base64url.
type KeyPair struct {
	Public  string `json:"public" maxLength:"200"`
	Private string `json:"private" maxLength:"200"`
}

// clean checks the subscription and puts it in the one form that is stored.
func (s *Subscription) clean() error {
	invalid := func(detail string) error {
		return &agents.Problem{
			Code: agents.CodeInvalid, Detail: detail, Remedy: "Turn notifications off and on again on that device.",
		}
	}
	s.Name, s.Endpoint = strings.Join(strings.Fields(s.Name), " "), strings.TrimSpace(s.Endpoint)
	if endpoint, err := url.Parse(s.Endpoint); err != nil || endpoint.Scheme != "https" || endpoint.Hostname() == "" ||
		endpoint.User != nil {
		return invalid("The push endpoint must be an https:// address with no user name.")
	}
	s.Origin = strings.ToLower(strings.TrimSuffix(strings.TrimSpace(s.Origin), "/"))
	if origin, err := url.Parse(s.Origin); err != nil || origin.Hostname() == "" ||
		s.Origin != "https://"+origin.Host && s.Origin != "http://"+origin.Host {
		return invalid("The origin must be a scheme and a host, such as https://perch.example.com.")
	}
	if _, err := ecdh.P256().NewPublicKey(cleanKey(&s.Keys.P256DH)); err != nil || len(cleanKey(&s.Keys.Auth)) != 16 {
		return invalid("The subscription's keys are not a P-256 point and a secret of 16 bytes.")
	}
	private, err := ecdh.P256().NewPrivateKey(cleanKey(&s.VAPID.Private))
	if err != nil || !bytes.Equal(private.PublicKey().Bytes(), cleanKey(&s.VAPID.Public)) {
		return invalid("The VAPID keys are not a P-256 pair.")
	}
	return nil
}

// cleanKey rewrites any base64 as base64url without padding, and returns its bytes, or nil.
func cleanKey(key *string) []byte {
	*key = strings.NewReplacer("+", "-", "/", "_", "=", "").Replace(strings.TrimSpace(*key))
	raw, err := base64.RawURLEncoding.DecodeString(*key)
	if err != nil {
		return nil
	}
	return raw
}
