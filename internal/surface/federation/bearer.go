package federation

import (
	"fmt"
	"net/http"
	"os"
	"strings"

	"example.org/commons/internal/config"
)

// bearer shows a token to an issuer that gives its keys only to those it knows, as a Kubernetes API server does.
type bearer struct {
	file string // read each time, since Kubernetes replaces it
	next http.RoundTripper
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	// It goes only where the rule or the issuer's own document says: not after a redirect, and never in the clear.
	if r.Response != nil || !config.Trusted(r.URL) {
		return b.next.RoundTrip(r)
	}
	token, err := os.ReadFile(b.file)
	if err != nil {
		return nil, fmt.Errorf("the rule's token_file: %w", err)
	}
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	return b.next.RoundTrip(r)
}
