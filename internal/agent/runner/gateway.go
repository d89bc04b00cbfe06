package runner

import (
	"context"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/gatewayenv"
)

// way is how a command reaches its lease's resources. It is empty where none of them has a route.
type way struct {
	variables gatewayenv.Variables
	lent      int64 // the token that stands in for a person's own
}

// findWay's result must be closed, also after an error.
func findWay(ctx context.Context, c *client.Client, token string, lease api.Lease) (w way, err error) {
	status, err := client.Call(ctx, c, api.GetStatus, api.None{})
	if err != nil {
		return w, err
	}
	gateway := gatewayenv.To(status.Gateway, lease.Resources)
	if gateway.HTTP == "" && gateway.Postgres == "" {
		return w, nil
	}
	if status.Identity.Kind == api.Human {
		lent, err := gatewayenv.Lend(ctx, c, status.Identity, lease.Deadline.Sub(lease.CreatedAt))
		if err != nil {
			return w, err
		}
		token, w.lent = lent.Token, lent.ID
	}
	w.variables, err = gatewayenv.For(ctx, c, gateway, gatewayenv.Caller{Name: status.Identity.Name, Token: token})
	return w, err
}

func (w way) close(ctx context.Context, c *client.Client) {
	if w.lent != 0 { // it also expires by itself
		_, _ = client.Call(ctx, c, api.RevokeToken, api.ByID{ID: w.lent}, client.WithRetries(0), client.WithTimeout(replyTime))
	}
}
