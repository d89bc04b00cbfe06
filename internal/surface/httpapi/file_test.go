package httpapi_test

import (
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/config"
	st "example.org/commons/internal/server/servertest"
)

func TestAFileIsNeverActiveContent(t *testing.T) {
	s := st.Start(t, st.Options{})
	const page, name = "<html><script>alert(1)</script>", `é"; x=.html`
	var file api.File
	reply := s.Send(s.Token, "POST", "/v1/files?name="+url.QueryEscape(name), page, "Content-Type", "text/html")
	if err := json.Unmarshal(reply.Body, &file); err != nil || file.MediaType != "text/html; charset=utf-8" {
		t.Fatalf("%s: %v", reply.Body, err)
	}
	path := fmt.Sprintf("/v1/files/%d/content", file.ID)
	got := s.Send(s.Token, "GET", path, "")
	for header, want := range map[string]string{
		"Content-Type": "application/octet-stream", "X-Content-Type-Options": "nosniff", "Content-Security-Policy": "default-src 'none'; sandbox",
	} {
		if got.Header.Get(header) != want {
			t.Errorf("%s is %q, want %q", header, got.Header.Get(header), want)
		}
	}
	if kind, params, _ := mime.ParseMediaType(got.Header.Get("Content-Disposition")); kind != "attachment" || params["filename"] != name || string(got.Body) != page {
		t.Errorf("got %v and %q", got.Header, got.Body)
	}
	if part := s.Send(s.Token, "GET", path, "", "Range", "bytes=1-4"); part.Status != http.StatusPartialContent || string(part.Body) != "html" {
		t.Errorf("a range gave %d %q", part.Status, part.Body)
	}
	// curl -F wraps the file, and the wrapping would be stored as its content.
	if form := s.Send(s.Token, "POST", "/v1/files?name=n", "--b--", "Content-Type", "multipart/form-data; boundary=b"); form.Status != http.StatusBadRequest {
		t.Errorf("a form gave %d %s", form.Status, form.Body)
	}
}

func TestAnUploadThatIsRefusedMidwayCanReadWhy(t *testing.T) {
	s := st.Start(t, st.Options{Configure: func(c *config.Config) { c.Limits.FileBytes.N = 1000 }})
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	// More than the sockets hold, so it is sent only if the server takes it.
	const size = 16 << 20
	_, err = fmt.Fprintf(conn, "POST /v1/files?name=n HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n",
		conn.RemoteAddr(), s.Token, size, strings.Repeat("x", size))
	if err != nil {
		t.Fatal(err)
	}
	if reply, err := io.ReadAll(conn); err != nil || !strings.Contains(string(reply), string(api.CodeTooLarge)) {
		t.Errorf("%s: %v", reply, err)
	}
}
