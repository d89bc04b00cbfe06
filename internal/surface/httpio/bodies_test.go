package httpio_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"example.org/commons/internal/surface/httpio"
)

const limit = 1 << 20

// reader answers with why it could not read a body. A token is a family's name, or "person".
func reader() http.Handler {
	identify := func(_ context.Context, r *http.Request) (httpio.Sender, error) {
		if token := httpio.Token(r); token != "person" {
			return httpio.Sender{Family: token}, nil
		}
		return httpio.Sender{Person: true}, nil
	}
	return httpio.NewBodies(identify, limit).Wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var err error
		if r.URL.Path == "/upload" {
			body, _ := httpio.LongBody(w, r)
			_, err = io.Copy(io.Discard, body)
		} else {
			_, err = httpio.ReadBody(w, r, limit)
		}
		if err != nil {
			httpio.WriteText(w, err.Error())
		}
	}))
}

func send(h http.Handler, token, path string, body io.Reader) string {
	r, w := httptest.NewRequestWithContext(context.Background(), http.MethodPost, path, body), httptest.NewRecorder()
	r.Header.Set("Authorization", "Bearer "+token)
	h.ServeHTTP(w, r)
	return w.Body.String()
}

func sized(n int) *strings.Reader { return strings.NewReader(strings.Repeat(" ", n)) }

// stall sends n bodies that stop short of their end, and gives the bytes that the server then holds.
func stall(h http.Handler, token string, n, size int) (held int, end func()) {
	never, finish := io.Pipe()
	text := strings.Repeat(" ", size)
	for range n {
		refused := make(chan string, 1)
		go func() { refused <- send(h, token, "/", io.MultiReader(strings.NewReader(text), never)) }()
		if synctest.Wait(); len(refused) == 0 {
			held += size
		}
	}
	return held, func() {
		_ = finish.Close()
		synctest.Wait()
	}
}

func TestAStrangersLargeBodyIsNotRead(t *testing.T) {
	const want = "limit of 131072 bytes for one without a valid token"
	body := sized(limit)
	if got := send(reader(), "", "/", body); !strings.Contains(got, want) || body.Len() != limit {
		t.Errorf("with its length: %q, and %d bytes unread", got, body.Len())
	}
	if got := send(reader(), "", "/", io.MultiReader(body)); !strings.Contains(got, want) || body.Len() < limit-300<<10 {
		t.Errorf("without: %q, and %d bytes unread", got, body.Len())
	}
}

func TestUnfinishedBodiesTakeOnlyTheirSendersRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := reader()
		expect := func(token, path string, size int, fits bool) {
			t.Helper()
			if got := send(h, token, path, sized(size)); fits && got != "" || !fits && !strings.Contains(got, "no room for another large request") {
				t.Errorf("%d bytes from %q: %q", size, token, got)
			}
		}
		fill := func(token string, n, size, most int) func() {
			t.Helper()
			held, end := stall(h, token, n, size)
			if held > most || held < most*3/4 {
				t.Errorf("%q holds %d bytes", token, held)
			}
			return end
		}
		defer fill("", 500, 120<<10, 5<<20)()
		expect("", "/", 120<<10, false)
		expect("", "/", 4000, true)

		end := fill("one", 40, limit, 33<<20)
		expect("one", "/", limit, false)
		expect("one", "/upload", 2*limit, true)
		expect("two", "/", limit, true)

		defer fill("two", 40, limit, 33<<20)()
		expect("three", "/", limit, false)
		expect("three", "/", 4000, true)
		expect("person", "/", limit, true)

		end()
		expect("one", "/", limit, true)
	})
}
