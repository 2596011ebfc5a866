package tailnet

import (
	"context"
	"crypto/tls"
	"fmt"
	"os"
	"time"

	"perch/node/status"
)

// readCertificate stands in for the authority when the owner supplies the certificate.
func (c Config) readCertificate(_ context.Context, domain string, _ time.Duration) (cert, key []byte, err error) {
	if cert, err = os.ReadFile(c.CertFile); err != nil {
		return nil, nil, err
	}
	if key, err = os.ReadFile(c.KeyFile); err != nil {
		return nil, nil, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err == nil {
		err = pair.Leaf.VerifyHostname(domain)
	}
	switch now := time.Now(); {
	case err != nil:
		return nil, nil, fmt.Errorf("%s: %w", c.CertFile, err)
	case now.After(pair.Leaf.NotAfter):
		return nil, nil, fmt.Errorf("%s expired on %s", c.CertFile, pair.Leaf.NotAfter.Format(time.DateOnly))
	case now.Before(pair.Leaf.NotBefore):
		return nil, nil, fmt.Errorf("%s is not valid before %s", c.CertFile, pair.Leaf.NotBefore.Format(time.DateTime))
	}
	return cert, key, nil
}

func suppliedUnusable(err error, name string, holdsOne bool) status.TailnetProblem {
	meanwhile := plainHTTPCost
	if holdsOne {
		meanwhile = "perch still serves the one that it read before."
	}
	return problem("certificate_failed", fmt.Sprintf("The supplied certificate cannot be used: %v. %s", err, meanwhile),
		"Put a PEM certificate for "+name+" in the `--tls-cert` file, and its key in the `--tls-key` file. "+
			"perch keeps reading them.")
}

func suppliedExpiring(at time.Time) status.TailnetProblem {
	return problem("certificate_expiring", "The supplied certificate expires on "+at.Format(time.DateOnly)+".",
		"Renew it into the same files. perch needs no restart.")
}
