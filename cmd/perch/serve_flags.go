package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"tailscale.com/tailcfg"
	"tailscale.com/util/dnsname"

	"perch/node/tailnet"
)

type serveFlags struct {
	hostname    string
	localPort   int
	owners      []string
	tags        []string
	authKeyFile pathFlag
	controlURL  string
	uploadLogs  bool
	verbose     bool
	telegramAPI string

	idleTimeout time.Duration
	holdFor     time.Duration
	maxAgents   int
}

func (f *serveFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.hostname, "hostname", defaultHostname(), "this machine's `name` on the tailnet")
	flags.IntVar(&f.localPort, "local-port", 7717, "the `port` on localhost; 0 picks a free one")
	flags.StringSliceVar(&f.owners, "owner", nil,
		"a tailnet `login` to admit besides the machine's own user; repeatable")
	flags.StringSliceVar(&f.tags, "tag", nil, "a `tag` to ask for when joining; repeatable")
	flags.Var(&f.authKeyFile, "authkey-file", "a file with a Tailscale auth key, in place of TS_AUTHKEY")
	flags.StringVar(&f.controlURL, "control-url", "", "the control server's `URL`, in place of TS_CONTROL_URL")
	flags.BoolVar(&f.uploadLogs, "upload-logs", false, "send Tailscale's own logs to Tailscale, for its support")
	flags.StringVar(&f.telegramAPI, "telegram-api", "https://api.telegram.org", "the base `URL` of Telegram's Bot API")
	flags.BoolVar(&f.verbose, "verbose", false, "log details, Tailscale's too")
	flags.DurationVar(&f.idleTimeout, "idle-timeout", 10*time.Minute, "how long an idle agent keeps its process")
	flags.DurationVar(&f.holdFor, "hold-for", 10*time.Minute,
		"how long agents outlive the server, waiting for its restart")
	flags.IntVar(&f.maxAgents, "max-agents", 64, "how many agent processes may run at once")
}

func defaultHostname() string {
	host, _ := os.Hostname()
	return dnsname.SanitizeLabel("perch-" + dnsname.FirstLabel(host))
}

// clean brings what people type to its plain form, or says what is wrong with it.
func (f *serveFlags) clean() error {
	f.hostname = strings.ToLower(strings.TrimSpace(f.hostname))
	if err := dnsname.ValidLabel(f.hostname); err != nil {
		return fmt.Errorf("--hostname: %w; use up to 63 letters, digits and hyphens", err)
	}
	for i, owner := range f.owners {
		f.owners[i] = strings.TrimSpace(owner)
		if f.owners[i] == "" || strings.HasPrefix(f.owners[i], "tag:") || strings.ContainsAny(f.owners[i], " *") {
			return fmt.Errorf("--owner %q is not a login such as you@example.com; admit tags and groups with a grant",
				owner)
		}
	}
	for i, tag := range f.tags {
		f.tags[i] = "tag:" + strings.TrimPrefix(strings.ToLower(strings.TrimSpace(tag)), "tag:")
		if err := tailcfg.CheckTag(f.tags[i]); err != nil {
			return fmt.Errorf("--tag %q: %w", tag, err)
		}
	}
	f.controlURL = strings.TrimRight(strings.TrimSpace(cmp.Or(f.controlURL, os.Getenv("TS_CONTROL_URL"))), "/")
	if u, err := url.Parse(f.controlURL); f.controlURL != "" &&
		(err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http")) {
		return fmt.Errorf("the control URL %q must look like https://control.example.com", f.controlURL)
	}
	f.telegramAPI = strings.TrimRight(strings.TrimSpace(f.telegramAPI), "/")
	if u, err := url.Parse(f.telegramAPI); err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http") {
		return fmt.Errorf("--telegram-api %q must look like https://api.telegram.org", f.telegramAPI)
	}
	switch {
	case f.localPort < 0 || f.localPort > 65535:
		return errors.New("--local-port must be from 0 to 65535")
	case f.idleTimeout < 0 || f.holdFor < 0:
		return errors.New("--idle-timeout and --hold-for cannot be negative")
	case f.maxAgents < 1:
		return errors.New("--max-agents must be at least 1")
	}
	return nil
}

func (f *serveFlags) tailnet() tailnet.Config {
	return tailnet.Config{
		Hostname: f.hostname, ControlURL: f.controlURL, Owners: f.owners, Tags: f.tags, UploadLogs: f.uploadLogs,
		AuthKey: tailnet.TakeAuthKey(), AuthKeyFile: string(f.authKeyFile),
	}
}
