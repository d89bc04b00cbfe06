// Package notify sends the outbox's deliveries to operators' webhooks. It signs
// and formats them, and decides neither what is sent nor when it is tried again.
package notify

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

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
	sent, deadline := 0, time.Now().Add(oversight.DeliveryTime-3*sendWithin) // a message may take two requests
	for err == nil && sent < len(d.Messages) && time.Now().Before(deadline) {
		if err = engine.Safely(func() error { return s.send(ctx, d, d.Messages[sent]) }); err == nil {
			sent++
		}
	}
	var failure *oversight.Failure
	if err != nil && ctx.Err() == nil {
		failure = new(failureOf(err))
		s.Log.WarnContext(ctx, "a webhook failed", "webhook", d.ID, "host", d.Host(), "error", failure.Why)
	}
	err = engine.Safely(func() error {
		return oversight.FinishDelivery(context.WithoutCancel(ctx), s.Engine, d, sent, failure)
	})
	if err != nil {
		s.Log.WarnContext(ctx, "a webhook's events will be sent again", "webhook", d.ID, "error", err)
	}
}

func (s Sender) send(ctx context.Context, d oversight.Delivery, m oversight.Message) error {
	m.Data.URL = s.BaseURL + m.Data.URL
	requests, err := s.format(d, m)
	if err != nil {
		return err
	}
	for _, r := range requests {
		if err := post(ctx, d, m.Data.ID, r); err != nil {
			return err
		}
	}
	return nil
}

func post(ctx context.Context, d oversight.Delivery, event int64, r request) error {
	signer, err := standardwebhooks.NewWebhook(d.Secret)
	if err != nil {
		return err
	}
	id, now := "evt_"+strconv.FormatInt(event, 10), time.Now()
	signature, err := signer.Sign(id, now, r.body)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, d.URL, bytes.NewReader(r.body))
	if err != nil {
		return err
	}
	req.Header = r.header
	req.Header.Set("Webhook-Id", id)
	req.Header.Set("Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10))
	req.Header.Set("Webhook-Signature", signature)
	reply, err := client.Do(req)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, 4096) // lets the connection be used again
	if reply.StatusCode/100 != 2 {
		return statusError{reply.StatusCode, retryAfter(reply.Header)}
	}
	return nil
}
