package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// natsDir makes this program a NATS server, which is thus a process of its own as the others are.
const natsDir = "BENCH_NATS_DIR"

func init() {
	if dir := os.Getenv(natsDir); dir != "" {
		if err := serveNATS(dir); err != nil {
			fmt.Fprintln(os.Stderr, "NATS:", err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// serveNATS prints its URL, and serves until its standard input ends.
func serveNATS(dir string) error {
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: dir, SyncAlways: true, NoLog: true})
	if err != nil {
		return err
	}
	if s.Start(); !s.ReadyForConnections(30 * time.Second) {
		return errors.New("it did not start")
	}
	fmt.Println(s.ClientURL())
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

func startNATS(ctx context.Context, dir string) (b broker, err error) {
	self, err := os.Executable()
	if err != nil {
		return b, err
	}
	cmd := command(ctx, self)
	cmd.Env = append(os.Environ(), natsDir+"="+dir)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return b, err
	}
	b.stop = func() { _ = in.Close(); _ = cmd.Wait() }
	var url string
	connect := func() (jetstream.JetStream, error) {
		conn, err := nats.Connect(url, nats.NoReconnect())
		if err != nil {
			return nil, err
		}
		return jetstream.New(conn, jetstream.WithDefaultTimeout(time.Minute))
	}
	var js jetstream.JetStream
	var stream jetstream.Stream
	if _, err = fmt.Fscanln(out, &url); err == nil {
		js, err = connect()
	}
	if err == nil {
		stream, err = js.CreateStream(ctx, jetstream.StreamConfig{Name: "posts", Storage: jetstream.FileStorage})
	}
	if err != nil {
		b.stop()
		return b, err
	}
	b.stored = func() (int64, error) {
		info, err := stream.Info(ctx)
		if err != nil {
			return 0, err
		}
		return int64(info.State.Msgs), nil
	}
	b.connect = func() (publisher, error) {
		js, err := connect()
		return publisher{
			publish: func(key string, body []byte) error {
				_, err := js.Publish(ctx, "posts", body, jetstream.WithMsgID(key))
				return err
			},
			close: func() { js.Conn().Close() },
		}, err
	}
	return b, nil
}
