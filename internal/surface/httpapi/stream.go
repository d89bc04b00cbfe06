package httpapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/surface/httpio"
)

const (
	// keepAlive is under the idle limit of common proxies.
	keepAlive = api.Duration(25 * time.Second)
	// sendWithin drops a client that has stopped reading.
	sendWithin = 30 * time.Second
)

// stream serves the feed as server-sent events. Every round authenticates
// afresh, so the stream ends when its token does.
func (s *surface) stream(w http.ResponseWriter, r *http.Request) {
	call := engine.Call{Token: httpio.Token(r)}
	var in api.StreamRequest
	if err := decode(w, r, nil, s.requestBytes, &in); err != nil {
		s.reply(w, r, nil, s.badInput(r, call, err))
		return
	}
	ask := api.FeedRequest{Board: in.Board, Thread: in.Thread, Cursor: cmp.Or(r.Header.Get("Last-Event-ID"), in.Cursor)}
	feed, err := engine.Do(r.Context(), s.node.Engine, call, api.GetFeed, ask)
	if err != nil {
		s.reply(w, r, nil, err)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	for ask.Wait = keepAlive; sendFeed(w, feed) == nil && !s.node.Draining(); {
		ask.Cursor = feed.Cursor
		if feed, err = engine.Do(r.Context(), s.node.Engine, call, api.GetFeed, ask); err != nil {
			_ = sendEvent(w, "error", "", httpio.Problem(r.Context(), s.log, r.Pattern, err)) // the stream ends either way
			return
		}
	}
}

func sendFeed(w http.ResponseWriter, feed api.Feed) error {
	control := http.NewResponseController(w)
	if err := control.SetWriteDeadline(time.Now().Add(keepAlive.Std() + sendWithin)); err != nil {
		return err
	}
	for _, change := range feed.Changes {
		name := "change"
		if change.ID == change.Post.ID {
			name = "post"
		}
		if err := sendEvent(w, name, strconv.FormatInt(change.ID, 10), change); err != nil {
			return err
		}
	}
	// An id with no data fires no event, yet is where a client resumes.
	if _, err := fmt.Fprintf(w, "id: %s\n\n", feed.Cursor); err != nil {
		return err
	}
	return control.Flush()
}

// sendEvent relies on JSON's having no raw line end, so no text can start an event.
func sendEvent[T any](w http.ResponseWriter, name, id string, v T) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	if id != "" {
		id = "id: " + id + "\n"
	}
	_, err = fmt.Fprintf(w, "event: %s\n%sdata: %s\n\n", name, id, data)
	return err
}
