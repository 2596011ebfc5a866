package fleet

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"perch/agents"
	"perch/node/status"
)

// CodeNoAnswer refuses to add a device that does not answer the hello.
const CodeNoAnswer = "no_answer"

// Add confirms the machine with a name, whoever owns it. The name may be short, full, an address
// or a pasted link. It is only ever looked up among the tailnet's devices.
func (f *Fleet) Add(ctx context.Context, name string) error {
	view, err := f.config.Tailnet.View(ctx)
	if err != nil || !view.MagicDNS {
		return &agents.Problem{Code: agents.CodeUnavailable,
			Detail: "This machine is not on a tailnet with MagicDNS, so it has no fleet.",
			Remedy: "Run `perch status` on it to see why."}
	}
	host := hostIn(name)
	named := func(p status.Peer) bool {
		return host == p.DNSName || host == shortName(p.DNSName) || host == p.Address.String()
	}
	if named(view.Self) {
		return nil
	}
	i := slices.IndexFunc(view.Peers, named)
	if i < 0 {
		return &agents.Problem{Code: agents.CodeNotFound,
			Detail: fmt.Sprintf("This machine sees no device named %q on its tailnet.", host),
			Remedy: "Use the name that `perch status` prints there, and check that the access policy lets " +
				"the two reach each other."}
	}
	peer := view.Peers[i]
	hello, err := f.greet(ctx, view.Scheme, peer)
	if err != nil {
		return &agents.Problem{Code: CodeNoAnswer,
			Detail: fmt.Sprintf("No perch answers at %s: %v.", peer.DNSName, err),
			Remedy: "Start perch there. It joins the tailnet under a name of its own, which `perch status` prints."}
	}
	defer signal(f.stale) // The peer may have changed while it was greeted.
	return f.change(ctx, func() error {
		f.admit(view, peer, hello).confirm()
		t := &target{}
		t.update(peer, relationOf(view.Self, peer), true)
		t.finish(true)
		f.targets[peer.ID] = t
		return nil
	})
}

// hostIn is the host of what a person typed or pasted.
func hostIn(name string) string {
	name = strings.ToLower(strings.Trim(name, " \t\r\n\ufeff"))
	if !strings.Contains(name, "://") {
		name = "https://" + name
	}
	link, err := url.Parse(name)
	if err != nil {
		return strings.TrimPrefix(name, "https://")
	}
	return strings.TrimSuffix(link.Hostname(), ".")
}

// Decide confirms or ignores a listed machine.
func (f *Fleet) Decide(ctx context.Context, id string, trust bool) error {
	return f.change(ctx, func() error {
		m := f.saved.Machines[id]
		switch {
		case id == f.saved.Self:
			return &agents.Problem{
				Code: agents.CodeInvalid, Detail: "A machine always trusts itself.",
				Remedy: "Ignore it on the other machines.",
			}
		case m == nil || !m.listed():
			return &agents.Problem{
				Code: agents.CodeNotFound, Detail: "This machine does not list that one.", Remedy: "Add it by name.",
			}
		case !trust:
			m.Decision = TrustIgnored
		default:
			m.confirm()
		}
		return nil
	})
}
