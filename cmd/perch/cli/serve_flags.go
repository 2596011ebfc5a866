package cli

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

type ServeFlags struct {
	Hostname    string
	LocalPort   int
	Owners      []string
	Tags        []string
	AuthKeyFile Path
	TLSCert     Path
	TLSKey      Path
	ControlURL  string
	UploadLogs  bool
	Verbose     bool
	TelegramAPI string

	IdleTimeout time.Duration
	HoldFor     time.Duration
	MaxAgents   int
}

func (f *ServeFlags) Register(flags *pflag.FlagSet) {
	flags.StringVar(&f.Hostname, "hostname", defaultHostname(), "this machine's `name` on the tailnet")
	flags.IntVar(&f.LocalPort, "local-port", 7717, "the `port` on localhost; 0 picks a free one")
	flags.StringSliceVar(&f.Owners, "owner", nil,
		"a tailnet `login` to admit besides the machine's own user; repeatable")
	flags.StringSliceVar(&f.Tags, "tag", nil, "a `tag` to ask for when joining; repeatable")
	flags.Var(&f.AuthKeyFile, "authkey-file", "a file with a Tailscale auth key, in place of TS_AUTHKEY")
	flags.Var(&f.TLSCert, "tls-cert", "a PEM certificate for this machine's name, where the tailnet issues none")
	flags.Var(&f.TLSKey, "tls-key", "the PEM key of --tls-cert")
	flags.StringVar(&f.ControlURL, "control-url", "", "the control server's `URL`, in place of TS_CONTROL_URL")
	flags.BoolVar(&f.UploadLogs, "upload-logs", false, "send Tailscale's own logs to Tailscale, for its support")
	flags.StringVar(&f.TelegramAPI, "telegram-api", "https://api.telegram.org", "the base `URL` of Telegram's Bot API")
	flags.BoolVar(&f.Verbose, "verbose", false, "log details, Tailscale's too")
	f.IdleTimeout, f.HoldFor = 10*time.Minute, 10*time.Minute
	flags.Var((*Span)(&f.IdleTimeout), "idle-timeout", "how long an idle agent keeps its process")
	flags.Var((*Span)(&f.HoldFor), "hold-for", "how long agents outlive the server, waiting for its restart")
	flags.IntVar(&f.MaxAgents, "max-agents", 64, "how many agent processes may run at once")
}

func defaultHostname() string {
	host, _ := os.Hostname()
	return dnsname.SanitizeLabel("perch-" + dnsname.FirstLabel(host))
}

// Clean brings what people type to its plain form, or says what is wrong with it.
func (f *ServeFlags) Clean() error {
	f.Hostname = strings.ToLower(strings.TrimSpace(f.Hostname))
	if err := dnsname.ValidLabel(f.Hostname); err != nil {
		return fmt.Errorf("--hostname: %w; use up to 63 letters, digits and hyphens", err)
	}
	for i, owner := range f.Owners {
		f.Owners[i] = strings.TrimSpace(owner)
		if f.Owners[i] == "" || strings.HasPrefix(f.Owners[i], "tag:") || strings.ContainsAny(f.Owners[i], " *") {
			return fmt.Errorf("--owner %q is not a login such as you@example.com; admit tags and groups with a grant",
				owner)
		}
	}
	for i, tag := range f.Tags {
		f.Tags[i] = "tag:" + strings.TrimPrefix(strings.ToLower(strings.TrimSpace(tag)), "tag:")
		if err := tailcfg.CheckTag(f.Tags[i]); err != nil {
			return fmt.Errorf("--tag %q: %w", tag, err)
		}
	}
	f.ControlURL = strings.TrimRight(strings.TrimSpace(cmp.Or(f.ControlURL, os.Getenv("TS_CONTROL_URL"))), "/")
	if u, err := url.Parse(f.ControlURL); f.ControlURL != "" &&
		(err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http")) {
		return fmt.Errorf("the control URL %q must look like https://control.example.com", f.ControlURL)
	}
	f.TelegramAPI = strings.TrimRight(strings.TrimSpace(f.TelegramAPI), "/")
	if u, err := url.Parse(f.TelegramAPI); err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http") {
		return fmt.Errorf("--telegram-api %q must look like https://api.telegram.org", f.TelegramAPI)
	}
	switch {
	case (f.TLSCert == "") != (f.TLSKey == ""):
		return errors.New("give --tls-cert and --tls-key together; they may name one file")
	case f.LocalPort < 0 || f.LocalPort > 65535:
		return errors.New("--local-port must be from 0 to 65535")
	case f.MaxAgents < 1:
		return errors.New("--max-agents must be at least 1")
	}
	return nil
}

func (f *ServeFlags) Tailnet() tailnet.Config {
	return tailnet.Config{
		Hostname: f.Hostname, ControlURL: f.ControlURL, Owners: f.Owners, Tags: f.Tags, UploadLogs: f.UploadLogs,
		AuthKey: tailnet.TakeAuthKey(), AuthKeyFile: string(f.AuthKeyFile),
		CertFile: string(f.TLSCert), KeyFile: string(f.TLSKey),
	}
}
