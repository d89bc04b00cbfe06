package monitor

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"reflect"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/await"
	"example.org/commons/internal/agent/logtail"
	"example.org/commons/internal/policy/detect"
	"example.org/commons/internal/text/accesslog"
	"example.org/commons/internal/text/secrets"
	"example.org/commons/internal/text/words"
)

const (
	lookEvery = 250 * time.Millisecond
	// batchBytes of text stay within a request's usual limit, however much JSON escapes.
	batchBytes = 128 << 10
	// longestURL is more than a server keeps.
	longestURL    = 4000
	longestClient = 300
	// linesAtOnce bounds a stretch of lines that give no request, so that a stop is heard.
	linesAtOnce = 20_000
)

// feeder sends an access log to the server.
type feeder struct {
	Monitor
	book      *bookmark
	tail      *logtail.Tail
	keptSince time.Time

	skipped, tooOld, future int
	toldTooOld              int
}

// AccessLog follows a log and records it as the resource's traffic, until ctx ends. It keeps its place in the file at state, or with "" in one of its own choice.
func (m Monitor) AccessLog(ctx context.Context, path, state string) (err error) {
	defer func() {
		if ctx.Err() != nil { // what is unsent has been saved
			err = nil
		}
	}()
	book, err := openBookmark(state, m.Client.URL(), m.Resource, path)
	if err != nil {
		return err
	}
	defer book.close()
	f := &feeder{Monitor: m, book: book}
	// With nothing left from the last run, this only checks the token and learns what is too old.
	if err := f.deliver(ctx); err != nil {
		return err
	}
	if f.tail, err = logtail.Open(path, book.Place, m.Tell); err != nil {
		return err
	}
	defer f.tail.Close()
	for ctx.Err() == nil {
		more, err := f.step(ctx, path)
		if err != nil {
			return err
		}
		if !more {
			_ = await.Sleep(ctx, lookEvery)
		}
	}
	return nil
}

// step sends the next lines. It saves them first, with their key, so that a run that dies at any point neither loses nor repeats one.
func (f *feeder) step(ctx context.Context, path string) (more bool, err error) {
	var requests []api.LoggedRequest
	var lines, bytes int
	err = f.tail.Read(time.Now(), func(l logtail.Line) bool {
		if r, ok := f.take(l); ok {
			requests, bytes = append(requests, r), bytes+len(r.URL)+len(r.Client)
		}
		lines++
		more = len(requests) == api.MostLoggedRequests || bytes >= batchBytes || lines == linesAtOnce
		return !more
	})
	if err != nil {
		return false, err
	}
	if !f.book.Understood && f.skipped > 0 {
		return false, api.Errorf(api.CodeInvalid, "%s: not an access log in a known format", path).WithHint("%s", accesslog.Known)
	}
	if f.tooOld > f.toldTooOld && (len(requests) > 0 || !more) && f.tooOld >= 2*f.toldTooOld {
		f.Tell("passed over %s from before %s, since the server keeps none so old", words.Count(f.tooOld, "request"), f.keptSince.UTC().Format(time.DateTime+"Z"))
		f.toldTooOld = f.tooOld
	}
	place := f.tail.Place()
	if reflect.DeepEqual(place, f.book.Place) && requests == nil {
		return more, nil
	}
	f.book.Place, f.book.Unsent, f.book.Key = place, requests, rand.Text()
	if err := f.book.save(); err != nil || requests == nil {
		return more, err
	}
	return more, f.deliver(ctx)
}

func (f *feeder) take(l logtail.Line) (r api.LoggedRequest, ok bool) {
	const mostNamed = 5
	if l.Bad != nil && !errors.Is(l.Bad, accesslog.ErrNoRequest) {
		// After the first few, it tells only when the count has doubled.
		if f.skipped++; f.skipped <= mostNamed || f.skipped&(f.skipped-1) == 0 {
			f.Tell("skipped %s:%d: %v (%d so far)", l.File, l.Bad.Line, l.Bad.Why, f.skipped)
		}
		return r, false
	}
	if f.book.Understood = true; l.Bad != nil {
		return r, false
	}
	if l.At.Before(f.keptSince) {
		f.tooOld++
		return r, false
	}
	return api.LoggedRequest{
		At: l.At, Client: shortened(l.Client, longestClient), Method: l.Method, URL: shortened(l.URL(), longestURL),
		Status: l.Status, Bytes: l.Bytes, Browser: detect.IsBrowser(l.Agent),
	}, true
}

// shortened masks secrets too, so that none is cut in half or saved with the place.
func shortened(text string, most int) string {
	text = secrets.Mask(text)
	return strings.ToValidUTF8(text[:min(len(text), most)], "")
}

// deliver sends what is unsent, for as long as the server is away.
func (f *feeder) deliver(ctx context.Context) error {
	batch := api.TrafficBatch{Resource: f.Resource, Requests: append([]api.LoggedRequest{}, f.book.Unsent...)}
	for tries := 0; ; tries++ {
		got, err := client.Call(ctx, f.Client, api.RecordTraffic, batch, client.WithIdempotencyKey(f.book.Key))
		switch {
		case err == nil:
			if tries > 0 {
				f.Tell("the server takes traffic again")
			}
			return f.delivered(got)
		case api.CodeOf(err).Status() == http.StatusUnprocessableEntity && len(batch.Requests) > 0: // or it would be sent for ever
			f.Tell("skipped %s: %v", words.Count(len(batch.Requests), "request"), err)
			f.book.Unsent = nil
			return f.delivered(api.RecordedTraffic{KeptSince: f.keptSince})
		case !await.Passing(err) || ctx.Err() != nil:
			return err
		case tries == 0:
			f.Tell("trying again until it works: %v", err)
		}
		if err := await.Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}

func (f *feeder) delivered(got api.RecordedTraffic) error {
	if got.Future > 0 && f.future == 0 {
		f.Tell("the log's times are ahead of the server's clock, and are recorded as the present; check the clocks and TZ")
	}
	f.keptSince, f.future, f.tooOld = got.KeptSince, f.future+got.Future, f.tooOld+len(f.book.Unsent)-got.Recorded
	f.book.Unsent, f.book.Key = nil, ""
	return f.book.save()
}
