package pushtest

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"math/big"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// maxBody is Firefox on Android's limit, which is below Apple's 4 KB.
const maxBody = 3000

var (
	vapidHeader  = regexp.MustCompile(`^vapid t=(([\w-]+)\.([\w-]+))\.([\w-]+), ?k=([\w-]+)$`)
	goodSubject  = regexp.MustCompile(`^(mailto:[^:@\s]+@|https://)([a-z0-9-]+\.)+[a-z]+$`)
	localSubject = regexp.MustCompile(`\.(localhost|local|invalid)$`)
	goodTopic    = regexp.MustCompile(`^[\w-]{0,32}$`)
	goodUrgency  = regexp.MustCompile(`^(|very-low|low|normal|high)$`)
)

// accept checks a push and keeps it, and returns the answer to give. The caller holds d.mu.
func (d *Device) accept(r *http.Request, body []byte) http.HandlerFunc {
	m := Message{
		Topic: r.Header.Get("Topic"), Urgency: r.Header.Get("Urgency"),
		Token: r.Header.Get("Authorization"), At: time.Now(),
	}
	m.TTL, _ = strconv.Atoi(r.Header.Get("TTL"))
	var refusal string
	m.Subject, refusal = d.checkToken(m.Token, "https://"+r.Host)
	if refusal != "" {
		return Refusal(http.StatusForbidden, refusal)
	}
	plain, err := d.decrypt(body)
	switch {
	case m.TTL <= 0:
		return Refusal(http.StatusBadRequest, "BadTtl")
	case !goodTopic.MatchString(m.Topic):
		return Refusal(http.StatusBadRequest, "BadWebPushTopic")
	case !goodUrgency.MatchString(m.Urgency):
		return Refusal(http.StatusBadRequest, "BadUrgency")
	case len(body) > maxBody:
		return Refusal(http.StatusRequestEntityTooLarge, "PayloadTooLarge")
	case err != nil || r.Header.Get("Content-Encoding") != "aes128gcm":
		return Refusal(http.StatusBadRequest, "BadWebPushRequest")
	}
	_ = json.Unmarshal(plain, &struct{ Notification any }{&m.Notification}) // A service takes any bytes.
	m.Body = string(plain)
	d.messages = append(d.messages, m)
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusCreated) }
}

// checkToken follows RFC 8292, and Apple's rules for the subject and the expiry.
func (d *Device) checkToken(header, audience string) (subject, refusal string) {
	parts := vapidHeader.FindStringSubmatch(header)
	if parts == nil {
		return "", "BadAuthorizationHeader"
	}
	if parts[5] != d.VAPID.Public {
		return "", "VapidPkHashMismatch"
	}
	decoded := func(text string) []byte { raw, _ := b64.DecodeString(text); return raw }
	var head struct{ Alg string }
	var claims struct {
		Aud, Sub string
		Exp      int64
	}
	key, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), decoded(parts[5]))
	err = errors.Join(err, json.Unmarshal(decoded(parts[2]), &head), json.Unmarshal(decoded(parts[3]), &claims))
	signature, digest, left := decoded(parts[4]), sha256.Sum256([]byte(parts[1])), time.Until(time.Unix(claims.Exp, 0))
	if err != nil || head.Alg != "ES256" || len(signature) != 64 ||
		!ecdsa.Verify(key, digest[:], new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:])) ||
		claims.Aud != audience || left <= 0 || left > 24*time.Hour ||
		!goodSubject.MatchString(strings.ToLower(claims.Sub)) || localSubject.MatchString(claims.Sub) {
		return "", "BadJwtToken"
	}
	return claims.Sub, ""
}

// decrypt reads the one record of an RFC 8291 message.
func (d *Device) decrypt(body []byte) ([]byte, error) {
	const saltEnd, keyStart, keyEnd = 16, 21, 86
	if len(body) < keyEnd || body[keyStart-1] != keyEnd-keyStart {
		return nil, errors.New("the header is short")
	}
	sender, err := ecdh.P256().NewPublicKey(body[keyStart:keyEnd])
	if err != nil {
		return nil, err
	}
	shared, err := d.key.ECDH(sender)
	if err != nil {
		return nil, err
	}
	// With these constant lengths nothing below can fail but Open.
	secret, _ := hkdf.Key(sha256.New, shared, d.auth,
		"WebPush: info\x00"+string(d.key.PublicKey().Bytes())+string(sender.Bytes()), 32)
	key, _ := hkdf.Key(sha256.New, secret, body[:saltEnd], "Content-Encoding: aes128gcm\x00", 16)
	nonce, _ := hkdf.Key(sha256.New, secret, body[:saltEnd], "Content-Encoding: nonce\x00", 12)
	block, _ := aes.NewCipher(key)
	gcm, _ := cipher.NewGCM(block)
	padded, err := gcm.Open(nil, nonce, body[keyEnd:], nil)
	plain, last := bytes.CutSuffix(bytes.TrimRight(padded, "\x00"), []byte{2})
	if err == nil && !last {
		err = errors.New("the record is not marked as the last")
	}
	return plain, err
}
