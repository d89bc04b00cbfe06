package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
)

func webhookCommand() *cobra.Command {
	return noun("webhook", "Tell people and programs outside Commons",
		calls(command("list", "List webhooks, and whether they work", "commons monitor webhook list"), api.ListWebhooks, &api.None{}, webhookTable),
		webhookCreate(), webhookTest(),
		byID(command("delete ID", "Delete a webhook", "commons monitor webhook delete 412"), api.DeleteWebhook, webhookTable))
}

func webhookTable(s *screen, l api.WebhookList) {
	table(s, "webhooks", "ID HOST FORMAT EVENTS STATE", l.Webhooks, func(h api.Webhook) []string {
		state := cmp.Or(onlyIf(h.Gone, "gone"), onlyIf(h.Failures > 0, fmt.Sprintf("failed %d times: %s", h.Failures, h.LastError)), "working")
		return []string{id(h.ID), h.Host, string(h.Format), sentTo(h), state + onlyIf(len(h.SetAside) > 0, "; set aside: "+idList(h.SetAside))}
	})
}

func sentTo(h api.Webhook) string {
	return commas(h.Events) + onlyIf(h.Space != "", " in "+h.Space) + onlyIf(h.Resource != "", " on "+h.Resource) + onlyIf(h.Severity != "", " from "+string(h.Severity)+" up")
}

func webhookCreate() *cobra.Command {
	var in api.WebhookRequest
	cmd := command("create URL", "Send events to a URL, and print the secret that checks them",
		`commons monitor webhook create "$SLACK_URL" --format slack`,
		`commons monitor webhook create https://events.pagerduty.com/v2/enqueue --format pagerduty --key "$ROUTING_KEY" --severity critical`,
		"commons monitor webhook create https://witness.example.org/commons --events checkpoint")
	oneOf(api.FormatStandard, api.FormatSlack, api.FormatNtfy, api.FormatPagerDuty).flag(cmd, &in.Format, "format", "the shape of each message (default standard)")
	namesFlag(cmd, &in.Events, "events", "what to send (default what needs a person)")
	cmd.Flags().StringVar(&in.Key, "key", "", "PagerDuty's routing `KEY`, or an access token for ntfy")
	cmd.Flags().StringVar(&in.Space, "space", "", "only the events of the space of this `NAME`")
	cmd.Flags().StringVar(&in.Resource, "resource", "", "only the events that concern the resource of this `NAME`")
	oneOf(api.SeverityInfo, api.SeverityWarning, api.SeverityCritical).flag(cmd, &in.Severity, "severity", "only the events that are at least this severe")
	return calls(cmd, api.CreateWebhook, &in, func(s *screen, h api.Webhook) {
		s.linef("%s", h.Secret)
		s.notef("Webhook %d sends %s to %s. Its secret is shown only now.", h.ID, sentTo(h), h.Host)
	}, nameArg(&in.URL))
}

func webhookTest() *cobra.Command {
	in := api.WebhookTestRequest{Wait: api.Duration(15 * time.Second)}
	cmd := command("test ID", "Send a webhook a sample; exit 1 unless it arrives", "commons monitor webhook test 412")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		test, err := client.Call(cmd.Context(), c, api.TestWebhook, in)
		if err != nil {
			return err
		}
		err = display(cmd, test, func(s *screen, test api.WebhookTest) {
			if test.Delivered {
				s.linef("Webhook %d took the sample.", in.ID)
			}
		})
		if err != nil || test.Delivered {
			return err
		}
		return Failed(errors.New("the sample was not delivered: " + cmp.Or(test.Error, "it waits behind earlier messages")))
	}, idArg(&in.ID))
}
