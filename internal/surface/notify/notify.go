// Package notify sends the outbox's deliveries to operators' webhooks. It signs
// and formats them, and decides neither what is sent nor when it is tried again.
package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops/oversight"
)

// These are in real time, as the network is.
const (
	pollEvery  = 250 * time.Millisecond
	sendWithin = 10 * time.Second
)

// Sender sends to each endpoint from a goroutine of its own, so that a dead one slows nothing.
type Sender struct {
	Engine  *engine.Engine
	BaseURL string // of the console, for links
	Log     *slog.Logger
}

var errGone = errors.New("it answered 410 Gone")

// A redirect could carry a signed event to somewhere that no operator named.
var client = &http.Client{Timeout: sendWithin, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Run sends until ctx ends, and returns once it has recorded how far each endpoint came.
func (s Sender) Run(ctx context.Context) {
	var sending sync.WaitGroup
	defer sending.Wait()
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		var deliveries []oversight.Delivery
		err := engine.Safely(func() (err error) {
			deliveries, err = oversight.TakeDeliveries(ctx, s.Engine)
			return err
		})
		if err != nil && !failing && ctx.Err() == nil {
			s.Log.WarnContext(ctx, "webhooks are waiting for the database", "error", err)
		}
		failing = err != nil
		for _, d := range deliveries {
			sending.Go(func() { s.deliver(ctx, d) })
		}
	}
}

func (s Sender) deliver(ctx context.Context, d oversight.Delivery) {
	var err error
	sent, deadline := 0, time.Now().Add(oversight.DeliveryTime-2*sendWithin)
	for err == nil && sent < len(d.Notifications) && time.Now().Before(deadline) {
		if err = engine.Safely(func() error { return s.send(ctx, d, d.Notifications[sent]) }); err == nil {
			sent++
		}
	}
	failure := ""
	if err != nil && ctx.Err() == nil {
		failure, _, _ = strings.Cut(err.Error(), "\n") // without a panic's trace
		s.Log.WarnContext(ctx, "a webhook failed", "webhook", d.ID, "host", d.Host(), "error", err)
	}
	gone := errors.Is(err, errGone)
	err = engine.Safely(func() error {
		return oversight.FinishDelivery(context.WithoutCancel(ctx), s.Engine, d, sent, failure, gone)
	})
	if err != nil {
		s.Log.WarnContext(ctx, "a webhook's events will be sent again", "webhook", d.ID, "error", err)
	}
}

func (s Sender) send(ctx context.Context, d oversight.Delivery, n api.Notification) error {
	n.Data.URL = s.BaseURL + n.Data.URL
	body, err := json.Marshal(n)
	if d.Format == api.FormatSlack {
		body, err = json.Marshal(slackMessage(n))
	}
	signer, signerErr := standardwebhooks.NewWebhook(d.Secret)
	req, reqErr := http.NewRequestWithContext(ctx, http.MethodPost, d.URL, bytes.NewReader(body))
	if err := errors.Join(err, signerErr, withoutURL(reqErr)); err != nil {
		return err
	}
	id, now := "evt_"+strconv.FormatInt(n.Data.ID, 10), time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Webhook-Id", id)
	req.Header.Set("Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10))
	req.Header.Set("Webhook-Signature", signature)
	reply, err := client.Do(req)
	if err != nil {
		return withoutURL(err)
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, 4096) // lets the connection be used again
	switch {
	case reply.StatusCode == http.StatusGone:
		return errGone
	case reply.StatusCode/100 != 2:
		return fmt.Errorf("it answered %d", reply.StatusCode)
	}
	return nil
}

// withoutURL keeps an endpoint's path, which may be its secret, out of an error.
func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}
