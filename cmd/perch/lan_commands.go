package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"perch/node/api"
	"perch/node/lan"
)

func lanCommands(g *globals) []*cobra.Command {
	root := &cobra.Command{Use: "lan", Short: "Show the door for devices with no Tailscale", Args: takes(0, 0)}
	asJSON := root.PersistentFlags().Bool("json", false, "print JSON")
	call := func(cmd *cobra.Command, method, path string, body any) error {
		server, err := g.client()
		if err != nil {
			return err
		}
		var status lan.LANStatus
		if err := server.call(cmd.Context(), method, "/api/v1/lan"+path, body, &status); err != nil {
			return err
		} else if *asJSON {
			return printJSON(cmd, status)
		}
		sayLAN(cmd.OutOrStdout(), status)
		return nil
	}
	root.RunE = func(cmd *cobra.Command, _ []string) error { return call(cmd, "GET", "", nil) }

	on := &cobra.Command{
		Use: "on", Short: "Turn it on with a new PIN, typed or from stdin, and sign every device out",
		Args: takes(0, 0),
	}
	port := on.Flags().Int("port", 0, fmt.Sprintf("its port (default: the last one, at first %d)", lan.DefaultPort))
	on.RunE = func(cmd *cobra.Command, _ []string) error {
		pin, err := readPIN(cmd)
		if err != nil {
			return err
		}
		return call(cmd, "PUT", "", api.LANSettings{PIN: pin, Port: *port})
	}
	root.AddCommand(on,
		&cobra.Command{Use: "off", Short: "Turn it off, and forget its PIN and devices", Args: takes(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error { return call(cmd, "DELETE", "", nil) }},
		&cobra.Command{Use: "unlock", Short: "Take PINs again after too many wrong ones", Args: takes(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error { return call(cmd, "POST", "/unlock", nil) }},
		&cobra.Command{Use: "revoke ID", Short: "Sign a device out", Args: takes(1, 1),
			RunE: func(cmd *cobra.Command, args []string) error {
				return call(cmd, "DELETE", "/devices/"+url.PathEscape(args[0]), nil)
			}},
	)
	return []*cobra.Command{root}
}

// readPIN takes no argument, which other users and the shell's history would see.
func readPIN(cmd *cobra.Command) (string, error) {
	if !isTerminal(cmd.InOrStdin()) {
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
		say(w, "The LAN door is off. `perch lan on` opens it.")
		return
	}
	for _, address := range s.URLs {
		say(w, "Address: %s", address)
	}
	if s.Fingerprint != "" {
		say(w, "SHA-256: %s\n  The browser warns about the certificate. Give the PIN only if it has this fingerprint.",
			s.Fingerprint)
	}
	for _, device := range s.Devices {
		say(w, "Device:  %s  %s, from %s on %s", device.ID, device.Name, device.Address,
			device.SignedIn.Local().Format(time.DateOnly))
	}
	if s.LockedUntil != nil {
		say(w, "Locked:  until %s, after %d wrong PINs. `perch lan unlock` lifts that.",
			s.LockedUntil.Local().Format(time.TimeOnly), s.Failures)
	}
	if s.Problem != nil {
		say(w, "Problem: %s\n  Remedy: %s", s.Problem.Detail, s.Problem.Remedy)
	}
}
