// Package oversight owns what lets people see how things stand: status, the log
// and its proofs, signals, alerts, the digest, webhooks, backups and the restore rule.
//
// Its rules are in policy.
package oversight

import (
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
)

// Feature gives oversight's operations and timed work.
func Feature(m *Monitors, gateway api.Gateway) engine.Feature {
	return engine.Feature{
		Operations: []engine.Operation{
			getStatus(gateway), getCounts, getDigest, getWork, getActivity, getContacts, listAlerts, getAlert,
			listEvents, getCheckpoint, getLogKey, proveInclusion, proveConsistency, checkLog, takeBackup,
			m.recordSignal(), m.recordSignals(), foreignSignals(api.TakeCloudEvents), foreignSignals(api.TakeAlertmanager),
			listSignals, promiseHeartbeat,
			createWebhook, listWebhooks, testWebhook, deleteWebhook,
		},
		Sequels: []engine.Sequel{engine.SequelOf(alertSince[*event.AlertOpened]), engine.SequelOf(alertSince[*event.AlertGrew])},
		Chores: []engine.Chore{
			{Every: 2 * time.Second, Run: engine.Sweep(m.missedHeartbeats, m.countMiss)},
			{Every: 2 * time.Second, Run: engine.Sweep(signalAlertsOver, allClear)},
			{Every: 15 * time.Second, Run: watch(surges, retries, stuckProposals, waitingAsks, m.silentMonitors, lowDisk, failingWebhooks)},
			{Every: 15 * time.Second, Run: engine.Sweep(alertsLeftOpen, escalateAlert)},
			{Every: time.Minute, Run: engine.Sweep(checkpointDue, publishCheckpoint)},
			{Every: 10 * time.Minute, Run: engine.Sweep(oldSignals, dropSignal)},
		},
	}
}
