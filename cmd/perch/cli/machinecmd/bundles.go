package machinecmd

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/feature"
	"perch/agents/travel"
	"perch/cmd/perch/cli"
)

func (g Commands) exportBundle(cmd *cobra.Command, args []string) error {
	s, err := g.Session(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	download := func(to io.Writer) error {
		return s.Server.Do(cmd.Context(), http.MethodGet, feature.Prefix+"/sessions/"+s.ID+"/bundle", nil, to)
	}
	if len(args) == 1 && cli.IsTerminal(cmd.OutOrStdout()) {
		return errors.New("a bundle is not text; name a file after --bundle")
	} else if len(args) == 1 || args[1] == "-" {
		return download(cmd.OutOrStdout())
	}
	var path cli.Path
	if err := path.Set(args[1]); err != nil {
		return err
	}
	file, err := os.OpenFile(string(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("%w; name a new file", err)
	} else if err := errors.Join(download(file), file.Sync(), file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return fmt.Errorf("no bundle was written: %w", err)
	}
	cli.Say(cmd.OutOrStdout(), "Written to %s", path)
	return nil
}

// kindOf tells a bundle, and an export that is only for reading, from anything else.
func kindOf(path string) (isBundle, isText bool) {
	file, err := os.Open(path)
	if err != nil {
		return false, false
	}
	defer file.Close()
	start := make([]byte, 11)
	_, _ = file.ReadAt(start, 0) // A shorter file is none of them.
	return string(start[:2]) == "\x1f\x8b", string(start) == `{"session":` || string(start[:2]) == "# "
}

func (g Commands) importBundle(cmd *cobra.Command, in travel.BundleFile, asJSON bool) error {
	var reply agents.Reply
	request := feature.Body[travel.BundleFile]{Body: in}
	if err := travel.ImportBundle.Call(cli.Unhurried(cmd.Context()), g, request, &reply); err != nil {
		return err
	} else if asJSON {
		return cli.PrintJSON(cmd, reply)
	}
	cli.Say(cmd.OutOrStdout(), "%s works in %s.", reply.Session.ID, reply.Session.Spec.Dir)
	return nil
}
