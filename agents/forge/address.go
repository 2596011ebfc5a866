package forge

import (
	"cmp"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"perch/agents"
)

var scpLike = regexp.MustCompile(`^([^@/:]+@)?([^/:]+):/?([^/].*)$`)

// parseRemote reads a git address. It is nil for a local path.
func parseRemote(address string) *url.URL {
	if !strings.Contains(address, "://") {
		address = scpLike.ReplaceAllString(address, "ssh://$2/$3")
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return nil
	}
	u.Host, u.Path = strings.ToLower(u.Host), strings.TrimSuffix(strings.TrimRight(u.Path, "/"), ".git")
	return u
}

func isWeb(u *url.URL) bool { return u.Scheme == "https" || u.Scheme == "http" }

// WebPage is where a remote most likely has its page, with no password in it. It is empty for a local path.
func WebPage(address string) string {
	u := parseRemote(address)
	if u == nil {
		return ""
	} else if !isWeb(u) {
		u.Scheme, u.Host = "https", u.Hostname()
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

// nameOn is the repository that an address names on the forge at root.
func nameOn(root *url.URL, address string) (name Name, on bool) {
	u := parseRemote(address)
	if u == nil {
		return name, false
	}
	path := u.Path
	if isWeb(u) {
		path, on = strings.CutPrefix(path, root.Path)
		on = on && u.Host == root.Host
	} else {
		on = strings.TrimPrefix(u.Hostname(), "ssh.") == root.Hostname()
	}
	name.Owner, name.Repo, _ = strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return name, on && name.Owner != "" && name.Repo != "" && !strings.Contains(name.Repo, "/")
}

var tailnetRange = netip.MustParsePrefix("100.64.0.0/10")

// cleanRoot takes a forge's address as a person types it.
func cleanRoot(typed string) (*url.URL, error) {
	typed = cmp.Or(strings.TrimSpace(typed), gitHubHost)
	if !strings.Contains(typed, "://") {
		typed = "https://" + typed
	}
	u := parseRemote(typed)
	if u == nil || !isWeb(u) {
		return nil, agents.Problemf(agents.CodeInvalid, "That is not a forge's address.").
			WithRemedy("Give the address of its front page, such as https://github.com.")
	}
	if strings.TrimPrefix(u.Host, "www.") == gitHubHost {
		return &url.URL{Scheme: "https", Host: gitHubHost}, nil
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	near := ip.IsLoopback() || ip.IsPrivate() || tailnetRange.Contains(ip) ||
		strings.HasSuffix(u.Hostname(), ".ts.net") || !strings.ContainsAny(u.Hostname(), ".:")
	if u.Scheme == "http" && !near {
		return nil, agents.Problemf(agents.CodeInvalid, "The token would cross the internet unencrypted.").
			WithRemedy("Use the forge's https address.")
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}, nil
}
