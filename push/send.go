package push

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	webpush "github.com/SherClockHolmes/webpush-go"
)

const (
	sendTimeout = 15 * time.Second
	// recordSize fits the longest link. Firefox on Android refuses the library's default of 4096.
	recordSize = 2048
	// tokenUse is how long a VAPID token, which lasts 12 hours, is used. Apple allows a new one at most hourly.
	tokenUse  = 6 * time.Hour
	maxReason = 200
	// anonymous stands in where the app's origin is one that Apple refuses. The library adds "mailto:".
	anonymous = "perch@example.com"
)

// sender makes one attempt at one push.
type sender struct {
	client *http.Client

	mu     sync.Mutex
	tokens map[tokenKey]token
}

type tokenKey struct{ key, audience, subject string }

type token struct {
	header string
	until  time.Time
}

func newSender(transport http.RoundTripper) *sender {
	return &sender{tokens: map[tokenKey]token{}, client: &http.Client{Transport: transport, Timeout: sendTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

// answer is a push service's word, or the lack of one.
type answer struct {
	Outcome
	gone       bool
	retryAfter time.Duration
}

func (s *sender) send(ctx context.Context, sub Subscription, n note, machine string) answer {
	body, err := n.payload(sub.Origin, machine)
	if err != nil {
		return answer{Outcome: n.outcome(Refused, err.Error())}
	}
	response, err := webpush.SendNotificationWithContext(ctx, body,
		&webpush.Subscription{Endpoint: sub.Endpoint, Keys: webpush.Keys{Auth: sub.Keys.Auth, P256dh: sub.Keys.P256DH}},
		&webpush.Options{
			HTTPClient: signedAs{s, sub}, Subscriber: subjectFor(sub.Origin), VAPIDPublicKey: sub.VAPID.Public,
			VAPIDPrivateKey: sub.VAPID.Private, RecordSize: recordSize, Topic: n.topic(machine),
			Urgency: n.kind.urgency, TTL: max(1, int(n.timeLeft().Seconds())),
		})
	if failure, ok := errors.AsType[*url.Error](err); ok { // Its own text has the endpoint, which is a secret.
		return answer{
			Outcome: n.outcome(Retrying, "The push service cannot be reached: "+oneLine(failure.Err.Error())+"."),
		}
	} else if err != nil {
		return answer{Outcome: n.outcome(Refused, "The push could not be made: "+err.Error()+".")}
	}
	defer response.Body.Close()
	words, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10))
	reason := strings.TrimSpace(fmt.Sprintf("The push service answered %d %s", response.StatusCode,
		cmp.Or(reasonIn(words), http.StatusText(response.StatusCode))))
	switch status := response.StatusCode; {
	case status/100 == 2:
		return answer{Outcome: n.outcome(Sent, "")}
	case status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= 500:
		return answer{Outcome: n.outcome(Retrying, reason), retryAfter: retryAfter(response.Header.Get("Retry-After"))}
	default:
		return answer{Outcome: n.outcome(Refused, reason), gone: status == http.StatusNotFound ||
			status == http.StatusGone}
	}
}

// signedAs is a webpush.HTTPClient that sends one VAPID token for tokenUse, where the library signs one for each push.
type signedAs struct {
	*sender
	sub Subscription
}

func (s signedAs) Do(r *http.Request) (*http.Response, error) {
	// The wall clock runs during sleep.
	key, now := tokenKey{s.sub.VAPID.Public, r.URL.Host, s.sub.Origin}, time.Now().Round(0)
	s.mu.Lock()
	for key, t := range s.tokens {
		if now.After(t.until) {
			delete(s.tokens, key)
		}
	}
	if _, kept := s.tokens[key]; !kept {
		s.tokens[key] = token{r.Header.Get("Authorization"), now.Add(tokenUse)}
	}
	r.Header.Set("Authorization", s.tokens[key].header)
	s.mu.Unlock()
	return s.client.Do(r)
}

// subjectFor is a VAPID subject that Apple accepts: no address, and no name that is only local.
func subjectFor(origin string) string {
	u, err := url.Parse(origin)
	if err != nil || u.Scheme != "https" {
		return anonymous
	}
	labels := strings.Split(u.Hostname(), ".")
	if _, err := netip.ParseAddr(u.Hostname()); err == nil || len(labels) == 1 ||
		slices.Contains([]string{"localhost", "local", "invalid"}, labels[len(labels)-1]) {
		return anonymous
	}
	return "https://" + u.Hostname()
}

// reasonIn reads Apple's and Mozilla's JSON, and Google's plain text.
func reasonIn(body []byte) string {
	var fields struct{ Reason, Message string }
	_ = json.Unmarshal(body, &fields)
	return oneLine(cmp.Or(fields.Reason, fields.Message, string(body)))
}

func oneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.Join(words, " "))
	return string(line[:min(len(line), maxReason)])
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}
