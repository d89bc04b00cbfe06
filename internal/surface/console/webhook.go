package console

import "example.org/commons/api"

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
