package botapi

import (
	"context"
	"errors"
	"log/slog"
	"regexp"
	"strings"
	"time"

	"github.com/go-telegram/bot"

	"perch/agents"
)

// TokenShape matches a bot's token.
var TokenShape = regexp.MustCompile(`\d{3,20}:[\w-]{20,}`)

// Refused reports whether Telegram has said no for good. A timeout, a 429 or a 5xx says nothing of what it accepts.
func Refused(err error) bool {
	return errors.Is(err, bot.ErrorBadRequest) || errors.Is(err, bot.ErrorForbidden) ||
		errors.Is(err, bot.ErrorNotFound) || bot.IsMigrateError(err)
}

// RetryAfter is how long a 429 says to wait, and zero for any other error.
func RetryAfter(err error) time.Duration {
	if limited, ok := errors.AsType[*bot.TooManyRequestsError](err); ok {
		return time.Duration(max(limited.RetryAfter, 1)) * time.Second
	}
	return 0
}

// quoted matches a token, and the library's quotation of a body that it cannot read, which may echo the request.
var quoted = regexp.MustCompile(TokenShape.String() + `|(?s:error decode response.*)`)

// Redacted is an error's text without the token.
func Redacted(err error) string { return quoted.ReplaceAllString(err.Error(), "[hidden]") }

// Warn logs an error, if there is one and ctx has not ended.
func Warn(ctx context.Context, what string, err error) {
	if err != nil && ctx.Err() == nil {
		slog.Warn("telegram: "+what, "err", Redacted(err))
	}
}

// Explain says why the bot cannot be used, and what to do.
func Explain(err error) *agents.Problem {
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
		Code: agents.CodeUnavailable, Detail: "Telegram cannot be reached: " + Redacted(err) + ".",
		Remedy: "Check this machine's internet connection.",
	}
}
