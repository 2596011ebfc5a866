package telegram

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"perch/agents"
)

const (
	callLimit     = 15 * time.Second
	transferLimit = 5 * time.Minute
	maxDownload   = 20 << 20
	maxUpload     = 50_000_000
)

// client is the library's bot, with the two requests that the library does not export.
type client struct {
	*bot.Bot
	base  string
	route *route
}

func newClient(base, token string) *client {
	c := &client{base: base, route: newRoute()}
	// It fails only for an empty token.
	c.Bot, _ = bot.New(token, bot.WithServerURL(base), bot.WithSkipGetMe(), bot.WithHTTPClient(time.Minute, c.route),
		bot.WithErrorsHandler(func(error) {}))
	return c
}

// call makes one of the library's calls within the limit for a small request.
func call[P, R any](ctx context.Context, method func(context.Context, P) (R, error), params P) (R, error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	return method(ctx, params)
}

func (c *client) username(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	me, err := c.GetMe(ctx)
	if err != nil {
		return "", err
	}
	return me.Username, nil
}

// updates confirms all before offset. The library's own loop confirms an update before it is handled, so a crash
// would lose it.
func (c *client) updates(ctx context.Context, offset int64, wait time.Duration) ([]models.Update, error) {
	ctx, cancel := context.WithTimeout(ctx, wait+callLimit)
	defer cancel()
	query := fmt.Sprintf(`{"offset":%d,"timeout":%.0f,"allowed_updates":["message","callback_query"]}`,
		offset, wait.Seconds())
	status, body, err := c.fetch(ctx, http.MethodPost, c.base+"/bot"+c.Token()+"/getUpdates", []byte(query))
	if err != nil {
		return nil, err
	}
	var reply struct {
		OK          bool
		Description string
		Result      []json.RawMessage
		Parameters  struct {
			RetryAfter int `json:"retry_after"`
		}
	}
	if err := json.Unmarshal(body, &reply); err != nil || !reply.OK {
		if status == http.StatusTooManyRequests {
			return nil, &bot.TooManyRequestsError{Message: "too many requests", RetryAfter: reply.Parameters.RetryAfter}
		} else if known := map[int]error{401: bot.ErrorUnauthorized, 409: bot.ErrorConflict}[status]; known != nil {
			return nil, fmt.Errorf("%w, %s", known, reply.Description)
		}
		return nil, fmt.Errorf("status %d %s", status, reply.Description)
	}
	updates := make([]models.Update, len(reply.Result))
	for i, raw := range reply.Result {
		if json.Unmarshal(raw, &updates[i]) != nil {
			var head struct {
				ID int64 `json:"update_id"`
			}
			_ = json.Unmarshal(raw, &head) // An update that cannot be read is skipped by its id.
			updates[i] = models.Update{ID: head.ID}
		}
	}
	return updates, nil
}

func (c *client) download(ctx context.Context, id string) ([]byte, error) {
	file, err := call(ctx, c.GetFile, &bot.GetFileParams{FileID: id})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	status, body, err := c.fetch(ctx, http.MethodGet, c.FileDownloadLink(file), nil)
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("status %d", status)
	}
	return body, err
}

func (c *client) fetch(ctx context.Context, method, url string, query []byte) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(query))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.route.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, agents.MaxUploadBytes))
	return response.StatusCode, body, err
}

// route reaches Telegram over HTTP/1, where a request that times out takes its connection with it. After a failure it
// drops the idle ones too, and switches between IPv4 first and the system's order, so a half-working path is left.
type route struct {
	transport *http.Transport
	ipv4First atomic.Bool
}

func newRoute() *route {
	r, dialer := &route{}, &net.Dialer{Timeout: 5 * time.Second}
	r.transport = &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if r.ipv4First.Load() {
				if conn, err := dialer.DialContext(ctx, "tcp4", address); err == nil {
					return conn, nil
				}
			}
			return dialer.DialContext(ctx, network, address)
		}}
	return r
}

// Do follows no redirect, and its errors do not quote the URL, which holds the token.
func (r *route) Do(request *http.Request) (*http.Response, error) {
	was := r.ipv4First.Load()
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		r.ipv4First.Store(!was)
		r.transport.CloseIdleConnections()
	}
	return response, err
}

// refused reports whether Telegram has said no for good. A timeout, a 429 or a 5xx says nothing of what it accepts.
func refused(err error) bool {
	return errors.Is(err, bot.ErrorBadRequest) || errors.Is(err, bot.ErrorForbidden) ||
		errors.Is(err, bot.ErrorNotFound) || bot.IsMigrateError(err)
}

// retryAfter is how long a 429 says to wait, and zero for any other error.
func retryAfter(err error) time.Duration {
	if limited, ok := errors.AsType[*bot.TooManyRequestsError](err); ok {
		return time.Duration(max(limited.RetryAfter, 1)) * time.Second
	}
	return 0
}

// quoted matches a token, and the library's quotation of a body that it cannot read, which may echo the request.
var quoted = regexp.MustCompile(tokenShape.String() + `|(?s:error decode response.*)`)

func redacted(err error) string { return quoted.ReplaceAllString(err.Error(), "[hidden]") }

func warn(ctx context.Context, what string, err error) {
	if err != nil && ctx.Err() == nil {
		slog.Warn("telegram: "+what, "err", redacted(err))
	}
}

func explain(err error) *agents.Problem {
	switch {
	case errors.Is(err, bot.ErrorUnauthorized):
		return agents.Problemf("bad_token", "Telegram does not accept the bot's token.").
			WithRemedy("Get the current one from @BotFather, with /token.")
	case errors.Is(err, bot.ErrorConflict) && strings.Contains(err.Error(), "webhook"):
		return agents.Problemf("webhook_set",
			"This bot delivers its messages to a webhook, so perch cannot poll for them.").
			WithRemedy("Make a bot for perch alone, or delete the webhook.")
	case errors.Is(err, bot.ErrorConflict):
		return agents.Problemf("second_poller",
			"Another program is polling with this bot's token, and takes some of its messages.").
			WithRemedy("Give each machine a bot of its own. If you know of no other, revoke the token with @BotFather.")
	}
	return &agents.Problem{
		Code: agents.CodeUnavailable, Detail: "Telegram cannot be reached: " + redacted(err) + ".",
		Remedy: "Check this machine's internet connection.",
	}
}
