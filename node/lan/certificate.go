package lan

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"time"

	"tailscale.com/atomicfile"
)

// certificateLife is just under the 825 days that Apple's systems accept.
const certificateLife = 820 * 24 * time.Hour

// keepCertificate makes a certificate only if there is none or it has expired. A new address is no reason: people who
// see the fingerprint change learn to ignore it.
func keepCertificate(file string, addresses []netip.Addr, now time.Time) (*tls.Certificate, error) {
	kept, err := tls.LoadX509KeyPair(file, file)
	if err == nil && now.Before(kept.Leaf.NotAfter) {
		return &kept, nil
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "perch"}, NotBefore: now.Add(-24 * time.Hour),
		NotAfter: now.Add(certificateLife), KeyUsage: x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, BasicConstraintsValid: true,
	}
	for _, address := range addresses {
		template.IPAddresses = append(template.IPAddresses, address.AsSlice())
	}
	certDER, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(certErr, keyErr); err != nil {
		return nil, err
	}
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})...)
	if err := atomicfile.WriteFile(file, both, 0o600); err != nil {
		return nil, err
	}
	made, err := tls.X509KeyPair(both, both)
	return &made, err
}

// fingerprint is written as browsers show it.
func fingerprint(certificate *tls.Certificate) string {
	return fmt.Sprintf("% X", sha256.Sum256(certificate.Certificate[0]))
}
