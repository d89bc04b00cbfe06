package federation_test

import (
	"bytes"
	"crypto/x509"
	"database/sql"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	st "example.org/commons/internal/server/servertest"
)

// startGlewlwyd runs that OIDC provider on a new database, and gives the address of its API.
func startGlewlwyd(t *testing.T) string {
	program := must(filepath.EvalSymlinks(st.Program(t, "glewlwyd")))
	usr, dir, address := filepath.Dir(filepath.Dir(program)), t.TempDir(), st.FreeAddress(t)
	db := must(sql.Open("sqlite", filepath.Join(dir, "db")))
	schema := must(os.ReadFile(filepath.Join(usr, "share/dbconfig-common/data/glewlwyd/install/sqlite3")))
	must(db.ExecContext(t.Context(), "PRAGMA synchronous = OFF;"+string(schema)))
	must(0, db.Close())
	host, port, _ := strings.Cut(address, ":")
	must(0, os.WriteFile(filepath.Join(dir, "conf"), fmt.Appendf(nil, `
bind_address="%[1]s"
port=%[2]s
external_url="http://%[1]s:%[2]s"
login_url="login.html"
api_prefix="api"
log_mode="console"
log_level="ERROR"
cookie_secure=0
admin_scope="g_admin"
profile_scope="g_profile"
hash_algorithm="SHA512"
user_module_path="%[3]s/user"
client_module_path="%[3]s/client"
user_auth_scheme_module_path="%[3]s/scheme"
plugin_module_path="%[3]s/plugin"
database={type="sqlite3"; path="%[4]s/db";}
`, host, port, filepath.Join(usr, "lib/glewlwyd"), dir), 0o600))
	cmd := exec.CommandContext(t.Context(), program, "--config-file="+filepath.Join(dir, "conf"))
	cmd.Stdout, cmd.Stderr = t.Output(), t.Output()
	must(0, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	for poll, deadline := time.Tick(20*time.Millisecond), time.Now().Add(time.Minute); time.Now().Before(deadline); <-poll {
		if conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address); err == nil {
			must(0, conn.Close())
			return "http://" + address + "/api"
		}
	}
	t.Fatal("glewlwyd did not start")
	return ""
}

func TestPeopleSignInThroughARealProvider(t *testing.T) {
	t.Parallel()
	provider := startGlewlwyd(t)
	send := func(as *http.Client, method, path string, body object) {
		t.Helper()
		req := must(http.NewRequestWithContext(t.Context(), method, provider+path, bytes.NewReader(must(json.Marshal(body)))))
		req.Header.Set("Content-Type", "application/json")
		reply, err := as.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer reply.Body.Close()
		if reply.StatusCode != http.StatusOK {
			t.Fatalf("%s %s: %s", method, path, reply.Status)
		}
	}
	s, admin, key := trusting(t, provider+"/oidc"), newBrowser(), newKeys()
	send(admin, "POST", "/auth/", object{"username": "admin", "password": "password"}) // as its schema sets them
	send(admin, "PUT", "/mod/user/database", object{"module": "database", "name": "database", "order_rank": 0, "parameters": object{
		"use-glewlwyd-connection": true, "data-format": object{"teams": object{"multiple": true, "read": true, "write": true}},
	}})
	send(admin, "PUT", "/mod/user/database/reset", nil)
	// It gives groups only in userinfo, and only for a scope that it does not list.
	send(admin, "POST", "/scope/", object{"name": "groups", "password_required": true})
	send(admin, "POST", "/mod/plugin/", object{"module": "oidc", "name": "oidc", "parameters": object{
		"iss": provider + "/oidc", "jwt-type": "rsa", "jwt-key-size": "256", "access-token-duration": 600,
		"key":                    string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key.PrivateKey)})),
		"cert":                   string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(key.PublicKey))})),
		"auth-type-code-enabled": true, "pkce-allowed": true, "jwks-show": true, "email-claim": "mandatory", "allowed-scope": []string{"openid"},
		"claims": []object{{"name": "groups", "user-property": "teams", "scope": []string{"groups"}}},
	}})
	client := object{
		"client_id": "commons", "client_secret": "secret", "confidential": true, "enabled": true, "redirect_uri": []string{s.URL + "/auth/callback"},
		"authorization_type": []string{"code"}, "token_endpoint_auth_method": []string{"client_secret_basic"},
	}
	send(admin, "POST", "/client/", client)

	signIn := func(name string, teams ...string) string {
		scopes := []string{"openid", "groups"}
		send(admin, "POST", "/user/", object{"username": name, "password": "unguessable", "email": name + "@example.org", "enabled": true, "scope": scopes, "teams": teams})
		browser := newBrowser()
		send(browser, "POST", "/auth/", object{"username": name, "password": "unguessable"})
		send(browser, "PUT", "/auth/grant/commons", object{"scope": strings.Join(scopes, " ")})
		browser.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
			if strings.HasSuffix(r.URL.Path, "/oidc/auth") {
				r.URL.RawQuery += "&g_continue" // as the button on its page does
			}
			return nil
		}
		return pageAt(t, browser, s.URL+"/auth/login?cli=1")
	}
	if page := signIn("ada", "dev", "other"); !strings.Contains(page, "To sign in as ada,") {
		t.Error(page)
	}
	if page := signIn("bob", "other"); !strings.Contains(page, "in no group") {
		t.Error(page)
	}
	client["authorization_type"] = []string{"token"}
	send(admin, "PUT", "/client/commons", client)
	if page := signIn("eve", "dev"); !strings.Contains(page, `the identity provider answered "unauthorized_client`) {
		t.Error(page)
	}
}
