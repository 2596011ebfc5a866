package forge

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"

	"perch/store"
)

// HelperWord, as the first argument, makes the binary a credential helper of git's.
const HelperWord = "git-credential"

// Helper gives git a connection's token, if git asks for that very origin. args are the data folder and git's verb.
func Helper(args []string, in io.Reader, out io.Writer) error {
	if len(args) != 2 || args[1] != "get" {
		return nil
	}
	asked := map[string]string{}
	for lines := bufio.NewScanner(in); lines.Scan() && lines.Text() != ""; {
		key, value, _ := strings.Cut(lines.Text(), "=")
		asked[key] = value
	}
	secrets, err := store.ReadSecrets(args[0])
	if err != nil {
		return err
	}
	for _, c := range stored(secrets) {
		if !strings.EqualFold(asked["host"], c.Host) || !strings.HasPrefix(c.URL, asked["protocol"]+"://") {
			continue
		}
		if c.FromGH {
			if c.Token, err = askGH(context.Background(), os.Environ(), c.Host); err != nil {
				return err
			}
		}
		_, err = fmt.Fprintf(out, "username=%s\npassword=%s\n", url.PathEscape(c.User), c.Token)
	}
	return err
}
