package console

import (
	"time"

	"example.org/commons/api"
)

func (s *console) webhooks(v *visit) page {
	return page{Template: "webhooks", Section: "webhooks", Title: "Webhooks", Data: must(v, api.ListWebhooks, api.None{})}
}

func createWebhook(v *visit, in api.WebhookRequest) answer {
	made := must(v, api.CreateWebhook, in)
	if made.Format != api.FormatStandard {
		return answer{}
	}
	return answer{Says: "You added the webhook. This secret checks its signatures, and is shown only now:", Shown: made.Secret}
}

func testWebhook(v *visit, in api.WebhookTestRequest) answer {
	in.Wait = api.Duration(15 * time.Second)
	switch test := must(v, api.TestWebhook, in); {
	case test.Delivered:
		return answer{}
	case test.Error != "":
		return answer{Says: "The sample was not delivered: " + test.Error + ".", Tone: "bad"}
	}
	return answer{Says: "The sample was not sent yet. It waits behind earlier messages.", Tone: "stale"}
}
