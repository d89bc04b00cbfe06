package oversight

import (
	"context"
	"slices"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

func webhookTopic(id int64) string { return string(event.OnWebhook.ID(id)) }

// testWebhook puts a sample in the outbox, so that it goes the way of every message, and waits to hear its fate.
var testWebhook = &engine.Op[api.WebhookTestRequest, api.WebhookTest, api.None]{
	Route: api.TestWebhook, Access: policy.OperatorOnly, Lane: engine.Ordinary, Budget: policy.ForChanges,
	Apply: func(w *engine.Writer, in api.WebhookTestRequest, _ api.None) (int64, error) {
		h, err := w.Tx.Webhook(in.ID)
		if err != nil {
			return 0, engine.Missing(err, "webhook", in.ID)
		}
		if err := h.MayTest(); err != nil {
			return 0, err
		}
		h.Testing, err = w.Log(engine.Entry{
			Event: &event.WebhookTested{}, Target: event.OnWebhook.ID(h.ID),
			Texts: event.Texts{event.Notice("This is a test of webhook %d, sent by %s. Nothing is wrong.", h.ID, w.Actor.Name())},
		})
		if err != nil {
			return 0, err
		}
		return h.Testing, w.Tx.PutWebhook(h)
	},
	Show: func(v *engine.View, _ api.WebhookTestRequest, _ api.None) (api.WebhookTest, error) {
		return api.WebhookTest{Event: v.Result}, nil
	},
	Around: func(ctx context.Context, run engine.Run[api.WebhookTestRequest, api.WebhookTest, api.None], in api.WebhookTestRequest) (api.WebhookTest, error) {
		queued, err := run.Do(ctx, in)
		if err != nil {
			return queued, err
		}
		return awaitSample.For(run.Engine, run.Call).Do(ctx, sample{webhook: in.ID, event: queued.Event, wait: in.Wait})
	},
}

type sample struct {
	webhook, event int64
	wait           api.Duration
}

// awaitSample is the half of testWebhook that waits, and has no route of its own.
var awaitSample = &engine.Op[sample, api.WebhookTest, api.None]{
	Route: api.Route[sample, api.WebhookTest]{Name: api.TestWebhook.Name}, Access: policy.OperatorOnly, Budget: policy.ForReading,
	Wait: func(s *sample) *api.Duration { return &s.wait },
	Show: func(v *engine.View, s sample, _ api.None) (api.WebhookTest, error) {
		out := api.WebhookTest{Event: s.event}
		h, err := v.Tx.Webhook(s.webhook)
		if err != nil {
			return out, engine.Missing(err, "webhook", s.webhook)
		}
		if out.Delivered = h.Delivered >= s.event && !slices.Contains(h.SetAside, s.event); out.Delivered {
			return out, nil
		}
		if h.Testing != 0 {
			v.WaitFor(time.Time{}, webhookTopic(h.ID))
		}
		out.Error = h.LastError
		return out, nil
	},
}
