package machinecmd

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"perch/agents/feature"
	"perch/cmd/perch/cli"
	"perch/node/lan"
)

func (g Commands) LAN() *cobra.Command {
	root := &cobra.Command{Use: "lan", Short: "Show the door for devices with no Tailscale", Args: cli.Takes(0, 0)}
	asJSON := root.PersistentFlags().Bool("json", false, "print JSON")
	root.RunE = func(cmd *cobra.Command, _ []string) error { return callLAN(cmd, g, lan.GetLAN, struct{}{}, *asJSON) }

	on := &cobra.Command{
		Use: "on", Short: "Turn it on with a new PIN, typed or from stdin, and sign every device out",
		Args: cli.Takes(0, 0),
	}
	port := on.Flags().Int("port", 0, fmt.Sprintf("its port (default: the last one, at first %d)", lan.DefaultPort))
	on.RunE = func(cmd *cobra.Command, _ []string) error {
		pin, err := readPIN(cmd)
		if err != nil {
			return err
		}
		return callLAN(cmd, g, lan.TurnLANOn,
			feature.Body[lan.LANSettings]{Body: lan.LANSettings{PIN: pin, Port: *port}}, *asJSON)
	}
	root.AddCommand(on,
		&cobra.Command{Use: "off", Short: "Turn it off, and forget its PIN and devices", Args: cli.Takes(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error {
				return callLAN(cmd, g, lan.TurnLANOff, struct{}{}, *asJSON)
			}},
		&cobra.Command{Use: "unlock", Short: "Take PINs again after too many wrong ones", Args: cli.Takes(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error {
				return callLAN(cmd, g, lan.UnlockLAN, struct{}{}, *asJSON)
			}},
		&cobra.Command{Use: "revoke ID", Short: "Sign a device out", Args: cli.Takes(1, 1),
			RunE: func(cmd *cobra.Command, args []string) error {
				return callLAN(cmd, g, lan.RevokeLANDevice, lan.RevokeLANDeviceRequest{ID: args[0]}, *asJSON)
			}},
	)
	return root
}

func callLAN[In any](cmd *cobra.Command, g Commands, e feature.Endpoint[In, lan.LANStatus], in In, asJSON bool) error {
	var status lan.LANStatus
	if err := e.Call(cmd.Context(), g, in, &status); err != nil {
		return err
	} else if asJSON {
		return cli.PrintJSON(cmd, status)
	}
	sayLAN(cmd.OutOrStdout(), status)
	return nil
}

// readPIN takes no argument, which other users and the shell's history would see.
func readPIN(cmd *cobra.Command) (string, error) {
	if !cli.IsTerminal(cmd.InOrStdin()) {
		line, err := bufio.NewReader(io.LimitReader(cmd.InOrStdin(), 100)).ReadString('\n')
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return line, err
	}
	var typed []string
	for _, prompt := range []string{"PIN (6 to 12 digits): ", "Once more: "} {
		fmt.Fprint(cmd.ErrOrStderr(), prompt)
		pin, err := term.ReadPassword(int(os.Stdin.Fd()))
		fmt.Fprintln(cmd.ErrOrStderr())
		if err != nil {
			return "", err
		}
		typed = append(typed, strings.Join(strings.Fields(string(pin)), ""))
	}
	if typed[0] != typed[1] {
		return "", errors.New("the two PINs differ; nothing was changed")
	}
	return typed[0], nil
}

func sayLAN(w io.Writer, s lan.LANStatus) {
	if !s.On {
		cli.Say(w, "The LAN door is off. `perch lan on` opens it.")
		return
	}
	for _, address := range s.URLs {
		cli.Say(w, "Address: %s", address)
	}
	if s.Fingerprint != "" {
		cli.Say(w,
			"SHA-256: %s\n  The browser warns about the certificate. Give the PIN only if it has this fingerprint.",
			s.Fingerprint)
	}
	for _, device := range s.Devices {
		cli.Say(w, "Device:  %s  %s, from %s on %s", device.ID, device.Name, device.Address,
			device.SignedIn.Local().Format(time.DateOnly))
	}
	if s.LockedUntil != nil {
		cli.Say(w, "Locked:  until %s, after %d wrong PINs. `perch lan unlock` lifts that.",
			s.LockedUntil.Local().Format(time.TimeOnly), s.Failures)
	}
	if s.Problem != nil {
		cli.Say(w, "Problem: %s\n  Remedy: %s", s.Problem.Detail, s.Problem.Remedy)
	}
}
