package account

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unicode"

	sockets "github.com/shirou/gopsutil/v4/net"

	"perch/agents"
)

// parsePaste reads a bare code, code#state, or a callback's address or query. state is the one that the login sent.
func parsePaste(text, state string) (url.Values, error) {
	// A terminal or a message may have wrapped it.
	text = strings.Trim(strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || !unicode.IsGraphic(r)
	}), ""), `"'<>`)
	code, given, _ := strings.Cut(text, "#")
	values := url.Values{"code": {code}, "state": {given}}
	if _, query, found := strings.Cut(code, "?"); found || strings.Contains(code, "://") {
		values, _ = url.ParseQuery(query)
	} else if strings.HasPrefix(code, "code=") || strings.Contains(code, "&code=") {
		values, _ = url.ParseQuery(code)
	}
	code, given = values.Get("code"), values.Get("state")
	switch {
	case values.Has("error"):
		return nil, agents.Problemf(agents.CodeInvalid, "The sign-in page refused: %.200s.",
			cmp.Or(values.Get("error_description"), values.Get("error"))).WithRemedy("Open the link again.")
	case values.Has("code_challenge"):
		return nil, agents.Problemf(agents.CodeInvalid, "That is the link to the sign-in page.").
			WithRemedy("Open it, sign in, and paste what you get at the end.")
	case code == "" || strings.ContainsFunc(code+given, unicode.IsControl):
		return nil, agents.Problemf(agents.CodeInvalid, "There is no code in that.").
			WithRemedy("Paste the code that the page shows, or the whole address of the last page.")
	case given != "" && state != "" && given != state:
		return nil, agents.Problemf(agents.CodeInvalid, "That code is cut short, or belongs to another sign-in.").
			WithRemedy("Open the link again, and paste all of what it gives.")
	}
	values.Set("state", cmp.Or(given, state))
	return values, nil
}

// loopbackCallback is where a sign-in page sends the browser, if that is on the machine itself.
func loopbackCallback(link *url.URL) *url.URL {
	callback, err := url.Parse(link.Query().Get("redirect_uri"))
	if err != nil || callback.Scheme != "http" || !isLoopback(callback.Hostname()) {
		return nil
	}
	return callback
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// paste gives the command its code. A repeat does nothing.
func (l *login) paste(ctx context.Context, text string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.state.State == loginFinishing {
		return nil
	}
	if l.state.State != loginWaiting || l.state.Paste == "" {
		return agents.Problemf(agents.CodeInvalid, "This sign-in is not waiting for a code.").
			WithRemedy("Follow the steps that it shows, or start it again.")
	}
	values, err := parsePaste(text, l.link.Query().Get("state"))
	if err != nil {
		return err
	}
	if callback := loopbackCallback(l.link); callback != nil {
		callback.Host = listenerOf(l.group, callback.Port())
		if callback.Host == "" {
			return agents.Problemf(codeLoginFailed, "The login command is not listening for its callback.").
				WithRemedy("Start the sign-in again.")
		}
		callback.RawQuery = values.Encode()
		go relay(ctx, callback)
	} else if _, err := l.stdin.WriteString(strings.TrimSuffix(values.Get("code")+"#"+values.Get("state"),
		"#") + "\n"); err != nil {
		return agents.Problemf(codeLoginFailed, "The login command has ended.").WithRemedy("Start the sign-in again.")
	}
	l.pasted, l.state.State = []string{values.Get("code")}, loginFinishing
	l.stuck.Reset(stuckAfter)
	l.changed()
	return nil
}

// listenerOf is the loopback address at which a process of the group listens on the port, or empty.
func listenerOf(group int, port string) string {
	all, _ := sockets.Connections("tcp")
	i := slices.IndexFunc(all, func(c sockets.ConnectionStat) bool {
		if c.Status != "LISTEN" || c.Pid <= 0 || strconv.Itoa(int(c.Laddr.Port)) != port {
			return false
		}
		owner, err := syscall.Getpgid(int(c.Pid))
		return err == nil && owner == group
	})
	if i < 0 {
		return ""
	}
	if ip := all[i].Laddr.IP; isLoopback(ip) {
		return net.JoinHostPort(ip, port)
	}
	return net.JoinHostPort("127.0.0.1", port)
}

// relay makes the request that the person's browser could not. It follows redirects within the command's own server,
// which may wait for that, and reads nothing of the replies: how the command ends is the outcome.
func relay(ctx context.Context, callback *url.URL) {
	client := http.Client{Timeout: stuckAfter, Transport: &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			if len(earlier) > 3 || !isLoopback(next.URL.Hostname()) || next.URL.Port() != callback.Port() {
				return http.ErrUseLastResponse
			}
			next.URL.Host = callback.Host
			return nil
		}}
	if request, err := http.NewRequestWithContext(ctx, http.MethodGet, callback.String(), nil); err == nil {
		if response, err := client.Do(request); err == nil {
			response.Body.Close()
		}
	}
}
