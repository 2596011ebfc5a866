package host

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// The names of the grants.
const (
	GrantLid      = "lid"
	GrantPowerOff = "power-off"
)

func grantRemedy(name string) string {
	return "Run `perch install --grant " + name + "` on the machine."
}

// Grant is a system file that gives one user one privilege.
type Grant struct {
	Name, Purpose string
	Path, Content string
	system        System
}

// plainLogin is a login that means itself in a sudoers line and in a polkit rule.
var plainLogin = regexp.MustCompile(`^[a-z_][A-Za-z0-9_.@-]*$`)

// Grant describes a grant to a user, and adds nothing.
func (s System) Grant(name, login string) (Grant, error) {
	g := Grant{Name: strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-"), system: s}
	var commands, actions []string
	switch g.Name {
	case GrantLid:
		g.Purpose, commands, actions = "keep working with the lid shut", []string{macDisableSleep, macEnableSleep},
			[]string{"inhibit-handle-lid-switch", "inhibit-block-sleep", "inhibit-block-idle"}
	case GrantPowerOff:
		g.Purpose, commands, actions = "power off when it stays too hot", []string{macPowerOff},
			[]string{"power-off", "power-off-multiple-sessions"}
	default:
		return g, fmt.Errorf("there is no grant %.40q; use %s or %s", name, GrantLid, GrantPowerOff)
	}
	if !plainLogin.MatchString(login) {
		return g, fmt.Errorf("the login %q cannot be written safely in a grant; write the rule by hand", login)
	}
	file := fmt.Sprintf("perch-%s-%s", g.Name, strings.ReplaceAll(login, ".", "_")) // sudo skips a name with a dot.
	if s.mac() {
		g.Path, g.Content = "/etc/sudoers.d/"+file, fmt.Sprintf("%s ALL=(root) NOPASSWD: %s\n", login,
			strings.Join(commands, ", "))
		return g, nil
	}
	for i, action := range actions {
		actions[i] = `    "org.freedesktop.login1.` + action + `"`
	}
	g.Path, g.Content = "/etc/polkit-1/rules.d/50-"+file+".rules",
		fmt.Sprintf(`polkit.addRule(function (action, subject) {
  var allowed = [
%s
  ];
  if (subject.user === %q && allowed.indexOf(action.id) >= 0) return polkit.Result.YES;
});
`, strings.Join(actions, ",\n"), login)
	return g, nil
}

// Add writes the grant through sudo, which may ask for a password on the terminal.
func (g Grant) Add(ctx context.Context) error {
	draft, err := os.CreateTemp("", "perch-grant")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if _, err := draft.WriteString(g.Content); err != nil {
		return err
	}
	mode := "0644"
	if g.system.mac() {
		// A faulty file would break sudo itself.
		if err := g.asRoot(ctx, "/usr/sbin/visudo", "-cf", draft.Name()); err != nil {
			return err
		}
		mode = "0440"
	}
	return g.asRoot(ctx, "install", "-o", "0", "-g", "0", "-m", mode, draft.Name(), g.Path)
}

// Remove deletes the grant through sudo.
func (g Grant) Remove(ctx context.Context) error { return g.asRoot(ctx, "rm", "-f", g.Path) }

func (g Grant) asRoot(ctx context.Context, args ...string) error {
	cmd, err := g.system.command(ctx, append([]string{"sudo"}, args...)...)
	if err != nil {
		return err
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return failure("sudo", string(output), err)
	}
	return nil
}
